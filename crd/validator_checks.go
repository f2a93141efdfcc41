package crd

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
)

// This file calls the API server's validators in the order of its strategy for custom
// resources. It does not import that strategy, which would link the etcd client and some
// 400 other packages into every user of this one. The tests of crdtest compare the results
// with a running server.

func (v *Validator) checkCreate(ctx context.Context, obj *unstructured.Unstructured) field.ErrorList {
	if errs := v.checkTypeMeta(obj); len(errs) > 0 {
		return errs
	}
	errs := slices.Concat(
		apivalidation.ValidateObjectMetaAccessor(obj, v.namespaced, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")),
		v.checkContent(ctx, obj),
	)
	return v.appendRuleErrors(ctx, errs, v.getRules(), obj.Object, nil)
}

func (v *Validator) checkStored(ctx context.Context, obj *unstructured.Unstructured) field.ErrorList {
	if errs := v.checkTypeMeta(obj); len(errs) > 0 {
		return errs
	}
	return v.appendRuleErrors(ctx, v.checkContent(ctx, obj), v.getStoredRules(), obj.Object, nil)
}

// checkContent checks everything but the root metadata and the CEL rules, without ratcheting.
func (v *Validator) checkContent(ctx context.Context, obj *unstructured.Unstructured) field.ErrorList {
	return slices.Concat(
		validation.ValidateCustomResource(nil, obj.Object, v.schemaValidator),
		v.checkScaleSpec(obj),
		v.checkScaleStatus(obj),
		objectmeta.Validate(ctx, nil, obj.Object, v.structural, false),
		listtype.ValidateListSetsAndMaps(nil, v.structural, obj.Object),
	)
}

func (v *Validator) checkUpdate(ctx context.Context, old, updated *unstructured.Unstructured) field.ErrorList {
	if errs := v.checkTypeMeta(updated); len(errs) > 0 {
		return errs
	}
	correlated := common.NewCorrelatedObject(updated.Object, old.Object, &model.Structural{Structural: v.structural})
	errs := slices.Concat(
		v.checkMetadataUpdate(old, updated),
		validation.ValidateCustomResourceUpdate(nil, updated.Object, old.Object, v.schemaValidator, validation.WithRatcheting(correlated)),
		v.checkScaleSpec(updated),
		v.checkScaleStatus(updated),
		objectmeta.Validate(ctx, nil, updated.Object, v.structural, false),
		v.checkListTypesUpdate(old, updated),
	)
	return v.appendRuleErrors(ctx, errs, v.getRules(), updated.Object, old.Object, cel.WithRatcheting(correlated))
}

func (v *Validator) checkStatusUpdate(ctx context.Context, old, updated *unstructured.Unstructured) field.ErrorList {
	if errs := v.checkTypeMeta(updated); len(errs) > 0 {
		return errs
	}
	var schemaOptions []validation.ValidationOption
	var ruleOptions []cel.Option
	if v.target >= kubeversion.StatusRatcheting {
		correlated := common.NewCorrelatedObject(updated.Object, old.Object, &model.Structural{Structural: v.structural})
		schemaOptions = append(schemaOptions, validation.WithRatcheting(correlated.Key("status")))
		ruleOptions = append(ruleOptions, cel.WithRatcheting(correlated))
	}
	errs := v.checkMetadataUpdate(old, updated)
	if status, found := updated.Object["status"]; found {
		errs = append(errs, validation.ValidateCustomResourceUpdate(
			field.NewPath("status"), status, old.Object["status"], v.statusValidator, schemaOptions...)...)
	}
	errs = slices.Concat(errs, v.checkScaleStatus(updated), v.checkListTypesUpdate(old, updated))
	return v.appendRuleErrors(ctx, errs, v.getRules(), updated.Object, old.Object, ruleOptions...)
}

func (v *Validator) checkTypeMeta(obj *unstructured.Unstructured) field.ErrorList {
	var errs field.ErrorList
	if obj.GetKind() != v.gvk.Kind {
		errs = append(errs, field.Invalid(field.NewPath("kind"), obj.GetKind(), "must be "+v.gvk.Kind))
	}
	if expected := v.gvk.GroupVersion().String(); obj.GetAPIVersion() != expected {
		errs = append(errs, field.Invalid(field.NewPath("apiVersion"), obj.GetAPIVersion(), "must be "+expected))
	}
	return errs
}

func (v *Validator) checkMetadataUpdate(old, updated *unstructured.Unstructured) field.ErrorList {
	// On update the server requires only that names are usable in a URL.
	validateName := func(name string, isPrefix bool) []string {
		if isPrefix {
			return content.IsPathSegmentPrefix(name)
		}
		return content.IsPathSegmentName(name)
	}
	path := field.NewPath("metadata")
	errs := slices.Concat(
		apivalidation.ValidateObjectMetaAccessor(updated, v.namespaced, validateName, path),
		apivalidation.ValidateObjectMetaAccessorUpdate(updated, old, path),
	)
	// Both functions check labels, annotations and owner references.
	seen := map[string]bool{}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		isDuplicate := seen[err.Error()]
		seen[err.Error()] = true
		return isDuplicate
	})
}

