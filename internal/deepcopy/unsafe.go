package deepcopy

import (
	"maps"
	"reflect"
	"unsafe"
)

// address is the location of a variable whose type the caller knows from a plan. Addresses
// reach unexported fields, which reflect.Value cannot set.
type address struct{ pointer unsafe.Pointer }

// CopyReferences turns out, a shallow copy of the value at in, into a deep copy. It exists for
// benchmarks, which pass a goType that has the value's layout and none of its methods.
func CopyReferences(goType reflect.Type, in, out unsafe.Pointer) {
	copyReferences(getRootPlan(goType), address{in}, address{out})
}

// makeSettable returns an addressable value without the restrictions of an unexported field.
func makeSettable(variable reflect.Value) reflect.Value {
	return reflect.NewAt(variable.Type(), getValueAddress(variable).pointer).Elem()
}

func getValueAddress(variable reflect.Value) address { return getTarget(variable.Addr()) }

func getAddress[T any](variable *T) address { return address{unsafe.Pointer(variable)} }

// getTarget returns what a pointer, a slice or a map refers to.
func getTarget(value reflect.Value) address { return address{value.UnsafePointer()} }

func (a address) addOffset(offset uintptr) address { return address{unsafe.Add(a.pointer, offset)} }

// getValue returns the variable as a settable value.
func (a address) getValue(goType reflect.Type) reflect.Value {
	return reflect.NewAt(goType, a.pointer).Elem()
}

// holdsNil reports whether a variable of a nillable kind is nil: its first word is then zero.
func (a address) holdsNil() bool { return *(*unsafe.Pointer)(a.pointer) == nil }

// loadPointer reads a variable of a pointer type.
func (a address) loadPointer() address { return address{*(*unsafe.Pointer)(a.pointer)} }

// storePointer sets a variable of a pointer or map type.
func (a address) storePointer(target address) { *(*unsafe.Pointer)(a.pointer) = target.pointer }

// The functions below replace calls to package reflect for the commonest fields of API types.

// methodFunc is a DeepCopyInto method with the receiver as its first argument.
type methodFunc func(in, out address)

// convertMethod reinterprets a func(*T, *T), whose arguments are passed as two addresses are.
func convertMethod(method reflect.Value) methodFunc {
	variable := reflect.New(method.Type())
	variable.Elem().Set(method)
	return *(*methodFunc)(variable.UnsafePointer())
}

// cloneScalarPointer copies a non-nil pointer to a bool or a real number of the given size.
func cloneScalarPointer(in, out address, size uintptr) {
	switch size {
	case 1:
		clonePointer[uint8](in, out)
	case 2:
		clonePointer[uint16](in, out)
	case 4:
		clonePointer[uint32](in, out)
	default:
		clonePointer[uint64](in, out)
	}
}

// cloneStringPointer copies a non-nil pointer to any string type.
func cloneStringPointer(in, out address) { clonePointer[string](in, out) }

func clonePointer[T any](in, out address) {
	source := *(**T)(in.pointer)
	*(**T)(out.pointer) = new(*source)
}

// cloneStringSlice copies a non-nil slice of any string type.
func cloneStringSlice(in, out address) {
	source := *(*[]string)(in.pointer)
	target := make([]string, len(source))
	copy(target, source)
	*(*[]string)(out.pointer) = target
}

// cloneStringMap copies a map[string]string.
func cloneStringMap(in, out address) {
	*(*map[string]string)(out.pointer) = maps.Clone(*(*map[string]string)(in.pointer))
}
