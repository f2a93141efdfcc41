package conversion

import (
	"cmp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// maxExactInteger is the largest float64 that the API server accepts as an integer.
const maxExactInteger = 1<<53 - 1

// validInterval is a range of numbers that a schema accepts. Checking it first saves a tenth of the time
// that a conversion with a ConvertField rule on a number takes. The zero value is empty.
type validInterval struct {
	minimum, maximum  float64
	isInteger, exists bool
}

// findValidInterval asks v about the bounds of schema. If it accepts both, and schema has no constraint that
// can reject a number between two valid ones, it accepts the whole interval.
func findValidInterval(schema *apiextensionsv1.JSONSchemaProps, v *validator) validInterval {
	hasGaps := len(schema.Enum)+len(schema.XValidations)+len(schema.AllOf)+len(schema.AnyOf)+len(schema.OneOf) > 0 ||
		schema.Not != nil || schema.MultipleOf != nil
	if hasGaps || schema.Type != "integer" && schema.Type != "number" {
		return validInterval{}
	}
	interval := validInterval{
		minimum:   max(*cmp.Or(schema.Minimum, new(float64(-maxExactInteger))), -maxExactInteger),
		maximum:   min(*cmp.Or(schema.Maximum, new(float64(maxExactInteger))), maxExactInteger),
		isInteger: schema.Type == "integer",
	}
	isValid := func(bound float64) bool {
		return len(v.listErrors(bound)) == 0 && float64(int64(bound)) == bound && len(v.listErrors(int64(bound))) == 0
	}
	interval.exists = isValid(interval.minimum) && isValid(interval.maximum)
	return interval
}

// containsValue reports whether decoded is a number of the schema's type within the interval.
func (i validInterval) containsValue(decoded any) bool {
	switch number := decoded.(type) {
	case int64:
		return i.exists && int64(i.minimum) <= number && number <= int64(i.maximum)
	case float64:
		return i.exists && !i.isInteger && i.minimum <= number && number <= i.maximum
	}
	return false
}
