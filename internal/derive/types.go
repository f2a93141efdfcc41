package derive

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
)

// buildNode returns the node of t, which the source writes as expr. The node may be
// shared, so clone it before changing it.
func (w *walker) buildNode(t reflect.Type, expr typeExpr) *node.Node {
	if !w.enterLevel() {
		return node.NewFreeForm(t)
	}
	defer w.leaveLevel()

	if alias, isAlias := w.findAliasDeclaration(t, expr); isAlias {
		return w.buildAliasNode(t, expr, &alias)
	}
	switch {
	case t.PkgPath() != "":
		return w.buildNamedNode(t, expr)
	case t.Kind() == reflect.Struct, t.Kind() != reflect.Pointer && len(w.options.Overrides) > 0:
		// An unnamed type gets keywords only from struct-level tags and overrides.
		return w.buildLayeredNode(t, nil, expr)
	case t.Name() != "":
		return w.buildPredeclaredNode(t)
	}
	return w.buildNodeForKind(t, expr)
}

// buildPredeclaredNode returns the node that all uses of a type such as string share.
func (w *walker) buildPredeclaredNode(t reflect.Type) *node.Node {
	n := w.nodeCache[t]
	if n == nil {
		n = w.buildNodeForKind(t, typeExpr{})
		w.nodeCache[t] = n
	}
	return n
}

func (w *walker) buildAliasNode(t reflect.Type, expr typeExpr, alias *declaration) *node.Node {
	n := w.buildNode(t, alias.definition)
	if w.ignoresAlias(t, expr, alias) {
		return n
	}
	return w.applyTypeLayer(n, t, alias.getDoc(), w.getDeclarationKeywords(alias, t))
}

// buildNamedNode detects recursion, and caches the node of the named type t.
func (w *walker) buildNamedNode(t reflect.Type, expr typeExpr) *node.Node {
	// A type argument may be an alias with markers, which reflect.Type does not distinguish.
	isCacheable := !expr.hasTypeArguments()
	if cached := w.nodeCache[t]; cached != nil && isCacheable {
		return cached
	}
	if w.exceedsMaxDepth(t) {
		return w.buildRecursionNode(t)
	}

	previousTruncationCount := w.truncationCount
	w.typeStack = append(w.typeStack, t)
	n := w.buildWellKnownNode(t)
	if n == nil {
		var chain declarationChain
		if w.schemaOverrides[t] == nil {
			chain = w.findDeclarationChain(t, expr)
		}
		n = w.buildLayeredNode(t, chain, typeExpr{pkg: w.getPackage(t.PkgPath())})
	}
	w.typeStack = w.typeStack[:len(w.typeStack)-1]

	// A node that contains a truncated recursion is valid only at its own depth.
	if isCacheable && w.truncationCount == previousTruncationCount {
		w.nodeCache[t] = n
	}
	return n
}

// buildWellKnownNode returns the node of a type such as metav1.Time, with its overrides
// applied. It returns nil for any other type.
func (w *walker) buildWellKnownNode(t reflect.Type) *node.Node {
	n := w.newWellKnownNode(t)
	if n == nil {
		return nil
	}
	if schema := w.schemaOverrides[t]; schema != nil {
		n = w.applyDeclaredSchema(n, t, w.marshalSchema(t, schema), diagnostic.FromOption)
	}
	return w.applyTypeLayer(n, t, "", w.getOverrideKeywords(t, ""))
}

// buildLayeredNode builds the base node of t, then applies the keywords of its
// declarations from the innermost to the outermost, and then its hooks. expr is used
// only if chain is empty.
func (w *walker) buildLayeredNode(t reflect.Type, chain declarationChain, expr typeExpr) *node.Node {
	underlying := chain.getUnderlying()
	if underlying != nil {
		expr = underlying.definition
	}
	hooks := w.findHooks(t, chain)
	n, uses := w.buildBaseNode(t, expr, underlying, hooks)
	uses = keyword.MergeUses(uses, w.getOverrideKeywords(t, ""))

	doc := hooks.getTypeDoc()
	if len(chain) > 0 {
		for _, inner := range slices.Backward(chain[1:]) {
			n = w.applyTypeLayer(n, t, inner.getDoc(), w.getDeclarationKeywords(&inner, t))
		}
		outermost := &chain[0]
		uses = keyword.MergeUses(w.getDeclarationKeywords(outermost, t), uses)
		doc = cmp.Or(outermost.getDoc(), doc)
		w.detectGeneratedPackage(t, outermost.pkg)
	}
	n = w.applyTypeLayer(n, t, doc, uses)
	n = w.applyTypeLayer(n, t, "", w.callEnumHook(hooks))

	w.addControllerGenRemovalRules(n, t)
	return w.applyExtendHook(n, hooks)
}

// buildBaseNode returns the node of t before its own keywords are applied, and the
// keywords of its struct-level tags. underlying may be nil.
func (w *walker) buildBaseNode(
	t reflect.Type, expr typeExpr, underlying *declaration, hooks typeHooks,
) (*node.Node, []keyword.Use) {
	if substitute := w.callAliasHook(hooks); substitute != nil {
		return w.buildNode(substitute, typeExpr{}).Clone(), nil
	}
	declaredSchema, origin := w.findDeclaredSchema(hooks)

	var n *node.Node
	switch {
	case t.PkgPath() == objectPackage:
		// object.Of has marshalers, but they write its fields.
	case declaredSchema != nil:
		n = w.buildMarshalerNode(t)
	default:
		n = w.buildUndeclaredMarshalerNode(t, underlying)
	}

	var uses []keyword.Use
	if t.Kind() == reflect.Struct {
		if n == nil {
			n = w.buildStructNode(t, expr, underlying, hooks)
		}
		uses = w.parseStructLevelTags(t)
	} else if n == nil {
		n = w.buildNodeForKind(t, expr)
	}

	if declaredSchema != nil {
		n = w.applyDeclaredSchema(n, t, declaredSchema, origin)
	}
	return n, uses
}

// applyTypeLayer returns n with the description doc, if set, and the keywords uses.
func (w *walker) applyTypeLayer(n *node.Node, t reflect.Type, doc string, uses []keyword.Use) *node.Node {
	if doc != "" {
		n = n.Clone()
		n.Description = doc
	}
	n, errs := w.applyKeywords(n, nil, uses)
	w.reportKeywordErrors(t, "", errs)
	return n
}

// buildNodeForKind returns the node of the default JSON encoding of t.Kind(), which is
// not reflect.Struct.
func (w *walker) buildNodeForKind(t reflect.Type, expr typeExpr) *node.Node {
	switch t.Kind() {
	case reflect.Pointer:
		return w.buildNode(t.Elem(), expr.getElement())
	case reflect.Slice:
		return w.buildSliceNode(t, expr)
	case reflect.Array:
		return w.buildArrayNode(t, expr)
	case reflect.Map:
		return w.buildMapNode(t, expr)
	case reflect.Interface:
		return newInterfaceNode(t)
	}
	if n := w.newScalarNode(t); n != nil {
		return n
	}
	return node.NewInvalid(t, "JSON cannot encode a value of type "+diagnostic.FormatType(t), `omit the field with json:"-"`)
}

func newInterfaceNode(t reflect.Type) *node.Node {
	if t.NumMethod() > 0 {
		cause := "encoding/json cannot decode into the interface " + diagnostic.FormatType(t)
		return node.NewInvalid(t, cause, "use a concrete type, or any")
	}
	n := node.NewFreeForm(t)
	n.WritesNull = true
	return n
}
