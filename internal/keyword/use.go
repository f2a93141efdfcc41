// Package keyword holds the one table of schema keywords. Struct tags, comment
// markers, schema methods and overrides are all parsed into a list of [Use], and
// [Apply] applies that list to a schema node.
//
// To add a keyword, add its definition to table.go. The tests then require a test
// case for it and, if a tag can declare it, an entry in schema/doc.go and docs/tags.md.
package keyword

import (
	"reflect"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// Form says how the text of a [Value] is interpreted.
type Form uint8

// The forms of a value.
const (
	// Bare text is parsed as the type of the node that the keyword applies to.
	Bare Form = iota
	// Quoted text is a string if the node accepts strings, and otherwise like Bare.
	Quoted
	// JSON text carries its own type.
	JSON
)

// Value is an argument of a keyword.
type Value struct {
	Text string
	Form Form
}

// Use is one occurrence of a keyword, with its arguments.
type Use struct {
	Name string
	// ElementPrefix selects a nested node, as in "items." or "values.items.". It is
	// empty for the node itself.
	ElementPrefix string
	Values        []Value
	// Rule is the argument of the keyword [Rule].
	Rule *node.Rule
	// Union is the name of the union that a discriminator or a member belongs to. Only markers have one.
	Union string
	// Struct limits [ImplicitUnion] to the fields that this struct declares. It may be nil.
	Struct reflect.Type
	Origin diagnostic.Origin
	// Position is the file:line of a marker.
	Position string
}

// NewUse returns a use of the keyword name with [Bare] values.
func NewUse(origin diagnostic.Origin, name string, values ...string) Use {
	use := Use{Name: name, Origin: origin, Values: make([]Value, len(values))}
	for i, text := range values {
		use.Values[i].Text = text
	}
	return use
}

// FindUse returns the first use of the keyword name that has no element prefix, or nil.
func FindUse(uses []Use, name string) *Use {
	for i := range uses {
		if uses[i].Name == name && uses[i].ElementPrefix == "" {
			return &uses[i]
		}
	}
	return nil
}

// MergeUses concatenates base and overrides, without the uses in base that an override
// replaces. Repeatable keywords, such as CEL rules, are never replaced.
func MergeUses(base, overrides []Use) []Use {
	if len(base) == 0 {
		return overrides
	}
	if len(overrides) == 0 {
		return base
	}
	merged := slices.DeleteFunc(slices.Clone(base), func(use Use) bool {
		return slices.ContainsFunc(overrides, use.isReplacedBy)
	})
	return append(merged, overrides...)
}

func (u *Use) isReplacedBy(override Use) bool {
	baseDefinition, overrideDefinition := definitionsByName[u.Name], definitionsByName[override.Name]
	switch {
	case baseDefinition == nil || overrideDefinition == nil || u.ElementPrefix != override.ElementPrefix:
		return false
	case overrideDefinition.arity == arityRepeatable:
		return false
	case override.isExclusiveFlag() && !u.isExclusiveFlag():
		// exclusiveMinimum=true modifies the bound in base, so that bound must stay.
		return false
	}
	return baseDefinition == overrideDefinition || baseDefinition.sharesSetting(overrideDefinition)
}

// IsEnabled returns the value of a flag keyword. A flag with no value is true.
func (u *Use) IsEnabled() bool { return u.getText() != "false" }

// getText returns the text of the first value, or "" if there is none.
func (u *Use) getText() string {
	if len(u.Values) == 0 {
		return ""
	}
	return u.Values[0].Text
}

func (u *Use) listTexts() []string {
	texts := make([]string, len(u.Values))
	for i, value := range u.Values {
		texts[i] = value.Text
	}
	return texts
}

func (u *Use) hasBooleanValue() bool { return u.getText() == "true" || u.getText() == "false" }

// formatName returns the keyword with its element prefix, such as items.enum.
func (u *Use) formatName() string { return u.ElementPrefix + u.Name }

// formatEntry returns the use in tag syntax, such as items.enum=a;b.
func (u *Use) formatEntry() string {
	if len(u.Values) == 0 {
		return u.formatName()
	}
	return u.formatName() + "=" + strings.Join(u.listTexts(), ";")
}
