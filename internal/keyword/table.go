package keyword

import (
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// The keywords that other packages create or look up.
const (
	Schemaless  = "schemaless"
	Type        = "type"
	Description = "description"
	Default     = "default"
	Enum        = "enum"
	Required    = "required"
	Optional    = "optional"
	Immutable   = "immutable"
	// Rule is one CEL rule. In a struct tag it is the key cel:"…".
	Rule = "cel"
	// NonEmpty is the minimum size of 1 that +k8s:required implies.
	NonEmpty = "nonEmpty"
	// ExternalDocs takes a URL and a description.
	ExternalDocs = "externalDocs"

	Discriminator       = "discriminator"
	UnionMember         = "unionMember"
	OptionalUnionMember = "optionalUnionMember"
	// ImplicitUnion is the marker +union, which makes the optional fields of a struct its members.
	ImplicitUnion = "implicitUnion"
)

// arity says which arguments a keyword takes.
type arity uint8

const (
	// arityFlag takes no value, true or false.
	arityFlag arity = iota
	// aritySingle takes one value.
	aritySingle
	// arityList takes several values. The values of repeated uses are concatenated.
	arityList
	// arityRepeatable takes several values. Repeated uses are applied separately.
	arityRepeatable
)

// handler applies one use, whose arity and node type are already checked, to t.
type handler func(t *target, use *Use) *diagnostic.Error

// definition describes one keyword.
type definition struct {
	name  string
	arity arity
	// types are the node types that the keyword applies to. isFieldOnly keywords have none.
	types typeSet
	apply handler
	// setting is shared by keywords that set the same thing, so that one overrides the other.
	setting string
	// declaresType keywords also apply to a Go type that has no schema of its own.
	declaresType bool
	// isFieldOnly keywords modify a struct field's property, not the node of its value.
	isFieldOnly bool
	// forwardsToItems keywords on a list apply to its items, as in invopop/jsonschema.
	forwardsToItems bool
	// takesInstance keywords take a value of the node's type, which is not split at semicolons.
	takesInstance bool
	// hasOptionalValue keywords may also be written with no value.
	hasOptionalValue bool
	// isHiddenFromTag keywords are not accepted in the jsonschema tag.
	isHiddenFromTag bool
	// order is the index in definitions.
	order int
}

func (d *definition) takesSeveralValues() bool {
	return d.arity == arityList || d.arity == arityRepeatable
}

// splitsAtSemicolons reports whether name=a;b in a tag gives two values.
func (d *definition) splitsAtSemicolons() bool { return d.takesSeveralValues() && !d.takesInstance }

func (d *definition) sharesSetting(other *definition) bool {
	return d.setting != "" && d.setting == other.setting
}

// definitions lists the keywords in the order in which they are applied: those that
// declare the type come first, since the others depend on it.
var definitions = []definition{
	{name: Schemaless, arity: arityFlag, types: allTypes, declaresType: true, apply: applySchemaless},
	{name: Type, arity: aritySingle, types: allTypes, declaresType: true, apply: applyType},
	{name: "intOrString", arity: arityFlag, types: allTypes, declaresType: true, apply: applyIntOrString},
	{name: "oneof_type", arity: arityList, types: allTypes, declaresType: true, apply: newTypeUnionHandler(applyIntOrString)},
	{name: "anyof_type", arity: arityList, types: allTypes, declaresType: true, apply: newTypeUnionHandler(applyIntOrString)},
	{name: "preserveUnknownFields", arity: arityFlag, types: objectType | arrayType, declaresType: true, apply: applyPreserveUnknown},
	{name: "embeddedResource", arity: arityFlag, types: objectType, declaresType: true, apply: applyEmbeddedResource},

	{name: Required, arity: arityFlag, isFieldOnly: true, setting: "presence", apply: applyRequired},
	{name: Optional, arity: arityFlag, isFieldOnly: true, setting: "presence", apply: applyOptional},
	{name: "column", arity: aritySingle, isFieldOnly: true, apply: applyColumn},
	{name: "conditionColumn", arity: arityList, isFieldOnly: true, apply: applyConditionColumn},
	{name: "selectable", arity: arityFlag, isFieldOnly: true, apply: applySelectable},
	{name: "scale", arity: aritySingle, isFieldOnly: true, apply: applyScale},
	{name: "oneof_required", arity: arityList, isFieldOnly: true, apply: applyOneOfRequired},
	{name: "anyof_required", arity: arityList, isFieldOnly: true, apply: applyAnyOfRequired},
	{name: Discriminator, arity: arityFlag, isFieldOnly: true, apply: applyDiscriminator},
	{name: UnionMember, arity: arityRepeatable, isFieldOnly: true, hasOptionalValue: true, apply: applyUnionMember},
	{name: OptionalUnionMember, arity: arityRepeatable, isFieldOnly: true, hasOptionalValue: true, apply: applyUnionMember},

	{name: Description, arity: aritySingle, types: allTypes, apply: applyDescription},
	{name: "title", arity: aritySingle, types: allTypes, apply: applyTitle},
	{name: ExternalDocs, arity: arityRepeatable, types: allTypes, isHiddenFromTag: true, apply: applyExternalDocs},
	{name: "format", arity: aritySingle, types: stringType | numericTypes, forwardsToItems: true, apply: applyFormat},

	{name: "minimum", arity: aritySingle, types: numericTypes, setting: "minimum", forwardsToItems: true, apply: applyMinimum},
	{name: "maximum", arity: aritySingle, types: numericTypes, setting: "maximum", forwardsToItems: true, apply: applyMaximum},
	{name: "exclusiveMinimum", arity: aritySingle, types: numericTypes, setting: "minimum", forwardsToItems: true, apply: applyMinimum},
	{name: "exclusiveMaximum", arity: aritySingle, types: numericTypes, setting: "maximum", forwardsToItems: true, apply: applyMaximum},
	{name: "multipleOf", arity: aritySingle, types: numericTypes, forwardsToItems: true, apply: applyMultipleOf},
	{name: "minLength", arity: aritySingle, types: stringType, forwardsToItems: true, apply: stringLength.applyMinimum},
	{name: "maxLength", arity: aritySingle, types: stringType, forwardsToItems: true, apply: stringLength.applyMaximum},
	{name: "pattern", arity: aritySingle, types: stringType, forwardsToItems: true, apply: applyPattern},
	{name: MaxBytes, arity: aritySingle, types: stringType, isHiddenFromTag: true, apply: applyMaxBytes},
	{name: KubernetesFormat, arity: aritySingle, types: stringType, isHiddenFromTag: true, apply: applyKubernetesFormat},
	{name: "minItems", arity: aritySingle, types: arrayType, apply: itemCount.applyMinimum},
	{name: "maxItems", arity: aritySingle, types: arrayType, apply: itemCount.applyMaximum},
	{name: "minProperties", arity: aritySingle, types: objectType, apply: propertyCount.applyMinimum},
	{name: "maxProperties", arity: aritySingle, types: objectType, apply: propertyCount.applyMaximum},
	{name: NonEmpty, arity: arityFlag, types: allTypes, isHiddenFromTag: true, apply: applyNonEmpty},
	{name: "uncheckedKeys", arity: arityFlag, types: objectType, apply: applyUncheckedKeys},

	{name: "listType", arity: aritySingle, types: arrayType, setting: "listType", apply: applyListType},
	{name: "uniqueItems", arity: arityFlag, types: arrayType, setting: "listType", apply: applyUniqueItems},
	{name: "listMapKey", arity: arityList, types: arrayType, apply: applyListMapKey},
	{name: "mapType", arity: aritySingle, types: objectType, apply: applyMapType},

	{name: Enum, arity: arityList, types: scalarTypes, forwardsToItems: true, apply: applyEnum},
	{name: Default, arity: arityList, types: allTypes, takesInstance: true, apply: applyDefault},
	{name: "example", arity: arityList, types: allTypes, takesInstance: true, apply: applyExample},

	{name: Immutable, arity: arityFlag, types: allTypes, apply: applyImmutable},
	{name: Rule, arity: arityRepeatable, types: allTypes, isHiddenFromTag: true, apply: applyRule},
	{name: "atMostOneOf", arity: arityRepeatable, types: objectType, apply: newFieldGroupHandler(node.NewAtMostOneOfRule)},
	{name: "exactlyOneOf", arity: arityRepeatable, types: objectType, apply: newFieldGroupHandler(node.NewExactlyOneOfRule)},
	{name: "atLeastOneOf", arity: arityRepeatable, types: objectType, apply: newFieldGroupHandler(node.NewAtLeastOneOfRule)},
	{name: ImplicitUnion, arity: arityFlag, types: objectType, isHiddenFromTag: true, apply: applyImplicitUnion},
	{name: "nullable", arity: arityFlag, types: allTypes, apply: applyNullable},
}

var definitionsByName = indexDefinitions()

func indexDefinitions() map[string]*definition {
	byName := make(map[string]*definition, len(definitions))
	for i, def := range definitions {
		def.order = i
		byName[def.name] = &def
	}
	return byName
}

// listTagKeywords returns the names that the jsonschema tag accepts.
func listTagKeywords() []string {
	var names []string
	for _, def := range definitions {
		if !def.isHiddenFromTag {
			names = append(names, def.name)
		}
	}
	return names
}

// keywordsByExtension maps each x-kubernetes-* key to its keyword.
var keywordsByExtension = map[string]string{
	"x-kubernetes-list-type":               "listType",
	"x-kubernetes-list-map-keys":           "listMapKey",
	"x-kubernetes-map-type":                "mapType",
	"x-kubernetes-preserve-unknown-fields": "preserveUnknownFields",
	"x-kubernetes-embedded-resource":       "embeddedResource",
	"x-kubernetes-int-or-string":           "intOrString",
	"x-kubernetes-validations":             Rule,
}

// unsupportedKeywordFixes has the fix for each keyword of JSON Schema or
// invopop/jsonschema that a CRD cannot express.
var unsupportedKeywordFixes = map[string]string{
	"-":                               `Go would write the field and the server would prune it, so use json:"-"`,
	"anchor":                          "remove it, since a CRD has no references",
	"oneof_ref":                       "use a struct with exactlyOneOf",
	"anyof_ref":                       "use a struct with atLeastOneOf",
	"readOnly":                        "use immutable, or move the field to the status",
	"writeOnly":                       "store secret values in a Secret",
	"deprecated":                      "state the deprecation in the description",
	"x-kubernetes-group-version-kind": "remove it: the server adds it when it publishes the schema",
}
