package crd

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

// MergeOptions configure the storage and conversion of the versions that [Merge] combines.
type MergeOptions struct {
	// StorageVersion is the version in which objects are stored. It may be empty if
	// exactly one version has the marker +kubebuilder:storageversion. The storage version of
	// a CRD that was read from a cluster does not count as marked.
	StorageVersion string
	// Webhook converts between the versions. Its ConversionReviewVersions default to v1.
	// If it is nil, all versions must have the same fields and JSON types. Their constraints are not compared.
	Webhook *apiextensionsv1.WebhookConversion
	// LikeControllerGen merges as controller-gen does, for a project that adds the conversion
	// webhook later, as kubebuilder does with kustomize. The versions may differ without a
	// Webhook, so do not install the result as it is. They are sorted by name, and a scope,
	// plural or singular that only one of them declares applies to all.
	LikeControllerGen bool
}

// Merge combines the versions of one kind into one valid CRD, sorted by Kubernetes'
// version priority: v2, v1, v1beta1, v1alpha1.
//
// It rejects a duplicate version, and conflicting names, scopes, labels or annotations.
// Without a webhook it also rejects versions whose fields or types differ.
//
// The API server rejects versions that have the same schema but different selectable fields,
// or the reverse. Merge then changes the last version: it adds a title to the schema, or
// reverses the selectable fields, or adds .kind to a single one.
func Merge(opts MergeOptions, defs ...*apiextensionsv1.CustomResourceDefinition) (*apiextensionsv1.CustomResourceDefinition, error) {
	if err := checkMergeInputs(defs); err != nil {
		return nil, err
	}
	convention := selectMergeConventions(opts)
	defs = convention.prepareInputs(defs)
	m := merger{merged: copyForMerge(defs[0])}
	for _, def := range defs[1:] {
		m.mergeCRD(copyForMerge(def))
	}
	if opts.Webhook != nil {
		m.merged.Spec.Conversion = newWebhookConversion(opts.Webhook)
	}
	slices.SortStableFunc(m.merged.Spec.Versions, func(left, right apiextensionsv1.CustomResourceDefinitionVersion) int {
		return convention.compareVersionNames(left.Name, right.Name)
	})
	m.setStorageVersion(opts.StorageVersion, listMarkedStorageVersions(defs))
	if len(m.errs) == 0 && !manifest.HasWebhook(m.merged) && convention.requiresLosslessConversion {
		m.checkLosslessConversion()
	}
	if err := errors.Join(m.errs...); err != nil {
		return nil, err
	}
	alignSelectableFields(m.merged)
	if err := Validate(m.merged); err != nil {
		return nil, err
	}
	return m.merged, nil
}

func checkMergeInputs(defs []*apiextensionsv1.CustomResourceDefinition) error {
	if len(defs) == 0 {
		return errors.New("crd.Merge: defs is empty; pass at least one CRD")
	}
	if index := slices.Index(defs, nil); index >= 0 {
		return fmt.Errorf("crd.Merge: defs[%d] is nil", index)
	}
	for _, def := range defs {
		if err := manifest.CheckNesting(def); err != nil {
			return err
		}
	}
	return nil
}

// copyForMerge returns a deep copy of def with defaulted names. The conversion is not
// defaulted, because install.Apply distinguishes an unset one from the strategy None.
func copyForMerge(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	copied := manifest.CopyWithDefaults(def).DeepCopy()
	copied.Spec.Conversion = def.Spec.Conversion.DeepCopy()
	copied.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	return copied
}

func newWebhookConversion(webhook *apiextensionsv1.WebhookConversion) *apiextensionsv1.CustomResourceConversion {
	webhook = webhook.DeepCopy()
	if len(webhook.ConversionReviewVersions) == 0 {
		webhook.ConversionReviewVersions = []string{"v1"}
	}
	return &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter, Webhook: webhook}
}

// listMarkedStorageVersions returns the storage versions that defs select explicitly. The only
// version of a CRD always has storage: true, so For records the marker in status.storedVersions.
func listMarkedStorageVersions(defs []*apiextensionsv1.CustomResourceDefinition) []string {
	var marked []string
	for _, def := range defs {
		storage, err := manifest.FindVersion(def, "")
		// A CRD from a cluster says what is stored today, not what the merged CRD should store.
		if err != nil || (len(defs) > 1 && isFromCluster(def)) {
			continue
		}
		if len(def.Spec.Versions) > 1 || slices.Equal(def.Status.StoredVersions, []string{storage.Name}) {
			marked = append(marked, storage.Name)
		}
	}
	return marked
}

// isFromCluster reports whether def has a field that only an API server sets.
func isFromCluster(def *apiextensionsv1.CustomResourceDefinition) bool {
	return def.UID != "" || def.ResourceVersion != "" || def.Status.AcceptedNames.Plural != "" || len(def.Status.Conditions) > 0
}

// merger accumulates the merged CRD and all conflicts between the inputs.
type merger struct {
	merged *apiextensionsv1.CustomResourceDefinition
	errs   []error
}

