package crd

import (
	"cmp"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/internal/node"
)

// decodeRiskSuffix ends the message of a tighter bound, pattern or format, which often
// results from a narrower Go type.
const decodeRiskSuffix = ", so stored values may no longer decode or validate"

// compareKeywords compares the non-structural keywords of two schemas. The type of to has
// every value of the type of from.
func (c *comparison) compareKeywords(from, to *apiextensionsv1.JSONSchemaProps) {
	c.compareAllBounds(from, to)
	c.compareMultipleOf(from, to)
	if from.Pattern != to.Pattern {
		c.reportConstraint(PatternChanged, "the pattern",
			constraintChange{wasSet: from.Pattern != "", isSet: to.Pattern != "", isLooser: !acceptsType(from, node.String)})
	}
	c.compareFormats(from, to)
	c.compareEnums(from.Enum, to.Enum)
	c.compareRules(from.XValidations, to.XValidations)
	c.compareCompositions(from, to)
	c.compareNullable(from, to)
	c.compareDefaults(from, to)
	c.compareTopology(from, to)
	c.compareDocumentation(from, to)
	c.compareUnsupportedKeywords(from, to)
}

// constraintChange describes a validation keyword whose value differs between two schemas.
type constraintChange struct {
	wasSet, isSet bool
	// isLooser means that the new value provably accepts all that the old one did.
	isLooser bool
}

func (c *comparison) reportConstraint(kind ChangeKind, subject string, change constraintChange) {
	switch {
	case !change.isSet:
		c.addChange(kind, Safe, "%s is removed", subject)
	case change.isLooser:
		c.addChange(kind, Safe, "%s changes, and rejects no value that was valid", subject)
	case change.wasSet:
		c.addChange(kind, Breaking, "%s changes"+decodeRiskSuffix, subject)
	default:
		c.addChange(kind, Breaking, "%s is added"+decodeRiskSuffix, subject)
	}
}

func (c *comparison) compareMultipleOf(from, to *apiextensionsv1.JSONSchemaProps) {
	if ptr.Equal(from.MultipleOf, to.MultipleOf) {
		return
	}
	// The server truncates a fractional factor to validate a whole number.
	fromFactor, toFactor := ptr.Deref(from.MultipleOf, 0), ptr.Deref(to.MultipleOf, 0)
	isDivisor := fromFactor > 0 && toFactor > 0 && toFactor == math.Trunc(toFactor) && math.Mod(fromFactor, toFactor) == 0
	c.reportConstraint(MultipleOfChanged, "multipleOf", constraintChange{
		wasSet:   from.MultipleOf != nil,
		isSet:    to.MultipleOf != nil,
		isLooser: isDivisor || !acceptsType(from, node.Integer),
	})
}

func (c *comparison) compareFormats(from, to *apiextensionsv1.JSONSchemaProps) {
	if from.Format == to.Format {
		return
	}
	// On a free-form value, a format of strings also rejects the other types.
	isAnyString := to.Format == "password" && describeSchemaType(from) != freeFormType
	isWidest := to.Format == "" || to.Format == "int64" || to.Format == "double" || isAnyString
	if isWidest && from.Type == node.String && node.IsCELFormat(from.Format) && c.isReadByRule(readsValue) {
		c.addChange(FormatChanged, Breaking, "the format %s is removed, so a rule that reads the field now gets a string", from.Format)
		return
	}
	c.reportConstraint(FormatChanged, "the format", constraintChange{wasSet: from.Format != "", isSet: to.Format != "", isLooser: isWidest})
}

