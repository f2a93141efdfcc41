package derive

import (
	"reflect"

	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
)

// structInfo describes a struct that declares some of the fields of a JSON object: the
// object's own type, or a struct that it embeds.
type structInfo struct {
	goType reflect.Type
	// definition is the struct expression in the source.
	definition      typeExpr
	upstreamMarkers k8smarkers.TypeMarkers
	hooks           typeHooks
}

// findSourceField returns the source of a field that s declares, or nil.
func (s *structInfo) findSourceField(field *jsonfield.Field) *gosource.Field {
	syntax := s.definition.syntax
	if syntax == nil || field.Index >= len(syntax.Fields) {
		return nil
	}
	return syntax.Fields[field.Index]
}

// getFieldExpr returns the type expression of a field that s declares.
func (s *structInfo) getFieldExpr(field *jsonfield.Field) typeExpr {
	if source := s.findSourceField(field); source != nil {
		return s.definition.resolveChild(source.Type)
	}
	return typeExpr{pkg: s.definition.pkg}
}

// flattenedStruct is a struct together with the structs that it embeds.
type flattenedStruct struct {
	goType reflect.Type
	// structs has an entry for goType and for each embedded struct.
	structs map[reflect.Type]*structInfo
	// embeddedLayers holds the keywords of the embedded structs, outermost first.
	embeddedLayers []keywordLayer
}

// buildStructNode returns the object node of the struct t. underlying may be nil.
func (w *walker) buildStructNode(t reflect.Type, expr typeExpr, underlying *declaration, hooks typeHooks) *node.Node {
	info := &structInfo{goType: t, definition: expr, hooks: hooks}
	if underlying != nil {
		info.upstreamMarkers = underlying.upstreamMarkers
	}
	parent := &flattenedStruct{goType: t, structs: map[reflect.Type]*structInfo{t: info}}
	layout := w.resolveFields(t)
	for i := range layout.Embedded {
		w.addEmbeddedStruct(parent, &layout.Embedded[i])
	}
	w.reportIneffectiveTags(&layout)

	n := node.New(t, node.Object)
	n.Properties = make([]node.Property, 0, len(layout.Written))
	for i := range layout.Written {
		field := &layout.Written[i]
		if isNoneField(t, field) {
			continue
		}
		if w.isOmittedField(t, field) {
			if placeholder, isNeeded := w.buildPlaceholderProperty(field); isNeeded {
				n.Properties = append(n.Properties, placeholder)
			}
			continue
		}
		n.Properties = append(n.Properties, node.Property{})
		property := &n.Properties[len(n.Properties)-1]
		w.buildProperty(property, parent, field)
		if property.NeedsAddress && field.Type.Kind() != reflect.Pointer && !field.ViaPointer {
			n.NeedsAddress = true
		}
	}
	if w.mergesShadowedFields() {
		w.mergeShadowedFields(n, parent, layout.Shadowed)
	}
	keyword.AddAlternatives(n)
	for _, err := range keyword.AddUnionRules(n) {
		w.reportKeywordError(err.Type, err.Field, err.Error, err.Origin)
	}
	return w.applyEmbeddedLayers(n, parent.embeddedLayers)
}

// isNoneField reports whether field is the spec or status of an object.Of, with the type crd.None.
func isNoneField(structType reflect.Type, field *jsonfield.Field) bool {
	return structType.PkgPath() == objectPackage && field.Type == reflect.TypeFor[struct{}]()
}
