package keyword_test

import (
	"strings"
	"testing"
)

func TestApply_IgnoresKeywordOrder(t *testing.T) {
	keywords := []string{"type=integer", "minimum=1", "exclusiveMinimum=true", "enum=2;4", "default=2", "title=T"}
	for range keywords {
		keywords = append(keywords[1:], keywords[0])
		checkSchema[customJSON](t, strings.Join(keywords, ","),
			`{type: integer, minimum: 1, exclusiveMinimum: true, enum: [2, 4], default: 2, title: T}`)
	}
}

func TestApply_MergesRepeatedKeywords(t *testing.T) {
	checkSchema[string](t, "enum=a;b,enum=c", `{type: string, enum: [a, b, c]}`)
	checkSchema[string](t, "title=T,title=T", `{type: string, title: T}`)
	checkError[string](t, "title=T,title=U", "title=U contradicts title=T")
	checkError[string](t, "required,optional", "optional contradicts required")
}

func TestApply_ChecksArity(t *testing.T) {
	checkError[string](t, "immutable=yes", `immutable takes no value, true or false, got "yes"`)
	checkError[[]string](t, "items.pattern", "items.pattern requires a value")
	checkSchema[string](t, "immutable=false", `{type: string}`)
}
