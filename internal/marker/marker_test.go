package marker

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// parseLines parses one marker for each line, at a.go:1 and onwards.
func parseLines(target Target, lines ...string) *Set {
	var comments []Comment
	for i, line := range lines {
		comments = append(comments, Comment{Text: line, Position: fmt.Sprintf("a.go:%d", i+1)})
	}
	return Parse(target, comments)
}

func TestParse_ReportsInvalidMarkers(t *testing.T) {
	for _, testCase := range []struct {
		target         Target
		text, expected string
	}{
		{Type, "+optional", "marker +optional applies to a field, not to a type; move it to a field"},
		{Package, "+listType=set", "applies to a field or a type, not to a package"},
		{Detached, "+optional", "not attached to a declaration; put it in the comment above a field"},
		{Field, "+optional=true", `expected no value, got "true"; remove the value`},
		{Field, "+default=text", `write JSON, as in +default="text"`},
		{Field, "+kubebuilder:validation:Enum=a,b", "separate values with semicolons"},
		{Field, "+kubebuilder:validation:Pattern=^a{1,3}$", "put the value in backquotes"},
		{Field, "+kubebuilder:validation:UniqueItems=yes", "write =true or =false"},
		{Type, "+kubebuilder:resource:foo=bar", `+kubebuilder:resource: unknown argument "foo"; its arguments are path`},
		{Type, "+kubebuilder:metadata:labels=team", `labels must have the form key=value, got "team"`},
		{Field, "+kubebuilder:default=" + strings.Repeat("{", maxBraceDepth+1), "nests braces more than 32 deep"},
		{Field, "+default=" + strings.Repeat("1", maxMarkerLength), "has 65545 bytes, which exceeds the limit of 65536"},
	} {
		t.Run(fmt.Sprintf("%.60s", testCase.text), func(t *testing.T) {
			set := parseLines(testCase.target, testCase.text)
			assert.Equal(t, len(set.Errors), 1)
			assert.ErrorContains(t, diagnostic.Join(set.Errors), "a.go:1: ", testCase.expected)
		})
	}
}

func TestParse_ContinuesAfterAnError(t *testing.T) {
	set := parseLines(Field, "+optional=1", "+nullable", "+enum")
	assert.ErrorContains(t, diagnostic.Join(set.Errors), "a.go:1: ", "a.go:3: ")
	assert.Equal(t, formatUses(set), []string{"nullable"})
	assert.Equal(t, set.Uses[0].Position, "a.go:2")
}

func TestParse_RecordsPositionsOfRootMarkers(t *testing.T) {
	kind := parseLines(Type,
		"+kubebuilder:object:root=true",
		"+kubebuilder:printcolumn:name=A,type=string,JSONPath=.spec.a",
		"+kubebuilder:selectablefield:JSONPath=.spec.b",
		"+kubebuilder:subresource:scale:specpath=.spec.c,statuspath=.status.c,selectorpath=.status.d",
	).Kind
	assert.Equal(t, kind.First.Position, "a.go:2")
	assert.Equal(t, kind.Positions, map[string]string{
		".spec.a": "a.go:2", ".spec.b": "a.go:3", ".spec.c": "a.go:4", ".status.c": "a.go:4", ".status.d": "a.go:4",
	})
}

func formatUses(set *Set) []string {
	var formatted []string
	for _, use := range set.Uses {
		text := use.Name
		for _, value := range use.Values {
			text += "=" + value.Text
		}
		formatted = append(formatted, text)
	}
	return formatted
}

func FuzzParse(f *testing.F) {
	f.Add("kubebuilder:default={a: {b,c}}")
	f.Add(`kubebuilder:validation:XValidation:rule="'”'",reason=x`)
	f.Add("kubebuilder:printcolumn:name=a,type=b,JSONPath=c")
	f.Add(`k8s:beta(since: "1.37")=+k8s:eachVal=+k8s:neq="a" # b`)
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		for _, target := range []Target{Detached, Field, Type, Package} {
			for _, err := range parseLines(target, "+"+text).Errors {
				assert.Equal(t, err.Position, "a.go:1")
			}
		}
	})
}

func TestParse_RejectsContradictoryPackageNames(t *testing.T) {
	set := parseLines(Package, "+versionName=v1", "+groupName=a.io", "+groupName=a.io", "+versionName=v2", "+groupName=b.io")
	assert.Equal(t, len(set.Errors), 2)
	assert.ErrorContains(t, diagnostic.Join(set.Errors), "a.go:4: marker +versionName=v2 contradicts", "a.go:5: ")
	assert.Equal(t, []string{set.Group, set.Version}, []string{"a.io", "v1"})
}
