package node

import (
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

// UnionRole makes a field the discriminator or a member of a union.
type UnionRole struct {
	// Union tells the unions of one struct apart. It is usually empty.
	Union           string
	IsDiscriminator bool
	// Values are the values of the discriminator that select a member.
	Values []string
	// IsOptional reports that a member may be absent although it is selected.
	IsOptional bool
	Origin     diagnostic.Origin
}

// NewMemberRequiredRule returns a rule for an object that requires member if discriminator has one of values.
func NewMemberRequiredRule(discriminator, member CELField, values []string) Rule {
	return Rule{
		Rule:           fmt.Sprintf("%s || !(%s)", member.formatHas("self"), formatIsSelected(discriminator, values)),
		Message:        fmt.Sprintf("must be set when %s is %s", discriminator.Name, strings.Join(values, " or ")),
		Reason:         new(apiextensionsv1.FieldValueRequired),
		FieldPath:      FormatRuleFieldPath(member.Name),
		RequiredFields: []string{member.Name},
	}
}

// NewMemberForbiddenRule returns a rule for an object that forbids member unless discriminator has one of values.
func NewMemberForbiddenRule(discriminator, member CELField, values []string) Rule {
	return Rule{
		Rule:            fmt.Sprintf("!%s || %s", member.formatHas("self"), formatIsSelected(discriminator, values)),
		Message:         fmt.Sprintf("may be set only when %s is %s", discriminator.Name, strings.Join(values, " or ")),
		Reason:          new(apiextensionsv1.FieldValueForbidden),
		FieldPath:       FormatRuleFieldPath(member.Name),
		ExclusiveFields: []string{member.Name},
	}
}

func formatIsSelected(discriminator CELField, values []string) string {
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = QuoteCEL(value)
	}
	comparison := "== " + literals[0]
	if len(literals) > 1 {
		comparison = "in [" + strings.Join(literals, ", ") + "]"
	}
	return fmt.Sprintf("%s && self.%s %s", discriminator.formatHas("self"), discriminator.Escaped, comparison)
}
