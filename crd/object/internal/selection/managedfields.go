package selection

import (
	"bytes"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// isManagedAsLeaf reports whether the value at l has a manager while none of its fields or items
// has. The stored value is then atomic, whatever declares that, or it was written empty.
func (b *builder) isManagedAsLeaf(l *location) bool {
	fieldSets := b.findFieldSets(l)
	return len(fieldSets) > 0 && !slices.ContainsFunc(fieldSets, hasMembers)
}

// hasMembers reports whether a JSON object has a name in it.
func hasMembers(fieldSet jsontext.Value) bool { return bytes.ContainsRune(fieldSet, '"') }

// findFieldSets returns the parts of ManagedFields that describe l. The items of a list share
// one schema, so the index of an item does not matter.
func (b *builder) findFieldSets(l *location) []jsontext.Value {
	if l == nil {
		return b.ManagedFields
	}
	if l.areFieldSetsCached {
		return l.fieldSets
	}
	l.areFieldSetsCached = true
	for _, parent := range b.findFieldSets(l.parent) {
		for step, fieldSet := range splitFieldSet(parent) {
			if l.isItem && strings.HasPrefix(step, "k:") || !l.isItem && step == "f:"+l.name {
				l.fieldSets = append(l.fieldSets, fieldSet)
			}
		}
	}
	return l.fieldSets
}

// splitFieldSet decodes the top level of a FieldsV1.
func splitFieldSet(fieldSet jsontext.Value) map[string]jsontext.Value {
	var members map[string]jsontext.Value
	if err := jsonv2.Unmarshal(fieldSet, &members); err != nil {
		return nil // The server also ignores managedFields that it cannot decode.
	}
	return members
}

// checkManagedFields rejects the partial selection c of a struct or map if it can be atomic in the
// live CRD, and would then lose a value.
func (b *builder) checkManagedFields(c child, objectType reflect.Type, l *location) error {
	// An object that was written empty looks atomic, so the derived CRD is the better evidence.
	if b.IsDerived || len(b.ManagedFields) == 0 {
		return nil
	}
	if isPresumedGranular(l, objectType) || !omitsValues(c) || !b.isManagedAsLeaf(l) {
		return nil
	}
	return fmt.Errorf("a pointer selects part of %s, which metadata.managedFields lists as one value, so it may be atomic and lose "+
		`its other fields; select all of it or, if it is not atomic, tag it jsonschema:"mapType=granular"`, l)
}

// isPresumedGranular reports whether the struct or map at l, if it is managed as a leaf, was written
// empty. That is common for a spec or a status, which are hardly ever atomic.
func isPresumedGranular(l *location, objectType reflect.Type) bool {
	field, _ := l.findDeclaringField()
	isStandardField := l.parent == nil && slices.Contains([]string{"metadata", "spec", "status"}, l.name)
	return isStandardField || isUpstreamType(field.DeclaringType) || findMapType(l, objectType) == "granular"
}

// omitsValues reports whether c holds a value that is not selected, and that would not be
// restored if the server deleted it.
func omitsValues(c child) bool {
	if c.isSelected {
		return false
	}
	value := dereferenceValue(c.value)
	if value.Kind() != reflect.Struct {
		return len(c.children) < value.Len() || slices.ContainsFunc(c.children, omitsValues)
	}
	fields := getTypeInfo(value.Type()).fields
	for i := range fields {
		field := &fields[i]
		fieldValue, err := value.FieldByIndexErr(field.indexPath)
		if err != nil || fieldValue.IsZero() || slices.Contains(c.promotedNames, field.Name) {
			continue
		}
		index := slices.IndexFunc(c.children, func(selected child) bool { return selected.field == field })
		if index >= 0 && omitsValues(c.children[index]) || index < 0 && !equalsTaggedDefault(field, fieldValue) {
			return true
		}
	}
	return false
}

// equalsTaggedDefault reports whether the tag of field declares value, a scalar, as its default.
// The server adds defaults to an applied {} and gives them no manager.
func equalsTaggedDefault(field *structField, value reflect.Value) bool {
	defaultValue := parseKeywords(field.Tag, "").defaultValue
	return defaultValue != "" && defaultValue == fmt.Sprint(dereferenceValue(value))
}
