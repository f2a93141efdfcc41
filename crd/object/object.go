// Package object provides a Kubernetes API type for any spec and status, with no
// generated code:
//
//	type Widget = object.Of[WidgetSpec, WidgetStatus]
//	type WidgetList = object.List[WidgetSpec, WidgetStatus]
//
// [DeepCopy] and [NewApplyConfiguration] replace generated code for any other API type too.
// Of Kubernetes the package links only k8s.io/apimachinery.
package object

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/internal/deepcopy"
)

// Of is an object of the kind that crd.For[Spec, Status] defines. A zero status
// is omitted from its JSON, and so is a spec or status of type crd.None.
//
// Go allows no methods on an alias of Of. A type that needs them is a root struct of its
// own, with [DeepCopy] in its DeepCopyObject method.
type Of[Spec, Status any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitzero"`
}

// List is a list of [Of].
type List[Spec, Status any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Of[Spec, Status] `json:"items"`
}

// DeepCopyInto makes out a deep copy of o.
func (o *Of[Spec, Status]) DeepCopyInto(out *Of[Spec, Status]) { deepcopy.CopyInto(o, out) }

// DeepCopy returns a deep copy of o, or nil if o is nil.
func (o *Of[Spec, Status]) DeepCopy() *Of[Spec, Status] { return DeepCopy(o) }

// DeepCopyObject implements runtime.Object.
func (o *Of[Spec, Status]) DeepCopyObject() runtime.Object {
	if o == nil {
		return nil
	}
	return DeepCopy(o)
}

// DeepCopyInto makes out a deep copy of l.
func (l *List[Spec, Status]) DeepCopyInto(out *List[Spec, Status]) { deepcopy.CopyInto(l, out) }

// DeepCopy returns a deep copy of l, or nil if l is nil.
func (l *List[Spec, Status]) DeepCopy() *List[Spec, Status] { return DeepCopy(l) }

// DeepCopyObject implements runtime.Object.
func (l *List[Spec, Status]) DeepCopyObject() runtime.Object {
	if l == nil {
		return nil
	}
	return DeepCopy(l)
}
