package node

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Details holds the optional keywords of a Node. The zero value has none.
type Details struct {
	Title        string
	ExternalDocs *apiextensionsv1.ExternalDocumentation
	// Default, Example and the elements of Enum are JSON text.
	Default, Example string
	Enum             []string

	// Patterns must all match.
	Patterns   []string
	MultipleOf float64

	// ValueMinimum and ValueMaximum bound a duration or a quantity. Package rulegen turns them into a rule.
	ValueMinimum, ValueMaximum *ValueBound
	// ExemptsZero accepts a zero duration or quantity outside those bounds, because Go writes it.
	ExemptsZero bool

	Length, ItemCount, PropertyCount SizeRange

	ListType, MapType string
	ListMapKeys       []string

	Rules []Rule
	// KeyGuard rejects the map keys that Go cannot decode. It is emitted after Rules.
	KeyGuard *Rule
	// MarkedKeyType names the key type of a map if that has validation markers, which no schema can hold.
	MarkedKeyType string

	// Not lists the schemas that a value must not match.
	Not                 []apiextensionsv1.JSONSchemaProps
	AllOf, AnyOf, OneOf []apiextensionsv1.JSONSchemaProps
}

// Rule is a CEL validation rule.
type Rule struct {
	apiextensionsv1.ValidationRule
	// Position is the file:line of the marker that declared the rule, if a marker did.
	Position string
	// Keyword is the keyword that generated the rule. It is empty for a rule that the user wrote.
	Keyword string
	// MissingLimits names the size limits whose absence makes a generated rule costly, such
	// as "maxItems to spec.hosts".
	MissingLimits []string
	// RequiredFields and ExclusiveFields are set on the rule of a union. They are the JSON
	// names of the properties whose absence, and whose presence, can violate the rule.
	RequiredFields, ExclusiveFields []string
}

// clipSlices removes spare capacity, so that an append cannot write to an array that
// another node shares.
func (d *Details) clipSlices() {
	d.Enum = slices.Clip(d.Enum)
	d.Patterns = slices.Clip(d.Patterns)
	d.ListMapKeys = slices.Clip(d.ListMapKeys)
	d.Rules = slices.Clip(d.Rules)
	d.Not = slices.Clip(d.Not)
	d.AllOf = slices.Clip(d.AllOf)
	d.AnyOf = slices.Clip(d.AnyOf)
	d.OneOf = slices.Clip(d.OneOf)
}

// AddPattern adds a pattern that a string must match, in addition to the others.
func (n *Node) AddPattern(pattern string) {
	if !slices.Contains(n.Patterns, pattern) {
		n.Patterns = append(n.Patterns, pattern)
	}
}

// AddNot adds a schema that a value must not match.
func (n *Node) AddNot(schema apiextensionsv1.JSONSchemaProps) {
	n.Not = append(n.Not, schema)
}

// AddUnion adds branches as oneOf if exactlyOne is true, and as anyOf otherwise. A
// schema has each keyword only once, so further unions go into allOf.
func (n *Node) AddUnion(exactlyOne bool, branches []apiextensionsv1.JSONSchemaProps) {
	switch {
	case exactlyOne && n.OneOf == nil:
		n.OneOf = branches
	case exactlyOne:
		n.AllOf = append(n.AllOf, apiextensionsv1.JSONSchemaProps{OneOf: branches})
	case n.AnyOf == nil:
		n.AnyOf = branches
	default:
		n.AllOf = append(n.AllOf, apiextensionsv1.JSONSchemaProps{AnyOf: branches})
	}
}
