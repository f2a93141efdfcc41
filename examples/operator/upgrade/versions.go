package main

import (
	"errors"
	"math"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/crd/object"
)

type alphaSpec struct {
	Host string `json:"host,omitempty"`
	Zone string `json:"zone,omitempty"`
}

type alphaStatus struct {
	Cores float64 `json:"cores,omitempty" jsonschema:"minimum=0,maximum=1000000"`
}

type meterSpec struct {
	Target  string `json:"target,omitempty"` // was host
	Zone    string `json:"zone,omitempty"`
	Owner   string `json:"owner,omitempty"`   // new
	Comment string `json:"comment,omitempty"` // new
}

type meterStatus struct {
	Millicores int64  `json:"millicores,omitempty" jsonschema:"minimum=0,maximum=1000000000"` // was cores
	Message    string `json:"message,omitempty"`                                              // new
}

type (
	alphaMeter = object.Of[alphaSpec, *alphaStatus]
	meter      = object.Of[meterSpec, *meterStatus]
)

func newConverter() (*conversion.Converter, error) {
	return conversion.New(buildV1CRD(), conversion.Spoke{
		Definition: buildAlphaCRD(),
		Rules: []conversion.Rule{
			conversion.RenameField("spec.host", "spec.target"),
			conversion.ConvertField("status.cores", "status.millicores",
				func(cores float64) (int64, error) { return int64(math.Round(cores * 1000)), nil },
				func(millicores int64) (float64, error) { return float64(millicores) / 1000, nil }),
		},
	})
}

func newGVK(version string) crd.GVK {
	return crd.GVK{Group: "example.com", Version: version, Kind: "Meter"}
}

func buildAlphaCRD() *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(crd.ForObject[alphaMeter](newGVK("v1alpha1"), crd.Options{}))
}

func buildV1CRD() *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(crd.ForObject[meter](newGVK("v1"), crd.Options{}))
}

func newScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(
		object.AddToScheme[alphaSpec, *alphaStatus](scheme, newGVK("v1alpha1")),
		object.AddToScheme[meterSpec, *meterStatus](scheme, newGVK("v1")),
	)
}
