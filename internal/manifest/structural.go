package manifest

import (
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// StructuralSchema is a schema in the two forms that the API server's libraries take:
// Internal for value validation, and Structural for pruning, defaulting and CEL.
type StructuralSchema struct {
	Internal *apiextensions.JSONSchemaProps
	*structuralschema.Structural
}

// ConvertToStructural converts schema, which may be any node. It does not check that the
// result is a valid structural schema.
func ConvertToStructural(schema *apiextensionsv1.JSONSchemaProps) (StructuralSchema, error) {
	internal := &apiextensions.JSONSchemaProps{}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(schema, internal, nil); err != nil {
		return StructuralSchema{}, err
	}
	structural, err := structuralschema.NewStructural(internal)
	if err != nil {
		return StructuralSchema{}, err
	}
	return StructuralSchema{Internal: internal, Structural: structural}, nil
}

// ConvertVersionToStructural converts the root schema of version, and returns an error
// if it is not structural.
func ConvertVersionToStructural(
	def *apiextensionsv1.CustomResourceDefinition, version *apiextensionsv1.CustomResourceDefinitionVersion,
) (StructuralSchema, error) {
	if err := CheckNesting(def); err != nil {
		return StructuralSchema{}, err
	}
	converted, err := ConvertToStructural(GetSchema(version))
	if err == nil {
		err = structuralschema.ValidateStructural(nil, converted.Structural).ToAggregate()
	}
	if err != nil {
		return StructuralSchema{}, fmt.Errorf("%s: the schema of version %s is not structural: %w", def.Name, version.Name, err)
	}
	return converted, nil
}

// RemoveOptionalOldSelfRules returns a copy of structural for validating an object that already exists. Given no
// old object, the CEL validator skips every other transition rule, but evaluates these as if for a create request.
func RemoveOptionalOldSelfRules(structural *structuralschema.Structural) *structuralschema.Structural {
	structural = structural.DeepCopy()
	visitor := structuralschema.Visitor{Structural: func(node *structuralschema.Structural) bool {
		node.XValidations = slices.DeleteFunc(slices.Clone(node.XValidations), func(rule apiextensionsv1.ValidationRule) bool {
			return rule.OptionalOldSelf != nil && *rule.OptionalOldSelf
		})
		return true
	}}
	visitor.Visit(structural)
	return structural
}
