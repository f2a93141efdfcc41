package derive

import (
	"reflect"

	"github.com/crdreflect/crdreflect/internal/gosource"
)

// typeExpr is a type expression in Go source, with the scope in which it is written.
// The walker follows it in step with the reflect.Type, because only the source shows
// aliases and the comments of fields. The zero value means that there is no source.
type typeExpr struct {
	// syntax is nil if the package has no source.
	syntax *gosource.Expr
	pkg    *goPackage
	// typeArguments are the type arguments of the declaration that contains the expression.
	typeArguments []typeExpr
}

// resolveChild returns the expression child in the scope of e. It replaces a type
// parameter by its argument.
func (e typeExpr) resolveChild(child *gosource.Expr) typeExpr {
	switch {
	case child == nil || child.Param <= 0:
		e.syntax = child
	case child.Param <= len(e.typeArguments):
		return e.typeArguments[child.Param-1]
	default:
		e.syntax = nil
	}
	return e
}

// getElement returns the element type of a pointer, slice, array or map expression.
func (e typeExpr) getElement() typeExpr {
	if e.syntax == nil {
		return e
	}
	return e.resolveChild(e.syntax.Elem)
}

// getKey returns the key type of a map expression.
func (e typeExpr) getKey() typeExpr {
	if e.syntax == nil {
		return e
	}
	return e.resolveChild(e.syntax.Key)
}

func (e typeExpr) isUpstream() bool { return e.pkg != nil && e.pkg.isUpstream }

func (e typeExpr) hasTypeArguments() bool { return e.syntax != nil && len(e.syntax.Args) > 0 }

// isTypeName reports whether e is the name of a type that a package declares.
func (e typeExpr) isTypeName() bool { return e.syntax != nil && e.syntax.Package != "" }

// isNameOf reports whether e is the name of t itself, and not that of an alias.
func (e typeExpr) isNameOf(t reflect.Type) bool {
	return e.syntax != nil && e.syntax.Package == t.PkgPath() && e.syntax.Name == getBaseName(t)
}
