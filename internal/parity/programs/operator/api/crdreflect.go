package api

import (
	"embed"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd/object"
)

// Source has the comments of the types.
//
//go:embed *.go
var Source embed.FS

// DeepCopyObject implements runtime.Object.
func (w *Widget) DeepCopyObject() runtime.Object { return object.DeepCopy(w) }

// DeepCopyObject implements runtime.Object.
func (l *WidgetList) DeepCopyObject() runtime.Object { return object.DeepCopy(l) }
