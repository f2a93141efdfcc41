package keyword

import (
	"context"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/api/validate"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var upstreamValidators = map[string]func(context.Context, operation.Operation, *field.Path, *string, *string) field.ErrorList{
	"k8s-short-name":                    validate.ShortName[string],
	"k8s-long-name":                     validate.LongName[string],
	"k8s-long-name-caseless":            validate.LongNameCaseless[string], //nolint:staticcheck // Upstream's types still have this format.
	"k8s-resource-pool-name":            validate.ResourcePoolName[string],
	"k8s-label-value":                   validate.LabelValue[string],
	"k8s-path-segment-name":             validate.PathSegmentName[string],
	"k8s-uuid":                          validate.UUID[string],
	"k8s-label-key":                     validate.LabelKey[string],
	"k8s-prefixed-label-key":            validate.PrefixedLabelKey[string],
	"k8s-extended-resource-name":        validate.ExtendedResourceName[string],
	"k8s-resource-fully-qualified-name": validate.ResourceFullyQualifiedName[string],
}

// generateName concatenates fragments whose lengths are around the limits of the formats.
func generateName(random *rand.Rand) string {
	fragments := []string{
		"a", "a", "0", "Z", "-", "_", ".", "/", "/", "%", "\n", "é", "requests.", "kubernetes.io", "01234567-89ab-cdef-0123-456789abcdef",
		strings.Repeat("a", 32), strings.Repeat("a", 63), strings.Repeat("a", 244), strings.Repeat("a", 253),
	}
	var name strings.Builder
	for range random.IntN(5) {
		name.WriteString(fragments[random.IntN(len(fragments))])
	}
	return name.String()
}

// compileFormat applies the format to a string, and returns a function that evaluates the result.
func compileFormat(t *testing.T, format string, property *node.Property, origin diagnostic.Origin) func(string) bool {
	t.Helper()
	n, errs := Apply(node.New(reflect.TypeFor[string](), node.String), property, []Use{NewUse(origin, KubernetesFormat, format)}, false)
	assert.Equal(t, len(errs), 0)
	mustMatch := map[*regexp.Regexp]bool{}
	for _, pattern := range n.Patterns {
		mustMatch[regexp.MustCompile(pattern)] = true
	}
	for _, forbidden := range n.Not {
		mustMatch[regexp.MustCompile(forbidden.Pattern)] = false
	}
	return func(value string) bool {
		for pattern, expected := range mustMatch {
			if pattern.MatchString(value) != expected {
				return false
			}
		}
		return !n.Length.HasMax || int64(utf8.RuneCountInString(value)) <= n.Length.Max
	}
}

func TestKubernetesFormats_AgreeWithUpstream(t *testing.T) {
	for format := range kubernetesFormats {
		t.Run(format, func(t *testing.T) {
			isAccepted := compileFormat(t, format, nil, diagnostic.FromMarker)
			random := rand.New(rand.NewPCG(1, 2))
			countByResult := map[bool]int{}
			for range 20_000 {
				name := generateName(random)
				// Upstream documents one slash, and by its own account fails to reject more.
				if format == "k8s-resource-fully-qualified-name" && strings.Count(name, "/") > 1 {
					continue
				}
				expected := len(upstreamValidators[format](t.Context(), operation.Operation{}, nil, &name, nil)) == 0
				if actual := isAccepted(name); actual != expected {
					t.Fatalf("%q is accepted: %t, expected %t", name, actual, expected)
				}
				countByResult[expected]++
			}
			assert.Equal(t, len(countByResult), 2)
		})
	}
}

func TestKubernetesFormat_AcceptsEmptyStringAsUnset(t *testing.T) {
	declaringType := reflect.TypeFor[struct {
		Value   string
		Pointer *string
	}]()
	for _, testCase := range []struct {
		goName   string
		presence node.OptionalBool
		origin   diagnostic.Origin
		expected bool
	}{
		{"Value", node.False, diagnostic.FromMarker, true},
		{"Value", node.Unset, diagnostic.FromUpstream, true},
		{"Value", node.Unset, diagnostic.FromMarker, false},
		{"Pointer", node.False, diagnostic.FromMarker, false},
	} {
		property := &node.Property{DeclaringType: declaringType, GoName: testCase.goName, Presence: testCase.presence}
		if actual := compileFormat(t, "k8s-label-key", property, testCase.origin)(""); actual != testCase.expected {
			t.Errorf("%+v: the empty string is accepted: %t", testCase, actual)
		}
	}
}
