package derive

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/node"
)

// This file holds every decision of the walk that depends on Options.LikeControllerGen,
// which reproduces the output of controller-gen.

// addsGuards reports whether the schema is restricted to the values that the Go type
// decodes and encodes without loss. controller-gen adds no such constraints.
func (w *walker) addsGuards() bool { return !w.options.LikeControllerGen }

// infersNullable reports whether a value that may encode as null is nullable without a
// keyword. controller-gen needs the marker +nullable.
func (w *walker) infersNullable() bool { return !w.options.LikeControllerGen }

// treatsPointersAsOptional reports whether a pointer field is optional without omitempty.
// controller-gen looks only at the json tag.
func (w *walker) treatsPointersAsOptional() bool { return !w.options.LikeControllerGen }

// mergesShadowedFields reports whether a field that encoding/json omits because of a name
// conflict contributes to the schema.
func (w *walker) mergesShadowedFields() bool { return w.options.LikeControllerGen }

// ignoresHooks reports whether the methods of a type are ignored. controller-gen reads
// only the source, so they are used only for a type without source.
func (w *walker) ignoresHooks(chain declarationChain) bool {
	return w.options.LikeControllerGen && len(chain) > 0 && chain[0].source != nil
}

// ignoresAlias reports whether the comments of an alias of t are ignored at reference.
// controller-gen skips an alias of a named type when it is in the same package.
func (w *walker) ignoresAlias(t reflect.Type, reference typeExpr, alias *declaration) bool {
	return w.options.LikeControllerGen && alias.pkg == reference.pkg && t.PkgPath() != ""
}

// reportUndecodableType reports a Go type that has a schema but that encoding/json cannot
// decode. controller-gen accepts it, so it is then a warning.
func (w *walker) reportUndecodableType(t reflect.Type, fieldName, cause, fix string) {
	if w.options.LikeControllerGen {
		w.reportError(t, fieldName, diagnostic.NewWarning(cause, fix))
		return
	}
	w.reportError(t, fieldName, diagnostic.New(cause, fix))
}

// removeIgnoredTags removes the description from the tag keywords of a field that has
// source. Many older APIs have description tags, which controller-gen does not read.
func (w *walker) removeIgnoredTags(uses []keyword.Use, source *gosource.Field) []keyword.Use {
	if !w.options.LikeControllerGen || source == nil {
		return uses
	}
	return slices.DeleteFunc(slices.Clone(uses), func(use keyword.Use) bool {
		return use.Name == keyword.Description && use.ElementPrefix == ""
	})
}

// addControllerGenRemovalRules protects the optional immutable fields of n, the new node of
// t, as controller-gen does. By default, package rulegen does that.
func (w *walker) addControllerGenRemovalRules(n *node.Node, t reflect.Type) {
	if !w.options.LikeControllerGen || t.Kind() != reflect.Struct || n.GoType != t {
		return
	}
	for _, err := range keyword.AddControllerGenRemovalRules(n) {
		w.reportError(t, "", err)
	}
}

// mergeShadowedFields merges each shadowed field into the property of the same JSON name.
func (w *walker) mergeShadowedFields(n *node.Node, parent *flattenedStruct, fields []jsonfield.Field) {
	for _, field := range fields {
		var shadowed node.Property
		w.buildProperty(&shadowed, parent, &field)
		property := n.FindProperty(field.Name)
		if property == nil {
			n.Properties = append(n.Properties, shadowed)
			continue
		}
		property.Doc = cmp.Or(shadowed.Doc, shadowed.Description, property.Doc)
		property.Required = property.Required || shadowed.Required
		uses := w.collectFieldKeywords(&field, parent.structs[field.DeclaringType], parent.goType)
		// buildProperty has reported the errors in uses.
		property.Node, _ = w.applyKeywords(property.Node, property, uses)
	}
}

// acceptsEncodeOnlyKey reports whether a map may have keys of a type that encoding/json
// cannot decode, and warns if so. controller-gen requires only MarshalText.
func (w *walker) acceptsEncodeOnlyKey(key reflect.Type) bool {
	if !w.options.LikeControllerGen || !findMarshalers(key).marshalText {
		return false
	}
	w.reportUndecodableType(key, "", "encoding/json cannot both encode and decode map keys of this type",
		"give it MarshalText with a value receiver, and UnmarshalText")
	return true
}

// readsOnlyMarkers reports whether decl, which declares t, contributes nothing but its markers.
// That is how controller-gen treats a text marshaler, and a JSON marshaler with a Type marker.
func (w *walker) readsOnlyMarkers(t reflect.Type, decl *declaration) bool {
	if !w.options.LikeControllerGen || decl.source == nil {
		return false
	}
	methods := findMarshalers(t)
	return methods.marshalJSON && w.hasTypeMarker(decl, t) || !methods.marshalJSON && methods.marshalText
}

