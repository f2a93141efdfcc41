// Package manifest holds the operations on a complete CRD that several packages share:
// checking and copying it, selecting a version, converting a schema to the API server's
// structural form, and reading, writing and comparing YAML and JSON.
package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// NewTypeMeta returns the apiVersion and kind of a CRD.
func NewTypeMeta() metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"}
}

// CopyWithoutServerFields returns a shallow copy of def without the status and the
// metadata that the API server populates.
func CopyWithoutServerFields(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{
		TypeMeta:        NewTypeMeta(),
		Name:            def.Name,
		Labels:          def.Labels,
		Annotations:     def.Annotations,
		Finalizers:      def.Finalizers,
		OwnerReferences: def.OwnerReferences,
		Spec:            def.Spec,
	}
}

// CopyWithDefaults is [CopyWithoutServerFields] followed by the API server's defaulting.
func CopyWithDefaults(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	defaulted := CopyWithoutServerFields(def)
	// Defaulting sets the webhook's port through this pointer.
	defaulted.Spec.Conversion = defaulted.Spec.Conversion.DeepCopy()
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(defaulted)
	return defaulted
}

// CheckCRDs returns an error for each element of defs that is nil, repeats an earlier
// name, or fails [CheckNesting].
func CheckCRDs(defs []*apiextensionsv1.CustomResourceDefinition) error {
	var errs []error
	seenNames := make(map[string]bool, len(defs))
	for i, def := range defs {
		switch {
		case def == nil:
			errs = append(errs, fmt.Errorf("defs[%d] is nil", i))
		case seenNames[def.Name]:
			errs = append(errs, fmt.Errorf(
				"duplicate CRD name %s: one would overwrite the other; combine their versions with crd.Merge", def.Name))
		default:
			seenNames[def.Name] = true
			errs = append(errs, CheckNesting(def))
		}
	}
	return errors.Join(errs...)
}

// CheckNesting returns an error if a schema of def is nested deeper than node.MaxNesting.
// A recursive traversal of such a schema, which may be cyclic, could overflow the stack.
func CheckNesting(def *apiextensionsv1.CustomResourceDefinition) error {
	for i := range def.Spec.Versions {
		version := &def.Spec.Versions[i]
		if schemapath.ExceedsMaxNesting(GetSchema(version)) {
			return fmt.Errorf("%s: the schema of version %s nests more than %d levels deep",
				def.Name, version.Name, node.MaxNesting)
		}
	}
	return nil
}

// FindVersion returns a pointer to the named version in def. An empty name selects the
// storage version.
func FindVersion(def *apiextensionsv1.CustomResourceDefinition, name string) (*apiextensionsv1.CustomResourceDefinitionVersion, error) {
	if def == nil {
		return nil, errors.New("the CRD is nil")
	}
	var versionNames []string
	for i := range def.Spec.Versions {
		version := &def.Spec.Versions[i]
		if version.Name == name || name == "" && version.Storage {
			return version, nil
		}
		versionNames = append(versionNames, version.Name)
	}
	if name == "" {
		return nil, fmt.Errorf("%s has no storage version", def.Name)
	}
	return nil, fmt.Errorf("%s has no version %q; its versions are %s", def.Name, name, strings.Join(versionNames, ", "))
}

// GetSchema returns the root schema of version. For a version without one, it returns a
// schema that preserves every field.
func GetSchema(version *apiextensionsv1.CustomResourceDefinitionVersion) *apiextensionsv1.JSONSchemaProps {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return &apiextensionsv1.JSONSchemaProps{Type: node.Object, XPreserveUnknownFields: new(true)}
	}
	return version.Schema.OpenAPIV3Schema
}

// HasWebhook reports whether the conversion strategy of def is Webhook.
func HasWebhook(def *apiextensionsv1.CustomResourceDefinition) bool {
	return def.Spec.Conversion != nil && def.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
}

// GetModelName returns the name of one version of def in the API server's OpenAPI
// documents, such as com.example.v1.Widget.
func GetModelName(def *apiextensionsv1.CustomResourceDefinition, version string) string {
	parts := strings.Split(def.Spec.Group, ".")
	slices.Reverse(parts)
	return strings.Join(append(parts, version, def.Spec.Names.Kind), ".")
}
