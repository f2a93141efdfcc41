package derive

import (
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/node"
)

// declaration is the declaration of a defined type or of an alias.
type declaration struct {
	pkg  *goPackage
	name string
	// source is nil if the package has no source.
	source *gosource.Type
	// upstreamMarkers is set for Kubernetes' own types.
	upstreamMarkers k8smarkers.TypeMarkers
	// definition is the type expression that follows the name.
	definition typeExpr
	// hasOnlyMarkers is set if the doc comment and the declarations behind definition are ignored.
	hasOnlyMarkers bool
}

func (d *declaration) getDoc() string {
	if d.source == nil || d.hasOnlyMarkers {
		return ""
	}
	return d.source.Doc
}

// declarationChain lists the declaration of a named type, and then those that it is
// defined by: for "type A B" and "type B struct{…}" it is [A, B].
type declarationChain []declaration

// getUnderlying returns the declaration of the underlying type, or nil if c is empty.
func (c declarationChain) getUnderlying() *declaration {
	if len(c) == 0 {
		return nil
	}
	return &c[len(c)-1]
}

// findDeclarationChain returns the chain of the named type t, which the source writes as expr.
func (w *walker) findDeclarationChain(t reflect.Type, expr typeExpr) declarationChain {
	if !expr.isNameOf(t) {
		expr = typeExpr{}
	}
	chain := declarationChain{w.findDeclaration(t.PkgPath(), getBaseName(t), t, expr)}
	for len(chain) < node.MaxNesting {
		last := chain.getUnderlying()
		last.hasOnlyMarkers = w.readsOnlyMarkers(t, last)
		definition := last.definition
		if !definition.isTypeName() || last.hasOnlyMarkers {
			break
		}
		chain = append(chain, w.findDeclaration(definition.syntax.Package, definition.syntax.Name, t, definition))
	}
	return w.appendMetaDeclaration(chain, t)
}

// findAliasDeclaration returns the declaration of expr, if expr is an alias of t.
func (w *walker) findAliasDeclaration(t reflect.Type, expr typeExpr) (declaration, bool) {
	if !expr.isTypeName() || expr.isNameOf(t) {
		return declaration{}, false
	}
	decl := w.findDeclaration(expr.syntax.Package, expr.syntax.Name, t, expr)
	if decl.source == nil {
		return declaration{}, false
	}
	if !decl.source.Alias {
		cause := fmt.Sprintf("the source has the type %s where the program has %s", decl.name, diagnostic.FormatType(t))
		w.reportError(t, "", diagnostic.New(cause, expr.pkg.source.MismatchFix))
		return declaration{}, false
	}
	return decl, true
}

// findDeclaration looks up the type name by which reference refers to t.
func (w *walker) findDeclaration(packagePath, name string, t reflect.Type, reference typeExpr) declaration {
	pkg := w.loadPackage(packagePath, t)
	decl := declaration{pkg: pkg, name: name, definition: typeExpr{pkg: pkg}}
	if pkg.isUpstream {
		decl.upstreamMarkers = k8smarkers.FindTypeMarkers(packagePath, name)
	}
	if !pkg.hasComments() {
		return decl
	}
	decl.source = w.selectSourceType(pkg, name, t)
	if decl.source == nil {
		return decl
	}
	scope := typeExpr{pkg: pkg}
	if reference.hasTypeArguments() {
		for _, argument := range reference.syntax.Args {
			scope.typeArguments = append(scope.typeArguments, reference.resolveChild(argument))
		}
	}
	decl.definition = scope.resolveChild(decl.source.Expr)
	return decl
}

// selectSourceType returns the declaration of name that t was compiled from, or nil. A
// package has several if functions declare local types of the same name.
func (w *walker) selectSourceType(pkg *goPackage, name string, t reflect.Type) *gosource.Type {
	candidates := pkg.source.Types[name]
	var selected *gosource.Type
	for _, candidate := range candidates {
		if !candidate.Expr.Matches(t) {
			continue
		}
		if selected == nil {
			selected = candidate
		} else if !selected.HasEqualComments(candidate) {
			cause := fmt.Sprintf("%s is declared at %s and at %s, and reflection cannot distinguish them",
				name, selected.Position, candidate.Position)
			w.reportError(t, "", diagnostic.New(cause, "rename one"))
		}
	}
	switch {
	case selected != nil:
		return selected
	case len(candidates) > 0:
		err := diagnostic.New(fmt.Sprintf("the source of %s does not match the compiled type", name), pkg.source.MismatchFix)
		err.Position = candidates[0].Position
		w.reportError(t, "", err)
	case t.PkgPath() == pkg.path:
		cause := fmt.Sprintf("the source of package %s does not declare %s", pkg.path, name)
		w.reportError(t, "", diagnostic.New(cause, pkg.source.MismatchFix))
	}
	return nil
}
