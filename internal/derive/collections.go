package derive

import (
	"encoding"
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

func (w *walker) buildSliceNode(t reflect.Type, expr typeExpr) *node.Node {
	if t.Elem().Kind() == reflect.Uint8 && !findMarshalers(t.Elem()).canMarshal() {
		return w.newBytesNode(t)
	}
	n := node.New(t, node.Array)
	n.Element = w.buildElement(t, expr)
	n.WritesNull = true
	if w.addsGuards() {
		setConditionKeys(n)
	}
	return n
}

func (w *walker) buildArrayNode(t reflect.Type, expr typeExpr) *node.Node {
	n := node.New(t, node.Array)
	n.Element = w.buildElement(t, expr)
	n.NeedsAddress = elementNeedsAddress(n)
	if w.addsGuards() {
		itemCount := &n.ItemCount
		itemCount.TightenMinimum(int64(t.Len()))
		itemCount.TightenMaximum(int64(t.Len()))
	}
	return n
}

func (w *walker) buildMapNode(t reflect.Type, expr typeExpr) *node.Node {
	if !isValidMapKey(t.Key()) && !w.acceptsEncodeOnlyKey(t.Key()) {
		return node.NewInvalid(t,
			"encoding/json cannot both encode and decode map keys of type "+diagnostic.FormatType(t.Key()),
			"use a string, an integer, or a type with MarshalText and UnmarshalText")
	}
	n := node.New(t, node.Object)
	n.Element = w.buildElement(t, expr)
	n.WritesNull = true
	n.MarkedKeyType = w.findMarkedKeyType(t.Key(), expr.getKey())
	if !w.addsGuards() {
		return n
	}

	if elementNeedsAddress(n) {
		cause := fmt.Sprintf("a marshaler in %s has a pointer receiver, which encoding/json does not call for map values",
			diagnostic.FormatType(t.Elem()))
		return node.NewInvalid(t, cause, "make the map hold pointers")
	}
	if isTextMapKey(t.Key()) {
		n.KeyGuard = guard.NewTextKeyRule(t.Key())
	} else {
		n.KeyGuard = guard.NewMapKeyRule(t.Key())
	}
	if n.KeyGuard == nil && t.Elem() == reflect.TypeFor[any]() && n.Element.IsUnconstrained() {
		n.Element = node.Slot{}
		n.PreserveUnknown = true
	}
	return n
}

// buildElement returns the slot of the items of a slice or an array, or of the values of a map.
func (w *walker) buildElement(collection reflect.Type, expr typeExpr) node.Slot {
	w.pushPath(elementSegment)
	defer w.popPath()

	n := w.buildNode(collection.Elem(), expr.getElement())
	encodesNull := n.WritesNull || collection.Elem().Kind() == reflect.Pointer
	return node.Slot{Node: n, MayBeNull: encodesNull && w.infersNullable() && !expr.isUpstream()}
}

// elementNeedsAddress reports whether collection holds, by value, elements that have a
// marshaler with a pointer receiver.
func elementNeedsAddress(collection *node.Node) bool {
	return collection.Element.NeedsAddress && collection.GoType.Elem().Kind() != reflect.Pointer
}

// isValidMapKey reports whether encoding/json decodes the keys that it encodes for key.
func isValidMapKey(key reflect.Type) bool {
	switch {
	case key.Kind() == reflect.String:
		return true
	case isTextMapKey(key):
		return marshalsTextByValue(key)
	}
	return isInteger(key) && !marshalsTextByValue(key)
}

// isTextMapKey reports whether encoding/json decodes key with its UnmarshalText method.
func isTextMapKey(key reflect.Type) bool {
	return key.PkgPath() != "" && hasMethods[encoding.TextUnmarshaler](key)
}

func isInteger(t reflect.Type) bool {
	_, bitCount := guard.GetIntegerSize(t.Kind())
	return bitCount > 0
}
