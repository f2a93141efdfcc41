package gosource

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/marker"
)

// Constant is a package-level constant. Its JSON form is part of the snapshot format.
type Constant struct {
	Name string `json:"name"`
	// Type is the name of its type, without a package. It is empty for an untyped constant.
	Type string `json:"type,omitempty"`
	// JSON is its value. It is empty if the value depends on another package.
	JSON string `json:"json,omitempty"`
	// IsExcluded reports the marker +k8s:enumExclude.
	IsExcluded bool `json:"excluded,omitempty"`
}

// evaluateConstants returns the package-level constants of files, in source order.
func evaluateConstants(fileSet *token.FileSet, files []*ast.File) []Constant {
	// Imports are not loaded, so type errors are expected. They leave the affected values unknown.
	config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	pkg, _ := config.Check("", fileSet, files, info)

	var constants []Constant
	for _, spec := range listConstantSpecs(files) {
		for _, name := range spec.Names {
			object, isConstant := info.Defs[name].(*types.Const)
			if !isConstant || name.Name == "_" {
				continue
			}
			constants = append(constants, Constant{
				Name:       name.Name,
				Type:       getConstantTypeName(object, pkg, spec),
				JSON:       encodeConstant(object.Val()),
				IsExcluded: hasEnumExclusion(spec.Doc),
			})
		}
	}
	return constants
}

func listConstantSpecs(files []*ast.File) []*ast.ValueSpec {
	var specs []*ast.ValueSpec
	for _, file := range files {
		for _, declaration := range file.Decls {
			group, isGroup := declaration.(*ast.GenDecl)
			if !isGroup || group.Tok != token.CONST {
				continue
			}
			for _, spec := range group.Specs {
				valueSpec := spec.(*ast.ValueSpec)
				if !group.Lparen.IsValid() {
					// The parser attaches the comment of "const c = 1" to the group.
					valueSpec.Doc = group.Doc
				}
				specs = append(specs, valueSpec)
			}
		}
	}
	return specs
}

func hasEnumExclusion(doc *ast.CommentGroup) bool {
	return doc != nil && slices.ContainsFunc(doc.List, isEnumExclusion)
}

func isEnumExclusion(comment *ast.Comment) bool {
	text, isMarker := getMarkerText(comment)
	return isMarker && marker.IsEnumExclusion(text)
}

// removeEnumExclusions removes the markers that evaluateConstants applies from the doc
// comments of file, so that they are not reported as detached.
func removeEnumExclusions(file *ast.File) {
	for _, spec := range listConstantSpecs([]*ast.File{file}) {
		if spec.Doc == nil {
			continue
		}
		for _, comment := range spec.Doc.List {
			if isEnumExclusion(comment) {
				comment.Text = "//"
			}
		}
	}
}

func getConstantTypeName(object *types.Const, pkg *types.Package, spec *ast.ValueSpec) string {
	if named, isNamed := types.Unalias(object.Type()).(*types.Named); isNamed && named.Obj().Pkg() == pkg {
		return named.Obj().Name()
	}
	// The type checker has no type for a value from another package, so use the syntax.
	typeSyntax := spec.Type
	if typeSyntax == nil && len(spec.Values) == 1 {
		if conversion, isCall := spec.Values[0].(*ast.CallExpr); isCall {
			typeSyntax = conversion.Fun
		}
	}
	if identifier, isIdentifier := typeSyntax.(*ast.Ident); isIdentifier {
		return identifier.Name
	}
	return ""
}

// encodeConstant returns value as JSON, or "" if it is unknown or complex.
func encodeConstant(value constant.Value) string {
	switch value.Kind() {
	case constant.String:
		return keyword.QuoteJSON(constant.StringVal(value))
	case constant.Bool, constant.Int:
		return value.ExactString()
	case constant.Float:
		nearest, _ := constant.Float64Val(value)
		return strconv.FormatFloat(nearest, 'g', -1, 64)
	}
	return ""
}
