package derive

import (
	"cmp"
	"encoding/json"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/node"
)

// newProperty returns the property of field without a node.
func newProperty(field *jsonfield.Field) node.Property {
	return node.Property{Name: field.Name, DeclaringType: field.DeclaringType, GoName: field.GoName}
}

// buildProperty sets *property to the property of a field of parent, declared or promoted.
func (w *walker) buildProperty(property *node.Property, parent *flattenedStruct, field *jsonfield.Field) {
	w.pushPath(field.Name)
	defer w.popPath()

	declaring := parent.structs[field.DeclaringType]
	*property = newProperty(field)
	property.Field = field
	property.IsThirdParty = w.isThirdPartyField(field)
	var comment string
	if source := declaring.findSourceField(field); source != nil {
		comment = source.Doc
		property.Position = source.Position
	}
	property.Doc = cmp.Or(w.callFieldDocHook(declaring.hooks, field), comment, declaring.hooks.swaggerDoc[field.Name])
	w.validateJSONTag(field)

	uses := w.collectFieldKeywords(field, declaring, parent.goType)
	n := w.buildFieldNode(field, declaring, uses)
	property.MayBeNull = w.infersNullable() && mayEncodeNull(field, n, declaring.definition.isUpstream())
	n, errs := w.applyKeywords(n, property, uses)
	property.Node = n
	property.DefaultOrigin = findDefaultOrigin(uses, declaring)
	w.reportKeywordErrors(field.DeclaringType, field.GoName, errs)

	w.reportMapKeyMarkers(field, n)

	w.setPresence(property, field, declaring)
	if parent.goType == w.kindType && w.isAtTopLevelField() {
		adjustKindProperty(property, field)
	}
	if w.addsGuards() {
		w.addFieldGuards(property, field)
	}
}

// isThirdPartyField reports whether the user cannot edit field. In a program that does not
// record its modules, a field with crdreflect tags is first-party.
func (w *walker) isThirdPartyField(field *jsonfield.Field) bool {
	pkg := w.findDeclaringPackage(field.DeclaringType)
	if pkg == nil || pkg.isUpstream {
		return pkg != nil
	}
	isFirstParty := pkg.isFirstParty() || pkg.mayBeFirstParty() && hasKeywords(field.Tag)
	return !isFirstParty
}

// findDefaultOrigin returns the origin of the default in uses. For a default that the type
// of the field declares, it assumes the syntax that the declaring struct can use.
func findDefaultOrigin(uses []keyword.Use, declaring *structInfo) diagnostic.Origin {
	use := keyword.FindUse(uses, keyword.Default)
	switch {
	case use != nil:
		return use.Origin
	case declaring.definition.isUpstream():
		return diagnostic.FromUpstream
	case declaring.definition.syntax != nil:
		return diagnostic.FromMarker
	}
	return diagnostic.FromTag
}

// isAtTopLevelField reports whether the current value is a field of the root object.
func (w *walker) isAtTopLevelField() bool { return len(w.path) == 1 }

// collectFieldKeywords merges the keywords of a field of parentType. Overrides take
// precedence over tags, and tags over markers.
func (w *walker) collectFieldKeywords(field *jsonfield.Field, declaring *structInfo, parentType reflect.Type) []keyword.Use {
	uses := w.getUpstreamKeywords(declaring.upstreamMarkers, field.GoName)
	source := declaring.findSourceField(field)
	if source != nil {
		markers := w.parseMarkers(&source.Comments, marker.Field)
		uses = w.getMarkerKeywords(declaring.definition.pkg, markers, "", field.DeclaringType, field.GoName)
	}
	if !declaring.definition.isUpstream() {
		tagUses := w.parseTag(field.DeclaringType, field.GoName, field.Tag)
		uses = keyword.MergeUses(uses, w.removeIgnoredTags(tagUses, source))
	}
	uses = keyword.MergeUses(uses, w.getOverrideKeywords(field.DeclaringType, field.GoName))
	if parentType != field.DeclaringType {
		uses = keyword.MergeUses(uses, w.getOverrideKeywords(parentType, field.GoName))
	}
	return uses
}

// buildFieldNode returns the node of the value of field, before uses is applied.
func (w *walker) buildFieldNode(field *jsonfield.Field, declaring *structInfo, uses []keyword.Use) *node.Node {
	t := dereferenceType(field.Type)
	if use := keyword.FindUse(uses, keyword.Schemaless); use != nil && use.IsEnabled() {
		n := node.NewFreeForm(t)
		n.WritesNull = isNilable(t) || findMarshalers(t).marshalJSON
		if field.Quoted {
			// t does not decode the quoted form.
			n.GoType = nil
		}
		return n
	}
	if w.kindType != nil && w.isAtTopLevelField() && field.Name == "metadata" && isObjectMeta(t) {
		// The API server defines the schema of the metadata of a kind.
		return node.New(t, node.Object)
	}
	if substitute := w.callPropertyHook(declaring.hooks, field); substitute != nil {
		return w.buildNode(substitute, typeExpr{})
	}
	if w.addsGuards() && isEncodedQuoted(field) {
		return guard.NewQuoted(t)
	}
	return w.buildNode(field.Type, declaring.getFieldExpr(field))
}

// isEncodedQuoted reports whether the option "string" takes effect. Of all marshalers, only
// that of json.Number applies it.
func isEncodedQuoted(field *jsonfield.Field) bool {
	t := dereferenceType(field.Type)
	return field.Quoted && (t == reflect.TypeFor[json.Number]() || !findMarshalers(t).canMarshal())
}

// mayEncodeNull reports whether the schema of field, whose value has the node n, has to accept null.
func mayEncodeNull(field *jsonfield.Field, n *node.Node, isUpstream bool) bool {
	omitsNull := field.OmitZero || field.OmitEmpty && isNilable(field.Type)
	encodesNull := n.WritesNull && !omitsNull
	if isUpstream {
		// Upstream's schemas are not nullable, but a struct such as metav1.Time encodes its zero value as null.
		return encodesNull && field.Type.Kind() == reflect.Struct
	}
	return encodesNull || field.Type.Kind() == reflect.Pointer
}

// setPresence sets property.Required and property.AlwaysWritten.
func (w *walker) setPresence(property *node.Property, field *jsonfield.Field, declaring *structInfo) {
	if property.Presence != node.Unset {
		property.Required = property.Presence == node.True
	} else if !declaring.definition.pkg.isOptionalByDefault() {
		isOptionalPointer := w.treatsPointersAsOptional() && (field.ViaPointer || field.Type.Kind() == reflect.Pointer)
		property.Required = !field.OmitEmpty && !field.OmitZero && !isOptionalPointer
	}
	if property.Presence == node.True || property.Required && declaring.definition.isUpstream() {
		property.RejectNull()
	}

	// omitempty never omits a struct, nor an array that has elements.
	kind := field.Type.Kind()
	omitsZero := field.OmitZero || field.OmitEmpty && kind != reflect.Struct && kind != reflect.Array
	property.AlwaysWritten = !omitsZero && !field.ViaPointer && !isNilable(field.Type) && !property.WritesNull
}
