package derive

import (
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
)

// keywordLayer holds keywords that an embedded struct contributes to the embedding object.
type keywordLayer struct {
	// goType and fieldName are the location of errors in uses.
	goType    reflect.Type
	fieldName string
	uses      []keyword.Use
}

// addEmbeddedStruct adds the struct that field embeds, and its keywords, to parent.
func (w *walker) addEmbeddedStruct(parent *flattenedStruct, field *jsonfield.Field) {
	t := jsonfield.Indirect(field.Type)
	isPointer := t != field.Type
	if isPointer && !field.Exported {
		w.reportUndecodableType(field.DeclaringType, field.GoName,
			"encoding/json cannot decode into an embedded pointer to an unexported struct",
			"embed the struct itself, or export it")
	}
	if !field.Anonymous {
		w.reportInlineOnNamedField(field)
	}
	declaring := parent.structs[field.DeclaringType]
	parent.addLayer(field.DeclaringType, field.GoName, w.collectFieldKeywords(field, declaring, field.DeclaringType))
	if parent.structs[t] != nil {
		return
	}

	expr := declaring.getFieldExpr(field)
	if isPointer {
		expr = expr.getElement()
	}
	expr = w.addAliasLayers(parent, t, expr)
	parent.structs[t] = w.addDeclarationLayers(parent, t, expr)
}

// addAliasLayers adds the keywords of each alias through which expr refers to t. It
// returns the definition of the last alias, or expr if there is none.
func (w *walker) addAliasLayers(parent *flattenedStruct, t reflect.Type, expr typeExpr) typeExpr {
	for range node.MaxNesting {
		alias, isAlias := w.findAliasDeclaration(t, expr)
		if !isAlias {
			break
		}
		parent.addLayer(t, "", w.getDeclarationKeywords(&alias, t))
		expr = alias.definition
	}
	return expr
}

// addDeclarationLayers adds the type-level keywords of the embedded struct t, and returns
// its description.
func (w *walker) addDeclarationLayers(parent *flattenedStruct, t reflect.Type, expr typeExpr) *structInfo {
	uses := keyword.MergeUses(w.parseStructLevelTags(t), w.getOverrideKeywords(t, ""))
	if t.PkgPath() == "" {
		parent.addLayer(t, "", uses)
		return &structInfo{goType: t, definition: expr, hooks: w.findHooks(t, nil)}
	}

	chain := w.findDeclarationChain(t, expr)
	parent.addLayer(t, "", keyword.MergeUses(w.getDeclarationKeywords(&chain[0], t), uses))
	w.detectGeneratedPackage(t, chain[0].pkg)
	for _, inner := range chain[1:] {
		parent.addLayer(t, "", w.getDeclarationKeywords(&inner, t))
	}
	underlying := chain.getUnderlying()
	return &structInfo{
		goType:          t,
		definition:      underlying.definition,
		upstreamMarkers: underlying.upstreamMarkers,
		hooks:           w.findHooks(t, chain),
	}
}

func (s *flattenedStruct) addLayer(t reflect.Type, fieldName string, uses []keyword.Use) {
	layer := keywordLayer{goType: t, fieldName: fieldName}
	for _, use := range uses {
		if appliesToEmbeddingStruct(use) {
			if fieldName == "" {
				use.Struct = t
			}
			layer.uses = append(layer.uses, use)
		}
	}
	s.embeddedLayers = append(s.embeddedLayers, layer)
}

func appliesToEmbeddingStruct(use keyword.Use) bool {
	switch use.Name {
	case keyword.Description, "title":
		// These describe only the embedded type.
		return false
	case keyword.Optional, keyword.Required, keyword.NonEmpty:
		// An embedded struct has no JSON key to require. Existing APIs have such markers,
		// so they are dropped, while such a tag is passed on to be reported.
		return use.Origin > diagnostic.FromMarker || use.IsForSubfield()
	}
	return true
}

// applyEmbeddedLayers applies layers to n from the innermost to the outermost.
func (w *walker) applyEmbeddedLayers(n *node.Node, layers []keywordLayer) *node.Node {
	for _, layer := range slices.Backward(layers) {
		narrowed, errs := w.applyKeywords(n, nil, layer.uses)
		w.reportKeywordErrors(layer.goType, layer.fieldName, errs)
		n = narrowed
	}
	return n
}
