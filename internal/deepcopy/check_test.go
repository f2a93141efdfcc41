package deepcopy

import (
	"reflect"
	"sync"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type uncopyable struct {
	Done      chan int
	Hooks     []struct{ Run func() }
	ByPointer map[*int]string
	Mutex     *sync.Mutex
	Next      *uncopyable
}

type channelWithMethod struct{ Done chan int }

func (*channelWithMethod) DeepCopyInto(*channelWithMethod) {}

func TestCheckType_NamesEachUncopyableField(t *testing.T) {
	assert.ErrorContains(t, CheckType(reflect.TypeFor[uncopyable]()),
		"uncopyable.Done: a value of type chan int cannot be copied safely",
		".Run: a value of type func()",
		".ByPointer: a value of type map[*int]string",
		".Mutex: a value of type sync.Mutex",
		"give its struct a DeepCopyInto method")
}

func TestCheckType_AcceptsMethodsBelowTheRoot(t *testing.T) {
	assert.NoError(t, CheckType(reflect.TypeFor[allKinds]()))
	assert.NoError(t, CheckType(reflect.TypeFor[struct{ Field channelWithMethod }]()))
	assert.ErrorContains(t, CheckType(reflect.TypeFor[channelWithMethod]()), "chan int")
}
