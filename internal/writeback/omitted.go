package writeback

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/node"
)

// presenceConstraint is the reason why a stored property must not become absent.
type presenceConstraint uint8

const (
	unconstrained presenceConstraint = iota
	hasDefault
	isRequired
	inMinProperties
	// inRuleUnion is a union that a CEL rule enforces, and inSubschemaUnion one such as oneOf.
	inRuleUnion
	inSubschemaUnion
	// isNonNilPointer is a pointer whose value omitzero omits if it has an IsZero method.
	isNonNilPointer
)

func findPresenceConstraint(property *node.Property, unions unionMembers, isInMinProperties bool) presenceConstraint {
	switch {
	case property.Default != "":
		return hasDefault
	case property.Required:
		return isRequired
	case isInMinProperties:
		return inMinProperties
	case slices.Contains(unions.required, property.Name) && slices.Contains(unions.inSubschemas, property.Name):
		return inSubschemaUnion
	case slices.Contains(unions.required, property.Name):
		return inRuleUnion
	case isPointer(property) && property.Field.OmitZero:
		return isNonNilPointer
	}
	return unconstrained
}

// listOmittedValues returns the stored values that Go omits after it has decoded them. The
// schema may reject them. One stands for all spellings of a value, such as 0s and 0h.
func listOmittedValues(property *node.Property) []any {
	field := property.Field
	if !field.OmitEmpty && !field.OmitZero || field.Type.Size() > maxEncodedSize {
		return nil
	}
	var candidates []any
	if property.IsNullable() {
		candidates = append(candidates, nil)
	}
	// A non-nil pointer is omitted only because of an IsZero method.
	if !isPointer(property) || field.OmitZero {
		candidates = append(candidates, listEmptyValues(property)...)
	}
	return slices.DeleteFunc(candidates, func(value any) bool { return !isOmitted(field, value) })
}

func listEmptyValues(property *node.Property) []any {
	zero, err := encodeExplicitZero(property.Field)
	switch {
	case err != nil:
		return nil
	case zero != nil:
		// Some zero values decode only from an absent field: the Quantity "0" has a format.
		values := []any{applyDefaults(property.Node, zero), applyDefaults(property.Node, removeOptionalMembers(property.Node, zero))}
		return slices.CompactFunc(values, reflect.DeepEqual)
	case property.Type == node.Array:
		return []any{[]any{}}
	case property.Type == node.Object:
		return []any{map[string]any{}}
	case property.Type == node.String:
		return []any{""}
	}
	return nil
}

// checkOmittedValues handles a property that Go would remove from a stored object.
func (c *closer) checkOmittedValues(property *node.Property, constraint presenceConstraint) {
	if constraint == unconstrained {
		return
	}
	for _, value := range listOmittedValues(property) {
		if value == nil && (constraint == inRuleUnion || constraint == isNonNilPointer) {
			// A CEL rule treats null as absent, as Go does.
			continue
		}
		if constraint == hasDefault && isOmitted(property.Field, getStoredDefault(property.Node)) {
			// The default is the zero value again.
			return
		}
		if validateTree(property.Node, value, "", validateKeywords) != nil || rejectOmittedValue(property, value, constraint) {
			continue
		}
		if validateTree(property.Node, value, "", c.validateRules) == nil {
			c.resolveOmittedValue(property, value, constraint)
			return
		}
	}
}

// rejectOmittedValue makes the property reject value, if that clearly means "unset". It
// reports whether it did.
func rejectOmittedValue(property *node.Property, value any, constraint presenceConstraint) bool {
	if value == nil {
		property.RejectNull()
		return !property.IsNullable()
	}
	// With a default, or behind a pointer, false, 0 and [] are choices that users need.
	goType := jsonfield.Indirect(property.Field.Type)
	isChoice := constraint == isNonNilPointer || constraint == hasDefault
	// The better fix, omitzero, is not possible in a third-party field.
	isOnlyFix := property.IsThirdParty && isEmptyCollection(property.Field)
	if isChoice && !guard.IsZeroUnset(goType) && !isOnlyFix {
		return false
	}
	guarded := property.Clone()
	if !guard.RejectZero(guarded, goType, value) {
		return false
	}
	property.Node = guarded
	return true
}

// resolveOmittedValue handles an accepted value that Go omits and that no guard may reject.
func (c *closer) resolveOmittedValue(property *node.Property, value any, constraint presenceConstraint) {
	option := "omitempty"
	if field := property.Field; field.OmitZero && field.OmitEmpty {
		option = "omitempty and omitzero"
	} else if field.OmitZero {
		option = "omitzero"
	}
	omission := fmt.Sprintf("with %s, Go omits an explicit %s", option, abbreviateJSON(value))
	p := problem{fix: pointerFix, origin: diagnostic.FromTag}
	if value == nil {
		p.fix = "remove nullable"
		p.overrideTag = `jsonschema:"nullable=false"`
	} else if isPointer(property) {
		p.fix = "replace omitzero with omitempty"
	}

	switch constraint {
	case hasDefault:
		p.cause = fmt.Sprintf("%s, so the default %s would replace it", omission, abbreviateJSON(parseJSON(property.Default)))
		p.origin = property.DefaultOrigin
		if value != nil && isEmptyCollection(property.Field) {
			p.fix = "replace omitempty with omitzero"
		}
		if value != nil {
			p.overrideTag = fmt.Sprintf("jsonschema:%q", "default="+formatJSON(value))
		}
	case isRequired:
		if property.IsThirdParty {
			acceptAbsence(property, value)
			return
		}
		p.cause = omission + ", but the field is required"
		p.fix = "remove " + option
	case inMinProperties:
		p.cause = omission + ", but minProperties counts the field"
	case inRuleUnion, inSubschemaUnion:
		p.cause = omission + ", but a union may require the field"
	default:
		p.cause = omission + ", so the pointer would become nil"
	}
	c.reportProblem(property, p)
}

// isEmptyCollection reports whether omitempty omits an empty slice or map that omitzero would keep.
func isEmptyCollection(field *jsonfield.Field) bool {
	kind := field.Type.Kind()
	return (kind == reflect.Slice || kind == reflect.Map) && field.OmitEmpty && !field.HasIsZeroMethod()
}

// acceptAbsence makes a required property accept that Go omits value.
func acceptAbsence(property *node.Property, value any) {
	if value == nil || !property.IsScalar() {
		property.Required = false
		return
	}
	// Unlike an optional field, one with a default can be the key of a map list.
	property.Node = property.Clone()
	property.Default = formatJSON(value)
}
