package crd

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/schema"
)

// Options configure a CRD. The zero value derives a namespaced kind from tags alone.
// A field that is set takes precedence over tags and markers.
type Options struct {
	// Schema configures how the schema is derived from the Go types.
	Schema schema.Options

	// KubernetesVersion is the oldest cluster version that must accept the CRD, such as "1.31".
	// It selects the CEL functions, formats and features that are valid, and does not change
	// the CRD. It must be 1.30 or later. If it is empty or newer than the linked Kubernetes
	// libraries, their version applies.
	KubernetesVersion string

	// Scope defaults to Namespaced.
	Scope apiextensionsv1.ResourceScope
	// Plural is part of the CRD's name and cannot change once the CRD is installed. It
	// defaults to the lowercase kind with -es after s, x, z, ch or sh, with -ies in place
	// of a y that follows a consonant, and otherwise with -s. That rule will not change.
	Plural string
	// Singular defaults to the lowercase kind.
	Singular string
	// ShortNames are aliases of the resource in kubectl.
	ShortNames []string
	// Categories are the resource groups, such as "all", under which kubectl lists the kind.
	Categories []string

	// Labels and Annotations are set on the CRD itself, not on its objects.
	Labels      map[string]string
	Annotations map[string]string

	// Description is the description of the root schema.
	Description string
	// XValidations are CEL rules on the whole object. They follow those from markers.
	XValidations []apiextensionsv1.ValidationRule
	// Name constrains metadata.name.
	Name NameLimits

	// AdditionalPrinterColumns follow the columns from markers and tags, and replace any
	// of the same name. An empty Type is inferred from the schema. If there are columns
	// and none shows the age, an Age column is appended.
	AdditionalPrinterColumns []apiextensionsv1.CustomResourceColumnDefinition
	// NoStatusSubresource leaves the status subresource disabled, so that ordinary writes
	// set the status field.
	NoStatusSubresource bool
	// Scale enables the scale subresource.
	Scale *apiextensionsv1.CustomResourceSubresourceScale
	// SelectableFields are added to those from markers and tags.
	SelectableFields []apiextensionsv1.SelectableField

	// Deprecated makes the server send a warning to the clients of this version.
	Deprecated bool
	// DeprecationWarning replaces the text of that warning, and implies Deprecated.
	DeprecationWarning string
	// Unserved keeps the version in the CRD but stops the server from serving it.
	Unserved bool
}

// NameLimits constrain the names of objects. A zero field sets no limit.
type NameLimits struct {
	// MinLength and MaxLength are inclusive.
	MinLength, MaxLength int64
	// Pattern is a regular expression that the name must match.
	Pattern string
}
