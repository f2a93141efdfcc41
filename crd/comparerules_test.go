package crd_test

import (
	"fmt"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
)

func TestCompare_RetypedFieldIsBreakingOnlyIfRuleReadsIt(t *testing.T) {
	for rule, expected := range map[string]crd.Severity{
		"self.tls.max__dash__age == oldSelf.tls.max__dash__age": crd.Breaking,
		"self.tls == oldSelf.tls":                               crd.Breaking,
		"self == oldSelf":                                       crd.Breaking,
		"self.?tls.hasValue()":                                  crd.Breaking,
		"[self].all(item, item.tls.max__dash__age != '')":       crd.Breaking,
		"self.(":                       crd.Breaking,
		"has(self.tls.max__dash__age)": crd.Safe,
		"has(self.tls)":                crd.Safe,
		"self.tls.other == 'self'":     crd.Safe,
		"self.other.startsWith('tls')": crd.Safe,
	} {
		formatSpec := func(field string) string {
			return fmt.Sprintf("x-kubernetes-validations: [{rule: %q}], properties: {tls: {properties: {max-age: {%s}}}}", rule, field)
		}
		checkSeverities(t, []severityCase{
			{formatSpec("type: string, format: duration"), formatSpec("type: string"), expected, crd.Breaking},
			{formatSpec("type: string, format: email"), formatSpec("type: string"), crd.Safe, crd.Breaking},
			{formatSpec("type: integer"), formatSpec("type: number"), expected, crd.Destructive},
		})
	}
}
