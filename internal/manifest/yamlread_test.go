package manifest

import (
	"math/rand/v2"
	"strings"
	"testing"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func decodeJSON(t *testing.T, data []byte) any {
	t.Helper()
	var value any
	assert.NoError(t, kjson.UnmarshalCaseSensitivePreserveInts(data, &value))
	return value
}

// checkMatchesKubectl compares the reading of one document with that of kubectl's library.
func checkMatchesKubectl(t *testing.T, text string) {
	t.Helper()
	expected, expectedErr := yaml.YAMLToJSON([]byte(text))
	documents, err := ReadDocuments(strings.NewReader(text))
	if (err == nil) != (expectedErr == nil) {
		t.Fatalf("%q: actual error %v, expected error %v", text, err, expectedErr)
	}
	if err == nil {
		assert.Equal(t, decodeJSON(t, documents[0].JSON), decodeJSON(t, expected))
	}
}

func TestReadDocuments_ResolvesScalarsAsKubectl(t *testing.T) {
	fragments := strings.Fields(`y N yes No on OFF true False null ~ 0 1 8 007 0x 0o 0b F _ . - + e E3 : 99999999999999999999
		.inf .nan 2024-01-01 T10:00:00Z = a`)
	tags := []string{"", "", "", "!!str ", "!!binary "}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		scalar := tags[random.IntN(len(tags))]
		for range 1 + random.IntN(3) {
			scalar += fragments[random.IntN(len(fragments))]
		}
		checkMatchesKubectl(t, "plain: "+scalar+"\nquoted: '"+scalar+"'\n")
	}
}

func TestReadDocuments_ResolvesKeysAndMergesAsKubectl(t *testing.T) {
	const anchors = "a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\ns: &s text\n"
	for _, text := range []string{
		"c: *a", "c: {<<: *a, x: 3}", "c: {x: 3, <<: *a}", "c: {<<: [*a, *b]}", "c: {<<: *a, <<: *b}", "c: {<<: {<<: *b, w: 3}}",
		`c: {"<<": *a}`, "c: <<", "c: {<<: *s}", "c: {<<: [[*a]]}", "c: {*s : 1}", "c: {*a : 1}",
		"c: {1: a, 0x10: b, 1.5: c, on: d, 'no': e, 2024-01-01: f}", "c: {~: a}", "c: !!bool yes", "c: !!float 1", "c: !Ref a",
	} {
		checkMatchesKubectl(t, anchors+text)
	}
}

func FuzzReadDocuments(f *testing.F) {
	f.Add("%YAML 1.1\n---\na: &a [1, {b: y}]\nc: {<<: {d: *a}}\n...\n- |\n  text\n")
	f.Add(`{"kind": "List", "items": [{"a": [1]}, null]} {"b": "\ud83d\ude00"}`)
	f.Fuzz(func(t *testing.T, text string) {
		objects, _ := ReadObjects(strings.NewReader(text))
		for _, object := range objects {
			if !object.JSON.IsValid() {
				t.Fatalf("invalid JSON: %s", object.JSON)
			}
			if line := object.IndexLines().FindLine("a[0].b"); line < object.Line {
				t.Fatalf("FindLine returned %d for an object on line %d", line, object.Line)
			}
		}
	})
}
