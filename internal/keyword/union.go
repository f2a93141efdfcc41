package keyword

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

func applyDiscriminator(t *target, use *Use) *diagnostic.Error {
	if !use.IsEnabled() {
		return nil
	}
	if t.Err == nil && t.Type != node.String {
		return newTypeError(use.Name, stringType, t.Node, "change the field's type")
	}
	t.addUnionRole(use, node.UnionRole{IsDiscriminator: true})
	return nil
}

// applyUnionMember handles unionMember and optionalUnionMember.
func applyUnionMember(t *target, use *Use) *diagnostic.Error {
	role := node.UnionRole{Values: use.listTexts(), IsOptional: use.Name == OptionalUnionMember}
	if len(role.Values) == 0 {
		role.Values = []string{t.property.GoName}
	}
	if slices.Contains(role.Values, "") {
		return diagnostic.New(use.Name+" requires a value of the discriminator", "write "+use.Name+"=Value")
	}
	t.addUnionRole(use, role)
	return nil
}

func (t *target) addUnionRole(use *Use, role node.UnionRole) {
	role.Union, role.Origin = use.Union, use.Origin
	bindings := t.property.EditBindings()
	isRepeat := func(earlier node.UnionRole) bool {
		return earlier.Union == role.Union && earlier.IsDiscriminator == role.IsDiscriminator
	}
	index := slices.IndexFunc(bindings.UnionRoles, isRepeat)
	switch {
	case index < 0:
		bindings.UnionRoles = append(bindings.UnionRoles, role)
	case role.Origin > bindings.UnionRoles[index].Origin:
		bindings.UnionRoles[index] = role
	case role.Origin == bindings.UnionRoles[index].Origin:
		earlier := &bindings.UnionRoles[index]
		earlier.Values = slices.Compact(slices.Concat(earlier.Values, role.Values))
		earlier.IsOptional = earlier.IsOptional || role.IsOptional
	}
}

// unionField is a property of an object, in its role in one union.
type unionField struct {
	*node.Property
	node.UnionRole
}

// union is a set of fields of which the discriminator selects one. Without a discriminator,
// which only markers allow, the members exclude each other.
type union struct {
	discriminator *unionField
	members       []unionField
}

// unionKey separates the unions of the structs that an object embeds.
type unionKey struct {
	declaringType reflect.Type
	name          string
}

// unionBuilder adds the rules of the unions of one object.
type unionBuilder struct {
	object      *node.Node
	diagnostics []Diagnostic
}

// AddUnionRules adds the rules of the unions that the properties of the new object n declare.
// Each diagnostic names its Go field.
func AddUnionRules(n *node.Node) []Diagnostic {
	b := unionBuilder{object: n}
	for _, u := range b.collectUnions() {
		b.addRules(u)
	}
	return b.diagnostics
}

func listUnionFields(object *node.Node) []unionField {
	var fields []unionField
	for i := range object.Properties {
		property := &object.Properties[i]
		if property.Bindings == nil {
			continue
		}
		for _, role := range property.Bindings.UnionRoles {
			fields = append(fields, unionField{Property: property, UnionRole: role})
		}
	}
	return fields
}

func (f *unionField) getKey() unionKey { return unionKey{f.DeclaringType, f.Union} }

// collectUnions gives each member the discriminator of its own struct or, if that has
// none, the object's only one.
func (b *unionBuilder) collectUnions() []*union {
	fields := listUnionFields(b.object)
	if fields == nil {
		return nil
	}
	var unions []*union
	unionsByKey := map[unionKey]*union{}
	discriminatedByName := map[string][]*union{}
	for _, field := range fields {
		switch earlier := unionsByKey[field.getKey()]; {
		case !field.IsDiscriminator:
		case earlier != nil:
			b.reportError(field, fmt.Sprintf("the struct already has the discriminator %q", earlier.discriminator.Name),
				"move each union into a struct of its own, which may be embedded")
		default:
			u := &union{discriminator: &field}
			unions = append(unions, u)
			unionsByKey[field.getKey()] = u
			discriminatedByName[field.Union] = append(discriminatedByName[field.Union], u)
		}
	}
	for _, field := range fields {
		if field.IsDiscriminator || !b.checkMember(field) {
			continue
		}
		u := unionsByKey[field.getKey()]
		if candidates := discriminatedByName[field.Union]; u == nil && len(candidates) == 1 {
			u = candidates[0]
		}
		if u == nil {
			u = &union{}
			unions = append(unions, u)
			unionsByKey[field.getKey()] = u
		}
		u.members = append(u.members, field)
	}
	return unions
}

func (b *unionBuilder) reportError(field unionField, cause, fix string) {
	err := diagnostic.New(cause, fix)
	err.Type, err.Field, err.Position = field.DeclaringType, field.GoName, field.Position
	b.diagnostics = append(b.diagnostics, Diagnostic{Error: err, Origin: field.Origin})
}

// checkMember reports an error and returns false unless member can be absent.
func (b *unionBuilder) checkMember(member unionField) bool {
	switch {
	case member.Required:
		b.reportError(member, "a union member must be optional", "make the field a pointer, with omitempty")
	case member.AlwaysWritten:
		b.reportError(member, "Go always writes this union member", "make the field a pointer")
	case member.Default != "":
		b.reportError(member, "the default would always set this union member", "remove the default")
	default:
		return true
	}
	return false
}

