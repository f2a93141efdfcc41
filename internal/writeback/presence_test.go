package writeback

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRuleScope_FindsPresenceTests(t *testing.T) {
	// expected says whether the rule tests the field as a child, and as a grandchild.
	for _, c := range []struct {
		rule, field string
		expected    [2]bool
	}{
		{"has(self.tls)", "tls", [2]bool{true, false}},
		{"self.?tls.hasValue()", "tls", [2]bool{true, false}},
		{"has(self.__namespace__)", "namespace", [2]bool{true, false}},
		{"self.items.all(item, has( item.tls ))", "tls", [2]bool{true, true}},
		{"has(self.tls.port)", "tls", [2]bool{false, false}},
		{"has(self.tls) == has(oldSelf.tls)", "tls", [2]bool{false, false}},
	} {
		scope := (*ruleScope)(nil).addRule(c.rule)
		assert.Equal(t, [2]bool{scope.testsPresence(c.field), scope.enterChild().testsPresence(c.field)}, c.expected)
	}
}
