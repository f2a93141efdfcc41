package roundtrip

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestCheck_ReportsGoValuesThatAreNotStored(t *testing.T) {
	type spec struct {
		Peers []string          `json:"peers"`
		Meta  metav1.ObjectMeta `json:"meta"`
		Count uint32            `json:"count"`
	}
	assert.Contains(t, checkTypes[spec, spec, crd.None](t, controllerGenOptions, Options{}),
		"spec.peers: Go writes null for the zero value", "spec.meta.labels: "+prunedMessage, "RoundTripOptions.Ignore", "spec.count: ")
	assert.Equal(t, checkSpec[spec](t), "")
}

func TestCheck_ReportsGoValueOfAnotherType(t *testing.T) {
	type schemaSpec struct {
		Ratio int32 `json:"ratio"`
	}
	type spec struct {
		Ratio float64 `json:"ratio"`
	}
	assert.Contains(t, checkTypes[schemaSpec, spec, crd.None](t, crd.Options{}, Options{}),
		"spec.ratio: Go writes ", "which is not of the schema's type integer int32")
}

func TestCheck_ReportsDefaultThatZeroValueDoesNotReceive(t *testing.T) {
	type schemaSpec struct {
		Timeout *metav1.Duration `json:"timeout,omitempty" jsonschema:"default=45s"`
	}
	type spec struct {
		Timeout metav1.Duration `json:"timeout,omitempty"`
	}
	assert.Equal(t, checkTypes[schemaSpec, spec, crd.None](t, crd.Options{}, Options{}),
		`spec.timeout: Go writes "0s" for the zero value despite omitempty, so the default "45s" does not apply; use a pointer`)
}

type recursiveStep struct {
	Name  string          `json:"name"`
	Steps []recursiveStep `json:"steps,omitempty"`
}

func TestCheck_PassesForTruncatedRecursiveType(t *testing.T) {
	crdOpts := crd.Options{Schema: schema.Options{MaxDepth: 2}}
	assert.Equal(t, checkTypes[recursiveStep, recursiveStep, crd.None](t, crdOpts, Options{}), "")
}