func (m *merger) addError(format string, args ...any) {
	m.errs = append(m.errs, fmt.Errorf("%s: %s", m.merged.Name, fmt.Sprintf(format, args...)))
}

func (m *merger) mergeCRD(def *apiextensionsv1.CustomResourceDefinition) {
	spec := &m.merged.Spec
	mergeSetting(m, "spec.group", &spec.Group, def.Spec.Group)
	mergeSetting(m, "spec.scope", &spec.Scope, def.Spec.Scope)
	mergeSetting(m, "spec.names.kind", &spec.Names.Kind, def.Spec.Names.Kind)
	mergeSetting(m, "spec.names.listKind", &spec.Names.ListKind, def.Spec.Names.ListKind)
	mergeSetting(m, "spec.names.plural", &spec.Names.Plural, def.Spec.Names.Plural)
	mergeSetting(m, "spec.names.singular", &spec.Names.Singular, def.Spec.Names.Singular)
	mergeSetting(m, "spec.names.shortNames", &spec.Names.ShortNames, def.Spec.Names.ShortNames)
	mergeSetting(m, "spec.names.categories", &spec.Names.Categories, def.Spec.Names.Categories)
	if manifest.HasWebhook(def) {
		if manifest.HasWebhook(m.merged) && !reflect.DeepEqual(spec.Conversion, def.Spec.Conversion) {
			m.addError("the versions have conflicting values for spec.conversion.webhook; give them the same webhook")
		}
		spec.Conversion = def.Spec.Conversion
	}
	m.merged.Labels = m.mergeMetadataMaps("metadata.labels", m.merged.Labels, def.Labels)
	m.merged.Annotations = m.mergeMetadataMaps("metadata.annotations", m.merged.Annotations, def.Annotations)
	for _, added := range def.Spec.Versions {
		hasSameName := func(existing apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return existing.Name == added.Name
		}
		if slices.ContainsFunc(spec.Versions, hasSameName) {
			m.addError("defs contains the version %s more than once", added.Name)
		}
		spec.Versions = append(spec.Versions, added)
	}
}

// mergeSetting sets an empty *merged to value, and reports a conflict if both are set and differ.
func mergeSetting[T ~string | ~[]string](m *merger, fieldPath string, merged *T, value T) {
	switch {
	case len(*merged) == 0:
		*merged = value
	case len(value) > 0 && !reflect.DeepEqual(*merged, value):
		m.addError("the versions have conflicting values for %s: %v and %v", fieldPath, *merged, value)
	}
}

// mergeMetadataMaps returns the union of two maps of labels or annotations, and reports conflicting values.
func (m *merger) mergeMetadataMaps(fieldPath string, merged, added map[string]string) map[string]string {
	for _, key := range slices.Sorted(maps.Keys(added)) {
		if value, exists := merged[key]; exists && value != added[key] {
			m.addError("the versions have conflicting values for %s[%q]: %q and %q", fieldPath, key, value, added[key])
		}
	}
	return mergeMaps(merged, added)
}

// setStorageVersion selects the version called name or, if name is empty, the only or the marked version.
func (m *merger) setStorageVersion(name string, marked []string) {
	versions := m.merged.Spec.Versions
	switch {
	case name != "":
	case len(versions) == 1:
		name = versions[0].Name
	case len(marked) == 1:
		name = marked[0]
	case len(marked) > 1:
		m.addError("%s are each marked as the storage version; select one with MergeOptions.StorageVersion", strings.Join(marked, " and "))
		return
	default:
		m.addError("MergeOptions.StorageVersion is empty; set it, or mark one version with +kubebuilder:storageversion")
		return
	}
	if _, err := manifest.FindVersion(m.merged, name); err != nil {
		m.errs = append(m.errs, fmt.Errorf("MergeOptions.StorageVersion %q is not in defs: %w", name, err))
	}
	for i := range versions {
		versions[i].Storage = versions[i].Name == name
	}
}

// checkLosslessConversion compares each version with the storage version in both directions,
// because every write is converted to the storage version and back.
func (m *merger) checkLosslessConversion() {
	storage, _ := manifest.FindVersion(m.merged, "") // setStorageVersion has succeeded.
	for i := range m.merged.Spec.Versions {
		other := &m.merged.Spec.Versions[i]
		if other == storage {
			continue
		}
		reportedPaths := sets.New[string]()
		m.reportConversionLosses(other, storage, reportedPaths)
		m.reportConversionLosses(storage, other, reportedPaths)
	}
}

// reportConversionLosses reports the losses whose paths are not in reportedPaths, and adds those paths to it.
func (m *merger) reportConversionLosses(from, to *apiextensionsv1.CustomResourceDefinitionVersion, reportedPaths sets.Set[string]) {
	for _, loss := range listConversionLosses(m.merged, from, to) {
		if reportedPaths.Has(loss.Path) {
			continue
		}
		reportedPaths.Insert(loss.Path)
		m.addError("from %s to %s, %s: %s; set MergeOptions.Webhook, or give both versions the same fields",
			from.Name, to.Name, loss.Path, loss.Message)
	}
}
