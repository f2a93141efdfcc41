package roundtrip

import (
	"reflect"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// isSemanticallyEqual compares Go values with their Equal methods, where they have one. A nil
// slice or map equals an empty one, and a nil embedded pointer equals one to a zero struct.
func isSemanticallyEqual(left, right any) bool {
	return cmp.Equal(left, right,
		cmp.Exporter(func(reflect.Type) bool { return true }),
		cmpopts.EquateEmpty(),
		cmp.FilterPath(isEquivalentStep, cmp.Ignore()))
}

// isEquivalentStep covers the equal values that package cmp would report as different.
func isEquivalentStep(path cmp.Path) bool {
	step := path.Last()
	left, right := step.Values()
	if !left.IsValid() || !right.IsValid() || !left.CanInterface() {
		return false
	}
	if structField, isField := step.(cmp.StructField); isField && left.Kind() == reflect.Pointer && left.IsNil() != right.IsNil() {
		isEmbedded := path.Index(-2).Type().Field(structField.Index()).Anonymous
		return isEmbedded && isSemanticallyEqual(dereferenceOrZero(left), dereferenceOrZero(right))
	}
	if left.Kind() == reflect.Pointer {
		if left.IsNil() || right.IsNil() {
			return false
		}
		left, right = left.Elem(), right.Elem()
	}
	// By Kubernetes' convention, a metav1.Time has a precision of one second.
	if left.Type() == reflect.TypeFor[metav1.Time]() {
		return left.Interface().(metav1.Time).Unix() == right.Interface().(metav1.Time).Unix()
	}
	return callPointerEqual(left, right)
}

func dereferenceOrZero(pointer reflect.Value) any {
	if pointer.IsNil() {
		return reflect.Zero(pointer.Type().Elem()).Interface()
	}
	return pointer.Elem().Interface()
}

// callPointerEqual calls the method (*T).Equal(*T), which cmp does not call for a value of type T.
func callPointerEqual(left, right reflect.Value) bool {
	pointerType := reflect.PointerTo(left.Type())
	if pointerType.NumMethod() == 0 {
		return false
	}
	method, found := pointerType.MethodByName("Equal")
	expectedType := reflect.FuncOf([]reflect.Type{pointerType, pointerType}, []reflect.Type{reflect.TypeFor[bool]()}, false)
	if !found || method.Type != expectedType {
		return false
	}
	return method.Func.Call([]reflect.Value{copyToPointer(left), copyToPointer(right)})[0].Bool()
}

func copyToPointer(value reflect.Value) reflect.Value {
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer
}
