package gosource

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"github.com/crdreflect/crdreflect/internal/marker"
)

// fileReader adds the declarations of one parsed file to a Package. It visits
// declarations and comment groups together, in source order.
type fileReader struct {
	pkg       *Package
	file      *ast.File
	tokenFile *token.File
	// nextGroupIndex is the index in file.Comments of the first unconsumed comment group.
	nextGroupIndex int
	// currentType is the declaration being read, or nil between declarations.
	currentType *Type
	// typeParameters are the names of the type parameters of currentType.
	typeParameters []string
}

func (r *fileReader) readDeclarations() {
	removeEnumExclusions(r.file)
	r.readPackageLevelMarkers(r.file.Package)
	for _, declaration := range r.file.Decls {
		if group := asTypeDeclaration(declaration); group != nil {
			r.readTypeGroup(group, false)
			continue
		}
		r.readPackageLevelMarkers(declaration.Pos())
		if function, isFunction := declaration.(*ast.FuncDecl); isFunction {
			r.readLocalTypes(function)
		}
		r.readPackageLevelMarkers(declaration.End())
	}
	r.readPackageLevelMarkers(r.file.FileEnd)
}

// asTypeDeclaration returns nil unless node is a type declaration.
func asTypeDeclaration(node ast.Node) *ast.GenDecl {
	if group, isGroup := node.(*ast.GenDecl); isGroup && group.Tok == token.TYPE {
		return group
	}
	return nil
}

// readLocalTypes reads the types that function declares, and discards its other comments.
func (r *fileReader) readLocalTypes(function *ast.FuncDecl) {
	for node := range ast.Preorder(function) {
		group := asTypeDeclaration(node)
		if group == nil {
			continue
		}
		start := group.Pos()
		if group.Doc != nil {
			start = group.Doc.Pos()
		}
		r.consumeCommentsBefore(start)
		r.readTypeGroup(group, true)
	}
	r.consumeCommentsBefore(function.End())
}

// readTypeGroup reads "type T …" or "type ( … )".
func (r *fileReader) readTypeGroup(group *ast.GenDecl, isLocal bool) {
	if !group.Lparen.IsValid() {
		r.readType(group.Specs[0].(*ast.TypeSpec), group.Doc, isLocal)
		return
	}
	r.readPackageLevelMarkers(group.Lparen)
	for _, spec := range group.Specs {
		typeSpec := spec.(*ast.TypeSpec)
		r.readType(typeSpec, typeSpec.Doc, isLocal)
	}
	r.readPackageLevelMarkers(group.End())
}

func (r *fileReader) readType(spec *ast.TypeSpec, doc *ast.CommentGroup, isLocal bool) {
	declared := &Type{
		Name:     spec.Name.Name,
		Doc:      extractDescription(doc),
		Position: r.formatPosition(spec.Pos()),
		Alias:    spec.Assign.IsValid(),
		Local:    isLocal,
	}
	r.currentType = declared
	r.typeParameters = listTypeParameters(spec)

	leading := r.consumeLeadingMarkers(spec.Pos(), doc)
	r.addDetachedMarkers(r.movePackageMarkers(leading.detached))
	declared.Markers = append(r.movePackageMarkers(leading.aboveDoc), leading.inDoc...)
	declared.Expr = r.readExpr(spec.Type)
	r.consumeCommentsBefore(spec.End())
	r.consumeTrailingComment(spec.Comment)

	r.currentType = nil
	r.pkg.Types[declared.Name] = append(r.pkg.Types[declared.Name], declared)
}

func listTypeParameters(spec *ast.TypeSpec) []string {
	if spec.TypeParams == nil {
		return nil
	}
	var names []string
	for _, parameter := range spec.TypeParams.List {
		for _, name := range parameter.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

func (r *fileReader) readFields(list *ast.FieldList) []*Field {
	r.consumeCommentsBefore(list.Opening)
	fields := make([]*Field, 0, len(list.List))
	for _, declaration := range list.List {
		leading := r.consumeLeadingMarkers(declaration.Pos(), declaration.Doc)
		r.addDetachedMarkers(leading.detached)
		fieldType := r.readExpr(declaration.Type)
		r.consumeTrailingComment(declaration.Comment)

		for _, name := range listFieldNames(declaration) {
			fields = append(fields, &Field{
				Name:     name,
				Tag:      unquoteTag(declaration.Tag),
				Doc:      extractDescription(declaration.Doc),
				Position: r.formatPosition(declaration.Pos()),
				Markers:  slices.Concat(leading.aboveDoc, leading.inDoc),
				Type:     fieldType,
			})
		}
	}
	r.addDetachedMarkers(r.consumeMarkersBefore(list.Closing))
	return fields
}

func listFieldNames(declaration *ast.Field) []string {
	if len(declaration.Names) == 0 {
		return []string{getEmbeddedFieldName(declaration.Type)}
	}
	names := make([]string, len(declaration.Names))
	for i, name := range declaration.Names {
		names[i] = name.Name
	}
	return names
}

func unquoteTag(literal *ast.BasicLit) string {
	if literal == nil {
		return ""
	}
	tag, _ := strconv.Unquote(literal.Value) // The parser has validated the literal.
	return tag
}

// readPackageLevelMarkers consumes the comments before end, which belong to no type.
func (r *fileReader) readPackageLevelMarkers(end token.Pos) {
	detached := r.movePackageMarkers(r.consumeMarkersBefore(end))
	r.pkg.DetachedMarkers = append(r.pkg.DetachedMarkers, detached...)
}

// movePackageMarkers adds to the package the markers that can apply to it, and returns the rest.
func (r *fileReader) movePackageMarkers(markers []marker.Comment) (rest []marker.Comment) {
	for _, comment := range markers {
		if marker.IsPackageMarker(comment.Text) {
			r.pkg.Markers = append(r.pkg.Markers, comment)
		} else {
			rest = append(rest, comment)
		}
	}
	return rest
}

func (r *fileReader) addDetachedMarkers(markers []marker.Comment) {
	r.currentType.DetachedMarkers = append(r.currentType.DetachedMarkers, markers...)
}
