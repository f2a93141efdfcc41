package reference

import (
	"math"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/guard"
)

// listNegations describes rejected, which is the "not" of schema or a branch of it.
func listNegations(schema, rejected *apiextensionsv1.JSONSchemaProps) []string {
	switch {
	case rejected == nil || isGuardNegation(schema, rejected) || isImpliedByBounds(schema, rejected):
		return nil
	case len(rejected.AnyOf) > 0:
		var negations []string
		for i := range rejected.AnyOf {
			negations = append(negations, listNegations(schema, &rejected.AnyOf[i])...)
		}
		return negations
	case rejected.Minimum != nil && rejected.Maximum != nil && *rejected.Minimum == *rejected.Maximum:
		return []string{"Not " + formatNumber(*rejected.Minimum)}
	case rejected.Minimum != nil && rejected.Maximum != nil && isNearZero(*rejected.Minimum) && isNearZero(*rejected.Maximum):
		return []string{"Not 0"}
	}
	if text := formatBranch(rejected); text != "" {
		return []string{"Not: " + text}
	}
	return []string{"No value is accepted here"}
}

// isGuardNegation reports whether rejected only restores the server's type check, or excludes
// spellings that Go cannot write back. The name of the type stands for both.
func isGuardNegation(schema, rejected *apiextensionsv1.JSONSchemaProps) bool {
	_, hasGuardPattern := guard.FindStringFormat(schema.Pattern)
	matchesNoString := rejected.MinLength != nil && rejected.MaxLength != nil && *rejected.MinLength > *rejected.MaxLength
	return matchesNoString || guard.IsUnstableTimePattern(rejected.Pattern) || hasGuardPattern && rejected.Pattern != ""
}

// isImpliedByBounds recognizes the negation that accompanies a fractional bound, which the server truncates.
func isImpliedByBounds(schema, rejected *apiextensionsv1.JSONSchemaProps) bool {
	return schema.Minimum != nil && rejected.Maximum != nil && *rejected.Maximum < *schema.Minimum ||
		schema.Maximum != nil && rejected.Minimum != nil && *rejected.Minimum > *schema.Maximum
}

// isNearZero reports whether value is at most the smallest float32, which stands for an exclusive zero.
func isNearZero(value float64) bool { return math.Abs(value) <= math.SmallestNonzeroFloat32 }
