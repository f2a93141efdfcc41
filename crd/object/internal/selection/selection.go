// Package selection extracts from a Go value the JSON of the fields that pointers select.
package selection

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/crd/internal/topology"
)

// Object is a JSON object. A member is an Object, a []any, or a value to be encoded,
// which may point into the extracted Go value.
type Object = map[string]any

// Options are what is known of the kind, besides its Go type.
type Options struct {
	// InfersConditionKeys makes a list of metav1.Condition with no tag a map list keyed by type.
	InfersConditionKeys bool
	// ManagedFields has the FieldsV1 of each manager that used the object's API version.
	ManagedFields []jsontext.Value
	// IsDerived is set if this process has derived the kind's CRD. DerivedRoot then describes it.
	IsDerived   bool
	DerivedRoot *topology.Node
}

// Extract returns the JSON object that has only the selected fields of root, an
// addressable struct. Each of pointers must point to one JSON field, list item or map
// value inside root.
func Extract(root reflect.Value, pointers []any, opts Options) (Object, error) {
	if len(pointers) == 0 {
		return nil, errors.New("fields is empty, and an empty apply would remove every field that its manager owns")
	}
	s, err := newSearch(pointers)
	if err != nil {
		return nil, err
	}
	s.areTargetsInRoot = containsAddress(root, s.minAddress) && containsAddress(root, s.maxAddress)
	tree := s.searchStruct(root)
	if err := s.checkMatches(pointers); err != nil {
		return nil, err
	}
	b := builder{Options: opts, isBuiltIn: isUpstreamType(root.Type())}
	return b.buildStruct(root, tree, false, nil)
}

// node is a value that is selected or has selected descendants.
type node struct {
	// isSelected is set if a pointer selects the whole value.
	isSelected bool
	children   []child
	// promotedNames are the JSON names of the fields of selected embedded structs.
	promotedNames []string
}

// child is a struct field, a list item or a map value.
type child struct {
	*node
	value reflect.Value
	field *structField
	index int
	key   reflect.Value
}

// target identifies a variable. A struct and its first field share an address, but not a type.
type target struct {
	goType  reflect.Type
	address uintptr
}

func getTarget(pointer reflect.Value) target {
	return target{goType: pointer.Type().Elem(), address: pointer.Pointer()}
}

// maxDepth ends the search of a cyclic value.
const maxDepth = 1000

// search finds all targets in one traversal.
type search struct {
	// matchCounts has the number of locations at which each target was found.
	matchCounts map[target]int
	// minAddress and maxAddress bound the targets, which saves most lookups.
	minAddress, maxAddress uintptr
	// areTargetsInRoot is set if no pointer, slice or map lies between the root and any target,
	// as with &obj.Status. The search then enters only the structs that hold one.
	areTargetsInRoot bool
	depth            int
	isTooDeep        bool
}

func newSearch(pointers []any) (*search, error) {
	s := &search{matchCounts: make(map[target]int, len(pointers)), minAddress: ^uintptr(0)}
	for index, pointer := range pointers {
		value := reflect.ValueOf(pointer)
		if value.Kind() != reflect.Pointer || value.IsNil() {
			return nil, fmt.Errorf("fields[%d] must be a non-nil pointer such as &obj.Spec.Replicas, got %T", index, pointer)
		}
		t := getTarget(value)
		s.matchCounts[t] = 0
		s.minAddress = min(s.minAddress, t.address)
		s.maxAddress = max(s.maxAddress, t.address)
	}
	return s, nil
}

func (s *search) checkMatches(pointers []any) error {
	if s.isTooDeep {
		return fmt.Errorf("obj has a cycle, or nests more than %d levels deep", maxDepth)
	}
	var errs []error
	for index, pointer := range pointers {
		switch count := s.matchCounts[getTarget(reflect.ValueOf(pointer))]; {
		case count == 0:
			errs = append(errs, fmt.Errorf("fields[%d], a %T, points to no JSON field of obj; "+
				"take the address from obj itself and not from a copy, such as a range variable", index, pointer))
		case count > 1:
			errs = append(errs, fmt.Errorf("fields[%d], a %T, is ambiguous: %d fields of obj share that variable; "+
				"give each its own copy", index, pointer, count))
		}
	}
	return errors.Join(errs...)
}

