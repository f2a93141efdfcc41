package objectgen

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/crd"
)

// valueValidator returns the API server's errors for a value of one schema node.
type valueValidator func(value any) field.ErrorList

// newValueValidator returns a validator for schema, which it makes the required field "value" of a kind.
func newValueValidator(schema *apiextensionsv1.JSONSchemaProps) (valueValidator, error) {
	root := &apiextensionsv1.JSONSchemaProps{
		Type:       "object",
		Required:   []string{"value"},
		Properties: map[string]apiextensionsv1.JSONSchemaProps{"value": *schema},
	}
	def := &apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: "example.com",
		Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Value"},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{
			{Name: "v1", Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}},
		},
	}}
	validator, err := crd.NewValidator(def, "")
	if err != nil {
		return nil, err
	}
	return func(value any) field.ErrorList {
		object := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "example.com/v1", "kind": "Value", "metadata": map[string]any{"name": "value"}, "value": value,
		}}
		return listErrors(validator.ValidateCreate(context.Background(), object))
	}, nil
}

// listErrors returns the errors of result under strict field validation.
func listErrors(result crd.ValidationResult) field.ErrorList {
	errs := result.Errors
	for _, path := range result.Pruned {
		errs = append(errs, field.Forbidden(field.NewPath(path), "unknown field"))
	}
	return errs
}
