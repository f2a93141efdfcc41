package writeback

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

const emptyObject = "{}"

// needsNestedDefault reports whether the current property is a by-value struct whose fields
// have defaults. The server applies those only if the struct is present.
func (c *closer) needsNestedDefault(property *node.Property) bool {
	field := property.Field
	if field.Type.Kind() != reflect.Struct || field.ViaPointer || property.Default != "" {
		return false
	}
	if property.Presence == node.True || c.isKindProperty("status") || c.isKindProperty("spec") && property.Required {
		return false
	}
	return hasDefaultedField(property.Node) && !property.EmbeddedResource
}

// addNestedDefault makes the current property default to {}, if that is valid.
func (c *closer) addNestedDefault(property *node.Property) {
	empty := map[string]any{}
	stored := applyDefaults(property.Node, empty)
	if decodesEqually(property.Field, stored, empty) || c.validateValue(property.Node, stored) != nil {
		return
	}
	if omitted, found := c.findOmittedStruct(property); found {
		if !property.IsThirdParty {
			c.reportProblem(property, problem{
				cause: fmt.Sprintf("omitzero omits an explicit %s, which the defaults of the struct's fields would then replace",
					abbreviateJSON(omitted)),
				fix:    "make the field a pointer, or remove omitzero",
				origin: diagnostic.FromTag,
			})
		}
		return
	}
	property.Node = property.Clone()
	property.Default = emptyObject
	property.HasNestedDefault = true
	if c.validateValue(property.Node, empty) != nil {
		// The server validates a default before it applies the defaults inside it.
		property.Default = formatJSON(stored)
	}
}

// findOmittedStruct returns a stored value of a by-value struct that omitzero omits.
func (c *closer) findOmittedStruct(property *node.Property) (any, bool) {
	for _, value := range listOmittedValues(property) {
		if value != nil && !isViolation(c.validateValue(property.Node, value)) {
			return value, true
		}
	}
	return nil, false
}

// rejectNullForDefaultedStruct makes a pointer non-nullable if {} enables it with defaults.
// Server-side apply of {} over a struct that has fields yields null (kubernetes#135841),
// which would silently disable it. A null that is not nullable fails the request instead.
func (c *closer) rejectNullForDefaultedStruct(property *node.Property) {
	field := property.Field
	if field == nil || !isPointer(property) || !field.OmitEmpty && !field.OmitZero {
		return
	}
	if !property.IsNullable() || property.MapType == "atomic" || !hasDefaultedField(property.Node) {
		return
	}
	if !isViolation(validateTree(property.Node, applyDefaults(property.Node, map[string]any{}), "", validateKeywords)) {
		property.RejectNull()
	}
}

func hasDefaultedField(object *node.Node) bool {
	return slices.ContainsFunc(object.Properties, func(property node.Property) bool { return property.Default != "" })
}
