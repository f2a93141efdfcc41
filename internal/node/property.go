package node

import (
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
)

// Slot is one use of a Node: as a property, as the items of a list or as the values
// of a map. Nullability depends on the use, since *T and T share a Node.
type Slot struct {
	*Node
	// MayBeNull reports that Go may encode this use as null.
	MayBeNull bool
}

// IsNullable reports whether the emitted schema has nullable: true.
func (s Slot) IsNullable() bool {
	if s.Nullable != Unset {
		return s.Nullable == True
	}
	return (s.MayBeNull || s.DeclaresNull) && !s.RejectsNull
}

// RejectNull makes the slot non-nullable, unless the nullable keyword is set. Other
// uses of its node are not affected.
func (s *Slot) RejectNull() {
	s.MayBeNull = false
	if s.DeclaresNull {
		s.Node = s.Clone()
		s.DeclaresNull = false
	}
}

// Property is a field of an object.
type Property struct {
	Slot
	// Name is the JSON key.
	Name string
	// Doc is the description of the field. It takes precedence over Node.Description.
	Doc string

	// DeclaringType, GoName and Position locate the Go field. Position may be empty.
	DeclaringType reflect.Type
	GoName        string
	Position      string
	// Field is nil for a property that only a schema method or an override declares.
	Field *jsonfield.Field
	// IsThirdParty reports that the user cannot edit the Go field.
	IsThirdParty bool
	// DefaultOrigin is the syntax that declared Default.
	DefaultOrigin diagnostic.Origin
	// HasNestedDefault reports that Default was not declared, but follows from the defaults of the struct's fields.
	HasNestedDefault bool

	Required bool
	// Presence is the value that a keyword declared for Required.
	Presence OptionalBool
	// AlwaysWritten reports that Go encodes a non-null value even if the field is unset.
	AlwaysWritten bool
	// IsPlaceholder reports that the schema accepts only what Go writes for the unset field.
	IsPlaceholder bool
	// Bindings is nil if the field has none.
	Bindings *Bindings
}

// FormatOverride returns the call that overrides the Go field of p, for a message. tag is Go source.
func (p *Property) FormatOverride(tag string) string {
	return fmt.Sprintf("schema.OverrideField[%s](%q, %s)", diagnostic.FormatType(p.DeclaringType), p.GoName, tag)
}

// Bindings are the keywords of a field that take effect outside its own schema: in
// the CRD version, or in the parent object.
type Bindings struct {
	// Column is the name of the printer column that shows the field.
	Column string
	// ConditionColumns are the types of the conditions, in this list, whose status is a printer column.
	ConditionColumns []string
	// Selectable makes the field available to field selectors.
	Selectable bool
	// Scale is the path of the scale subresource that the field is: spec, status or selector.
	Scale string
	// OneOfGroups and AnyOfGroups name the branches of the parent that require the field.
	OneOfGroups, AnyOfGroups []string
	// UnionRoles has one element for each union of the parent that the field is part of.
	UnionRoles []UnionRole
}

// EditBindings returns p.Bindings, which it allocates if it is nil.
func (p *Property) EditBindings() *Bindings {
	if p.Bindings == nil {
		p.Bindings = &Bindings{}
	}
	return p.Bindings
}
