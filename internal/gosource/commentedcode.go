package gosource

import (
	"go/ast"
	"go/parser"
	"go/types"
	"strings"
)

// isCommentedCode reports whether comment starts with a commented-out field or type declaration.
func isCommentedCode(comment *ast.Comment) bool {
	body := strings.TrimSpace(strings.TrimSuffix(comment.Text[len("//"):], "*/"))
	line, _, _ := strings.Cut(body, "\n")
	line = strings.TrimSpace(line)
	// After the keyword, a type declaration has the syntax of a field.
	line, isType := strings.CutPrefix(line, "type ")
	if strings.HasSuffix(line, "{") {
		line += "}"
	}
	field := parseField(line)
	switch {
	case field == nil:
		return false
	case field.Tag != nil:
		return strings.Contains(field.Tag.Value, ":")
	case len(field.Names) == 0:
		return false
	}
	// Any two words of prose parse as a name and a type.
	return isType || field.Names[0].Name != "See" && resemblesType(field.Type)
}

// resemblesType reports false for one word, unless that is a predeclared type.
func resemblesType(expr ast.Expr) bool {
	identifier, isIdentifier := expr.(*ast.Ident)
	if !isIdentifier {
		return true
	}
	_, isTypeName := types.Universe.Lookup(identifier.Name).(*types.TypeName)
	return isTypeName
}

// parseField returns nil unless line is one field of a struct.
func parseField(line string) *ast.Field {
	expr, err := parser.ParseExpr("struct{\n" + line + "\n}")
	structType, isStruct := expr.(*ast.StructType)
	if err != nil || !isStruct || len(structType.Fields.List) != 1 {
		return nil
	}
	return structType.Fields.List[0]
}
