package rulegen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/node"
)

// formatEqual returns the condition that Go sees left and right, two non-null values of n,
// as the same. It uses the first of three methods that applies:
//
//  1. ==, if that is right as it is
//  2. == on the canonical forms
//  3. a comparison of each pair of children
func (w *writer) formatEqual(n *node.Node, left, right string) condition {
	switch {
	case isVerbatim(n):
		return condition(left + " == " + right)
	case hasCanonicalForm(n):
		return condition(w.formatCanonical(n, left) + " == " + w.formatCanonical(n, right))
	case n.Type == node.Array:
		return w.formatEqualLists(n, left, right)
	case n.Element.Node != nil:
		key := newVariableName("k", left)
		hasEqualValue := and(condition(key+" in "+right), w.formatEqualElements(n, left+"["+key+"]", right+"["+key+"]"))
		return and(formatEqualSizes(left, right), condition(fmt.Sprintf("%s.all(%s, %s)", left, key, hasEqualValue)))
	}
	return w.formatEqualStructs(n, left, right)
}

// newVariableName returns a name that differs from the index variables in value.
func newVariableName(prefix, value string) string {
	return prefix + strconv.Itoa(strings.Count(value, "["))
}

func formatEqualSizes(left, right string) condition {
	return condition(fmt.Sprintf("size(%s) == size(%s)", left, right))
}

// formatEqualLists spells out the indexes, because Kubernetes 1.31 has no macro that yields them.
func (w *writer) formatEqualLists(n *node.Node, left, right string) condition {
	var indexes strings.Builder
	for i := int64(0); i < n.ItemCount.Max && indexes.Len() <= maxRuleLength; i++ {
		if i > 0 {
			indexes.WriteByte(',')
		}
		indexes.WriteString(strconv.FormatInt(i, 10))
	}
	w.lacksMaxItems = w.lacksMaxItems || !n.ItemCount.HasMax
	index := newVariableName("i", left)
	isPastEnd := condition(fmt.Sprintf("%s >= size(%s)", index, left))
	hasEqualItem := or(isPastEnd, w.formatEqualElements(n, left+"["+index+"]", right+"["+index+"]"))
	return w.limitSize(and(formatEqualSizes(left, right), condition(fmt.Sprintf("[%s].all(%s, %s)", &indexes, index, hasEqualItem))))
}

func (w *writer) formatEqualElements(collection *node.Node, left, right string) condition {
	isEqual := w.formatEqual(collection.Element.Node, left, right)
	return formatEqualOptionals(w.formatIsElementSet(collection, left), w.formatIsElementSet(collection, right), isEqual)
}

// formatEqualOptionals returns the condition that neither value is set, or both are and isEqual holds.
func formatEqualOptionals(isLeftSet, isRightSet, isEqual condition) condition {
	if isLeftSet == always {
		return isEqual
	}
	return condition(fmt.Sprintf("%s ? %s : %s", isLeftSet, and(isRightSet, isEqual), not(isRightSet)))
}

// formatIsElementSet returns the condition that Go tells element from a null element.
func (w *writer) formatIsElementSet(collection *node.Node, element string) condition {
	if !collection.Element.IsNullable() {
		return always
	}
	isSet := not(formatIsNull(element))
	if preservesNullElements(collection) {
		return isSet
	}
	return and(isSet, not(w.formatIsZero(collection.Element.Node, collection.GetElementType(), element)))
}

// formatIsFieldSet returns the condition that Go tells the value of property from an absent field.
func (w *writer) formatIsFieldSet(parent string, property *node.Property) condition {
	// Even a required field is absent from objects that were stored before it was added.
	isPresent := w.formatHas(parent, property)
	if isAlwaysPresent(property) {
		return isPresent
	}
	return and(isPresent, not(w.formatIsZeroField(parent, property)))
}

func (w *writer) formatEqualStructs(n *node.Node, left, right string) condition {
	var canonicalProperties []node.Property
	result := always
	for i := range n.Properties {
		property := &n.Properties[i]
		if hasCanonicalForm(property.Node) {
			canonicalProperties = append(canonicalProperties, *property)
			continue
		}
		isEqual := w.formatEqual(property.Node, w.selectProperty(left, property), w.selectProperty(right, property))
		isEqual = formatEqualOptionals(w.formatIsFieldSet(left, property), w.formatIsFieldSet(right, property), isEqual)
		result = w.limitSize(and(result, isEqual))
	}
	if len(canonicalProperties) == 0 {
		return result
	}
	isEqual := w.formatCanonicalFields(canonicalProperties, left) + " == " + w.formatCanonicalFields(canonicalProperties, right)
	return and(condition(isEqual), result)
}

// formatCanonical returns the canonical form of value, a non-null value of n. The form of a
// struct is a list of its fields, in which a field that Go sees as absent is null.
func (w *writer) formatCanonical(n *node.Node, value string) string {
	switch {
	case isVerbatim(n):
		return value
	case n.IsScalar():
		canonical, _ := formatCanonicalScalar(n, value)
		return canonical
	case n.Type != node.Array:
		return w.formatCanonicalFields(n.Properties, value)
	}
	item := w.formatCanonical(n.Element.Node, "x")
	if isSet := w.formatIsElementSet(n, "x"); isSet != always {
		item = formatValueOrNull(isSet, item)
	}
	return fmt.Sprintf("%s.map(x, %s)", value, item)
}

func (w *writer) formatCanonicalFields(properties []node.Property, parent string) string {
	fields := make([]string, len(properties))
	for i := range properties {
		fields[i] = w.formatCanonicalField(parent, &properties[i])
	}
	return string(w.limitSize(condition("[" + strings.Join(fields, ", ") + "]")))
}

// formatCanonicalField returns an expression of type dyn, because all items of a list
// literal must have the same type.
func (w *writer) formatCanonicalField(parent string, property *node.Property) string {
	if isVerbatim(property.Node) {
		optional := w.selectOptional(parent, property)
		if isAlwaysPresent(property) || w.formatIsZeroField(parent, property) == never {
			return "dyn(" + optional + ")"
		}
		if property.IsScalar() {
			zero, _ := formatZeroLiteral(property.Node, jsonfield.Indirect(property.Field.Type))
			return fmt.Sprintf("dyn(%s.orValue(%s))", optional, zero)
		}
	}
	return formatValueOrNull(w.formatIsFieldSet(parent, property), w.formatCanonical(property.Node, w.selectProperty(parent, property)))
}

func formatValueOrNull(isSet condition, value string) string {
	return fmt.Sprintf("%s ? dyn(%s) : null", isSet, value)
}
