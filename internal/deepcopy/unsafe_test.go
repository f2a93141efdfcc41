package deepcopy

import (
	"io"
	"math"
	"reflect"
	"runtime"
	"testing"
	"unsafe"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// These tests fail if a Go release changes a memory layout or calling convention that unsafe.go relies on.

func checkHoldsNil[T any](t *testing.T, nonNil T) {
	t.Helper()
	var zero T
	if !getAddress(&zero).holdsNil() || getAddress(&nonNil).holdsNil() {
		t.Errorf("holdsNil does not distinguish nil from %#v of type %s", nonNil, reflect.TypeFor[T]())
	}
}

func TestHoldsNil_WorksForEveryNillableKind(t *testing.T) {
	checkHoldsNil(t, new(struct{}))
	checkHoldsNil(t, []int{})
	checkHoldsNil(t, map[int]int{})
	checkHoldsNil[any](t, (*int)(nil))
	checkHoldsNil(t, io.EOF)
	checkHoldsNil(t, make(chan int))
	checkHoldsNil(t, func() {})
	checkHoldsNil(t, unsafe.Pointer(new(1)))
}

func TestStorePointer_SetsPointersAndMaps(t *testing.T) {
	var pointer *int
	getAddress(&pointer).storePointer(getTarget(reflect.ValueOf(new(7))))
	var entries map[int]int
	getAddress(&entries).storePointer(getTarget(reflect.ValueOf(map[int]int{1: 2})))
	runtime.GC()
	assert.Equal(t, getAddress(&pointer).loadPointer().getValue(reflect.TypeFor[int]()).Int(), 7)
	assert.Equal(t, entries, map[int]int{1: 2})
}

func TestConvertMethod_PassesReceiverAndArgument(t *testing.T) {
	// DeepCopyInto has a pointer receiver in the first type, and a value receiver in the second.
	counter, counterCopy := copyCounter(4), copyCounter(0)
	convertMethod(findMethod(reflect.TypeOf(counter)))(getAddress(&counter), getAddress(&counterCopy))
	assert.Equal(t, []copyCounter{counter, counterCopy}, []copyCounter{4, 5})

	list, listCopy := reusingList{1, 2}, reusingList(nil)
	convertMethod(findMethod(reflect.TypeOf(list)))(getAddress(&list), getAddress(&listCopy))
	assert.Equal(t, listCopy, list)
}

func checkCloneScalarPointer[T comparable](t *testing.T, expected T) {
	t.Helper()
	in, out := &expected, &expected
	cloneScalarPointer(getAddress(&in), getAddress(&out), unsafe.Sizeof(expected))
	if out == in || *out != expected {
		t.Errorf("%T: expected %v at a new address, actual %v at %p (source %p)", expected, expected, *out, out, in)
	}
}

func TestCloneScalarPointer_CopiesEverySize(t *testing.T) {
	checkCloneScalarPointer(t, true)
	checkCloneScalarPointer[int16](t, -2)
	checkCloneScalarPointer[float32](t, math.MaxFloat32)
	checkCloneScalarPointer[int64](t, math.MinInt64+1)
	checkCloneScalarPointer(t, math.Pi)
}

func TestCloneString_CopiesNamedTypes(t *testing.T) {
	type name string
	pointer, slice := new(name("a")), []name{"a"}
	pointerCopy, sliceCopy := pointer, slice
	cloneStringPointer(getAddress(&pointer), getAddress(&pointerCopy))
	cloneStringSlice(getAddress(&slice), getAddress(&sliceCopy))
	*pointer, slice[0] = "modified", "modified"
	assert.Equal(t, *pointerCopy, "a")
	assert.Equal(t, sliceCopy, []name{"a"})
}
