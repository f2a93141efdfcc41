package object

import (
	"errors"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdreflect/crdreflect/internal/deepcopy"
)

// AddToScheme registers Of[Spec, Status] as the kind gvk, and List[Spec, Status]
// as its list kind. It may be called again with the same arguments.
//
// It rejects types that cannot be copied safely. It also rejects a Go type that is
// already registered as another kind or version, since clients look up the kind by
// the Go type.
func AddToScheme[Spec, Status any](scheme *runtime.Scheme, gvk schema.GroupVersionKind) error {
	if scheme == nil {
		return errors.New("object.AddToScheme: scheme is nil")
	}
	if gvk.Group == "" || gvk.Version == "" || gvk.Kind == "" {
		return fmt.Errorf("object.AddToScheme: gvk must have a group, a version and a kind, got %q", gvk)
	}
	if err := deepcopy.CheckType(reflect.TypeFor[Of[Spec, Status]]()); err != nil {
		return err
	}
	item, list := &Of[Spec, Status]{}, &List[Spec, Status]{}
	if kinds, _, err := scheme.ObjectKinds(item); err == nil && kinds[0] != gvk {
		return fmt.Errorf("object.AddToScheme: the Go type for %q is already registered as %q; "+
			"give it a spec type of its own, as in: type %sSpec %s", gvk, kinds[0], gvk.Kind, reflect.TypeFor[Spec]())
	}
	listGVK := gvk.GroupVersion().WithKind(gvk.Kind + "List")
	if err := checkKindIsAvailable(scheme, gvk, item); err != nil {
		return err
	}
	if err := checkKindIsAvailable(scheme, listGVK, list); err != nil {
		return err
	}
	scheme.AddKnownTypeWithName(gvk, item)
	scheme.AddKnownTypeWithName(listGVK, list)
	metav1.AddToGroupVersion(scheme, gvk.GroupVersion())
	return nil
}

// checkKindIsAvailable returns an error where AddKnownTypeWithName would panic.
func checkKindIsAvailable(scheme *runtime.Scheme, gvk schema.GroupVersionKind, obj runtime.Object) error {
	registered := scheme.AllKnownTypes()[gvk]
	if registered != nil && registered != reflect.TypeOf(obj).Elem() {
		return fmt.Errorf("object.AddToScheme: %q is already registered with another Go type, %s", gvk, registered)
	}
	return nil
}
