package rulegen

import (
	"fmt"
	"strings"

	"github.com/crdreflect/crdreflect/internal/node"
)

// boundsKeyword is the Keyword of the rules for durations and quantities.
const boundsKeyword = "minimum or maximum"

// durationSyntax is a short approximation of the guard's pattern, since its length is part of the cost.
const durationSyntax = `^[+-]?(0|([0-9.]+(h|m|[mnuµμ]?s))+)$`

func hasValueBounds(n *node.Node) bool { return n.ValueMinimum != nil || n.ValueMaximum != nil }

// addDurationRule returns n with a rule for its bounds. Where the cost allows, the rule also
// checks the syntax, because the guard's error shows only a regular expression.
func addDurationRule(n *node.Node, s scope, isKind bool) *node.Node {
	checksSyntax := s.cardinality <= maxSmallCardinality && n.Format == "" && len(n.Enum) == 0
	if !hasValueBounds(n) && (!checksSyntax || !isKind) {
		return n
	}
	isValid := formatWithinBounds(n, func(operator, bound string) string {
		return fmt.Sprintf("duration(self) %s duration(%s)", operator, bound)
	})
	n = n.Clone()
	if checksSyntax {
		n.Length.TightenMaximum(maxDurationLength)
		isValid = and("self.matches('"+durationSyntax+"')", isValid)
	}
	message := "must be a duration" + describeBounds(n) + ", in the units h, m, s, ms, us or ns"
	n.Rules = append(n.Rules, newBoundsRule(isValid, message))
	return n
}

func addQuantityRule(n *node.Node) *node.Node {
	if !hasValueBounds(n) {
		return n
	}
	n = limitLength(n, maxQuantityLength)
	n.Rules = append(n.Rules, newBoundsRule(formatIsValidQuantity(n, "self"), describeQuantity(n)))
	return n
}

// newPropertyBoundsRule returns the rule of a quantity, for its parent.
func newPropertyBoundsRule(property *node.Property) node.Rule {
	var w writer
	isValid := or(not(w.formatHas("self", property)), formatIsValidQuantity(property.Node, w.selectProperty("self", property)))
	rule := newBoundsRule(isValid, describeQuantity(property.Node))
	rule.FieldPath = node.FormatRuleFieldPath(property.Name)
	return rule
}

// newElementBoundsRule returns the rule of the quantity element, for collection.
func newElementBoundsRule(collection, element *node.Node) node.Rule {
	value, subject := "self[x]", "each value "
	if collection.Type == node.Array {
		value, subject = "x", "each item "
	}
	isValid := formatIsValidQuantity(element, value)
	if collection.Element.IsNullable() {
		isValid = or(formatIsNull(value), isValid)
	}
	return newBoundsRule("self.all(x, "+isValid+")", subject+describeQuantity(element))
}

func newBoundsRule(isValid condition, message string) node.Rule {
	return node.Rule{Rule: string(isValid), Message: message, Keyword: boundsKeyword}
}

func formatIsValidQuantity(n *node.Node, value string) condition {
	isWithinBounds := formatWithinBounds(n, func(operator, bound string) string {
		return fmt.Sprintf("quantity(s).compareTo(quantity(%s)) %s 0", bound, operator)
	})
	return condition(fmt.Sprintf("[%s].map(q, %s).all(s, %s)", value, formatQuantityText("q"), and("isQuantity(s)", isWithinBounds)))
}

// formatWithinBounds joins the comparisons with the bounds of n. bound is a string literal.
func formatWithinBounds(n *node.Node, formatComparison func(operator, bound string) string) condition {
	formatBound := func(bound *node.ValueBound, operator string) condition {
		if bound == nil {
			return always
		}
		if !bound.Exclusive {
			operator += "="
		}
		return condition(formatComparison(operator, node.QuoteCEL(bound.Text)))
	}
	isWithinBounds := and(formatBound(n.ValueMinimum, ">"), formatBound(n.ValueMaximum, "<"))
	if n.ExemptsZero {
		return or(condition(formatComparison("==", "'0'")), isWithinBounds)
	}
	return isWithinBounds
}

func describeQuantity(n *node.Node) string { return "must be a quantity" + describeBounds(n) }

// describeBounds returns text such as " of at least 1m and less than 1h".
func describeBounds(n *node.Node) string {
	var limits []string
	addLimit := func(bound *node.ValueBound, inclusive, exclusive string) {
		switch {
		case bound == nil:
		case bound.Exclusive:
			limits = append(limits, exclusive+" "+bound.Text)
		default:
			limits = append(limits, inclusive+" "+bound.Text)
		}
	}
	addLimit(n.ValueMinimum, "at least", "more than")
	addLimit(n.ValueMaximum, "at most", "less than")
	if limits == nil {
		return " such as 90s or 1h30m"
	}
	return " of " + strings.Join(limits, " and ")
}
