package crd

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/storage/names"
	kjson "sigs.k8s.io/json"
)

// This file has the changes that the API server makes to an object before it validates it.

// PruneAndDefault returns a copy of obj without unknown fields and with defaults, as the
// server decodes a request or a stored object. It does not validate: the only errors are
// malformed metadata, and an obj that is nil or cannot be encoded as JSON.
func (v *Validator) PruneAndDefault(obj *unstructured.Unstructured) ValidationResult {
	content, err := v.copyContent(obj)
	if err != nil {
		return ValidationResult{Errors: field.ErrorList{field.InternalError(nil, err)}}
	}
	newMetadataError := func(err error) *field.Error {
		return field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, err.Error())
	}
	metadata, hasMetadata, prunedMetadata, err := objectmeta.GetObjectMetaWithOptions(
		content, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return ValidationResult{Errors: field.ErrorList{newMetadataError(err)}}
	}
	prunedFields := pruning.PruneWithOptions(
		content, v.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(content, v.structural)
	embeddedError, prunedEmbedded := objectmeta.CoerceWithOptions(
		nil, content, v.structural, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})

	result := ValidationResult{Pruned: slices.Concat(prunedMetadata, prunedFields, prunedEmbedded)}
	if embeddedError != nil {
		result.Errors = append(result.Errors, embeddedError)
	}
	if hasMetadata {
		if err := objectmeta.SetObjectMeta(content, metadata); err != nil {
			result.Errors = append(result.Errors, newMetadataError(err))
		}
	}
	if len(result.Errors) == 0 {
		defaulting.Default(content, v.structural)
		result.Object = &unstructured.Unstructured{Object: content}
	}
	return result
}

// copyContent copies through JSON, as a request would. DeepCopy panics on an int or a
// []string, and would keep a float64 that the server decodes as an integer.
func (*Validator) copyContent(obj *unstructured.Unstructured) (map[string]any, error) {
	if obj == nil {
		return nil, errors.New("the object is nil")
	}
	data, err := json.Marshal(obj.UnstructuredContent())
	if err != nil {
		return nil, fmt.Errorf("cannot encode the object as JSON: %w", err)
	}
	var content map[string]any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &content); err != nil {
		return nil, fmt.Errorf("cannot decode the object's JSON: %w", err)
	}
	return content, nil
}

func (v *Validator) prepareForCreate(obj *unstructured.Unstructured) {
	obj.SetUID("")
	obj.SetSelfLink("")
	obj.SetCreationTimestamp(metav1.Time{})
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
	obj.SetGeneration(1)
	v.normalizeNamespace(obj)
	if obj.GetName() == "" && obj.GetGenerateName() != "" {
		obj.SetName(names.SimpleNameGenerator.GenerateName(obj.GetGenerateName()))
	}
	if v.subresources.Status != nil {
		delete(obj.Object, "status")
	}
}

func (v *Validator) normalizeNamespace(obj *unstructured.Unstructured) {
	switch {
	case !v.namespaced:
		obj.SetNamespace("")
	case obj.GetNamespace() == "":
		obj.SetNamespace(metav1.NamespaceDefault)
	}
}

// decodeUpdate returns the decoded copy of old, and the result of decoding updated, whose
// server-managed metadata it takes from old.
func (v *Validator) decodeUpdate(old, updated *unstructured.Unstructured) (*unstructured.Unstructured, ValidationResult) {
	oldResult := v.PruneAndDefault(old)
	if len(oldResult.Errors) > 0 {
		return nil, ValidationResult{Errors: oldResult.Errors}
	}
	result := v.PruneAndDefault(updated)
	if len(result.Errors) > 0 {
		return nil, result
	}
	old, updated = oldResult.Object, result.Object

	generation := max(1, old.GetGeneration())
	for _, obj := range []*unstructured.Unstructured{old, updated} {
		v.normalizeNamespace(obj)
		obj.SetResourceVersion("1") // Metadata validation requires one on update.
		obj.SetGeneration(generation)
	}
	updated.SetCreationTimestamp(old.GetCreationTimestamp())
	if updated.GetUID() == "" {
		updated.SetUID(old.GetUID())
	}
	if old.GetDeletionTimestamp() != nil {
		updated.SetDeletionTimestamp(old.GetDeletionTimestamp())
		updated.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	}
	return old, result
}

func (v *Validator) prepareForUpdate(old, updated *unstructured.Unstructured) {
	if v.subresources.Status != nil {
		v.copyStatus(old, updated)
	}
	oldContent, updatedContent := maps.Clone(old.Object), maps.Clone(updated.Object)
	delete(oldContent, "metadata")
	delete(updatedContent, "metadata")
	if !equality.Semantic.DeepEqual(oldContent, updatedContent) {
		updated.SetGeneration(old.GetGeneration() + 1)
	}
}

func (v *Validator) prepareForStatusUpdate(old, updated *unstructured.Unstructured) {
	merged := old.DeepCopy()
	merged.SetManagedFields(updated.GetManagedFields())
	v.copyStatus(updated, merged)
	updated.Object = merged.Object
}

func (*Validator) copyStatus(source, target *unstructured.Unstructured) {
	delete(target.Object, "status")
	if status, found := source.Object["status"]; found {
		target.Object["status"] = status
	}
}
