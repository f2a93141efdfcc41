package crd

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

// Validator prunes, defaults and validates the objects of one version of a CRD, with
// the API server's own code: the schema, list types, embedded objects, and CEL rules
// with transition rules and ratcheting. It needs no cluster, does not convert between
// versions and runs no admission control.
//
// It is safe for concurrent use, and never modifies an argument. A canceled context
// interrupts a long-running CEL rule, which is then reported as an error.
type Validator struct {
	target       kubeversion.Version
	gvk          GVK
	namespaced   bool
	subresources apiextensionsv1.CustomResourceSubresources

	structural      *structuralschema.Structural
	schemaValidator validation.SchemaValidator
	// statusValidator is nil if the schema declares no status.
	statusValidator validation.SchemaValidator
	// getRules and getStoredRules compile on first use. They return nil if there are no rules.
	getRules, getStoredRules func() *cel.Validator
}

// ValidationResult is what the API server would do with an object.
type ValidationResult struct {
	// Object is the pruned and defaulted object, or nil if there are errors. It has no
	// server-generated uid, resourceVersion, creationTimestamp or managedFields.
	Object *unstructured.Unstructured
	// Pruned has the paths of the unknown fields that were dropped, such as spec.ports[0].typo.
	// Under strict field validation, kubectl's default, the server rejects them instead.
	Pruned []string
	// Errors are the validation errors.
	Errors field.ErrorList
}

// NewValidator returns a Validator for the named version of def, or for its storage
// version if version is empty. The schema must be structural; use [Validate] to check
// the rest of def. Later changes to def do not affect the Validator.
func NewValidator(def *apiextensionsv1.CustomResourceDefinition, version string) (*Validator, error) {
	return NewValidatorWithOptions(def, version, ValidationOptions{})
}

// NewValidatorWithOptions is [NewValidator] for the Kubernetes version in opts, which
// determines the formats that are enforced and whether a status update is ratcheted.
// Use [ValidateWithOptions] to check that this version compiles the rules.
func NewValidatorWithOptions(def *apiextensionsv1.CustomResourceDefinition, version string, opts ValidationOptions) (*Validator, error) {
	if def == nil {
		return nil, errors.New("crd.NewValidator: def is nil")
	}
	target, err := opts.parseKubernetesVersion()
	if err != nil {
		return nil, err
	}
	if err := manifest.CheckNesting(def); err != nil {
		return nil, err
	}
	selected, err := manifest.FindVersion(def, version)
	if err != nil {
		return nil, err
	}
	selected = selected.DeepCopy()
	converted, err := manifest.ConvertVersionToStructural(def, selected)
	if err != nil {
		return nil, err
	}
	v := &Validator{
		target:     target,
		gvk:        GVK{Group: def.Spec.Group, Version: selected.Name, Kind: def.Spec.Names.Kind},
		namespaced: def.Spec.Scope != apiextensionsv1.ClusterScoped,
	}
	if selected.Subresources != nil {
		v.subresources = *selected.Subresources
	}
	if err := v.compileSchema(converted); err != nil {
		return nil, fmt.Errorf("%s: cannot compile the schema of version %s: %w", def.Name, selected.Name, err)
	}
	return v, nil
}

func (v *Validator) compileSchema(converted manifest.StructuralSchema) error {
	v.structural = converted.Structural
	if err := defaulting.PruneDefaults(v.structural); err != nil {
		return err
	}
	v.getRules = sync.OnceValue(func() *cel.Validator {
		return cel.NewValidator(v.structural, true, celconfig.PerCallLimit)
	})
	v.getStoredRules = sync.OnceValue(func() *cel.Validator {
		return cel.NewValidator(manifest.RemoveOptionalOldSelfRules(v.structural), true, celconfig.PerCallLimit)
	})

	var err error
	v.schemaValidator, err = v.target.NewSchemaValidator(converted.Internal)
	if status, declared := converted.Internal.Properties["status"]; declared && err == nil {
		v.statusValidator, err = v.target.NewSchemaValidator(&status)
	}
	return err
}

// ValidateCreate checks the creation of obj. With a status subresource, the status is
// dropped unchecked. A namespaced object with no namespace is put in "default".
func (v *Validator) ValidateCreate(ctx context.Context, obj *unstructured.Unstructured) ValidationResult {
	result := v.PruneAndDefault(obj)
	if len(result.Errors) > 0 {
		return result
	}
	v.prepareForCreate(result.Object)
	return v.completeResult(result, v.checkCreate(ctx, result.Object))
}

// ValidateUpdate checks an update from old, the stored object, to updated. old need not
// be valid: an invalid value that does not change is accepted where the server ratchets.
// With a status subresource, the status of old is kept. resourceVersion is not compared.
func (v *Validator) ValidateUpdate(ctx context.Context, old, updated *unstructured.Unstructured) ValidationResult {
	old, result := v.decodeUpdate(old, updated)
	if len(result.Errors) > 0 {
		return result
	}
	v.prepareForUpdate(old, result.Object)
	errs := v.checkUpdate(ctx, old, result.Object)
	result.Object.SetResourceVersion("")
	return v.completeResult(result, errs)
}

// ValidateStatusUpdate is [Validator.ValidateUpdate] through the status subresource: only
// the status is taken from updated. It is an error if the version has no such subresource.
func (v *Validator) ValidateStatusUpdate(ctx context.Context, old, updated *unstructured.Unstructured) ValidationResult {
	if v.subresources.Status == nil {
		detail := fmt.Sprintf("version %s of %s has no status subresource", v.gvk.Version, v.gvk.Kind)
		return ValidationResult{Errors: field.ErrorList{field.Forbidden(field.NewPath("status"), detail)}}
	}
	old, result := v.decodeUpdate(old, updated)
	if len(result.Errors) > 0 {
		return result
	}
	v.prepareForStatusUpdate(old, result.Object)
	errs := v.checkStatusUpdate(ctx, old, result.Object)
	result.Object.SetResourceVersion("")
	return v.completeResult(result, errs)
}

// ValidateStored checks whether obj, as it is stored, satisfies the schema. The status is
// included, nothing is ratcheted, and no rule that uses oldSelf is evaluated. The metadata
// of obj is kept, and is checked only against what the schema declares about it.
func (v *Validator) ValidateStored(ctx context.Context, obj *unstructured.Unstructured) ValidationResult {
	result := v.PruneAndDefault(obj)
	if len(result.Errors) > 0 {
		return result
	}
	result.Errors = v.checkStored(ctx, result.Object)
	if len(result.Errors) > 0 {
		result.Object = nil
	}
	return result
}

// completeResult adds the errors of a write to result, or applies the defaults again as the
// next read would: that restores the defaults of a status that the write dropped.
func (v *Validator) completeResult(result ValidationResult, errs field.ErrorList) ValidationResult {
	if len(errs) > 0 {
		return ValidationResult{Pruned: result.Pruned, Errors: errs}
	}
	defaulting.Default(result.Object.Object, v.structural)
	return result
}
