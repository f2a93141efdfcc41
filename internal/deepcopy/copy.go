// Package deepcopy copies any Go value. It makes a shallow copy, and then replaces the
// references in it, following a plan that is built once per type.
//
// A value with a cycle takes a slower route, in graph.go. All use of package unsafe is in unsafe.go.
package deepcopy

import (
	"fmt"
	"reflect"
)

// CopyInto makes out a deep copy of in. It does not call the DeepCopyInto method of T
// itself, so that method may call CopyInto.
func CopyInto[T any](in, out *T) {
	*out = *in
	if source := reflect.ValueOf(in).Elem(); hasCycle(source) {
		copyGraph(source, reflect.ValueOf(out).Elem())
		return
	}
	copyReferences(getRootPlan(reflect.TypeFor[T]()), getAddress(in), getAddress(out))
}

// copyReferences turns out, a shallow copy of in, into a deep copy. in must have no cycle.
func copyReferences(p *plan, in, out address) {
	if p.isNillable && in.holdsNil() {
		return
	}
	switch p.strategy {
	case keepShallowCopy:
	case copyFields:
		for _, field := range p.fields {
			// Most optional fields are nil, and testing that here saves a call.
			if source := in.addOffset(field.offset); !field.isNillable || !source.holdsNil() {
				copyReferences(field.plan, source, out.addOffset(field.offset))
			}
		}
	case callMethod:
		// A hand-written method may reuse what out refers to, which is still the memory of in.
		out.getValue(p.goType).SetZero()
		p.method(in, out)
	case copyArray:
		copyElementReferences(p.element, in, out, p.goType.Len())
	case resetToZero:
		out.getValue(p.goType).SetZero()
	case copyStringPointer:
		cloneStringPointer(in, out)
	case copyScalarPointer:
		cloneScalarPointer(in, out, p.element.size)
	case copyStringSlice:
		cloneStringSlice(in, out)
	case copyStringMap:
		cloneStringMap(in, out)
	case copyInterface:
		cloneDynamicValue(p, out)
	case copyPointer:
		clonePointee(p, in, out)
	case copySlice:
		cloneSlice(p, in, out)
	case copyMap:
		cloneMap(p, in, out)
	case rejectValue:
		panic(formatUncopyableMessage(p.goType))
	}
}

func formatUncopyableMessage(goType reflect.Type) string {
	return fmt.Sprintf(
		"object.DeepCopy: a value of type %s cannot be copied safely; give the struct that holds it a DeepCopyInto method", goType)
}

func copyElementReferences(element *plan, in, out address, count int) {
	if element.strategy == keepShallowCopy {
		return
	}
	for index := range uintptr(count) {
		offset := index * element.size
		copyReferences(element, in.addOffset(offset), out.addOffset(offset))
	}
}

func clonePointee(p *plan, in, out address) {
	element := p.element
	allocated := reflect.New(element.goType)
	source, target := in.loadPointer(), getTarget(allocated)
	out.storePointer(target)
	if element.strategy == callMethod && !element.isNillable {
		element.method(source, target)
		return
	}
	allocated.Elem().Set(source.getValue(element.goType))
	copyReferences(element, source, target)
}

func cloneSlice(p *plan, in, out address) {
	source, target := in.getValue(p.goType), out.getValue(p.goType)
	length := source.Len()
	if length == 0 {
		target.Set(p.emptySlice)
		return
	}
	// Grow allocates only the elements, whereas MakeSlice also allocates a header.
	target.SetZero()
	target.Grow(length)
	target.SetLen(length)
	target.SetCap(length)
	element, sourceElements, targetElements := p.element, getTarget(source), getTarget(target)
	if element.strategy == callMethod && !element.isNillable {
		for index := range uintptr(length) {
			element.method(sourceElements.addOffset(index*element.size), targetElements.addOffset(index*element.size))
		}
		return
	}
	reflect.Copy(target, source)
	copyElementReferences(element, sourceElements, targetElements, length)
}

func cloneMap(p *plan, in, out address) {
	source := in.getValue(p.goType)
	target := reflect.MakeMapWithSize(p.goType, source.Len())
	out.storePointer(getTarget(target))

	// Map entries are not addressable, so each one passes through these variables.
	key := reflect.New(p.goType.Key()).Elem()
	sourceValue := reflect.New(p.element.goType)
	targetValue := reflect.New(p.element.goType)
	for entries := source.MapRange(); entries.Next(); {
		key.SetIterKey(entries)
		checkMapKey(p.goType, key)
		sourceValue.Elem().SetIterValue(entries)
		targetValue.Elem().Set(sourceValue.Elem())
		copyReferences(p.element, getTarget(sourceValue), getTarget(targetValue))
		target.SetMapIndex(key, targetValue.Elem())
	}
}

// checkMapKey panics on a key that is compared by address, because its copy would be a different key.
func checkMapKey(mapType reflect.Type, key reflect.Value) {
	if key.Kind() == reflect.Interface && !key.IsNil() && !getPlan(key.Elem().Type()).isSharedInInterface() {
		panic(formatUncopyableMessage(mapType))
	}
}

func cloneDynamicValue(p *plan, out address) {
	variable := out.getValue(p.goType)
	dynamicValue := variable.Elem()
	dynamicPlan := getPlan(dynamicValue.Type())
	if dynamicPlan.isSharedInInterface() {
		return
	}
	source, target := reflect.New(dynamicPlan.goType), reflect.New(dynamicPlan.goType)
	source.Elem().Set(dynamicValue)
	target.Elem().Set(dynamicValue)
	copyReferences(dynamicPlan, getTarget(source), getTarget(target))
	variable.Set(target.Elem())
}
