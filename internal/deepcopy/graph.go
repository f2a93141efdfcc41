package deepcopy

import "reflect"

// graphCopier copies a value that has cycles. The copy has the same cycles, and one
// copy of everything that the value refers to twice.
type graphCopier struct {
	copies map[reference]reflect.Value
}

// reference identifies a pointer, a slice or a map.
type reference struct {
	goType reflect.Type
	target address
	length int
}

// copyGraph turns out, a shallow copy of the addressable value in, into a deep copy. It does
// not call the DeepCopyInto method of the root.
func copyGraph(in, out reflect.Value) {
	c := graphCopier{copies: map[reference]reflect.Value{}}
	c.recordVariable(in, out)
	c.copyByKind(in, out)
}

// recordVariable makes later pointers to in point to out, also if in is a field.
func (c graphCopier) recordVariable(in, out reflect.Value) {
	c.copies[reference{goType: in.Addr().Type(), target: getValueAddress(in)}] = out.Addr()
}

// copyVariable turns out, a shallow copy of in, into a deep copy. Both are settable.
func (c graphCopier) copyVariable(in, out reflect.Value) {
	c.recordVariable(in, out)
	p := getPlan(in.Type())
	isTree := getCyclePlan(in.Type()) == nil || p.strategy == keepShallowCopy
	isMethodSafe := p.strategy == callMethod && (isOpaque(in.Type()) || !hasCycle(in))
	if isTree || isMethodSafe || p.strategy == resetToZero || p.strategy == rejectValue {
		copyReferences(p, getValueAddress(in), getValueAddress(out))
		return
	}
	c.copyByKind(in, out)
}

func (c graphCopier) copyByKind(in, out reflect.Value) {
	switch in.Kind() {
	case reflect.Struct:
		for index := range in.NumField() {
			c.copyVariable(makeSettable(in.Field(index)), makeSettable(out.Field(index)))
		}
	case reflect.Array:
		c.copyElements(in, out)
	case reflect.Interface:
		if !in.IsNil() && !getPlan(in.Elem().Type()).isSharedInInterface() {
			out.Set(c.cloneValue(in.Elem()))
		}
	default:
		if !in.IsNil() {
			c.copyReference(in, out)
		}
	}
}

func (c graphCopier) copyElements(in, out reflect.Value) {
	for index := range in.Len() {
		c.copyVariable(in.Index(index), out.Index(index))
	}
}

// copyReference records each copy before it fills it, which ends the recursion on a cycle.
func (c graphCopier) copyReference(in, out reflect.Value) {
	goType := in.Type()
	key := reference{goType: goType, target: getTarget(in)}
	if in.Kind() == reflect.Slice {
		key.length = in.Len()
	}
	if existing, found := c.copies[key]; found {
		out.Set(existing)
		return
	}
	switch in.Kind() {
	case reflect.Pointer:
		c.copies[key] = reflect.New(goType.Elem())
		out.Set(c.copies[key])
		out.Elem().Set(in.Elem())
		c.copyVariable(in.Elem(), out.Elem())
	case reflect.Slice:
		c.copies[key] = reflect.MakeSlice(goType, in.Len(), in.Len())
		out.Set(c.copies[key])
		reflect.Copy(out, in)
		c.copyElements(in, out)
	default:
		c.copies[key] = reflect.MakeMapWithSize(goType, in.Len())
		out.Set(c.copies[key])
		for mapKey, value := range in.Seq2() {
			checkMapKey(goType, mapKey)
			out.SetMapIndex(mapKey, c.cloneValue(value))
		}
	}
}

// cloneValue copies a value that is not addressable.
func (c graphCopier) cloneValue(value reflect.Value) reflect.Value {
	in := reflect.New(value.Type()).Elem()
	out := reflect.New(value.Type()).Elem()
	in.Set(value)
	out.Set(value)
	c.copyVariable(in, out)
	return out
}
