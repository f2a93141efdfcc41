package crd

import (
	"math"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/crdreflect/crdreflect/internal/node"
)

// schemaBound is the value of a keyword such as minimum or maxLength. The zero value is an unset keyword.
type schemaBound struct {
	isSet       bool
	value       float64
	isExclusive bool
}

func newValueBound(value *float64, isExclusive bool) schemaBound {
	if value == nil {
		return schemaBound{}
	}
	return schemaBound{isSet: true, value: *value, isExclusive: isExclusive}
}

func newSizeBound(size *int64) schemaBound {
	if size == nil {
		return schemaBound{}
	}
	return schemaBound{isSet: true, value: float64(*size)}
}

func (b schemaBound) String() string {
	if !b.isSet {
		return "none"
	}
	text := strconv.FormatFloat(b.value, 'f', -1, 64)
	if b.isExclusive {
		text += " (exclusive)"
	}
	return text
}

// truncateToInt64 returns the bound with which the server compares a whole number. It converts
// the bound to int64, and on amd64 a value outside that range becomes the lowest int64.
func (b schemaBound) truncateToInt64() schemaBound {
	b.value = math.Trunc(b.value)
	if b.value >= math.MaxInt64 || b.value < math.MinInt64 {
		b.value = math.MinInt64
	}
	return b
}

func (c *comparison) compareAllBounds(from, to *apiextensionsv1.JSONSchemaProps) {
	c.compareValueBounds("minimum", tightensMinimum, from, to,
		newValueBound(from.Minimum, from.ExclusiveMinimum), newValueBound(to.Minimum, to.ExclusiveMinimum))
	c.compareValueBounds("maximum", tightensMaximum, from, to,
		newValueBound(from.Maximum, from.ExclusiveMaximum), newValueBound(to.Maximum, to.ExclusiveMaximum))

	acceptsString, acceptsArray, acceptsObject := acceptsType(from, node.String), acceptsType(from, node.Array), acceptsType(from, node.Object)
	c.compareBounds("minLength", tightensMinimumSize, acceptsString, newSizeBound(from.MinLength), newSizeBound(to.MinLength))
	c.compareBounds("maxLength", tightensMaximum, acceptsString, newSizeBound(from.MaxLength), newSizeBound(to.MaxLength))
	c.compareBounds("minItems", tightensMinimumSize, acceptsArray, newSizeBound(from.MinItems), newSizeBound(to.MinItems))
	c.compareBounds("maxItems", tightensMaximum, acceptsArray, newSizeBound(from.MaxItems), newSizeBound(to.MaxItems))
	c.compareBounds("minProperties", tightensMinimumSize, acceptsObject, newSizeBound(from.MinProperties), newSizeBound(to.MinProperties))
	c.compareBounds("maxProperties", tightensMaximum, acceptsObject, newSizeBound(from.MaxProperties), newSizeBound(to.MaxProperties))
}

// tighteningFunc reports whether to, which is set, rejects a value that from accepts.
type tighteningFunc func(from, to schemaBound) bool

// compareValueBounds is compareBounds for minimum and maximum, which the server does not
// always evaluate as arithmetic does.
func (c *comparison) compareValueBounds(
	keyword string, tightens tighteningFunc, fromSchema, toSchema *apiextensionsv1.JSONSchemaProps, from, to schemaBound,
) {
	acceptsNumber := acceptsType(fromSchema, node.Integer)
	switch {
	case from == to || !to.isSet || !acceptsNumber || tightens(from, to):
		c.compareBounds(keyword, tightens, acceptsNumber, from, to)
	case validate.IsValueValidAgainstRange(to.value, toSchema.Type, toSchema.Format, "", "") != nil:
		c.addChange(BoundTightened, Breaking,
			"%s changes from %v to %v, which does not fit the type and format, so the server rejects every value", keyword, from, to)
	case tightens(from.truncateToInt64(), to.truncateToInt64()):
		c.addChange(BoundTightened, Breaking,
			"%s changes from %v to %v, which rejects more whole numbers, because the server converts it to int64", keyword, from, to)
	default:
		c.compareBounds(keyword, tightens, acceptsNumber, from, to)
	}
}

// compareBounds compares one keyword. constrainsOldType reports that the old schema accepted
// values of the type to which the keyword applies.
func (c *comparison) compareBounds(keyword string, tightens tighteningFunc, constrainsOldType bool, from, to schemaBound) {
	switch {
	case from == to:
	case !to.isSet || !tightens(from, to):
		c.addChange(BoundLoosened, Safe, "%s loosens from %v to %v", keyword, from, to)
	case constrainsOldType:
		c.addChange(BoundTightened, Breaking, "%s tightens from %v to %v"+decodeRiskSuffix, keyword, from, to)
	default:
		c.addChange(BoundTightened, Safe, "%s changes from %v to %v, and applies to no value of the old type", keyword, from, to)
	}
}

func tightensMinimum(from, to schemaBound) bool {
	return !from.isSet || to.value > from.value || to.value == from.value && to.isExclusive && !from.isExclusive
}

func tightensMaximum(from, to schemaBound) bool {
	return !from.isSet || to.value < from.value || to.value == from.value && to.isExclusive && !from.isExclusive
}

// tightensMinimumSize exempts a minimum size of 0, which every value satisfies.
func tightensMinimumSize(from, to schemaBound) bool {
	return to.value != 0 && tightensMinimum(from, to)
}
