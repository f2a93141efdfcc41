package typegen

import (
	"reflect"
	"slices"
)

// Shrink returns a smaller kind for which isFailing holds, as it must for k.
func (k *Kind) Shrink(isFailing func(*Kind) bool) *Kind {
	for previous := ""; previous != k.String(); {
		previous = k.String()
		for index := 0; ; {
			candidate := k.cloneTree()
			simplifications := candidate.listSimplifications()
			if index >= len(simplifications) {
				break
			}
			simplifications[index]()
			if isFailing(candidate) {
				k = candidate
			} else {
				index++
			}
		}
	}
	return k
}

// listSimplifications returns functions that each make one part of k smaller. Only one may be called.
func (k *Kind) listSimplifications() []func() {
	var simplifications []func()
	if len(k.root.fields) > 1 {
		spec, status := k.root.fields[0], k.root.fields[1]
		simplifications = append(simplifications,
			func() { k.root.fields = k.root.fields[:1] },
			func() { spec.value, k.root.fields = status.value, k.root.fields[:1] })
	}
	for _, rootField := range k.root.fields {
		rootField.value.visitValues(func(value *valueType) {
			simplifications = slices.Concat(simplifications, listRemovals(&value.fields), listRemovals(&value.keywords))
			if value.element != nil {
				simplifications = append(simplifications, func() { *value = *value.element })
			}
			for _, field := range value.fields {
				simplifications = slices.Concat(simplifications, listRemovals(&field.options), listRemovals(&field.keywords))
				if field.value.kind == reflect.Struct {
					simplifications = append(simplifications, func() { *value = *field.value })
				}
			}
		})
	}
	return simplifications
}

func listRemovals[T any](items *[]T) []func() {
	var removals []func()
	for i := range *items {
		removals = append(removals, func() { *items = slices.Delete(*items, i, i+1) })
	}
	return removals
}
