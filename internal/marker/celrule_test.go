package marker

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParse_ReadsAllRuleArguments(t *testing.T) {
	set := parseLines(Field,
		`+kubebuilder:validation:XValidation:rule=a,message=b,messageExpression=c,reason=d,fieldPath=e,optionalOldSelf=true`)
	assert.MatchesYAML(t, set.Uses[0].Rule.ValidationRule,
		`{rule: a, message: b, messageExpression: c, reason: d, fieldPath: e, optionalOldSelf: true}`)
}

func TestParse_RejectsTypographicQuoteInRule(t *testing.T) {
	for _, arguments := range []string{`rule="self != ”"`, `rule=a,messageExpression="”"`} {
		set := parseLines(Field, "+kubebuilder:validation:XValidation:"+arguments)
		assert.ErrorContains(t, diagnostic.Join(set.Errors), "typographic quote", "write size(self) == 0")
		assert.Equal(t, len(set.Uses), 0)
	}
}

func TestHasTypographicQuote_SkipsStringLiterals(t *testing.T) {
	for expression, expected := range map[string]bool{
		`a == ”`: true, `a == “`: true, `'a' == ”`: true, `'\\' == ”`: true,
		`a == '”'`: false, `a == "'”"`: false, `a == '\'”'`: false,
	} {
		if actual := hasTypographicQuote(expression); actual != expected {
			t.Errorf("hasTypographicQuote(%#q) = %t, expected %t", expression, actual, expected)
		}
	}
}
