package rulegen

import (
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/node"
)

// isVerbatim reports whether CEL's == is the right comparison for values of n: a value
// equals what Go writes after decoding it.
func isVerbatim(n *node.Node) bool {
	switch {
	case n.IsScalar():
		_, isNormalized := formatCanonicalScalar(n, "")
		return !isNormalized
	case n.Element.Node != nil:
		isNullReplaced := n.Element.IsNullable() && !preservesNullElements(n)
		return !isNullReplaced && !hasFaultyEquality(n) && isVerbatim(n.Element.Node)
	case n.PreserveUnknown && len(n.Properties) > 0 && n.Properties[0].Field != nil:
		// A struct drops the unknown fields that the server keeps.
		return false
	}
	for i := range n.Properties {
		if property := &n.Properties[i]; !preservesPresence(property) || !isVerbatim(property.Node) {
			return false
		}
	}
	return true
}

// preservesPresence reports whether Go writes the key of property exactly if it read it.
func preservesPresence(property *node.Property) bool {
	if property.IsNullable() {
		// CEL's == tells null from absent.
		return property.Required && getZeroHandling(property) == zeroIsDistinct
	}
	return isAlwaysPresent(property) || new(writer).formatIsZeroField("self", property) == never
}

// preservesNullElements reports whether Go decodes a null element of collection to a value
// that it encodes as null.
func preservesNullElements(collection *node.Node) bool {
	elementType := collection.GetElementType()
	return elementType == nil || elementType.Kind() == reflect.Pointer || collection.Element.WritesNull
}

// hasFaultyEquality reports a list that, in Kubernetes 1.34 and earlier, is not equal to
// itself: a set whose items CEL converts, or a map list with a key that CEL escapes.
func hasFaultyEquality(list *node.Node) bool {
	if list.ListType == "set" {
		item := list.Element
		return !item.IsScalar() || item.Type == node.Number || item.HasCELFormat()
	}
	return slices.ContainsFunc(list.ListMapKeys, func(key string) bool {
		escaped, err := node.EscapeCELName(key)
		return err == nil && escaped != key
	})
}

// hasCanonicalForm reports whether one expression can convert each value of n to a form
// that == compares correctly.
func hasCanonicalForm(n *node.Node) bool {
	if element := n.Element; element.Node != nil {
		// Comparing such an element with null is an error, which a list literal counts as equal.
		mayFailOnNull := element.IsNullable() && (element.Type == node.Array || element.Type == node.Object)
		if isVerbatim(n) {
			return !mayFailOnNull && hasCanonicalForm(element.Node)
		}
		// Kubernetes 1.31 has no macro that builds a map.
		return n.Type == node.Array && hasCanonicalForm(element.Node)
	}
	for i := range n.Properties {
		if !hasCanonicalForm(n.Properties[i].Node) {
			return false
		}
	}
	return true
}
