package keyword

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

// isExclusiveFlag reports the form exclusiveMinimum=true, which modifies the bound of another keyword.
func (u *Use) isExclusiveFlag() bool {
	return (u.Name == "exclusiveMinimum" || u.Name == "exclusiveMaximum") && u.hasBooleanValue()
}

// applyMinimum handles minimum and exclusiveMinimum.
func applyMinimum(t *target, use *Use) *diagnostic.Error {
	if guard.TakesValueBounds(t.Node) {
		return t.applyValueBound(use, lowerSide)
	}
	if use.isExclusiveFlag() {
		return t.applyExclusiveFlag(use, "minimum", &t.Minimum)
	}
	bound, err := t.parseBound(use, "exclusiveMinimum")
	if err != nil {
		return err
	}
	minimum := t.Minimum
	minimum.TightenMinimum(bound)
	return t.setBounds(minimum, t.Maximum)
}

// applyMaximum handles maximum and exclusiveMaximum.
func applyMaximum(t *target, use *Use) *diagnostic.Error {
	if guard.TakesValueBounds(t.Node) {
		return t.applyValueBound(use, upperSide)
	}
	if use.isExclusiveFlag() {
		return t.applyExclusiveFlag(use, "maximum", &t.Maximum)
	}
	bound, err := t.parseBound(use, "exclusiveMaximum")
	if err != nil {
		return err
	}
	maximum := t.Maximum
	maximum.TightenMaximum(bound)
	return t.setBounds(t.Minimum, maximum)
}

// applyExclusiveFlag makes the bound of an earlier layer exclusive. If this layer has
// boundKeyword, parseBound has already applied the flag.
func (t *target) applyExclusiveFlag(use *Use, boundKeyword string, bound *node.Bound) *diagnostic.Error {
	if !use.IsEnabled() || FindUse(t.uses, boundKeyword) != nil {
		return nil
	}
	if !bound.Set && !t.dialect.allowsExclusiveWithoutBound {
		return diagnostic.New(use.formatEntry()+" requires a "+boundKeyword, "add "+boundKeyword+"=…")
	}
	bound.Exclusive = true
	return nil
}

// parseBound returns the bound that use declares.
func (t *target) parseBound(use *Use, exclusiveKeyword string) (node.Bound, *diagnostic.Error) {
	value, err := t.parseNumber(use)
	if err != nil {
		return node.Bound{}, err
	}
	return node.Bound{Value: value, Set: true, Exclusive: t.isExclusive(use, exclusiveKeyword)}, nil
}

// isExclusive reports whether use is exclusiveKeyword, or the layer sets that keyword to true.
func (t *target) isExclusive(use *Use, exclusiveKeyword string) bool {
	flag := FindUse(t.uses, exclusiveKeyword)
	return use.Name == exclusiveKeyword || flag != nil && flag.getText() == "true"
}

func (t *target) setBounds(minimum, maximum node.Bound) *diagnostic.Error {
	if isEmptyRange(minimum, maximum, t.Type == node.Integer) {
		cause := fmt.Sprintf("no value satisfies both minimum %s and maximum %s", formatBound(minimum), formatBound(maximum))
		return diagnostic.New(cause, "fix the bounds, or widen the Go type")
	}
	t.Minimum, t.Maximum = minimum, maximum
	return nil
}

func isEmptyRange(minimum, maximum node.Bound, isInteger bool) bool {
	switch {
	case !minimum.Set || !maximum.Set:
		return false
	case minimum.Value == maximum.Value:
		return minimum.Exclusive || maximum.Exclusive
	case isInteger && maximum.Value-minimum.Value == 1:
		return minimum.Exclusive && maximum.Exclusive
	}
	return minimum.Value > maximum.Value
}

func formatBound(bound node.Bound) string {
	if bound.Exclusive {
		return formatNumber(bound.Value) + " (exclusive)"
	}
	return formatNumber(bound.Value)
}

// formatNumber uses an exponent only from 1e21 on, as encoding/json does for large numbers.
func formatNumber(value float64) string {
	if math.Abs(value) < 1e21 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

func (t *target) parseNumber(use *Use) (float64, *diagnostic.Error) {
	if guard.IsQuantity(t.Node) {
		return 0, diagnostic.New(use.Name+" has no effect on a quantity, which Go writes as a string",
			"remove it")
	}
	value, err := strconv.ParseFloat(convertDurationText(t.Node, use.getText()), 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return 0, diagnostic.New(fmt.Sprintf("%s must be a finite number, got %q", use.Name, use.getText()), "")
	}
	if !getNodeTypes(t.Node).intersects(numberType) && value != math.Trunc(value) {
		return 0, diagnostic.New(use.formatEntry()+" has a fraction, but the value is an integer", "use an integer")
	}
	return value, nil
}

func applyMultipleOf(t *target, use *Use) *diagnostic.Error {
	factor, err := t.parseNumber(use)
	if err != nil {
		return err
	}
	if factor <= 0 {
		return diagnostic.New("multipleOf must be greater than 0, got "+use.getText(), "")
	}
	if t.MultipleOf != 0 {
		factor = computeLeastCommonMultiple(t.MultipleOf, factor)
	}
	t.MultipleOf = factor
	return nil
}

// computeLeastCommonMultiple works on the decimal form of two positive numbers, so that 0.1 is exactly a tenth.
func computeLeastCommonMultiple(left, right float64) float64 {
	x, _ := new(big.Rat).SetString(formatNumber(left))
	y, _ := new(big.Rat).SetString(formatNumber(right))
	// If x/y is p/q in lowest terms, x*q is the least common multiple.
	ratio := new(big.Rat).Quo(x, y)
	q := new(big.Rat).SetInt(ratio.Denom())
	multiple, _ := x.Mul(x, q).Float64()
	return multiple
}
