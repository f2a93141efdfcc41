package api_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/examples/operator/api"
)

// testdata/released.yaml is the dump of the previous release, written with -release.
func TestCRDs_InstallOverPreviousRelease(t *testing.T) {
	manifest, err := os.ReadFile("testdata/released.yaml")
	if err != nil {
		t.Fatal(err)
	}
	released, err := crd.Read(bytes.NewReader(manifest))
	if err != nil {
		t.Fatal(err)
	}
	desired, err := api.CRDs()
	if err != nil {
		t.Fatal(err)
	}
	opts := install.Options{Release: api.Release, AllowLoss: api.AllowedLosses}
	results, err := install.PlanUpgrade(opts, released, desired...)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		if result.Action == install.Kept {
			t.Errorf("%s would not be installed; raise api.Release", result.Name)
		}
	}
}
