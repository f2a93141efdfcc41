package deepcopy

import (
	"reflect"
	"strings"
	"sync"
)

const (
	objectPackage = "github.com/crdreflect/crdreflect/crd/object"
	metaPackage   = "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// strategy is what turns the shallow copy of a value into a deep copy.
type strategy uint8

const (
	keepShallowCopy strategy = iota
	callMethod
	copyFields
	copyArray
	copyPointer
	copyStringPointer
	copyScalarPointer
	copySlice
	copyStringSlice
	copyMap
	copyStringMap
	copyInterface
	// resetToZero is for the types of package sync, whose state must not be copied.
	resetToZero
	// rejectValue is for channels, functions, unsafe pointers, and maps whose keys have references.
	rejectValue
)

// plan says how to copy the values of one type. It is immutable once it is cached.
type plan struct {
	strategy strategy
	// isNillable is set if the type has a nil value. Nil is never passed to a method, because
	// generated methods turn a nil map or slice into an empty one.
	isNillable bool
	// hasIdentity is set if values of the type are compared by address while in an interface.
	hasIdentity bool
	goType      reflect.Type
	size        uintptr

	element    *plan // For arrays, pointers, slices and maps.
	fields     []fieldPlan
	method     methodFunc
	emptySlice reflect.Value
}

// isSharedInInterface reports whether the copy of an interface holds the same dynamic value.
// Sharing an error keeps errors.Is true for a sentinel such as io.EOF.
func (p *plan) isSharedInInterface() bool { return p.strategy == keepShallowCopy || p.hasIdentity }

// fieldPlan is a struct field that needs more than a shallow copy. The fields of nested
// struct values are flattened into the outermost struct.
type fieldPlan struct {
	offset     uintptr
	isNillable bool
	plan       *plan
}

var (
	// planCache and rootPlanCache map a reflect.Type to its complete *plan.
	planCache, rootPlanCache sync.Map
	planningMutex            sync.Mutex
)

// getPlan returns the plan of goType, which uses its DeepCopyInto method if it has one.
func getPlan(goType reflect.Type) *plan { return getCachedPlan(&planCache, goType, true) }

// getRootPlan returns a plan that ignores the DeepCopyInto method of goType itself, which may be the caller.
func getRootPlan(goType reflect.Type) *plan { return getCachedPlan(&rootPlanCache, goType, false) }

func getCachedPlan(cache *sync.Map, goType reflect.Type, useMethod bool) *plan {
	if cached, found := cache.Load(goType); found {
		return cached.(*plan)
	}
	planningMutex.Lock()
	defer planningMutex.Unlock()
	builder := planBuilder{pending: map[reflect.Type]*plan{}}
	result := &plan{}
	builder.initializePlan(result, goType, useMethod)
	for pendingType, completed := range builder.pending {
		planCache.Store(pendingType, completed)
	}
	cache.Store(goType, result)
	return result
}

// planBuilder keeps new plans out of the cache until all are complete, since those of
// recursive types refer to each other.
type planBuilder struct {
	pending map[reflect.Type]*plan
}

func (b planBuilder) buildPlan(goType reflect.Type) *plan {
	if cached, found := planCache.Load(goType); found {
		return cached.(*plan)
	}
	if b.pending[goType] == nil {
		b.pending[goType] = &plan{}
		b.initializePlan(b.pending[goType], goType, true)
	}
	return b.pending[goType]
}

func (b planBuilder) initializePlan(p *plan, goType reflect.Type, useMethod bool) {
	// A recursive type reads these fields before its plan is complete.
	p.goType = goType
	p.size = goType.Size()
	p.isNillable = isNillable(goType.Kind())
	p.strategy = selectStrategy(goType, useMethod)
	p.hasIdentity = goType.Implements(reflect.TypeFor[error]()) || goType.Implements(reflect.TypeFor[reflect.Type]())

	switch p.strategy {
	case callMethod:
		p.method = convertMethod(findMethod(goType))
	case copyFields:
		p.fields = b.appendFieldPlans(nil, goType, 0)
	case copySlice:
		p.emptySlice = reflect.MakeSlice(goType, 0, 0)
		p.element = b.buildPlan(goType.Elem())
	case copyArray, copyPointer, copyScalarPointer, copyMap:
		p.element = b.buildPlan(goType.Elem())
	}
}

func (b planBuilder) appendFieldPlans(fields []fieldPlan, structType reflect.Type, baseOffset uintptr) []fieldPlan {
	for field := range structType.Fields() {
		offset := baseOffset + field.Offset
		switch selectStrategy(field.Type, true) {
		case keepShallowCopy:
		case copyFields:
			fields = b.appendFieldPlans(fields, field.Type, offset)
		default:
			p := b.buildPlan(field.Type)
			fields = append(fields, fieldPlan{offset: offset, isNillable: p.isNillable, plan: p})
		}
	}
	return fields
}

func selectStrategy(goType reflect.Type, useMethod bool) strategy {
	isShallow := isShallowCopyable(goType)
	if useMethod && hasMethod(goType) && !isMethodRedundant(goType, isShallow) {
		return callMethod
	}
	if isShallow {
		return keepShallowCopy
	}
	switch goType.Kind() {
	case reflect.Struct:
		if goType.PkgPath() == "sync" {
			return resetToZero
		}
		return copyFields
	case reflect.Array:
		return copyArray
	case reflect.Pointer:
		return selectPointerStrategy(goType.Elem())
	case reflect.Slice:
		if element := goType.Elem(); element.Kind() == reflect.String && !hasMethod(element) {
			return copyStringSlice
		}
		return copySlice
	case reflect.Map:
		return selectMapStrategy(goType)
	case reflect.Interface:
		return copyInterface
	}
	return rejectValue
}

// isMethodRedundant reports whether a plan does what the DeepCopyInto method of goType does, in less time.
func isMethodRedundant(goType reflect.Type, isShallow bool) bool {
	switch goType.PkgPath() {
	case objectPackage:
		return true // Its methods only call this package.
	case metaPackage:
		// Every API object has an ObjectMeta, and its method would repeat the shallow copy.
		return isShallow || goType.Name() == "ObjectMeta"
	}
	// Kubernetes' methods do nothing but copy.
	return isShallow && strings.HasPrefix(goType.PkgPath(), "k8s.io/")
}

func selectPointerStrategy(element reflect.Type) strategy {
	switch kind := element.Kind(); {
	case hasMethod(element):
		return copyPointer
	case kind == reflect.String:
		return copyStringPointer
	case reflect.Bool <= kind && kind <= reflect.Float64:
		return copyScalarPointer
	}
	return copyPointer
}

func selectMapStrategy(mapType reflect.Type) strategy {
	switch key := mapType.Key(); {
	case mapType == reflect.TypeFor[map[string]string]():
		return copyStringMap
	case isShallowCopyable(key), key.Kind() == reflect.Interface: // Interface keys are checked during the copy.
		return copyMap
	}
	return rejectValue
}

func isNillable(kind reflect.Kind) bool {
	switch kind {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Chan, reflect.Func, reflect.UnsafePointer:
		return true
	}
	return false
}

// isShallowCopyable reports whether a shallow copy of goType shares no mutable memory.
func isShallowCopyable(goType reflect.Type) bool {
	switch goType.Kind() {
	case reflect.Struct:
		switch goType.PkgPath() {
		case "time", "net/netip", "unique":
			// What these point to is immutable, and is compared by address.
			return goType.Name() != "Timer" && goType.Name() != "Ticker"
		case "sync":
			return false
		}
		for field := range goType.Fields() {
			if !isShallowCopyable(field.Type) {
				return false
			}
		}
		return true
	case reflect.Array:
		return isShallowCopyable(goType.Elem())
	case reflect.Pointer:
		return goType.Elem().PkgPath() == "time" && goType.Elem().Name() == "Location"
	}
	return !isNillable(goType.Kind())
}

func hasMethod(goType reflect.Type) bool { return findMethod(goType).IsValid() }

// findMethod returns (*T).DeepCopyInto as a func(*T, *T), or the zero Value. It ignores a
// method promoted from an embedded field, whose parameter has another type.
func findMethod(goType reflect.Type) reflect.Value {
	if goType.PkgPath() == "" {
		return reflect.Value{}
	}
	receiver := reflect.PointerTo(goType)
	method, found := receiver.MethodByName("DeepCopyInto")
	if !found || method.Type.NumIn() != 2 || method.Type.In(1) != receiver || method.Type.NumOut() != 0 {
		return reflect.Value{}
	}
	return method.Func
}
