package crd

import (
	"cmp"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/utils/ptr"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

// compareVersionLists pairs versions by name, and compares each pair.
func (c *comparison) compareVersionLists(from, to *apiextensionsv1.CustomResourceDefinition) {
	unpaired := make(map[string]*apiextensionsv1.CustomResourceDefinitionVersion, len(to.Spec.Versions))
	for i := range to.Spec.Versions {
		unpaired[to.Spec.Versions[i].Name] = &to.Spec.Versions[i]
	}
	for i := range from.Spec.Versions {
		fromVersion := &from.Spec.Versions[i]
		c.version = fromVersion.Name
		toVersion := unpaired[fromVersion.Name]
		if toVersion == nil {
			c.addChange(VersionRemoved, Destructive, "the version is removed")
			continue
		}
		c.compareVersions(fromVersion, toVersion)
		delete(unpaired, fromVersion.Name)
	}
	for i := range to.Spec.Versions {
		toVersion := &to.Spec.Versions[i]
		if unpaired[toVersion.Name] != nil {
			c.reportAddedVersion(to, toVersion)
		}
		fromVersion, err := manifest.FindVersion(from, toVersion.Name)
		if toVersion.Served && (err != nil || !fromVersion.Served) {
			c.reportLossyVersion(to, toVersion)
		}
	}
}

// reportLossyVersion reports the stored data that a write through a newly served version loses.
// The server prunes the whole object by the schema of that version, even to patch a label.
func (c *comparison) reportLossyVersion(
	def *apiextensionsv1.CustomResourceDefinition, served *apiextensionsv1.CustomResourceDefinitionVersion,
) {
	storage, err := manifest.FindVersion(def, "")
	if err != nil || storage == served || manifest.HasWebhook(def) {
		return
	}
	if losses := listConversionLosses(def, storage, served); len(losses) > 0 {
		c.version = served.Name
		c.addChange(LossyVersionServed, Destructive,
			"the version is served with no conversion webhook, so a write through it may lose data stored as %s, such as %s: %s",
			storage.Name, cmp.Or(losses[0].Path, "the root"), losses[0].Message)
	}
}

func (c *comparison) reportAddedVersion(
	def *apiextensionsv1.CustomResourceDefinition, added *apiextensionsv1.CustomResourceDefinitionVersion,
) {
	c.version = added.Name
	storage, err := manifest.FindVersion(def, "")
	if err == nil && added.Served && !manifest.HasWebhook(def) && !areInterchangeable(def, added, storage) {
		c.addChange(VersionAdded, Breaking,
			"the version is added with no conversion webhook, though it and %s lose or mistype each other's fields", storage.Name)
		return
	}
	c.addChange(VersionAdded, Safe, "the version is added")
}

// compareStorageVersions reports a new storage version, and the data that is lost when
// stored objects are rewritten in it.
func (c *comparison) compareStorageVersions(from, to *apiextensionsv1.CustomResourceDefinition) {
	fromStorage, fromErr := manifest.FindVersion(from, "")
	toStorage, toErr := manifest.FindVersion(to, "")
	if fromErr != nil || toErr != nil || fromStorage.Name == toStorage.Name {
		return
	}
	c.version = fromStorage.Name
	if version.CompareKubeAwareVersionStrings(toStorage.Name, fromStorage.Name) < 0 {
		c.addChange(StorageVersionChanged, Destructive, "storage moves to the older version %s", toStorage.Name)
	} else {
		c.addChange(StorageVersionChanged, Breaking, "storage moves to the version %s", toStorage.Name)
	}
	if _, err := manifest.FindVersion(to, fromStorage.Name); err != nil || manifest.HasWebhook(to) {
		return
	}
	for _, loss := range listConversionLosses(to, fromStorage, toStorage) {
		loss.Message = fmt.Sprintf("on the way to the new storage version %s, %s", toStorage.Name, loss.Message)
		c.changes = append(c.changes, loss)
	}
}

// listConversionLosses lists the Destructive changes to an object that is converted between
// two versions of def with the strategy None, which only rewrites apiVersion.
func listConversionLosses(
	def *apiextensionsv1.CustomResourceDefinition, from, to *apiextensionsv1.CustomResourceDefinitionVersion,
) []Change {
	c := newComparison(from.Name)
	c.isPruningDisabled = def.Spec.PreserveUnknownFields
	c.compareRoots(from, to)
	return slices.DeleteFunc(c.changes, func(change Change) bool { return change.Severity != Destructive })
}

// areInterchangeable reports whether the strategy None is lossless in both directions.
func areInterchangeable(def *apiextensionsv1.CustomResourceDefinition, left, right *apiextensionsv1.CustomResourceDefinitionVersion) bool {
	return len(listConversionLosses(def, left, right)) == 0 && len(listConversionLosses(def, right, left)) == 0
}

// compareVersions compares two definitions of the same version.
func (c *comparison) compareVersions(from, to *apiextensionsv1.CustomResourceDefinitionVersion) {
	servedSeverity := Safe
	if from.Served {
		servedSeverity = Breaking
	}
	compareValue(c, ServedChanged, servedSeverity, "served", from.Served, to.Served)
	compareValue(c, DeprecationChanged, Safe, "deprecated", from.Deprecated, to.Deprecated)
	if !ptr.Equal(from.DeprecationWarning, to.DeprecationWarning) {
		c.addChange(DeprecationChanged, Safe, "the deprecation warning changes")
	}
	if !slices.Equal(from.AdditionalPrinterColumns, to.AdditionalPrinterColumns) {
		c.addChange(PrinterColumnsChanged, Safe, "the printer columns change")
	}
	for _, field := range subtractValues(from.SelectableFields, to.SelectableFields) {
		c.addChange(SelectableFieldRemoved, Breaking, "%s is no longer selectable", field.JSONPath)
	}
	for _, field := range subtractValues(to.SelectableFields, from.SelectableFields) {
		c.addChange(SelectableFieldAdded, Safe, "%s becomes selectable", field.JSONPath)
	}
	c.compareSubresources(from, to)
	c.newSubresources = to.Subresources
	c.compareRoots(from, to)
}
