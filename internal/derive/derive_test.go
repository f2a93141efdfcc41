package derive

import (
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestBuildSchema_SharesTheNodeOfANamedType(t *testing.T) {
	type inner struct{ Name string }
	result := BuildSchema(reflect.TypeFor[struct {
		A, B      inner
		Described inner `description:"Differs."`
	}](), Options{})
	properties := result.Root.Properties
	if properties[0].Node != properties[1].Node || properties[0].Node == properties[2].Node {
		t.Error("expected A and B to share a node, and Described to have a clone")
	}
}

func TestBuildSchema_ReportsAnInvalidTagOnce(t *testing.T) {
	type inner struct {
		Name string `jsonschema:"unknown"`
	}
	result := BuildSchema(reflect.TypeFor[struct {
		inner
		Items []inner `json:"items"`
	}](), Options{})
	assert.Equal(t, len(result.Errors), 1)
	if result.Root == nil {
		t.Error("expected a schema in spite of the error")
	}
}

func TestBuildSchema_RejectsNegativeMaxDepth(t *testing.T) {
	result := BuildSchema(reflect.TypeFor[string](), Options{MaxDepth: -1})
	assert.ErrorContains(t, diagnostic.Join(result.Errors), "MaxDepth must not be negative, got -1")
}

func TestCollectPackages_RejectsNilType(t *testing.T) {
	_, errs := CollectPackages([]reflect.Type{reflect.TypeFor[string](), nil}, Options{})
	assert.ErrorContains(t, diagnostic.Join(errs), "types[1] is nil")
}

func TestFormatPath_JoinsFieldsAndElements(t *testing.T) {
	w := walker{path: []string{"spec", "ports", elementSegment, elementSegment, "name"}}
	assert.Equal(t, w.formatPath(), "spec.ports[*][*].name")
}
