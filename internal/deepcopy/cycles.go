package deepcopy

import (
	"reflect"

	"github.com/crdreflect/crdreflect/internal/memo"
)

// maxTreeDepth is the number of nested values past which a value is treated as cyclic.
// That is also correct for a deep value with no cycle, only slower.
const maxTreeDepth = 1000

// cyclePlan says where a cycle can be in the values of one type. A type that allows
// none, as most do, has a nil *cyclePlan.
type cyclePlan struct {
	// fields and element lead to recursive types or to interfaces.
	fields  []cycleField
	element *cyclePlan
}

type cycleField struct {
	index int
	plan  *cyclePlan
}

// getCyclePlan looks inside goType itself even if it is opaque, as is right for a root.
var getCyclePlan = memo.Memoize(func(goType reflect.Type) *cyclePlan { return cyclePlanBuilder{}.buildPlan(goType) })

// cyclePlanBuilder has the plans of one root, including those that are in progress.
type cyclePlanBuilder map[reflect.Type]*cyclePlan

func (b cyclePlanBuilder) buildPlan(goType reflect.Type) *cyclePlan {
	if existing, found := b[goType]; found {
		return existing
	}
	p := &cyclePlan{}
	b[goType] = p
	switch goType.Kind() {
	case reflect.Interface:
		return p
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		p.element = b.buildNestedPlan(goType.Elem())
	case reflect.Struct:
		for field := range goType.Fields() {
			if fieldPlan := b.buildNestedPlan(field.Type); fieldPlan != nil {
				p.fields = append(p.fields, cycleField{index: field.Index[0], plan: fieldPlan})
			}
		}
	}
	if p.element == nil && p.fields == nil {
		b[goType] = nil
	}
	return b[goType]
}

func (b cyclePlanBuilder) buildNestedPlan(goType reflect.Type) *cyclePlan {
	if isShallowCopyable(goType) || isOpaque(goType) {
		return nil
	}
	return b.buildPlan(goType)
}

// isOpaque reports whether only the DeepCopyInto method of goType can copy it. Such a
// method may share a client or a logger on purpose, so the value is never inspected.
var isOpaque = memo.Memoize(func(goType reflect.Type) bool {
	return getPlan(goType).strategy == callMethod && (hasUnexportedInterface(goType) || CheckType(goType) != nil)
})

func hasUnexportedInterface(goType reflect.Type) bool {
	if goType.Kind() != reflect.Struct {
		return false
	}
	for field := range goType.Fields() {
		if !field.IsExported() && field.Type.Kind() == reflect.Interface {
			return true
		}
	}
	return false
}

// hasCycle reports whether value nests deeper than maxTreeDepth. It allocates no set of
// visited addresses, because values decoded from JSON have no cycle.
func hasCycle(value reflect.Value) bool {
	return getCyclePlan(value.Type()).exceedsDepth(value, maxTreeDepth)
}

func (p *cyclePlan) exceedsDepth(value reflect.Value, maxDepth int) bool {
	if p == nil || !value.IsValid() {
		return false
	}
	if maxDepth <= 0 {
		return true
	}
	switch value.Kind() {
	case reflect.Interface:
		return !value.IsNil() && exceedsDynamicDepth(value.Elem(), maxDepth-1)
	case reflect.Pointer:
		return p.element.exceedsDepth(value.Elem(), maxDepth-1)
	case reflect.Slice, reflect.Array:
		for index := range value.Len() {
			if p.element.exceedsDepth(value.Index(index), maxDepth-1) {
				return true
			}
		}
	case reflect.Map:
		for entries := value.MapRange(); entries.Next(); {
			if p.element.exceedsDepth(entries.Value(), maxDepth-1) {
				return true
			}
		}
	case reflect.Struct:
		for _, field := range p.fields {
			if field.plan.exceedsDepth(value.Field(field.index), maxDepth-1) {
				return true
			}
		}
	}
	return false
}

func exceedsDynamicDepth(value reflect.Value, maxDepth int) bool {
	goType := value.Type()
	if getPlan(goType).isSharedInInterface() || isOpaque(goType) {
		return false
	}
	return getCyclePlan(goType).exceedsDepth(value, maxDepth)
}
