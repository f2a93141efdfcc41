// Package crd derives CustomResourceDefinitions from Go types, and merges, validates,
// compares, reads and writes them. A [Validator] checks objects against a CRD without a cluster.
//
// No function modifies its arguments, and all are safe for concurrent use.
package crd

import (
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/schema"
)

// GVK is the group, version and kind of a CRD.
type GVK = runtimeschema.GroupVersionKind

// None is the Spec or Status type argument for a kind that has no such field.
type None = struct{}

// For returns the CRD of a kind with the given spec and status types. The spec is
// required, and a status enables the status subresource unless opts.NoStatusSubresource is set.
//
// For runs the API server's own validation, so if it returns no error, a server of
// opts.KubernetesVersion accepts the CRD. Otherwise the error joins one [*schema.Error]
// for each problem.
//
// The schema has no x-kubernetes-group-version-kind, because the server rejects that
// key in a CRD. The server adds it when it publishes the schema, and package openapi
// does the same offline.
func For[Spec, Status any](gvk GVK, opts Options) (*apiextensionsv1.CustomResourceDefinition, error) {
	return ForObject[object.Of[Spec, Status]](gvk, opts)
}

// ForObject is [For] for an existing root struct T, which embeds TypeMeta and
// ObjectMeta. Its fields are required or optional as in any other struct.
//
// An empty gvk.Kind defaults to the name of T. If opts.Schema has a source, an empty
// gvk.Group or gvk.Version is read from the markers of T's package.
func ForObject[T any](gvk GVK, opts Options) (*apiextensionsv1.CustomResourceDefinition, error) {
	return ForType(reflect.TypeFor[T](), gvk, opts)
}

// ForType is [ForObject] for a root struct that is known only at run time, such as a
// type from a runtime.Scheme. rootType may be a pointer to the struct.
func ForType(rootType reflect.Type, gvk GVK, opts Options) (*apiextensionsv1.CustomResourceDefinition, error) {
	opts.Schema.Warn = diagnostic.ConvertWarnings[schema.Error](opts.Schema.Warn)
	def, errs := buildDefinition(rootType, gvk, opts)
	if len(errs) > 0 {
		return nil, diagnostic.JoinAs[schema.Error](errs)
	}
	recordTopology(rootType, def)
	return def, nil
}

// Must returns def, and panics if err is not nil.
func Must(def *apiextensionsv1.CustomResourceDefinition, err error) *apiextensionsv1.CustomResourceDefinition {
	if err != nil {
		panic(err)
	}
	return def
}
