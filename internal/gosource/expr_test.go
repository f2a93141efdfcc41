package gosource

import (
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestReadExpr_ResolvesNames(t *testing.T) {
	const imports = `import (alias "example.com/a"; "example.com/go-yaml"; "example.com/json/v2"; "example.com/notb"; "example.com/b")`
	for syntax, expected := range map[string]string{
		"string":           "{name: string}",
		"(Other)":          "{package: example.com/api, name: Other}",
		"alias.T":          "{package: example.com/a, name: T}",
		"yaml.T":           "{package: example.com/go-yaml, name: T}",
		"json.T":           "{package: example.com/json/v2, name: T}",
		"b.T":              "{package: example.com/b, name: T}",
		"Pair[V, K]":       "{package: example.com/api, name: Pair, args: [{param: 2}, {param: 1}]}",
		"map[string][]*K":  "{kind: map, elem: {kind: slice, elem: {kind: ptr, elem: {param: 1}}}}",
		"map[K]int":        "{kind: map, key: {param: 1}, elem: {name: int}}",
		"[2]int":           "{kind: array, elem: {name: int}}",
		"interface{ F() }": "{}",
	} {
		assert.MatchesYAML(t, loadSource(t, imports+"\ntype T[K, V any] "+syntax).Types["T"][0].Expr, expected)
	}
}

func TestMatches_DetectsStaleSource(t *testing.T) {
	compiled := reflect.TypeFor[struct {
		A []int32 `json:"a"`
	}]()
	for syntax, expected := range map[string]bool{
		"struct { A []int32 `json:\"a\"` }":        true,
		"struct { A []Alias `json:\"a\"` }":        true,
		"struct { A []int64 `json:\"a\"` }":        false,
		"struct { A *int32 `json:\"a\"` }":         false,
		"struct { B []int32 `json:\"a\"` }":        false,
		"struct { A []int32 `json:\"b\"` }":        false,
		"struct { A []int32 `json:\"a\"`; B int }": false,
	} {
		if actual := loadSource(t, "type T "+syntax).Types["T"][0].Expr.Matches(compiled); actual != expected {
			t.Errorf("%s: Matches = %t, expected %t", syntax, actual, expected)
		}
	}
}