// matchTarget reports whether a pointer selects value.
func (s *search) matchTarget(value reflect.Value) bool {
	if !value.CanAddr() || value.UnsafeAddr() < s.minAddress || value.UnsafeAddr() > s.maxAddress {
		return false
	}
	t := target{goType: value.Type(), address: value.UnsafeAddr()}
	_, isTarget := s.matchCounts[t]
	if isTarget {
		s.matchCounts[t]++
	}
	return isTarget
}

// searchValue returns nil if nothing in value is selected.
func (s *search) searchValue(value reflect.Value) *node {
	if s.depth == maxDepth || s.isTooDeep {
		s.isTooDeep = true
		return nil
	}
	s.depth++
	result := s.searchInside(value)
	s.depth--
	if s.matchTarget(value) {
		result = ensureNode(result)
		result.isSelected = true
	}
	return result
}

func containsAddress(variable reflect.Value, address uintptr) bool {
	return variable.UnsafeAddr() <= address && address-variable.UnsafeAddr() < variable.Type().Size()
}

// mayHoldTarget reports whether a target other than value itself can be inside value.
func (s *search) mayHoldTarget(value reflect.Value) bool {
	if !s.areTargetsInRoot {
		return true
	}
	if kind := value.Kind(); kind != reflect.Struct && kind != reflect.Array {
		return false
	}
	for t := range s.matchCounts {
		// A target of size zero may have the address of the end of value.
		if t.goType != value.Type() && (containsAddress(value, t.address) || t.goType.Size() == 0) {
			return true
		}
	}
	return false
}

func (s *search) searchInside(value reflect.Value) *node {
	if !s.mayHoldTarget(value) {
		return nil
	}
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !value.IsNil() {
			return s.searchValue(value.Elem())
		}
	case reflect.Struct:
		if !getTypeInfo(value.Type()).isOpaque {
			return s.searchStruct(value)
		}
	case reflect.Slice, reflect.Array:
		if value.Len() > 0 && !getTypeInfo(value.Type()).isOpaque {
			return s.searchList(value)
		}
	case reflect.Map:
		if value.Len() > 0 && !getTypeInfo(value.Type()).isOpaque {
			return s.searchMap(value)
		}
	}
	return nil
}

func (s *search) searchStruct(value reflect.Value) *node {
	var result *node
	info := getTypeInfo(value.Type())
	for i := range info.fields {
		field := &info.fields[i]
		fieldValue, err := value.FieldByIndexErr(field.indexPath)
		if err != nil {
			continue // An embedded pointer is nil.
		}
		if found := s.searchValue(fieldValue); found != nil {
			result = appendChild(result, child{node: found, value: fieldValue, field: field})
		}
	}
	for _, embedded := range info.embedded {
		embeddedValue, err := value.FieldByIndexErr(embedded.indexPath)
		if err == nil && (s.matchTarget(embeddedValue) || embeddedValue.Kind() == reflect.Pointer && s.matchTarget(embeddedValue.Elem())) {
			result = ensureNode(result)
			result.promotedNames = append(result.promotedNames, embedded.promotedNames...)
		}
	}
	return result
}

func (s *search) searchList(list reflect.Value) *node {
	var result *node
	for index := range list.Len() {
		if found := s.searchValue(list.Index(index)); found != nil {
			result = appendChild(result, child{node: found, value: list.Index(index), index: index})
		}
	}
	return result
}

func (s *search) searchMap(mapValue reflect.Value) *node {
	var result *node
	for entries := mapValue.MapRange(); entries.Next(); {
		value := entries.Value()
		if found := s.searchValue(value); found != nil {
			result = appendChild(result, child{node: found, value: value, key: entries.Key()})
		}
	}
	return result
}

func ensureNode(n *node) *node {
	if n == nil {
		return &node{}
	}
	return n
}

func appendChild(parent *node, c child) *node {
	parent = ensureNode(parent)
	parent.children = append(parent.children, c)
	return parent
}
