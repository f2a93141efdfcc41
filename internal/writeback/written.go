package writeback

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/node"
)

// maxEncodedSize is above the size of any Go value that fits into a request to the API server.
const maxEncodedSize = 32 << 20

// encodeUnsetField returns what Go writes for the property if the stored object lacks it.
func encodeUnsetField(object *node.Node, property *node.Property) (zero any, isWritten bool, err error) {
	field := property.Field
	if kind := field.Type.Kind(); field.OmitEmpty && kind != reflect.Struct && kind != reflect.Array {
		return nil, false, nil
	}
	staysNil := field.ViaPointer && property.Default == "" && !property.IsNullable() && !hasSiblingViaPointer(object, property)
	if staysNil || field.Type.Size() > maxEncodedSize {
		return nil, false, nil
	}
	return jsonfield.NewCodec(field).EncodeZero()
}

// hasSiblingViaPointer reports whether another property may make Go allocate the embedded
// pointer through which property is promoted.
func hasSiblingViaPointer(object *node.Node, property *node.Property) bool {
	return slices.ContainsFunc(object.Properties, func(sibling node.Property) bool {
		return sibling.Field != nil && sibling.Name != property.Name && sibling.Field.AllocatesPointerOf(property.Field)
	})
}

func canBeAbsent(property *node.Property) bool { return !property.Required && property.Default == "" }

// suggestOmitFix returns the edit after which Go omits the unset field.
func suggestOmitFix(field *jsonfield.Field) string {
	switch {
	case field.OmitZero:
		// The IsZero method of the type is false for its zero value.
		return pointerFix
	case field.OmitEmpty:
		return "replace omitempty with omitzero"
	}
	return "add omitzero to the json tag"
}

// checkAddedProperty handles an absent property that Go adds to an object that limits
// which properties are present.
func (c *closer) checkAddedProperty(object *node.Node, property *node.Property, unions unionMembers) {
	isExclusive := slices.Contains(unions.exclusive, property.Name)
	if !canBeAbsent(property) || !isExclusive && !limitsPropertyCount(object) {
		return
	}
	zero, isWritten, _ := encodeUnsetField(object, property) // checkWrittenZero reports an error.
	countsNull := limitsPropertyCount(object) || slices.Contains(unions.inSubschemas, property.Name)
	switch {
	case !isWritten:
	case zero == nil && (!property.IsNullable() || !countsNull):
		// The server prunes the null, or a CEL rule treats it as absent.
	case zero == nil && property.Nullable != node.True:
		property.RejectNull()
	case property.IsThirdParty && !isExclusive:
		object.PropertyCount.Max++
	default:
		constraint := "a union excludes it"
		if !isExclusive {
			constraint = fmt.Sprintf("maxProperties=%d counts it", object.PropertyCount.Max)
		}
		c.reportProblem(property, problem{
			cause:  fmt.Sprintf("Go writes %s for the absent field, but %s", abbreviateJSON(zero), constraint),
			fix:    suggestOmitFix(property.Field),
			origin: diagnostic.FromTag,
		})
	}
}

// checkWrittenZero handles a property for whose absent or null value Go writes a zero value.
func (c *closer) checkWrittenZero(object *node.Node, property *node.Property, unions unionMembers) {
	canBeUnset := canBeAbsent(property) || property.IsNullable()
	declaresDefault := property.Default != "" && property.Default != emptyObject && !property.HasNestedDefault
	expectsDefault := declaresDefault && property.Field.OmitEmpty
	if !canBeUnset && !expectsDefault || isPointer(property) {
		return
	}
	zero, isWritten, err := encodeUnsetField(object, property)
	if err != nil {
		c.reportWrittenZero(property, fmt.Sprintf("Go cannot encode the unset field: %v", err))
		return
	}
	if !isWritten || zero == nil {
		return
	}
	stored := applyDefaults(property.Node, zero)
	if expectsDefault && !decodesEqually(property.Field, stored, getStoredDefault(property.Node)) {
		c.reportProblem(property, problem{
			cause: fmt.Sprintf("omitempty never omits a value of type %s, so Go writes %s and the default %s is not applied",
				diagnostic.FormatType(property.Field.Type), abbreviateJSON(zero), property.Default),
			fix:    pointerFix,
			origin: property.DefaultOrigin,
		})
	}
	if canBeUnset {
		c.acceptWrittenZero(property, zero, stored, unions.countsProperty(object, property))
	}
}

// acceptWrittenZero makes the property accept zero with no change in meaning, or reports it.
// stored is zero with defaults. isCounted is set if a union or a size limit counts the property.
func (c *closer) acceptWrittenZero(property *node.Property, zero, stored any, isCounted bool) {
	err := c.validateValue(property.Node, stored)
	// If the server only prunes nulls, those fields decode to their zero values again.
	isChanged := !isPartOf(stored, zero) && !decodesEqually(property.Field, stored, zero)
	switch {
	case err != nil && !isViolation(err), err == nil && !isChanged:
		return
	case c.isKindProperty("spec") && !property.IsNullable():
		// Scaffolded roots have omitempty here, but an object without this spec could never be updated.
		property.Required = true
		return
	}
	if property.IsThirdParty && err != nil {
		property.Node = c.relaxNode(property.Node, stored)
		err = c.validateValue(property.Node, stored)
	}
	switch {
	case isViolation(err):
		c.reportWrittenZero(property, fmt.Sprintf("Go writes %s for the unset field, which the schema rejects (%v)",
			abbreviateJSON(zero), err))
	case !isChanged:
	case property.IsThirdParty && !property.Field.ViaPointer && !isCounted && !property.IsNullable():
		property.Node = property.Clone()
		property.Default = formatJSON(stored)
	default:
		c.reportWrittenZero(property, fmt.Sprintf("Go writes %s for the unset field, which defaults then change to %s",
			abbreviateJSON(zero), abbreviateJSON(stored)))
	}
}

func (c *closer) reportWrittenZero(property *node.Property, cause string) {
	p := problem{cause: cause, fix: pointerFix, origin: diagnostic.FromTag}
	if canBeAbsent(property) {
		p.fix = suggestOmitFix(property.Field)
	}
	if !property.IsNullable() {
		p.overrideTag = `jsonschema:"required"`
	}
	c.reportProblem(property, p)
}

// checkNullElement handles a nullable item or map value that Go decodes as a zero value.
func (c *closer) checkNullElement(collection *node.Node) *node.Node {
	property := c.path.FindLastGoField()
	element := jsonfield.Field{Type: collection.GetElementType()}
	if collection.Element.Nullable != node.True || property == nil || element.Type == nil {
		return collection
	}
	zero, _, err := jsonfield.NewCodec(&element).RoundTrip(nil)
	if err == nil {
		stored := applyDefaults(collection.Element.Node, zero)
		if !isViolation(c.validateValue(collection.Element.Node, stored)) && decodesEqually(&element, stored, zero) {
			return collection
		}
	}
	if property.IsThirdParty {
		collection = collection.Clone()
		collection.Element.Node = collection.Element.Clone()
		collection.Element.Nullable = node.False
		return collection
	}
	c.reportProblem(property, problem{
		cause:  fmt.Sprintf("nullable accepts a null element, which %s does not preserve", diagnostic.FormatType(element.Type)),
		fix:    "remove nullable, or make the elements pointers",
		origin: diagnostic.FromTag,
	})
	return collection
}
