package deepcopy

import (
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/randfill"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type (
	tree struct {
		Next     *tree
		Children []tree
		ByName   map[string]*tree
	}
	namedMap map[string]string
	allKinds struct {
		tree
		Bool       *bool
		Int16      *int16
		Float32    *float32
		String     **string
		Bytes      []byte
		Strings    []string
		Array      [2][]int
		Labels     map[string]string
		Named      namedMap
		Nested     map[int]map[string][]*int64
		Interface  any
		Template   *corev1.PodTemplateSpec
		Variables  []corev1.EnvVar
		Limits     corev1.ResourceList
		Requests   *corev1.ResourceList
		Time       time.Time
		Address    netip.Addr
		unexported *big.Int
	}
)

// copyCounter is incremented by each call of its method.
type copyCounter int

func (c *copyCounter) DeepCopyInto(out *copyCounter) { *out = *c + 1 }

// reusingList has a method that reuses the capacity of out, and turns nil into an empty slice.
type reusingList []int

func (l reusingList) DeepCopyInto(out *reusingList) {
	if *out == nil {
		*out = reusingList{}
	}
	*out = append((*out)[:0], l...)
}

func copyValue[T any](in *T) *T {
	out := new(T)
	CopyInto(in, out)
	return out
}

// collectAddresses adds the address of all mutable memory that value refers to.
func collectAddresses(value reflect.Value, addresses map[uintptr]bool) {
	if !value.IsValid() {
		return
	}
	switch value.Type() {
	case reflect.TypeFor[time.Time](), reflect.TypeFor[netip.Addr](), reflect.TypeFor[resource.Quantity]():
		return
	}
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		if value.Kind() == reflect.Pointer && !value.IsNil() && value.Type().Elem().Size() > 0 {
			addresses[value.Pointer()] = true
		}
		collectAddresses(value.Elem(), addresses)
	case reflect.Map:
		if !value.IsNil() {
			addresses[value.Pointer()] = true
		}
		for entries := value.MapRange(); entries.Next(); {
			collectAddresses(entries.Value(), addresses)
		}
	case reflect.Slice, reflect.Array:
		if value.Kind() == reflect.Slice && value.Cap() > 0 {
			addresses[value.Pointer()] = true
		}
		for index := range value.Len() {
			collectAddresses(value.Index(index), addresses)
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			collectAddresses(field, addresses)
		}
	}
}

func sharesMemory[T any](left, right *T) bool {
	leftAddresses, rightAddresses := map[uintptr]bool{}, map[uintptr]bool{}
	collectAddresses(reflect.ValueOf(left), leftAddresses)
	collectAddresses(reflect.ValueOf(right), rightAddresses)
	for address := range leftAddresses {
		if rightAddresses[address] {
			return true
		}
	}
	return false
}

func newFiller(seed int64) *randfill.Filler {
	return randfill.NewWithSeed(seed).NilChance(0.3).NumElements(0, 2).MaxDepth(12).Funcs(
		func(value *any, c randfill.Continue) {
			choices := []any{
				nil, 1, map[string]any{"a": []any{new(c.Int())}}, &tree{Children: []tree{}},
				[1]*string{new("a")}, make([]int, 0, 3), map[any]any{1: new(1), nil: "a"},
			}
			*value = choices[c.Intn(len(choices))]
		},
		func(quantity *resource.Quantity, _ randfill.Continue) {
			*quantity = resource.MustParse("123456789012345678901234.5")
		},
	)
}

func TestCopyInto_CopyIsEqualAndSharesNoMemory(t *testing.T) {
	var group sync.WaitGroup
	for seed := range int64(4) {
		group.Go(func() {
			filler := newFiller(seed)
			for range 200 {
				in := &allKinds{}
				filler.Fill(in)
				filler.Fill(&in.tree)
				in.unexported = big.NewInt(seed + 1)
				in.Address = netip.MustParseAddr("fe80::1%eth0")
				out := copyValue(in)
				if !reflect.DeepEqual(in, out) || out.Address != in.Address {
					t.Errorf("expected %+v\nactual %+v", in, out)
					return
				}
				if sharesMemory(in, out) {
					t.Errorf("the copy shares memory with %+v", in)
					return
				}
			}
		})
	}
	group.Wait()
}

// Whether two quantities share their digits depends on the version of apimachinery, so this tests the effect.
func TestCopyInto_QuantityIsIndependent(t *testing.T) {
	const large = "123456789012345678901234500m"
	in := struct{ Size resource.Quantity }{resource.MustParse(large)}
	copyValue(&in).Size.Add(resource.MustParse("1"))
	assert.Equal(t, in.Size.Cmp(resource.MustParse(large)), 0)
}

func TestCopyInto_CallsEachMethodOnce(t *testing.T) {
	type counters struct {
		Field     copyCounter
		Pointer   *copyCounter
		Slice     []copyCounter
		Map       map[int]copyCounter
		Interface any
	}
	newCounters := func(count copyCounter) *counters {
		return &counters{count, &count, []copyCounter{count, count}, map[int]copyCounter{0: count}, count}
	}
	assert.Equal(t, copyValue(newCounters(1)), newCounters(2))
}

func TestCopyInto_ClearsTheArgumentOfAMethodAndKeepsNil(t *testing.T) {
	in := &struct{ Filled, Nil reusingList }{Filled: reusingList{1}}
	out := copyValue(in)
	assert.Equal(t, out, in)
	assert.Equal(t, sharesMemory(in, out), false)
}

func TestCopyInto_ResetsLocks(t *testing.T) {
	in := &struct{ Mutex sync.Mutex }{}
	in.Mutex.Lock()
	defer in.Mutex.Unlock()
	assert.Equal(t, copyValue(in).Mutex.TryLock(), true)
}

func capturePanic(function func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	function()
	return ""
}

func TestCopyInto_PanicsInsteadOfSharing(t *testing.T) {
	assert.Equal(t, copyValue(&uncopyable{}), &uncopyable{})
	assert.Contains(t, capturePanic(func() { copyValue(&uncopyable{Done: make(chan int)}) }), "chan int cannot be copied safely")
	assert.Contains(t, capturePanic(func() { copyValue(&map[any]int{new(1): 1}) }), "cannot be copied safely")
}