// inferVersion returns the API version of a package without +versionName. For
// controller-gen it is always the package name.
func (w *walker) inferVersion(importPath, packageName string) (string, *diagnostic.Error) {
	if w.options.LikeControllerGen {
		return packageName, nil
	}
	return inferUnambiguousVersion(importPath, packageName)
}

// buildUndeclaredMarshalerNode is buildMarshalerNode for a type that declares no schema.
// controller-gen trusts a Type marker, and otherwise describes a JSON marshaler by its Go
// type. underlying may be nil.
func (w *walker) buildUndeclaredMarshalerNode(t reflect.Type, underlying *declaration) *node.Node {
	if !w.options.LikeControllerGen {
		return w.buildMarshalerNode(t)
	}
	// For "type T metav1.Time", controller-gen uses the schema of metav1.Time.
	if underlying != nil && (underlying.name != getBaseName(t) || underlying.pkg.path != t.PkgPath()) {
		if n := guard.NewControllerGenWellKnown(t, underlying.pkg.path, underlying.name); n != nil {
			return n
		}
	}
	methods := findMarshalers(t)
	var n *node.Node
	switch {
	case methods.marshalJSON && w.hasTypeMarker(underlying, t):
		n = node.New(t, "")
	case methods.marshalJSON:
		return w.buildInlinedMarshalerNode(t)
	case methods.marshalText:
		n = node.New(t, node.String)
	default:
		return nil
	}
	n.HasCustomCodec = true
	return n
}

func (w *walker) hasTypeMarker(decl *declaration, t reflect.Type) bool {
	return decl != nil && keyword.FindUse(w.getDeclarationKeywords(decl, t), keyword.Type) != nil
}

// buildInlinedMarshalerNode returns the node of the embedded type whose MarshalJSON is
// promoted to t, if controller-gen inlines it as a value that is not an object, or else nil.
func (w *walker) buildInlinedMarshalerNode(t reflect.Type) *node.Node {
	n := w.buildPromotedMarshalerNode(t, lookupMarshalJSON)
	if n == nil || n.Err != nil || n.Type == node.Object || n.IsFreeForm() {
		return nil
	}
	embedded, _ := findPromotingField(t, lookupMarshalJSON)
	if jsonName, _, _ := strings.Cut(embedded.Tag.Get("json"), ","); jsonName != "" {
		return nil
	}
	return n
}

// newWellKnownNode returns the built-in node of t, or nil. controller-gen gives a nested
// ObjectMeta no properties, or five of them with generateEmbeddedObjectMeta.
func (w *walker) newWellKnownNode(t reflect.Type) *node.Node {
	if !w.options.LikeControllerGen {
		return guard.NewWellKnown(t, t.PkgPath(), t.Name())
	}
	if !isObjectMeta(t) {
		return guard.NewControllerGenWellKnown(t, t.PkgPath(), t.Name())
	}
	n := node.New(t, node.Object)
	if !w.options.EmbeddedObjectMeta {
		return n
	}
	for _, field := range jsonfield.Resolve(t, false).Written {
		switch field.Name {
		case "name", "namespace", "labels", "annotations", "finalizers":
			property := newProperty(&field)
			property.Node = w.buildNode(field.Type, typeExpr{})
			n.Properties = append(n.Properties, property)
		}
	}
	return n
}

// The remaining methods pass the option to the packages that have differences of their own.

func (w *walker) resolveFields(structType reflect.Type) jsonfield.Layout {
	return jsonfield.Resolve(structType, w.options.LikeControllerGen)
}

func (w *walker) newScalarNode(t reflect.Type) *node.Node {
	if w.options.LikeControllerGen {
		return guard.NewControllerGenScalar(t)
	}
	return guard.NewScalar(t)
}

func (w *walker) newBytesNode(t reflect.Type) *node.Node {
	if w.options.LikeControllerGen {
		return guard.NewControllerGenBytes(t)
	}
	return guard.NewBytes(t)
}

func (w *walker) applyKeywords(n *node.Node, property *node.Property, uses []keyword.Use) (*node.Node, []keyword.Diagnostic) {
	return keyword.Apply(n, property, uses, w.options.LikeControllerGen)
}

func (w *walker) getUpstreamKeywords(markers k8smarkers.TypeMarkers, fieldName string) []keyword.Use {
	return markers.GetKeywords(fieldName, w.options.LikeControllerGen)
}

func (w *walker) parseMarkers(comments *gosource.Comments, target marker.Target) *marker.Set {
	if w.options.LikeControllerGen {
		return comments.ParseMarkersLikeControllerGen(target)
	}
	return comments.ParseMarkers(target)
}
