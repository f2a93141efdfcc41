package crd

import (
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// Compare lists every change from old to new, in a stable order. It applies the API
// server's defaults to both first, and ignores the status and server-populated metadata.
// A nil argument is a CRD that does not exist.
func Compare(old, new *apiextensionsv1.CustomResourceDefinition) []Change { //nolint:revive // The names read best in the docs.
	c := newComparison("")
	switch {
	case old == nil && new == nil:
	case old == nil:
		c.addChange(CRDAdded, Safe, "the CRD is added")
	case new == nil:
		c.addChange(CRDRemoved, Destructive, "the CRD is removed")
	default:
		c.compareCRDs(manifest.CopyWithDefaults(old), manifest.CopyWithDefaults(new))
	}
	return c.changes
}

// comparison accumulates changes, and tracks the location that is being compared.
type comparison struct {
	changes []Change
	version string
	// pathSteps is joined only for a change, so unchanged nodes allocate no path.
	pathSteps []string
	// newSchemas has the new schema of each node from the root to the current one.
	newSchemas []*apiextensionsv1.JSONSchemaProps
	// newSubresources are those of the new version, and may be nil.
	newSubresources *apiextensionsv1.CustomResourceSubresources
	// isPruningDisabled reports that the server stores every field of the current node,
	// whatever its schema declares.
	isPruningDisabled bool
	// selectionsByRule caches the result of listSelections.
	selectionsByRule map[string][]selection
}

func newComparison(version string) *comparison {
	return &comparison{version: version, selectionsByRule: map[string][]selection{}}
}

// addChange records a change at the current location.
func (c *comparison) addChange(kind ChangeKind, severity Severity, format string, args ...any) {
	if c.isPruningDisabled && len(c.newSchemas) > 0 && kind != TypeChanged {
		severity = min(severity, Breaking)
	}
	c.changes = append(c.changes, Change{
		Kind:     kind,
		Severity: severity,
		Version:  c.version,
		Path:     c.formatPath(),
		Message:  fmt.Sprintf(format, args...),
	})
}

func (c *comparison) formatPath() string {
	var path string
	for _, step := range c.pathSteps {
		path = schemapath.Join(path, step)
	}
	return path
}

// compareValue records a change to the setting that subject names, if from and to differ.
func compareValue[T comparable](c *comparison, kind ChangeKind, severity Severity, subject string, from, to T) {
	if from != to {
		c.addChange(kind, severity, "%s changes from %v to %v", subject, from, to)
	}
}

func (c *comparison) compareCRDs(from, to *apiextensionsv1.CustomResourceDefinition) {
	compareValue(c, GroupChanged, Destructive, "the group", from.Spec.Group, to.Spec.Group)
	compareValue(c, ScopeChanged, Destructive, "the scope", from.Spec.Scope, to.Spec.Scope)
	c.compareNames(&from.Spec.Names, &to.Spec.Names)
	c.comparePruning(from.Spec.PreserveUnknownFields, to.Spec.PreserveUnknownFields)
	c.compareMetadataMaps(LabelChanged, "label", from.Labels, to.Labels)
	c.compareMetadataMaps(AnnotationChanged, "annotation", from.Annotations, to.Annotations)
	c.compareConversion(from, to)
	c.isPruningDisabled = from.Spec.PreserveUnknownFields && to.Spec.PreserveUnknownFields
	c.compareVersionLists(from, to)
	c.compareStorageVersions(from, to)
}

func (c *comparison) compareNames(from, to *apiextensionsv1.CustomResourceDefinitionNames) {
	compareValue(c, KindChanged, Destructive, "the kind", from.Kind, to.Kind)
	compareValue(c, PluralChanged, Destructive, "the plural", from.Plural, to.Plural)
	compareValue(c, SingularChanged, Breaking, "the singular", from.Singular, to.Singular)
	compareValue(c, ListKindChanged, Breaking, "the list kind", from.ListKind, to.ListKind)
	c.compareAliases(ShortNamesChanged, "the list of short names", from.ShortNames, to.ShortNames)
	c.compareAliases(CategoriesChanged, "the list of categories", from.Categories, to.Categories)
}

// compareAliases compares names that kubectl resolves. A command that uses a removed one
// fails, or omits the kind.
func (c *comparison) compareAliases(kind ChangeKind, subject string, from, to []string) {
	severity := Safe
	if len(subtractValues(from, to)) > 0 {
		severity = Breaking
	}
	compareValue(c, kind, severity, subject, fmt.Sprint(from), fmt.Sprint(to))
}

// comparePruning compares two values of spec.preserveUnknownFields.
func (c *comparison) comparePruning(from, to bool) {
	kind, severity := PruningDisabled, Breaking
	if from {
		kind, severity = PruningEnabled, Destructive
	}
	compareValue(c, kind, severity, "preserveUnknownFields", from, to)
}

// compareMetadataMaps compares labels or annotations, as subject says.
func (c *comparison) compareMetadataMaps(kind ChangeKind, subject string, from, to map[string]string) {
	for _, key := range listSortedKeyUnion(from, to) {
		fromValue, inFrom := from[key]
		toValue, inTo := to[key]
		switch {
		case !inFrom:
			c.addChange(kind, Safe, "the %s %s is added", subject, key)
		case !inTo:
			c.addChange(kind, Safe, "the %s %s is removed", subject, key)
		case fromValue != toValue:
			c.addChange(kind, Safe, "the %s %s changes", subject, key)
		}
	}
}

func (c *comparison) compareConversion(from, to *apiextensionsv1.CustomResourceDefinition) {
	switch {
	case equality.Semantic.DeepEqual(from.Spec.Conversion, to.Spec.Conversion):
	case manifest.HasWebhook(to) && manifest.HasWebhook(from):
		c.addChange(WebhookChanged, Breaking, "the conversion webhook changes")
	case manifest.HasWebhook(to):
		c.addChange(WebhookAdded, Breaking, "a conversion webhook is added")
	case len(to.Spec.Versions) > 1:
		c.addChange(WebhookRemoved, Destructive, "the conversion webhook is removed while several versions remain")
	default:
		c.addChange(WebhookRemoved, Safe, "the conversion webhook is removed, with one version left")
	}
}

// listSortedKeyUnion returns the keys that are in left or in right, sorted.
func listSortedKeyUnion[V any](left, right map[string]V) []string {
	keys := slices.AppendSeq(make([]string, 0, len(left)), maps.Keys(left))
	for key := range right {
		if _, inLeft := left[key]; !inLeft {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// subtractValues returns the elements of values that are not in excluded, in their order.
func subtractValues[T comparable](values, excluded []T) []T {
	if slices.Equal(values, excluded) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(values), sets.New(excluded...).Has)
}
