package marker

import (
	"slices"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParse_SuggestsFixForUnknownMarker(t *testing.T) {
	for text, expected := range map[string]string{
		"+kubebuilder:validation:maxItems=5":    "did you mean +kubebuilder:validation:MaxItems?",
		"+kubebuidler:validation:MaxItems=5":    "did you mean +kubebuilder:validation:MaxItems?",
		"+kubebuilder:validation:Default=a":     "did you mean +kubebuilder:default?",
		"+kubebuilder:printcolum:name=a":        "did you mean +kubebuilder:printcolumn?",
		"+kubebuilder:validation:MaxItems = 5":  "with no space before =",
		"+ kubebuilder:validation:MaxItems=5":   "remove the space",
		"+k8s:requird":                          "did you mean +k8s:required?",
		"+k8:required":                          "did you mean +k8s:required?",
		"+k8s:MaxLength=5":                      "did you mean +k8s:maxLength?",
		"+ k8s:optional":                        "remove the space",
		"+kubebuilder:nothing:resembles:this=1": "docs/markers.md lists the markers",
	} {
		t.Run(text, func(t *testing.T) {
			assert.ErrorContains(t, diagnostic.Join(parseLines(Field, text).Errors), expected)
		})
	}
}

func TestParse_SeparatesNearMissesFromErrors(t *testing.T) {
	set := parseLines(Field, "+optinal")
	assert.NoError(t, diagnostic.Join(set.Errors))
	assert.ErrorContains(t, diagnostic.Join(set.NearMisses), "a.go:1: unknown marker +optinal; did you mean +optional?")
}

func TestParse_IgnoresMarkersOfOtherTools(t *testing.T) {
	for _, text := range []string{
		"+kubebuilder:rbac:groups=apps", "+kubebuilder:object:root=true", "+genclient",
		"+groupGoName=Batch", "+immutable", "+patchMergeKey=name",
		`+k8s:supportsSubresource="/status"`, "+k8s:prerelease-lifecycle-gen:introduced=1.1", "+k8s:conversion-fn=drop",
		"+k8s:deepcopy-gen=true", "+", "+1 for this",
		"+kubebuilder:" + strings.Repeat("a", maxNameLength),
	} {
		assert.Equal(t, parseLines(Type, text), &Set{})
	}
}

func TestParse_ReportsEveryTypoOfEveryMarker(t *testing.T) {
	for name := range getTable() {
		if !strings.Contains(name, ":") && !slices.Contains(unprefixedNames, name) || strings.Contains(name, ":items:") {
			continue
		}
		for i := range len(name) - 1 {
			deleted := name[:i] + name[i+1:]
			transposed := name[:i] + name[i+1:i+2] + name[i:i+1] + name[i+2:]
			for _, typo := range []string{deleted, transposed} {
				if set := parseLines(Field, "+"+typo); getTable()[typo] == nil && len(set.Errors)+len(set.NearMisses) == 0 {
					t.Errorf("+%s is not reported as a typo of +%s", typo, name)
				}
			}
		}
	}
}

func TestParse_WarnsOfSchemaMarkersOfOtherGenerators(t *testing.T) {
	for _, text := range []string{
		"+openshift:enable:FeatureGate=Example",
		`+openshift:validation:FeatureGateAwareEnum:featureGate=Example,enum=a;b`,
		"+k8s:validation:maxLength=5",
		"+k8s:tagOfALaterRelease=5",
	} {
		errs, warnings := splitDiagnostics(parseLines(Field, text))
		assert.NoError(t, errs)
		assert.ErrorContains(t, warnings, "+"+extractName(text))
	}
}

func TestParse_SuggestsMissingPrefix(t *testing.T) {
	for _, text := range []string{"+maxLength=5", "+validation:MaxLength=5"} {
		assert.ErrorContains(t, diagnostic.Join(parseLines(Field, text).NearMisses), "did you mean +kubebuilder:validation:MaxLength?")
	}
}

func TestLacksPlus_DistinguishesMarkersFromProse(t *testing.T) {
	for line, expected := range map[string]bool{
		"kubebuilder:validation:MaxLength=8": true, "kubebuilder:subresource:status": true, "kubebuilder:resource:path=a": true,
		"k8s:required": true, "k8s:beta=+k8s:optional": true, "listType=map": true,
		"optional": false, "default=5 if unset": false, "listType is map": false, "k8s:required is not used": false,
		"kubebuilder:default is not used": false, "kubebuilder:rbac:groups=apps": false, "// +kubebuilder:default=1": false, "": false,
	} {
		if actual := LacksPlus(line); actual != expected {
			t.Errorf("LacksPlus(%q) = %t, expected %t", line, actual, expected)
		}
	}
}