func (c *comparison) compareEnums(from, to []apiextensionsv1.JSON) {
	isIdentical := func(left, right apiextensionsv1.JSON) bool { return string(left.Raw) == string(right.Raw) }
	switch {
	case slices.EqualFunc(from, to, isIdentical):
		return
	case len(from) == 0:
		c.reportConstraint(EnumNarrowed, "the enum", constraintChange{isSet: true})
		return
	case len(to) == 0:
		c.reportConstraint(EnumWidened, "the enum", constraintChange{wasSet: true})
		return
	}
	fromValues, toValues := formatEach(from, formatCanonicalJSON), formatEach(to, formatCanonicalJSON)
	if removed := subtractValues(fromValues, toValues); len(removed) > 0 {
		c.addChange(EnumNarrowed, Breaking, "the enum loses %s", strings.Join(removed, ", "))
	}
	if added := subtractValues(toValues, fromValues); len(added) > 0 {
		c.addChange(EnumWidened, Safe, "the enum gains %s", strings.Join(added, ", "))
	}
}

var intOrStringBranches = []apiextensionsv1.JSONSchemaProps{{Type: node.Integer}, {Type: node.String}}

// compareCompositions compares allOf, oneOf, anyOf and not. Their branches are opaque: two are equal or unrelated.
func (c *comparison) compareCompositions(from, to *apiextensionsv1.JSONSchemaProps) {
	if added, removed := diffBranches(from.AllOf, to.AllOf); added || removed {
		c.reportComposition("allOf", from.AllOf, to.AllOf, !added)
	}
	// oneOf counts its matches, so a repeated branch is significant.
	if !slices.Equal(formatSortedBranches(from.OneOf), formatSortedBranches(to.OneOf)) {
		c.reportComposition("oneOf", from.OneOf, to.OneOf, false)
	}
	if added, removed := diffBranches(from.AnyOf, to.AnyOf); added || removed {
		restatesIntOrString := to.XIntOrString && reflect.DeepEqual(to.AnyOf, intOrStringBranches)
		onlyGainsBranches := len(from.AnyOf) > 0 && !removed
		c.reportComposition("anyOf", from.AnyOf, to.AnyOf, restatesIntOrString || onlyGainsBranches)
	}
	fromNot, toNot := listNotBranches(from), listNotBranches(to)
	if from.Type == node.Integer {
		// The guard of a quantity has such a branch, which applies to strings only.
		fromNot = slices.DeleteFunc(slices.Clone(fromNot), matchesNoInteger)
		toNot = slices.DeleteFunc(slices.Clone(toNot), matchesNoInteger)
	}
	if added, removed := diffBranches(fromNot, toNot); added || removed {
		c.reportComposition("not", fromNot, toNot, !added)
	}
}

// matchesNoInteger reports whether branch has the contradictory bounds minimum 1 and maximum 0.
func matchesNoInteger(branch apiextensionsv1.JSONSchemaProps) bool {
	return ptr.Deref(branch.Minimum, 0) == 1 && ptr.Deref(branch.Maximum, 1) == 0
}

func (c *comparison) reportComposition(keyword string, from, to []apiextensionsv1.JSONSchemaProps, isLooser bool) {
	c.reportConstraint(CompositionChanged, keyword, constraintChange{wasSet: len(from) > 0, isSet: len(to) > 0, isLooser: isLooser})
}

// diffBranches reports whether to has a branch that from lacks, and the reverse.
func diffBranches(from, to []apiextensionsv1.JSONSchemaProps) (added, removed bool) {
	if len(from)+len(to) == 0 || reflect.DeepEqual(from, to) {
		return false, false
	}
	fromBranches, toBranches := formatSortedBranches(from), formatSortedBranches(to)
	return len(subtractValues(toBranches, fromBranches)) > 0, len(subtractValues(fromBranches, toBranches)) > 0
}

func formatSortedBranches(branches []apiextensionsv1.JSONSchemaProps) []string {
	formatted := formatEach(branches, func(branch *apiextensionsv1.JSONSchemaProps) string {
		encoded, _ := json.Marshal(branch) // Branches that contain invalid JSON compare as equal.
		return formatCanonicalJSON(&apiextensionsv1.JSON{Raw: encoded})
	})
	slices.Sort(formatted)
	return formatted
}

