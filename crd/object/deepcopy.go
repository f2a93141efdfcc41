package object

import "github.com/crdreflect/crdreflect/internal/deepcopy"

// DeepCopy returns a copy of in that shares no mutable memory with it, or nil if in
// is nil. It distinguishes nil from empty maps and slices, and copies unexported
// fields, the values in interfaces, and cycles. An error in an interface is shared, so
// that errors.Is still recognizes a sentinel such as io.EOF.
//
// It calls the DeepCopyInto methods of the types inside T, but never that of in
// itself, so the methods of T may be written with it:
//
//	func (w *Widget) DeepCopyObject() runtime.Object { return object.DeepCopy(w) }
//
// A generated DeepCopyInto would recurse forever on a cycle, so a value that leads to
// one is copied field by field instead.
//
// Fields with a type of package sync are zero in the copy. DeepCopy panics on a non-nil
// channel, function or unsafe pointer, and on a map key that has a pointer.
// [AddToScheme] rejects types with any such fields.
func DeepCopy[T any](in *T) *T {
	if in == nil {
		return nil
	}
	out := new(T)
	deepcopy.CopyInto(in, out)
	return out
}
