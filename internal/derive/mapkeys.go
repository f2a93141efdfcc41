package derive

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/node"
)

// reportMapKeyMarkers warns if the key type of a map in field, whose value has the node n,
// has validation markers. A schema has no keywords for keys, and a generated CEL rule could
// exceed the cost budget. A rule on the map, or on a collection around it, counts as the fix.
func (w *walker) reportMapKeyMarkers(field *jsonfield.Field, n *node.Node) {
	for ; n != nil && len(n.Rules) == 0; n = n.Element.Node {
		if n.MarkedKeyType == "" {
			continue
		}
		cause := fmt.Sprintf("the markers of %s are not applied to the keys of a map", n.MarkedKeyType)
		warning := diagnostic.NewWarning(cause, "validate the keys with a CEL rule on the map, such as self.all(k, k in ['a', 'b'])")
		w.reportKeywordError(field.DeclaringType, field.GoName, warning, diagnostic.FromMarker)
	}
}

// findMarkedKeyType returns the name of a declaration with validation markers that the key
// type t, which the source writes as expr, leads to. It returns "" if there is none.
func (w *walker) findMarkedKeyType(t reflect.Type, expr typeExpr) string {
	var aliasName string
	if expr.isTypeName() && !expr.isNameOf(t) {
		aliasName = w.findMarkedDeclaration(expr.syntax.Package, expr.syntax.Name)
	}
	return cmp.Or(aliasName, w.findMarkedDeclaration(t.PkgPath(), getBaseName(t)))
}

// findMarkedDeclaration follows aliases and defined types for as long as a source covers
// them. A key type needs none.
func (w *walker) findMarkedDeclaration(packagePath, name string) string {
	for range node.MaxNesting {
		if packagePath == "" || !w.getPackage(packagePath).needsSource {
			break
		}
		source := w.loadOptionalSource(packagePath)
		if source == nil || len(source.Types[name]) == 0 {
			break
		}
		if slices.ContainsFunc(source.Types[name], hasValidationMarkers) {
			return name
		}
		definition := source.Types[name][0].Expr
		packagePath, name = definition.Package, definition.Name
	}
	return ""
}

func hasValidationMarkers(declaration *gosource.Type) bool {
	markers := declaration.ParseMarkers(marker.Type)
	return markers.Enum != nil || slices.ContainsFunc(markers.Uses, isValidationKeyword)
}

func isValidationKeyword(use keyword.Use) bool {
	return !slices.Contains([]string{keyword.Type, keyword.ExternalDocs, "title"}, use.Name)
}
