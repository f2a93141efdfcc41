package upgrade

import (
	"bytes"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Helm's server-side apply does not force conflicts, so it fails on a field that another manager
// changed, even for an instant. A CRD that Helm manages is therefore written under Helm's own field
// manager. A second write then returns that manager to the fields that it had, so that Helm's next
// apply does not remove what was added.

// BuildHelmApplyConfiguration returns the body of a server-side apply under Helm's field manager.
// It repeats the metadata that this manager owns, which the apply would otherwise remove.
func (p *Plan) BuildHelmApplyConfiguration(helmManager string) *apiextensionsv1.CustomResourceDefinition {
	body := p.BuildApplyConfiguration(helmManager)
	if p.Action == Unchanged {
		// The recorded digest is that of the live spec, which may order its lists differently.
		body.Spec.Versions = p.Live.Spec.Versions
	}
	applied := getAppliedFields(p.Live, helmManager)["f:metadata"]
	body.Labels = addAppliedEntries(body.Labels, p.Live.Labels, applied["f:labels"])
	body.Annotations = addAppliedEntries(body.Annotations, replaceInstallAnnotations(p.Live, nil).Annotations, applied["f:annotations"])
	if applied["f:finalizers"] != nil {
		body.Finalizers = slices.Compact(slices.Sorted(slices.Values(slices.Concat(body.Finalizers, p.Live.Finalizers))))
	}
	if applied["f:ownerReferences"] != nil && len(body.OwnerReferences) == 0 {
		body.OwnerReferences = p.Live.OwnerReferences
	}
	return body
}

// addAppliedEntries returns the desired labels or annotations, and the live ones that are in applied.
func addAppliedEntries(desired, live map[string]string, applied fieldSet) map[string]string {
	merged := map[string]string{}
	for key, value := range live {
		if applied["f:"+key] != nil {
			merged[key] = value
		}
	}
	maps.Copy(merged, desired)
	return merged
}

// TransferRemovedFields returns the managedFields of current, a CRD that Helm manages, in which only
// Helm's apply owns the fields that the plan removes. An apply under that manager then removes them.
func (p *Plan) TransferRemovedFields(current *apiextensionsv1.CustomResourceDefinition) ([]metav1.ManagedFieldsEntry, error) {
	helmManager, removed := FindHelmManager(p.Live), p.listRemovedFields()
	isHelmApply := func(entry metav1.ManagedFieldsEntry) bool { return isApplyOf(entry, helmManager) }
	entries := slices.Clone(current.ManagedFields)
	if !slices.ContainsFunc(entries, isHelmApply) {
		entries = append(entries, metav1.ManagedFieldsEntry{
			Manager:    helmManager,
			Operation:  metav1.ManagedFieldsOperationApply,
			APIVersion: apiextensionsv1.SchemeGroupVersion.String(),
			FieldsType: "FieldsV1",
		})
	}
	for i, entry := range entries {
		owned := fieldpath.NewSet()
		if err := owned.FromJSON(bytes.NewReader(getRawFields(entry))); err != nil {
			return nil, err
		}
		if isHelmApply(entry) {
			owned = owned.Union(removed)
		} else {
			owned = owned.RecursiveDifference(removed)
		}
		data, err := owned.ToJSON()
		if err != nil {
			return nil, err
		}
		entries[i].FieldsV1 = metav1.NewFieldsV1(string(data))
	}
	return entries, nil
}

// ReleaseOwnership returns the managedFields of current, a CRD that Helm manages, in which
// fieldManager owns only DeletionGuards, and Helm applies no field that it did not apply in the live
// CRD of the plan. It returns nil if that is already so.
func (p *Plan) ReleaseOwnership(
	current *apiextensionsv1.CustomResourceDefinition, fieldManager string,
) ([]metav1.ManagedFieldsEntry, error) {
	helmManager := FindHelmManager(p.Live)
	isHelmApply := func(entry metav1.ManagedFieldsEntry) bool { return isApplyOf(entry, helmManager) }
	helmFields := fieldpath.NewSet()
	if index := slices.IndexFunc(p.Live.ManagedFields, isHelmApply); index >= 0 {
		if err := helmFields.FromJSON(bytes.NewReader(getRawFields(p.Live.ManagedFields[index]))); err != nil {
			return nil, err
		}
	}
	guardFields := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "annotations"))
	for key := range p.DeletionGuards {
		guardFields.Insert(fieldpath.MakePathOrDie("metadata", "annotations", key))
	}

	var entries []metav1.ManagedFieldsEntry
	isChanged := false
	for _, entry := range current.ManagedFields {
		var allowed *fieldpath.Set
		switch {
		case isHelmApply(entry):
			allowed = helmFields
		case entry.Manager == fieldManager && fieldManager != helmManager && entry.Subresource == "":
			allowed = guardFields
		default:
			entries = append(entries, entry)
			continue
		}
		owned := fieldpath.NewSet()
		if err := owned.FromJSON(bytes.NewReader(getRawFields(entry))); err != nil {
			return nil, err
		}
		retained := owned.Intersection(allowed)
		isChanged = isChanged || !retained.Equals(owned)
		data, err := retained.ToJSON()
		if err != nil {
			return nil, err
		}
		if !retained.Empty() {
			entry.FieldsV1 = metav1.NewFieldsV1(string(data))
			entries = append(entries, entry)
		}
	}
	if !isChanged {
		return nil, nil
	}
	return entries, nil
}
