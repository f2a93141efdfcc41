package keyword_test

import (
	"encoding/json"
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParseJSON_TranslatesMembers(t *testing.T) {
	for _, test := range []struct{ key, value, expectedYAML string }{
		{"maxLength", `3`, `{type: string, maxLength: 3}`},
		{"const", `"a"`, `{type: string, enum: [a]}`},
		{"enum", `["a", null]`, `{type: string, enum: [a]}`},
		{"examples", `["a", "b"]`, `{type: string, example: a}`},
		{"contentEncoding", `"base64"`, `{type: string, format: byte}`},
		{"contentEncoding", `"base32"`, `{type: string}`},
		{"$comment", `"a"`, `{type: string}`},
		{"externalDocs", `{"url": "/a"}`, `{type: string, externalDocs: {url: /a}}`},
		{"x-kubernetes-validations", `[{"rule": "a"}, {"rule": "b"}]`, `{type: string, x-kubernetes-validations: [{rule: a}, {rule: b}]}`},
	} {
		uses, diagnostics := keyword.ParseJSON(test.key, json.RawMessage(test.value), diagnostic.FromMethod)
		assert.Equal(t, len(diagnostics), 0)
		assert.MatchesYAML(t, mustApply(t, newStringNode(), nil, false, uses...), test.expectedYAML)
	}
}

func TestParseJSON_RejectsInvalidMembers(t *testing.T) {
	for _, test := range []struct{ key, value, expected string }{
		{"patternProperties", `{}`, `a CRD cannot express "patternProperties"`},
		{"column", `"A"`, `a CRD cannot express "column"`},
		{"deprecated", `true`, "in the description"},
		{"x-kubernetes-validations", `[{"rul": "a"}]`, "unknown field"},
	} {
		uses, diagnostics := keyword.ParseJSON(test.key, json.RawMessage(test.value), diagnostic.FromMethod)
		if len(uses) != 0 || len(diagnostics) != 1 {
			t.Fatalf("%s: expected only one diagnostic, got %v and %v", test.key, uses, diagnostics)
		}
		assert.ErrorContains(t, diagnostics[0].Error, test.expected)
	}
}