// newCELField returns the selector of field, or reports an error and returns false.
func (b *unionBuilder) newCELField(field unionField) (node.CELField, bool) {
	selector, err := node.NewCELField(field.Property)
	if err != nil {
		b.reportError(field, err.Error(), "rename the field")
	}
	return selector, err == nil
}

func (b *unionBuilder) addRules(u *union) {
	if u.discriminator == nil {
		b.addExclusionRule(u.members)
		return
	}
	if len(u.members) == 0 {
		// Under +union, a marked discriminator has unmarked members.
		if u.discriminator.Origin >= diagnostic.FromTag {
			b.reportError(*u.discriminator, "the discriminator has no members", "tag the other fields with unionMember=Value")
		}
		return
	}
	discriminator, isValid := b.newCELField(*u.discriminator)
	if !isValid {
		return
	}
	b.inferEnum(u)
	for _, member := range u.members {
		selector, isValid := b.newCELField(member)
		if !isValid || !b.checkValues(member, u.discriminator) {
			continue
		}
		if !member.IsOptional {
			b.addRule(node.NewMemberRequiredRule(discriminator, selector, member.Values), member)
		}
		b.addRule(node.NewMemberForbiddenRule(discriminator, selector, member.Values), member)
	}
}

func (b *unionBuilder) addRule(rule node.Rule, member unionField) {
	rule.Keyword, rule.Position = UnionMember, member.Position
	b.object.Rules = append(b.object.Rules, rule)
}

// inferEnum gives a tagged discriminator that has no enum the values of the members.
// Upstream's markers allow other values, which select no member.
func (b *unionBuilder) inferEnum(u *union) {
	discriminator := u.discriminator
	if len(discriminator.Enum) > 0 || discriminator.Origin < diagnostic.FromTag {
		return
	}
	var values []string
	for _, member := range u.members {
		values = append(values, member.Values...)
	}
	narrowed := target{Node: discriminator.Clone(), dialect: &defaultDialect}
	if err := applyEnum(&narrowed, new(NewUse(discriminator.Origin, Enum, values...))); err != nil {
		b.reportError(*discriminator, err.Cause.Error(), err.Fix)
		return
	}
	discriminator.Node = narrowed.Node
}

// checkValues reports an error and returns false if a value of member can never be selected.
func (b *unionBuilder) checkValues(member unionField, discriminator *unionField) bool {
	for _, value := range member.Values {
		if len(discriminator.Enum) == 0 || slices.Contains(discriminator.Enum, QuoteJSON(value)) {
			continue
		}
		choices := listEnumTexts(discriminator.Node)
		cause := fmt.Sprintf("the member's value %q is not in the enum of %s, which is %s",
			value, discriminator.Name, strings.Join(choices, ", "))
		b.reportError(member, cause, diagnostic.SuggestName(value, choices, "use one of those, or add it to the enum"))
		return false
	}
	return true
}

func listEnumTexts(n *node.Node) []string {
	texts := make([]string, len(n.Enum))
	for i, value := range n.Enum {
		texts[i] = strings.Trim(value, `"`)
	}
	return texts
}

// addExclusionRule requires exactly one of members, or at most one if any is optional.
func (b *unionBuilder) addExclusionRule(members []unionField) {
	var selectors []node.CELField
	newRule := node.NewExactlyOneOfRule
	for _, member := range members {
		if member.Origin >= diagnostic.FromTag {
			b.reportError(member, "the union member has no discriminator",
				"tag a string field of the same struct with discriminator, or use exactlyOneOf")
			return
		}
		selector, isValid := b.newCELField(member)
		if !isValid {
			return
		}
		selectors = append(selectors, selector)
		if member.IsOptional {
			newRule = node.NewAtMostOneOfRule
		}
	}
	b.addRule(newRule(selectors), members[0])
}

// applyImplicitUnion handles +union on a struct that marks no members: its optional fields
// are the members. With a discriminator that has an enum, only those that a value names are.
func applyImplicitUnion(t *target, use *Use) *diagnostic.Error {
	isInStruct := func(property *node.Property) bool { return use.Struct == nil || property.DeclaringType == use.Struct }
	var u union
	for _, field := range listUnionFields(t.Node) {
		switch {
		case !isInStruct(field.Property):
		case !field.IsDiscriminator:
			return nil
		default:
			u.discriminator = &field
		}
	}
	for i := range t.Properties {
		property := &t.Properties[i]
		isDiscriminator := u.discriminator != nil && u.discriminator.Property == property
		if !isInStruct(property) || isDiscriminator || property.Required || property.AlwaysWritten || property.Default != "" {
			continue
		}
		if value := findImplicitValue(property, u.discriminator); value != "" {
			role := node.UnionRole{Values: []string{value}, IsOptional: true, Origin: use.Origin}
			u.members = append(u.members, unionField{Property: property, UnionRole: role})
		}
	}
	if len(u.members) == 0 {
		return nil
	}
	b := unionBuilder{object: t.Node}
	b.addRules(&u)
	if len(b.diagnostics) > 0 {
		return b.diagnostics[0].Error
	}
	return nil
}

// findImplicitValue returns the value of discriminator, which may be nil, that selects
// property, or "" if there is none.
func findImplicitValue(property *node.Property, discriminator *unionField) string {
	if discriminator == nil || len(discriminator.Enum) == 0 {
		return cmp.Or(property.GoName, property.Name)
	}
	for _, value := range listEnumTexts(discriminator.Node) {
		if strings.EqualFold(value, property.GoName) || strings.EqualFold(value, property.Name) {
			return value
		}
	}
	return ""
}
