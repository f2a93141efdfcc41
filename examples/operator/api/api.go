// Package api has the operator's kinds. Nothing in it is generated.
package api

import (
	"embed"
	"errors"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/schema"
)

//go:embed *.go
var source embed.FS

func newGVK(name string) crd.GVK { return crd.GVK{Group: "example.com", Version: "v1", Kind: name} }

// CRDs derives the definitions from the types and their comments.
func CRDs() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	opts := crd.Options{Schema: schema.Options{Sources: []schema.Source{schema.Embedded[FleetSpec](source)}}}
	fleets, fleetErr := crd.ForObject[Fleet](newGVK("Fleet"), opts)
	workers, workerErr := crd.ForObject[Worker](newGVK("Worker"), opts)
	return []*apiextensionsv1.CustomResourceDefinition{fleets, workers}, errors.Join(fleetErr, workerErr)
}

// NewScheme returns a scheme with the kinds.
func NewScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(
		object.AddToScheme[FleetSpec, FleetStatus](scheme, newGVK("Fleet")),
		object.AddToScheme[WorkerSpec, crd.None](scheme, newGVK("Worker")),
	)
}
