package conversion

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	validationfield "k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// maxValueDepth limits the nesting of a restored or computed value. It keeps a list of objects
// well below the 10,000 levels at which JSON decoders fail.
const maxValueDepth = 1000

// validator applies the API server's validation to the values of one field.
type validator struct {
	structural *structuralschema.Structural
	openAPI    openAPIValidator
	rules      *cel.Validator
	interval   validInterval
	// err is the reason that the schema could not be compiled. Every value is then rejected.
	err error
}

// openAPIValidator is the API server's validator without ratcheting, which compiles the schema anew for every value.
type openAPIValidator struct {
	compiled *validate.SchemaValidator
}

func (v openAPIValidator) Validate(decoded any, _ ...validation.ValidationOption) *validate.Result {
	return v.compiled.Validate(decoded)
}

func newValidator(schema *apiextensionsv1.JSONSchemaProps, isResourceRoot bool) *validator {
	converted, err := manifest.ConvertToStructural(schema)
	if err != nil {
		return &validator{err: err}
	}
	openAPISchema, err := kubeversion.GetLinked().ConvertSchema(converted.Internal)
	openAPI := openAPIValidator{validate.NewSchemaValidator(openAPISchema, nil, "", strfmt.Default)}
	structural := manifest.RemoveOptionalOldSelfRules(converted.Structural)
	rules := cel.NewValidator(structural, isResourceRoot || schema.XEmbeddedResource, celconfig.PerCallLimit)
	compiled := &validator{structural: structural, openAPI: openAPI, rules: rules, err: err}
	compiled.interval = findValidInterval(schema, compiled)
	return compiled
}

// newShallowValidator returns a validator that ignores the constraints of schema's descendants.
func newShallowValidator(schema *apiextensionsv1.JSONSchemaProps, isResourceRoot bool) *validator {
	// CEL needs the descendants' types.
	typed := schema.DeepCopy()
	schemapath.Transform(typed, "", func(path string, descendant *apiextensionsv1.JSONSchemaProps) bool {
		if path != "" {
			descendant.XValidations = nil
		}
		return true
	})
	shallow := newValidator(typed, isResourceRoot)
	own := newValidator(new(removeRules(extractConstraints(schema))), false)
	if shallow.err == nil {
		shallow.openAPI = own.openAPI
		shallow.err = own.err
	}
	return shallow
}

func removeRules(schema apiextensionsv1.JSONSchemaProps) apiextensionsv1.JSONSchemaProps {
	schema.XValidations = nil
	return schema
}

// sanitizeValue returns input as the API server would store it, with unknown fields pruned,
// or the reason that the server would reject it.
func (v *validator) sanitizeValue(input *value) (*value, error) {
	decoded, err := input.decodeUnstructured()
	switch {
	case err != nil:
		return nil, err
	case v.err != nil:
		return nil, v.err
	case decoded == nil && v.structural.Nullable, v.interval.containsValue(decoded):
		return input, nil
	case decoded == nil:
		return nil, validationfield.Required(nil, "the field is not nullable")
	case exceedsDepth(decoded, maxValueDepth):
		return nil, fmt.Errorf("the value is nested deeper than %d levels", maxValueDepth)
	}
	defaulted := decoded
	if input.isComposite() {
		pruning.Prune(decoded, v.structural, false)
		defaulting.PruneNonNullableNullsWithoutDefaults(decoded, v.structural)
		if err := objectmeta.Coerce(nil, decoded, v.structural, false, false); err != nil {
			return nil, err
		}
		defaulted = runtime.DeepCopyJSONValue(decoded)
		defaulting.Default(defaulted, v.structural)
		if errs := objectmeta.Validate(context.Background(), nil, defaulted, v.structural, false); len(errs) > 0 {
			return nil, errs.ToAggregate()
		}
	}
	if errs := v.listErrors(defaulted); len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	if _, isFloat := decoded.(float64); isFloat && v.structural.Type != "number" || input.isComposite() {
		return encodeValue(decoded), nil // An integer field must not receive 1.0 or 1e3.
	}
	return input, nil
}

// listErrors checks OpenAPI constraints, list types, and the CEL rules that do not use oldSelf.
func (v *validator) listErrors(decoded any) validationfield.ErrorList {
	if v.err != nil {
		return validationfield.ErrorList{validationfield.InternalError(nil, v.err)}
	}
	errs := validation.ValidateCustomResource(nil, decoded, v.openAPI)
	if v.structural.Type == "array" || v.structural.Type == "object" {
		// The list type validator accepts only an object.
		wrapper := &structuralschema.Structural{Properties: map[string]structuralschema.Structural{"value": *v.structural}}
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, wrapper, map[string]any{"value": decoded})...)
	}
	if slices.ContainsFunc(errs, isSizeError) {
		return errs // The cost estimate of a CEL rule holds only within the size limits.
	}
	return append(errs, v.listRuleErrors(decoded)...)
}

func isSizeError(err *validationfield.Error) bool {
	return err.Type == validationfield.ErrorTypeTooLong || err.Type == validationfield.ErrorTypeTooMany
}

func (v *validator) listRuleErrors(decoded any) validationfield.ErrorList {
	if v.rules == nil {
		return nil
	}
	errs, _ := v.rules.Validate(context.Background(), nil, v.structural, decoded, nil, celconfig.RuntimeCELCostBudget)
	return errs
}

func exceedsDepth(decoded any, maxDepth int) bool {
	if maxDepth < 0 {
		return true
	}
	switch decoded := decoded.(type) {
	case map[string]any:
		for _, child := range decoded {
			if exceedsDepth(child, maxDepth-1) {
				return true
			}
		}
	case []any:
		for _, child := range decoded {
			if exceedsDepth(child, maxDepth-1) {
				return true
			}
		}
	}
	return false
}

// applyDefaults returns input, a value of f, with the defaults of f's descendants.
func applyDefaults(input *value, f *field) *value {
	if !input.isComposite() {
		return input
	}
	decoded, err := input.decodeUnstructured()
	if err != nil {
		return input
	}
	defaulting.Default(decoded, f.getValidator().structural)
	return encodeValue(decoded)
}

var unknownFieldSchema = &apiextensionsv1.JSONSchemaProps{XPreserveUnknownFields: new(true), Nullable: true}

// getUnknownFieldValidator returns the validator for an undeclared field.
var getUnknownFieldValidator = sync.OnceValue(func() *validator { return newValidator(unknownFieldSchema, false) })
