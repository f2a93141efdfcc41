package crd_test

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestValidate_DoesNotModifyItsArgument(t *testing.T) {
	def := buildCRD[fooSpec](t, crd.Options{})
	def.Spec.Names.Singular = ""
	expected := def.DeepCopy()
	assert.NoError(t, crd.Validate(def))
	assert.Equal(t, def, expected)

	// An invalid default causes a second validation, without defaults.
	specProperties := def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
	specProperties["size"] = assert.ParseYAML[apiextensionsv1.JSONSchemaProps](t, `{type: integer, default: text}`)
	expected = def.DeepCopy()
	assert.ErrorContains(t, crd.Validate(def), "spec.size: the API server rejects default")
	assert.Equal(t, def, expected)
}

func TestValidate_LocatesPropertyWithBracketInName(t *testing.T) {
	def := buildCRD[fooSpec](t, crd.Options{})
	def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["a]b"] = apiextensionsv1.JSONSchemaProps{Type: "array"}
	assert.ErrorContains(t, crd.Validate(def), "widgets.example.com: spec.a]b: the API server rejects items")
}

func TestValidate_RejectsIncompleteCRDs(t *testing.T) {
	def := buildCRD[fooSpec](t, crd.Options{})
	def.Spec.Versions[0].Storage = false
	assert.ErrorContains(t, crd.Validate(def), "storage version")
	assert.ErrorContains(t, crd.Validate(&apiextensionsv1.CustomResourceDefinition{}), "spec.group")
	assert.ErrorContains(t, crd.Validate(nil), "def is nil")
}

func TestValidateAndWrite_RejectCyclicSchema(t *testing.T) {
	cyclic := &apiextensionsv1.JSONSchemaProps{Type: "array"}
	cyclic.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: cyclic}
	def := buildCRD[fooSpec](t, crd.Options{})
	def.Spec.Versions[0].Schema.OpenAPIV3Schema = cyclic
	assert.ErrorContains(t, crd.Validate(def), "250 levels")
	assert.ErrorContains(t, crd.Write(&strings.Builder{}, def), "250 levels")
}

func TestValidate_ReportsRuleOnWhichServerPanics(t *testing.T) {
	def := buildCRD[fooSpec](t, crd.Options{})
	def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"] = assert.ParseYAML[apiextensionsv1.JSONSchemaProps](t, `
type: integer
x-kubernetes-validations: [{rule: "true"}]
additionalProperties:
  type: object
  properties:
    name: {type: string, x-kubernetes-validations: [{rule: "true"}]}`)
	assert.ErrorContains(t, crd.Validate(def), "validation of the CRD panics", "additionalProperties")
}

func TestValidate_InvalidDefaultCausesNoListMapKeyError(t *testing.T) {
	type port struct {
		Protocol string `json:"protocol,omitempty" jsonschema:"default=TCP"`
	}
	type spec struct {
		Ports []port `json:"ports" jsonschema:"listType=map,listMapKey=protocol"`
		Size  *int   `json:"size" jsonschema:"minimum=1,default=0"`
	}
	errs := schema.ListErrors(getBuildError[spec](crd.Options{}))
	if len(errs) != 1 || errs[0].Field != "Size" {
		t.Errorf("expected one error about Size, got %v", errs)
	}
}