// checkListTypesUpdate ratchets the whole object: one duplicate key in old allows any in updated.
func (v *Validator) checkListTypesUpdate(old, updated *unstructured.Unstructured) field.ErrorList {
	if len(listtype.ValidateListSetsAndMaps(nil, v.structural, old.Object)) > 0 {
		return nil
	}
	return listtype.ValidateListSetsAndMaps(nil, v.structural, updated.Object)
}

func (v *Validator) checkScaleSpec(obj *unstructured.Unstructured) field.ErrorList {
	if v.subresources.Scale == nil {
		return nil
	}
	return v.checkReplicaCount(obj, v.subresources.Scale.SpecReplicasPath)
}

func (v *Validator) checkScaleStatus(obj *unstructured.Unstructured) field.ErrorList {
	scale := v.subresources.Scale
	if scale == nil {
		return nil
	}
	errs := v.checkReplicaCount(obj, scale.StatusReplicasPath)
	if path := scale.LabelSelectorPath; path != nil {
		if selector, _, err := unstructured.NestedString(obj.Object, v.splitScalePath(*path)...); err != nil {
			errs = append(errs, field.Invalid(field.NewPath(*path), selector, err.Error()))
		}
	}
	return errs
}

// checkReplicaCount returns the server's messages; its own check is not exported.
func (v *Validator) checkReplicaCount(obj *unstructured.Unstructured, path string) field.ErrorList {
	count, _, err := unstructured.NestedInt64(obj.Object, v.splitScalePath(path)...)
	var detail string
	switch {
	case err != nil:
		detail = err.Error()
	case count < 0:
		detail = "should be a non-negative integer"
	case count > math.MaxInt32:
		detail = fmt.Sprintf("should be less than or equal to %d", math.MaxInt32)
	default:
		return nil
	}
	return field.ErrorList{field.Invalid(field.NewPath(path), count, detail)}
}

func (*Validator) splitScalePath(path string) []string {
	return strings.Split(strings.TrimPrefix(path, "."), ".")
}

// appendRuleErrors evaluates the CEL rules, unless errs has an error after which the server
// skips them: their type checks and cost estimates rely on those constraints.
func (v *Validator) appendRuleErrors(
	ctx context.Context, errs field.ErrorList, rules *cel.Validator, obj, old any, options ...cel.Option,
) field.ErrorList {
	if rules == nil {
		return errs
	}
	for _, err := range errs {
		switch err.Type {
		case field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong,
			field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid:
			return append(errs, field.Invalid(nil, nil,
				"some validation rules were not checked because the object was invalid; correct the existing errors to complete validation"))
		}
	}
	ruleErrors, _ := rules.Validate(ctx, nil, v.structural, obj, old, celconfig.RuntimeCELCostBudget, options...)
	return append(errs, ruleErrors...)
}