// listNotBranches returns the schemas that a value must not match.
func listNotBranches(schema *apiextensionsv1.JSONSchemaProps) []apiextensionsv1.JSONSchemaProps {
	if schema.Not == nil {
		return nil
	}
	if branches := schema.Not.AnyOf; len(branches) > 0 && reflect.DeepEqual(*schema.Not, apiextensionsv1.JSONSchemaProps{AnyOf: branches}) {
		return branches
	}
	return []apiextensionsv1.JSONSchemaProps{*schema.Not}
}

// compareTopology compares the keywords that control how server-side apply merges lists and maps.
func (c *comparison) compareTopology(from, to *apiextensionsv1.JSONSchemaProps) {
	compareValue(c, ListTypeChanged, Breaking, "the list type", ptr.Deref(from.XListType, "atomic"), ptr.Deref(to.XListType, "atomic"))
	compareValue(c, MapTypeChanged, Breaking, "the map type", ptr.Deref(from.XMapType, "granular"), ptr.Deref(to.XMapType, "granular"))
	if !slices.Equal(from.XListMapKeys, to.XListMapKeys) {
		c.addChange(ListMapKeysChanged, Breaking, "the list's keys change from %v to %v", from.XListMapKeys, to.XListMapKeys)
	}
}

func (c *comparison) compareDocumentation(from, to *apiextensionsv1.JSONSchemaProps) {
	if from.Description != to.Description {
		c.addChange(DocumentationChanged, Safe, "the description changes")
	}
	exampleDiffers := formatOptionalJSON(from.Example) != formatOptionalJSON(to.Example)
	if from.Title != to.Title || exampleDiffers || !ptr.Equal(from.ExternalDocs, to.ExternalDocs) {
		c.addChange(DocumentationChanged, Safe, "the title, example or external docs change")
	}
}

func (c *comparison) compareUnsupportedKeywords(from, to *apiextensionsv1.JSONSchemaProps) {
	fromKeywords, toKeywords := extractUnsupportedKeywords(from), extractUnsupportedKeywords(to)
	if fromKeywords == nil && toKeywords == nil {
		return
	}
	if !equality.Semantic.DeepEqual(fromKeywords, toKeywords) {
		c.addChange(UnsupportedKeywordChanged, Breaking, "a keyword that a CRD may not have changes")
	}
}

// extractUnsupportedKeywords returns the keywords of schema that the API server rejects in a CRD, or nil.
func extractUnsupportedKeywords(schema *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	if schema.ID == "" && schema.Schema == "" && schema.Ref == nil && !schema.UniqueItems && schema.AdditionalItems == nil &&
		len(schema.PatternProperties) == 0 && len(schema.Dependencies) == 0 && len(schema.Definitions) == 0 {
		return nil
	}
	return &apiextensionsv1.JSONSchemaProps{
		ID:                schema.ID,
		Schema:            schema.Schema,
		Ref:               schema.Ref,
		UniqueItems:       schema.UniqueItems,
		AdditionalItems:   schema.AdditionalItems,
		PatternProperties: schema.PatternProperties,
		Dependencies:      schema.Dependencies,
		Definitions:       schema.Definitions,
	}
}

// unsetJSON is what formatOptionalJSON returns for a keyword that is not set.
const unsetJSON = "none"

// formatOptionalJSON formats a default or an example. The server drops one that is null.
func formatOptionalJSON(value *apiextensionsv1.JSON) string {
	if value == nil {
		return unsetJSON
	}
	if text := formatCanonicalJSON(value); text != "null" {
		return text
	}
	return unsetJSON
}

// formatCanonicalJSON returns the same text for equal JSON values.
func formatCanonicalJSON(value *apiextensionsv1.JSON) string {
	var decoded any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(value.Raw, &decoded); err != nil {
		return cmp.Or(string(value.Raw), "null")
	}
	encoded, _ := json.Marshal(decoded) // A decoded JSON value is always encodable.
	return string(encoded)
}

func formatEach[T any](values []T, format func(*T) string) []string {
	formatted := make([]string, len(values))
	for i := range values {
		formatted[i] = format(&values[i])
	}
	return formatted
}
