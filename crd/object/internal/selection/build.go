package selection

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// builder builds the JSON of a selection.
type builder struct {
	Options
	// isBuiltIn is set if the root is one of Kubernetes' own kinds.
	isBuiltIn bool
}

// buildChild returns the JSON of a selected child, or of the selected parts of it. With
// isWhole, an ancestor is selected, so the parts that are not selected are sent too.
func (b *builder) buildChild(c child, isWhole bool, l *location) (any, error) {
	isWhole = isWhole || c.isSelected
	if isWhole && len(c.children) == 0 {
		return getLeafValue(c)
	}
	value := dereferenceValue(c.value)
	switch kind := value.Kind(); {
	case (kind == reflect.Slice || kind == reflect.Array) && isWhole:
		return b.buildWholeList(value, c.node, l)
	case kind == reflect.Slice || kind == reflect.Array:
		return b.buildPartialList(value, c.node, l)
	case isWhole:
		return b.buildObject(value, c.node, true, l)
	}
	return b.buildPartialObject(c, l)
}

// buildPartialObject returns the selected parts of a struct or map. It fails if the object is
// atomic, since it would lose its other fields.
func (b *builder) buildPartialObject(c child, l *location) (Object, error) {
	value := dereferenceValue(c.value)
	if isAtomicObject(l, value.Type()) || b.isDerivedAsAtomic(l) {
		return nil, fmt.Errorf("a pointer selects part of %s, which is atomic and would lose its other fields; select all of it", l)
	}
	object, err := b.buildObject(value, c.node, false, l)
	if err != nil {
		return nil, err
	}
	// The selection now includes the map keys of the lists inside.
	return object, b.checkManagedFields(c, value.Type(), l)
}

func (b *builder) buildObject(value reflect.Value, n *node, isWhole bool, l *location) (Object, error) {
	if value.Kind() == reflect.Struct {
		return b.buildStruct(value, n, isWhole, l)
	}
	return b.buildMap(value, n, isWhole, l)
}

func dereferenceValue(value reflect.Value) reflect.Value {
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	return value
}

// getEncodable returns a pointer where it can, as encoding/json would reach the value.
func getEncodable(value reflect.Value) any {
	if value.CanAddr() {
		return value.Addr().Interface()
	}
	return value.Interface()
}

// getLeafValue replaces a nil slice or map by an empty one, since a CRD accepts null
// only where Go writes it, which it does not under omitempty.
func getLeafValue(c child) (any, error) {
	value := c.value
	switch kind := value.Kind(); {
	case c.field != nil && c.field.Quoted && isQuotable(dereferenceValue(value)):
		encoded, err := json.Marshal(getEncodable(value))
		return string(encoded), err
	case kind == reflect.Slice && value.IsNil() && !hasMarshaler(value.Type()):
		return reflect.MakeSlice(value.Type(), 0, 0).Interface(), nil
	case kind == reflect.Map && value.IsNil() && !hasMarshaler(value.Type()):
		return struct{}{}, nil
	}
	return getEncodable(value), nil
}

// isQuotable reports whether the option "string" affects value. Of all marshalers, only that of json.Number applies it.
func isQuotable(value reflect.Value) bool {
	return value.IsValid() && (value.Type() == reflect.TypeFor[json.Number]() || !hasMarshaler(value.Type()))
}

// splitJSON encodes value, and decodes the top level of that into a T.
func splitJSON[T any](value reflect.Value, l *location) (T, error) {
	var parts T
	encoded, err := json.Marshal(getEncodable(value))
	if err == nil {
		err = json.Unmarshal(encoded, &parts)
	}
	if err != nil {
		return parts, fmt.Errorf("cannot encode %s: %w", l, err)
	}
	return parts, nil
}

// buildBaseObject returns what Go writes for value: every member with isWhole, and otherwise the named ones.
func buildBaseObject(value reflect.Value, isWhole bool, names []string, l *location) (Object, error) {
	object := Object{}
	if !isWhole && len(names) == 0 {
		return object, nil
	}
	members, err := splitJSON[map[string]json.RawMessage](value, l)
	for name, member := range members {
		if isWhole || slices.Contains(names, name) {
			object[name] = member
		}
	}
	return object, err
}

