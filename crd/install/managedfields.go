package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/crdreflect/crdreflect/crd/conversion"
)

// fieldMover moves the entries of managedFields to another version. An entry in a version that
// the CRD no longer has fails every server-side apply of the object.
type fieldMover struct {
	targetAPIVersion string
	// keptVersions are the names of the versions whose entries stay.
	keptVersions []string
	// converter may be nil.
	converter *conversion.Converter
}

// newMigrationFieldMover keeps the entries of a version that is newer than the storage version and has never been stored.
func newMigrationFieldMover(
	live *apiextensionsv1.CustomResourceDefinition, storageVersion string, converter *conversion.Converter,
) *fieldMover {
	mover := &fieldMover{
		targetAPIVersion: live.Spec.Group + "/" + storageVersion,
		keptVersions:     []string{storageVersion},
		converter:        converter,
	}
	for _, candidate := range live.Spec.Versions {
		isNewer := version.CompareKubeAwareVersionStrings(candidate.Name, storageVersion) > 0
		if isNewer && !slices.Contains(live.Status.StoredVersions, candidate.Name) {
			mover.keptVersions = append(mover.keptVersions, candidate.Name)
		}
	}
	return mover
}

func (m *fieldMover) isOutdated(entry metav1.ManagedFieldsEntry) bool {
	return !slices.Contains(m.keptVersions, path.Base(entry.APIVersion))
}

// buildPatch returns a merge patch with a precondition, or nil if no entry is outdated.
func (m *fieldMover) buildPatch(object *metav1.PartialObjectMetadata) ([]byte, error) {
	if !slices.ContainsFunc(object.ManagedFields, m.isOutdated) {
		return nil, nil
	}
	var entries []metav1.ManagedFieldsEntry
	for _, entry := range object.ManagedFields {
		var err error
		entries, err = m.appendEntry(entries, entry)
		if err != nil {
			return nil, fmt.Errorf("the managedFields of manager %q: %w", entry.Manager, err)
		}
	}
	return json.Marshal(map[string]metav1.ObjectMeta{"metadata": {ResourceVersion: object.ResourceVersion, ManagedFields: entries}})
}

// appendEntry merges entries that have the same identity, because the API server would keep only one of them.
func (m *fieldMover) appendEntry(
	entries []metav1.ManagedFieldsEntry, entry metav1.ManagedFieldsEntry,
) ([]metav1.ManagedFieldsEntry, error) {
	fields, err := decodeFields(entry.FieldsV1)
	if err != nil {
		return nil, err
	}
	if m.isOutdated(entry) {
		if m.converter != nil && m.converter.HasVersion(entry.APIVersion) {
			fields, err = m.converter.ConvertFieldSet(fields, entry.APIVersion, m.targetAPIVersion)
			if err != nil {
				return nil, err
			}
		}
		entry.APIVersion = m.targetAPIVersion
	}
	index := slices.IndexFunc(entries, func(other metav1.ManagedFieldsEntry) bool {
		return other.Manager == entry.Manager && other.Operation == entry.Operation &&
			other.Subresource == entry.Subresource && other.APIVersion == entry.APIVersion
	})
	if index >= 0 {
		otherFields, err := decodeFields(entries[index].FieldsV1)
		if err != nil {
			return nil, err
		}
		fields = fields.Union(otherFields)
		entries = slices.Delete(entries, index, index+1)
	}
	encoded, err := fields.ToJSON()
	entry.FieldsV1 = metav1.NewFieldsV1(string(encoded))
	return append(entries, entry), err
}

func decodeFields(encoded *metav1.FieldsV1) (*fieldpath.Set, error) {
	fields := &fieldpath.Set{}
	if encoded == nil {
		return fields, nil
	}
	return fields, fields.FromJSON(bytes.NewReader(encoded.GetRawBytes()))
}
