package deepcopy

import (
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

// CheckType returns an error for each field in goType that cannot be copied safely.
func CheckType(goType reflect.Type) error {
	checker := typeChecker{visited: map[reflect.Type]bool{}}
	checker.checkPlan(getRootPlan(goType), nil, "")
	return diagnostic.Join(checker.errs)
}

type typeChecker struct {
	visited map[reflect.Type]bool
	errs    []*diagnostic.Error
}

// checkPlan checks a type that occurs in the field fieldName of structType.
func (c *typeChecker) checkPlan(p *plan, structType reflect.Type, fieldName string) {
	switch {
	case p.strategy == rejectValue || p.strategy == resetToZero:
		c.errs = append(c.errs, &diagnostic.Error{
			Type:  structType,
			Field: fieldName,
			Cause: fmt.Errorf("a value of type %s cannot be copied safely", p.goType),
			Fix:   "remove the field, or give its struct a DeepCopyInto method",
		})
	case c.visited[p.goType]:
	case p.strategy == copyFields:
		c.visited[p.goType] = true
		for field := range p.goType.Fields() {
			c.checkPlan(getPlan(field.Type), p.goType, field.Name)
		}
	case p.element != nil:
		c.visited[p.goType] = true
		c.checkPlan(p.element, structType, fieldName)
	}
}
