package keyword

import (
	"reflect"
	"slices"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParseStructTag_ReportsWhatGoIgnores(t *testing.T) {
	for tag, expected := range map[string]string{
		`a:"1" b:2`:    "at `b:2`",
		`a:"1" b:"2`:   "not of the form",
		`a:"1" b: "2"`: "not of the form",
		`a:"1" b:"\d"`: "the b tag is not a valid Go string",
		`a:"1",b:"2"`:  "a comma precedes the b tag",
	} {
		pairs, err := parseStructTag(tag)
		assert.ErrorContains(t, err, expected)
		if !slices.Equal(pairs, []tagPair{{key: "a", value: "1"}}) {
			t.Errorf("parseStructTag(%q): expected only the first pair, got %v", tag, pairs)
		}
	}
}

func FuzzParseStructTag_AgreesWithReflect(f *testing.F) {
	f.Add(`json:"a,omitempty"  jsonschema:"pattern=^\\d$" json:"b"`)
	f.Add(`a:"\d" b:"c",d:"e`)
	f.Fuzz(func(t *testing.T, tag string) {
		pairs, _ := parseStructTag(tag)
		for i, pair := range pairs {
			if containsKey(pairs[:i], pair.key) {
				continue
			}
			expected, found := reflect.StructTag(tag).Lookup(pair.key)
			if !found || pair.value != expected {
				t.Fatalf("key %q: expected %q (found: %t), got %q", pair.key, expected, found, pair.value)
			}
		}
	})
}
