package roundtrip

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestCheck_ReportsPrunedField(t *testing.T) {
	type schemaSpec struct{}
	type spec struct {
		Extra string `json:"extra"`
	}
	assert.Contains(t, checkTypes[schemaSpec, spec, crd.None](t, crd.Options{}, Options{}), "spec.extra: "+prunedMessage)
}
