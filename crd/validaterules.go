package crd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// The server's validation of a CRD compiles a new rule for a process-wide Kubernetes version,
// and has no parameter for another. This file validates for another version without changing
// that state.

// validateForOtherVersion returns the errors with which target rejects the creation of def.
func validateForOtherVersion(def *apiextensionsv1.CustomResourceDefinition, target kubeversion.Version) ([]serverError, error) {
	internal, err := convertToInternal(def)
	if err != nil {
		return nil, err
	}
	isInSchema := func(err *field.Error) bool { return schemaFieldPrefix.MatchString(err.Field) }
	isOutsideSchema := func(err *field.Error) bool { return !isInSchema(err) }

	// The errors in schemas come from an update, which compiles the rules that the old CRD has
	// in the environment for stored expressions. That is the same for every version.
	ctx := context.Background()
	errs := classifyServerErrors(slices.Concat(
		slices.DeleteFunc(validation.ValidateCustomResourceDefinition(ctx, internal), isInSchema),
		slices.DeleteFunc(validation.ValidateCustomResourceDefinitionUpdate(ctx, internal, newRuleHolder(def)), isOutsideSchema),
	))

	checker := ruleAvailabilityChecker{target: target}
	for i := range def.Spec.Versions {
		version := &def.Spec.Versions[i]
		if _, err := manifest.ConvertVersionToStructural(def, version); err != nil {
			continue // errs says why.
		}
		if internal.Spec.Validation != nil {
			// All versions have this schema.
			checker.checkSchema(manifest.GetSchema(version), field.NewPath("spec", "validation", "openAPIV3Schema"), true)
			break
		}
		checker.checkSchema(manifest.GetSchema(version), field.NewPath("spec", "versions").Index(i).Child("schema", "openAPIV3Schema"), true)
	}
	return append(errs, checker.errs...), nil
}

// newRuleHolder returns a CRD that has every rule of def. Its schema is valid and belongs to
// no version, so that an update from it is exempt from no other check.
func newRuleHolder(def *apiextensionsv1.CustomResourceDefinition) *apiextensions.CustomResourceDefinition {
	holder := &apiextensions.JSONSchemaProps{Type: node.Object}
	walkSchemas(def, func(_ string, schema *apiextensionsv1.JSONSchemaProps) {
		for _, rule := range schema.XValidations {
			holder.XValidations = append(holder.XValidations,
				apiextensions.ValidationRule{Rule: rule.Rule, MessageExpression: rule.MessageExpression})
		}
	})
	return &apiextensions.CustomResourceDefinition{Spec: apiextensions.CustomResourceDefinitionSpec{
		Versions: []apiextensions.CustomResourceDefinitionVersion{{Schema: &apiextensions.CustomResourceValidation{OpenAPIV3Schema: holder}}},
	}}
}

// ruleAvailabilityChecker finds the rules that compile as stored expressions, but not as new
// ones in the target version.
type ruleAvailabilityChecker struct {
	target kubeversion.Version
	errs   []serverError
}

// checkSchema checks schema, which is at serverPath in the CRD, and its descendants.
func (c *ruleAvailabilityChecker) checkSchema(schema *apiextensionsv1.JSONSchemaProps, serverPath *field.Path, isRoot bool) {
	if len(schema.XValidations) > 0 {
		c.checkRules(schema, serverPath.Child("x-kubernetes-validations"), isRoot)
	}
	for step, child := range schemapath.IterateChildren(schema) {
		switch {
		case child != schemapath.GetElement(schema):
			c.checkSchema(child, serverPath.Child("properties").Key(step), false)
		case schema.Items != nil:
			c.checkSchema(child, serverPath.Child("items"), false)
		default:
			c.checkSchema(child, serverPath.Child("additionalProperties"), false)
		}
	}
}

func (c *ruleAvailabilityChecker) checkRules(schema *apiextensionsv1.JSONSchemaProps, serverPath *field.Path, isRoot bool) {
	converted, err := manifest.ConvertToStructural(schema)
	if err != nil {
		return // The server's validation reports it.
	}
	selfType := model.SchemaDeclType(converted.Structural, isRoot || schema.XEmbeddedResource)
	// listCompileErrors returns the error of each rule, or nil for a rule that compiles.
	listCompileErrors := func(version kubeversion.Version, loader cel.EnvLoader) []*field.Error {
		errs := make([]*field.Error, len(schema.XValidations))
		// The server's validation reports an error of Compile itself.
		results, _ := cel.Compile(converted.Structural, selfType, celconfig.PerCallLimit, version.GetCELEnvironment(), loader)
		for i, result := range results {
			errs[i] = getCompileError(version, schema.XValidations[i], result, serverPath.Index(i))
		}
		return errs
	}
	for i, compileError := range listCompileErrors(c.target, cel.NewExpressionsEnvLoader()) {
		// The server's validation reports a rule that compiles in no version.
		if compileError == nil || listCompileErrors(kubeversion.GetLinked(), cel.StoredExpressionsEnvLoader())[i] != nil {
			continue
		}
		required := c.target + 1
		for required <= kubeversion.GetLinked() && listCompileErrors(required, cel.NewExpressionsEnvLoader())[i] != nil {
			required++
		}
		fix := fmt.Sprintf("the rule needs Kubernetes %s, and the CRD is validated for %s; rewrite it", required, c.target)
		if required <= kubeversion.GetLinked() {
			fix += ", or raise KubernetesVersion"
		}
		c.errs = append(c.errs, serverError{fieldError: compileError, fix: fix})
	}
}

// getCompileError returns nil if a server of the given version compiles rule and its message expression.
func getCompileError(
	version kubeversion.Version, rule apiextensionsv1.ValidationRule, result cel.CompilationResult, rulePath *field.Path,
) *field.Error {
	checkExpression := func(key, expression string, compileErr *apiservercel.Error) *field.Error {
		if compileErr != nil {
			return field.Invalid(rulePath.Child(key), rule, compileErr.Detail)
		}
		if name := version.FindMissingFunction(expression); name != "" {
			return field.Invalid(rulePath.Child(key), rule, fmt.Sprintf("compilation failed: undeclared reference to '%s'", name))
		}
		return nil
	}
	return cmp.Or(
		checkExpression("rule", rule.Rule, result.Error),
		checkExpression("messageExpression", rule.MessageExpression, result.MessageExpressionError),
	)
}
