package keyword_test

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParseTag_UnquotesValues(t *testing.T) {
	checkSchema[string](t, `enum=a; b;' c'`, `{type: string, enum: [a, b, " c"]}`)
	checkSchema[string](t, `enum=1,enum='a,b',enum=c\,d,enum='it''s'`, `{type: string, enum: ["1", "a,b", "c,d", "it's"]}`)
}

func TestParseTag_IgnoresKeysOfOtherLibraries(t *testing.T) {
	uses, diagnostics := keyword.ParseTag(`json:"a" yaml:"a" protobuf:"bytes,1" mapstructure:"a" validate:"required"`, diagnostic.FromTag)
	assert.Equal(t, len(uses)+len(diagnostics), 0)
}

func TestParseTag_SuggestsFixForUnknownKeyword(t *testing.T) {
	checkError[string](t, "minLenth=1", `did you mean "minLength"?`)
	checkError[string](t, "enum=a,requird", `did you mean "required"?`)
	checkError[string](t, "enum=a,b", `unknown keyword "b"; to list values write enum=a;b or enum=a,enum=b`)
	checkError[pair](t, "exactlyOneOf=a,b", "to list fields write exactlyOneOf=a;b")
	checkError[string](t, "description=Red, green or blue", "put that value in single quotes")
	checkError[string](t, "cel=true", `cel:"…"`)
	checkError[string](t, "readOnly", `a CRD cannot express "readOnly"; use immutable`)
}

func TestParseTag_RejectsInvalidTags(t *testing.T) {
	checkTagError[string](t, `jsonschema:"pattern=^\d+$"`, "the jsonschema tag is not a valid Go string")
	checkTagError[string](t, `jsonshema:"minLength=1"`, `did you mean "jsonschema"?`)
	checkTagError[string](t, `cel:"a" cel:"b"`, "the cel tag is declared twice")
	checkTagError[string](t, `jsonschema_extras:"foo=bar"`, `unknown jsonschema_extras key "foo"`)
	checkTagError[string](t, `jsonschema_extras:"x-kubernetes-group-version-kind=a"`, "the server adds it")
	checkTagError[string](t, `jsonschema_extras:"x-kubernetes-validations=a"`, "write it as JSON")
	checkError[string](t, strings.Repeat("enum=a,", 10000), "the limit is 65536")
}
