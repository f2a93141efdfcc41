// Package kubeversion describes how the API server of a given Kubernetes release validates
// CRDs and their objects.
//
// The server's libraries take their default version from k8s.io/component-base/version,
// which many programs set to their own version with linker flags. Nothing here reads it.
package kubeversion

import (
	"fmt"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"
	baseversion "k8s.io/component-base/version"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Version is the minor version of a Kubernetes 1.x release.
type Version uint

// The first releases with each behavior that the server's libraries cannot select by version.
const (
	// Oldest is the oldest supported release. Earlier ones do not ratchet validation.
	Oldest Version = 30
	// SelectableFields is the first release that does not drop selectableFields from a CRD.
	SelectableFields Version = 31
	// StatusRatcheting is the first release that ratchets an update of the status subresource.
	StatusRatcheting Version = 33
	// OptionalListFunctions is the first release whose CEL has first, last and unwrapOpt.
	OptionalListFunctions Version = 33
	// NumericFormats is the first release that enforces the formats int32 and float.
	NumericFormats Version = 36
)

// GetLinked returns the release of the Kubernetes libraries in the binary.
func GetLinked() Version {
	return Version(version.MustParse(baseversion.DefaultKubeBinaryVersion).Minor())
}

// Parse parses a version such as 1.31 or v1.31.4-eks-1. The result is GetLinked if text is
// empty or a newer release, whose rules the binary does not have. parameter names the source
// of text in an error.
func Parse(parameter, text string) (Version, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return GetLinked(), nil
	}
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 {
		return 0, fmt.Errorf(`%s must be a Kubernetes version such as "1.31", got %q`, parameter, text)
	}
	if Version(parsed.Minor()) < Oldest {
		return 0, fmt.Errorf("%s must be %s or later, got %q", parameter, Oldest, text)
	}
	return min(Version(parsed.Minor()), GetLinked()), nil
}

// String returns the version in the form 1.31.
func (v Version) String() string { return fmt.Sprintf("1.%d", uint(v)) }

// getCompatibilityVersion returns the previous release. So that a cluster can be rolled
// back, a server uses only the CEL functions and string formats of that release.
func (v Version) getCompatibilityVersion() *version.Version {
	return version.MajorMinor(1, uint(v)-1)
}

// IsProcessDefault reports whether the server's libraries validate as v when given no version.
func (v Version) IsProcessDefault() bool {
	return environment.DefaultCompatibilityVersion().EqualTo(v.getCompatibilityVersion())
}

// EnforcesStringFormat reports whether v validates a string against format.
func (v Version) EnforcesStringFormat(format string) bool {
	return format != "" && len(validation.GetUnrecognizedFormats(&spec.Schema{Format: format}, v.getCompatibilityVersion())) == 0
}

// NewSchemaValidator returns the validator of v for the keywords of schema other than CEL rules.
func (v Version) NewSchemaValidator(schema *apiextensions.JSONSchemaProps) (validation.SchemaValidator, error) {
	converted, err := v.ConvertSchema(schema)
	if err != nil {
		return nil, err
	}
	return validation.NewSchemaValidatorFromOpenAPI(converted), nil
}

// ConvertSchema returns the OpenAPI schema against which v validates, without the formats that it ignores.
func (v Version) ConvertSchema(schema *apiextensions.JSONSchemaProps) (*spec.Schema, error) {
	removeUnsupportedFormat := validation.StripUnsupportedFormatsPostProcessorForVersion(v.getCompatibilityVersion())
	var converted spec.Schema
	err := validation.ConvertJSONSchemaPropsWithPostProcess(schema, &converted, func(visited *spec.Schema) error {
		if v < NumericFormats && !v.EnforcesStringFormat(visited.Format) {
			visited.Format = ""
		}
		return removeUnsupportedFormat(visited)
	})
	return &converted, err
}
