package keyword_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestMergeUses_ReplacesKeywordsOfTheSameSetting(t *testing.T) {
	parse := func(keywords string) []keyword.Use {
		uses, _ := keyword.ParseTag(formatTag(keywords), diagnostic.FromTag)
		return uses
	}
	for _, test := range []struct{ base, overrides, expected string }{
		{"title=A,minimum=1", "title=B", "minimum=1,title=B"},
		{"required", "optional", "optional"},
		{"minimum=1", "exclusiveMinimum=2", "exclusiveMinimum=2"},
		{"minimum=1", "exclusiveMinimum=true", "minimum=1,exclusiveMinimum=true"},
		{"items.title=A", "title=B", "items.title=A,title=B"},
		{"exactlyOneOf=a;b", "exactlyOneOf=c;d", "exactlyOneOf=a;b,exactlyOneOf=c;d"},
	} {
		base := parse(test.base)
		assert.Equal(t, keyword.MergeUses(base, parse(test.overrides)), parse(test.expected))
		assert.Equal(t, base, parse(test.base))
	}
}
