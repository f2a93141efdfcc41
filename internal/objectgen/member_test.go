package objectgen_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/objectgen"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type memberFields struct {
	Host string `json:"host,omitempty"`
	Port *int32 `json:"port,omitempty"`
}

type largeUnion struct {
	Type string        `json:"type" jsonschema:"discriminator"`
	A    *memberFields `json:"aa,omitempty" jsonschema:"unionMember"`
	B    *memberFields `json:"bb,omitempty" jsonschema:"unionMember"`
	C    *memberFields `json:"cc,omitempty" jsonschema:"unionMember"`
	D    *memberFields `json:"dd,omitempty" jsonschema:"unionMember"`
	E    *memberFields `json:"ee,omitempty" jsonschema:"unionMember"`
	F    *memberFields `json:"ff,omitempty" jsonschema:"unionMember"`
}

func TestGenerator_CoversEveryUnionMember(t *testing.T) {
	def := assert.Must(crd.For[largeUnion, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}, crd.Options{}))(t)
	for seed := range uint64(3) {
		generator := assert.Must(objectgen.New(def, "v1", seed))(t)
		for range 30 {
			assert.Must(generator.GenerateObject())(t)
		}
		assert.Equal(t, generator.ListUncoveredPaths(), nil)
	}
}
