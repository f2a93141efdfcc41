package crd_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) { testcluster.RunTests(m) }

type fooSpec struct {
	Name     string  `json:"name"`
	Info     *string `json:"info,omitempty"`
	Replicas *int32  `json:"replicas,omitempty"`
}

type fooStatus struct {
	Replicas int32 `json:"replicas,omitempty"`
}

// newGVK returns the GVK of kind in example.com/v1.
func newGVK(kind string) crd.GVK {
	return crd.GVK{Group: "example.com", Version: "v1", Kind: kind}
}

// buildCRD returns the CRD of a Widget with the given spec and no status.
func buildCRD[Spec any](t testing.TB, opts crd.Options) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	return assert.Must(crd.For[Spec, crd.None](newGVK("Widget"), opts))(t)
}

// getBuildError returns the error of crd.For for a Widget with the given spec and fooStatus.
func getBuildError[Spec any](opts crd.Options) error {
	_, err := crd.For[Spec, fooStatus](newGVK("Widget"), opts)
	return err
}
