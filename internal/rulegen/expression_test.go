package rulegen

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestConditions_FoldConstantsAndKeepPrecedence(t *testing.T) {
	for _, c := range []struct{ actual, expected condition }{
		{and(always, or(never, "a")), "a"},
		{and("a", not(always)), never},
		{or("a", not(never)), always},
		{and(or("a", "b"), "c ? d : e"), "(a || b) && (c ? d : e)"},
		{or(and("a", "b"), "c ? d : e"), "a && b || (c ? d : e)"},
		{not("a == b"), "!(a == b)"},
		{not("f(a || b).?c"), "!f(a || b).?c"},
		{and(`a == ' ) || \''`, `b == '(' || c`), `a == ' ) || \'' && (b == '(' || c)`},
	} {
		assert.Equal(t, c.actual, c.expected)
	}
}
