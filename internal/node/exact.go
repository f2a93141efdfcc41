package node

import (
	"math"
	"math/big"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// int64Limit is the smallest float64 above the range of int64.
const int64Limit = 1 << 63

// rewriteInexactKeywords replaces the keywords of schema that the API server evaluates
// incorrectly with equivalent ones that it evaluates correctly.
func rewriteInexactKeywords(schema *apiextensionsv1.JSONSchemaProps) {
	switch schema.Type {
	case String:
		rejectListsInFormattedString(schema)
	case Number:
		// To validate a whole number, such as 0 or 7, the server converts the argument
		// of minimum, maximum and multipleOf to int64, which truncates or overflows.
		rewriteFractionalMinimum(schema)
		rewriteFractionalMaximum(schema)
		rewriteOverflowingMaximum(schema)
		rewriteFractionalMultipleOf(schema)
	default:
		removeBoundsOutsideInt64(schema)
	}
}

// rejectListsInFormattedString restores the type check, which the server skips for a
// list if the schema has a format. A list matches every string constraint, so any
// "not" rejects it, as does an enum. The "not" that is added matches no string.
func rejectListsInFormattedString(schema *apiextensionsv1.JSONSchemaProps) {
	if schema.Format != "" && schema.Not == nil && schema.Enum == nil {
		schema.Not = &apiextensionsv1.JSONSchemaProps{MinLength: new(int64(1)), MaxLength: new(int64(0))}
	}
}

// removeBoundsOutsideInt64 removes the bounds that overflow in the server, which would
// then reject every integer. No integer that it decodes violates them.
func removeBoundsOutsideInt64(schema *apiextensionsv1.JSONSchemaProps) {
	if schema.Maximum != nil && *schema.Maximum >= int64Limit {
		schema.Maximum = nil
		schema.ExclusiveMaximum = false
	}
	if schema.Minimum != nil && *schema.Minimum <= -int64Limit {
		schema.Minimum = nil
		schema.ExclusiveMinimum = false
	}
}

func rewriteFractionalMinimum(schema *apiextensionsv1.JSONSchemaProps) {
	if !isFractional(schema.Minimum) {
		return
	}
	minimum := *schema.Minimum
	switch {
	case minimum > 0 && !schema.ExclusiveMinimum:
		// Truncated, >= 1.5 would accept 1.
		addNotSchema(schema, &apiextensionsv1.JSONSchemaProps{Maximum: new(math.Trunc(minimum))})
	case minimum < 0 && schema.ExclusiveMinimum:
		// Truncated, > -1.5 would reject -1.
		schema.Minimum = new(math.Nextafter(minimum, 0))
		schema.ExclusiveMinimum = false
	}
}

func rewriteFractionalMaximum(schema *apiextensionsv1.JSONSchemaProps) {
	if !isFractional(schema.Maximum) {
		return
	}
	maximum := *schema.Maximum
	switch {
	case maximum < 0 && !schema.ExclusiveMaximum:
		// Truncated, <= -1.5 would accept -1.
		addNotSchema(schema, &apiextensionsv1.JSONSchemaProps{Minimum: new(math.Trunc(maximum))})
	case maximum > 0 && schema.ExclusiveMaximum:
		// Truncated, < 1.5 would reject 1.
		schema.Maximum = new(math.Nextafter(maximum, 0))
		schema.ExclusiveMaximum = false
	}
}

// rewriteOverflowingMaximum adds an alternative that accepts the integers, all of
// which are below a maximum that overflows int64.
func rewriteOverflowingMaximum(schema *apiextensionsv1.JSONSchemaProps) {
	if schema.Maximum == nil || *schema.Maximum < int64Limit {
		return
	}
	addAnyOf(schema,
		apiextensionsv1.JSONSchemaProps{Maximum: schema.Maximum, ExclusiveMaximum: schema.ExclusiveMaximum},
		apiextensionsv1.JSONSchemaProps{Maximum: new(math.Nextafter(int64Limit, 0))},
	)
	schema.Maximum = nil
	schema.ExclusiveMaximum = false
}

// rewriteFractionalMultipleOf validates whole numbers in a branch of their own. The
// whole multiples of the reduced fraction p/q are the multiples of p.
func rewriteFractionalMultipleOf(schema *apiextensionsv1.JSONSchemaProps) {
	if !isFractional(schema.MultipleOf) {
		return
	}
	factor := *schema.MultipleOf
	fraction, isFinite := new(big.Rat).SetString(strconv.FormatFloat(factor, 'f', -1, 64))
	if !isFinite {
		return
	}
	numerator, _ := fraction.Num().Float64()
	fractionalBranch := apiextensionsv1.JSONSchemaProps{MultipleOf: new(factor)}
	if factor > 1 {
		// Truncated, a factor of 2.5 would accept 2.
		fractionalBranch.Not = &apiextensionsv1.JSONSchemaProps{MultipleOf: new(1.0)}
	}
	addAnyOf(schema, fractionalBranch, apiextensionsv1.JSONSchemaProps{MultipleOf: new(numerator)})
	schema.MultipleOf = nil
}

func isFractional(value *float64) bool {
	return value != nil && *value != math.Trunc(*value)
}

// addAnyOf requires a value to match one of branches, in addition to an existing anyOf.
func addAnyOf(schema *apiextensionsv1.JSONSchemaProps, branches ...apiextensionsv1.JSONSchemaProps) {
	if schema.AnyOf == nil {
		schema.AnyOf = branches
	} else {
		schema.AllOf = append(schema.AllOf, apiextensionsv1.JSONSchemaProps{AnyOf: branches})
	}
}
