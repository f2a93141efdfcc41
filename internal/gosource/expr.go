package gosource

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"
)

// readExpr converts a type expression. It consumes the comments of the struct fields in it.
func (r *fileReader) readExpr(syntax ast.Expr) *Expr {
	switch syntax := ast.Unparen(syntax).(type) {
	case *ast.Ident:
		return r.resolveIdentifier(syntax.Name)
	case *ast.SelectorExpr:
		if qualifier, isIdentifier := syntax.X.(*ast.Ident); isIdentifier {
			return &Expr{Package: r.resolveImportPath(qualifier.Name), Name: syntax.Sel.Name}
		}
	case *ast.IndexExpr:
		return r.readInstantiation(syntax.X, syntax.Index)
	case *ast.IndexListExpr:
		return r.readInstantiation(syntax.X, syntax.Indices...)
	case *ast.StarExpr:
		return &Expr{Kind: "ptr", Elem: r.readExpr(syntax.X)}
	case *ast.MapType:
		return &Expr{Kind: "map", Key: r.readMapKey(syntax.Key), Elem: r.readExpr(syntax.Value)}
	case *ast.ArrayType:
		if syntax.Len != nil {
			return &Expr{Kind: "array", Elem: r.readExpr(syntax.Elt)}
		}
		return &Expr{Kind: "slice", Elem: r.readExpr(syntax.Elt)}
	case *ast.StructType:
		return &Expr{Kind: "struct", Fields: r.readFields(syntax.Fields)}
	}
	return &Expr{}
}

// readMapKey returns nil for a key type that cannot lead to a declaration.
func (r *fileReader) readMapKey(syntax ast.Expr) *Expr {
	if key := r.readExpr(syntax); key.Package != "" || key.Param > 0 {
		return key
	}
	return nil
}

func (r *fileReader) resolveIdentifier(name string) *Expr {
	if index := slices.Index(r.typeParameters, name); index >= 0 {
		return &Expr{Param: index + 1}
	}
	if types.Universe.Lookup(name) != nil {
		return &Expr{Name: name}
	}
	return &Expr{Package: r.pkg.Path, Name: name}
}

func (r *fileReader) readInstantiation(genericType ast.Expr, typeArguments ...ast.Expr) *Expr {
	expr := r.readExpr(genericType)
	for _, argument := range typeArguments {
		expr.Args = append(expr.Args, r.readExpr(argument))
	}
	return expr
}

// resolveImportPath returns the import path that qualifier refers to, or "". Imported packages
// are not loaded, so the name of an import without an alias is inferred from its path.
func (r *fileReader) resolveImportPath(qualifier string) string {
	inferredPath := ""
	for _, spec := range r.file.Imports {
		importPath := strings.Trim(spec.Path.Value, "\"`")
		switch {
		case spec.Name != nil:
			if spec.Name.Name == qualifier {
				return importPath
			}
		case path.Base(importPath) == qualifier:
			return importPath
		case resemblesPackageName(importPath, qualifier):
			inferredPath = importPath
		}
	}
	return inferredPath
}

// resemblesPackageName matches paths such as example.com/go-yaml and example.com/yaml/v3 to the name yaml.
func resemblesPackageName(importPath, packageName string) bool {
	lastTwoSegments := path.Base(path.Dir(importPath)) + path.Base(importPath)
	return strings.Contains(strings.ReplaceAll(lastTwoSegments, "-", ""), packageName)
}

func getEmbeddedFieldName(fieldType ast.Expr) string {
	switch syntax := fieldType.(type) {
	case *ast.Ident:
		return syntax.Name
	case *ast.SelectorExpr:
		return syntax.Sel.Name
	case *ast.StarExpr:
		return getEmbeddedFieldName(syntax.X)
	case *ast.IndexExpr:
		return getEmbeddedFieldName(syntax.X)
	case *ast.IndexListExpr:
		return getEmbeddedFieldName(syntax.X)
	}
	return "_"
}