func (b *builder) buildStruct(value reflect.Value, n *node, isWhole bool, l *location) (Object, error) {
	object, err := buildBaseObject(value, isWhole, n.promotedNames, l)
	if err != nil {
		return nil, err
	}
	for _, c := range n.children {
		name := c.field.Name
		isChildWhole := isWhole || slices.Contains(n.promotedNames, name)
		object[name], err = b.buildChild(c, isChildWhole, &location{parent: l, field: c.field, name: name})
		if err != nil {
			return nil, err
		}
	}
	return object, nil
}

func (b *builder) buildMap(value reflect.Value, n *node, isWhole bool, l *location) (Object, error) {
	object, err := buildBaseObject(value, isWhole, nil, l)
	if err != nil {
		return nil, err
	}
	for _, c := range n.children {
		name, err := encodeMapKey(c.key, l)
		if err != nil {
			return nil, err
		}
		object[name], err = b.buildChild(c, isWhole, &location{parent: l, name: name})
		if err != nil {
			return nil, err
		}
	}
	return object, nil
}

// encodeMapKey leaves integer and text keys to encoding/json.
func encodeMapKey(key reflect.Value, l *location) (string, error) {
	singleton := reflect.MakeMap(reflect.MapOf(key.Type(), reflect.TypeFor[bool]()))
	singleton.SetMapIndex(key, reflect.ValueOf(true))
	members, err := splitJSON[map[string]bool](singleton, l)
	for name := range members {
		return name, nil
	}
	return "", err
}

func (b *builder) buildWholeList(value reflect.Value, n *node, l *location) ([]any, error) {
	encodedItems, err := splitJSON[[]json.RawMessage](value, l)
	if err != nil {
		return nil, err
	}
	items := make([]any, len(encodedItems))
	for index, item := range encodedItems {
		items[index] = item
	}
	for _, c := range n.children {
		items[c.index], err = b.buildChild(c, true, &location{parent: l, isItem: true, index: c.index})
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// buildPartialList returns the selected items. It fails unless the server merges the
// list, since an atomic list would lose its other items.
func (b *builder) buildPartialList(list reflect.Value, n *node, l *location) ([]any, error) {
	topology := b.findListTopology(l, list.Type())
	if !topology.isSet && len(topology.keys) == 0 {
		return nil, fmt.Errorf("a pointer selects part of the list %s, whose map keys are unknown; select the whole list or, "+
			`if the CRD declares keys for it, tag it jsonschema:"listType=map,listMapKey=…"`, l)
	}
	if b.contradictsDerivedList(l, topology.keys) {
		return nil, fmt.Errorf("a pointer selects part of the list %s, which the derived CRD makes atomic or gives other map keys "+
			"than %q; select the whole list", l, topology.keys)
	}
	if len(n.children) < list.Len() && b.isManagedAsLeaf(l) {
		return nil, fmt.Errorf("a pointer selects part of the list %s, which is atomic according to metadata.managedFields "+
			"and would lose its other items; select the whole list", l)
	}
	items := make([]any, len(n.children))
	for i, item := range n.children {
		itemLocation := &location{parent: l, isItem: true, index: item.index}
		err := selectKeys(&item, topology.keys, itemLocation)
		if err == nil {
			// The items of a set are atomic.
			items[i], err = b.buildChild(item, topology.isSet, itemLocation)
		}
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// selectKeys adds the key fields to the selection of a list item. A key that Go omits
// stays omitted, so that the server applies its default.
func selectKeys(item *child, keys []string, l *location) error {
	value := dereferenceValue(item.value)
	if item.isSelected || len(keys) == 0 {
		return nil
	}
	for _, key := range keys {
		var fields []structField
		if value.Kind() == reflect.Struct {
			fields = getTypeInfo(value.Type()).fields
		}
		index := slices.IndexFunc(fields, func(field structField) bool { return field.Name == key })
		if index < 0 {
			return fmt.Errorf("the item %s has no field for the map key %q; select the whole item", l, key)
		}
		field := &fields[index]
		keyValue, err := value.FieldByIndexErr(field.indexPath)
		if err == nil && (!keyValue.IsZero() || !field.OmitEmpty && !field.OmitZero) {
			item.children = append(item.children, child{node: &node{isSelected: true}, value: keyValue, field: field})
		}
	}
	return nil
}
