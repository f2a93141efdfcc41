package crd

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// tagBindings holds what the tag keywords column, conditionColumn, selectable and scale declare.
type tagBindings struct {
	columns         []apiextensionsv1.CustomResourceColumnDefinition
	selectablePaths []string
	// scaleFields is keyed by the argument of scale: spec, status or selector.
	scaleFields map[string]node.FieldPath
}

// collectTagBindings returns the valid bindings in field order, and reports the others.
func (b *builder) collectTagBindings() tagBindings {
	tagged := tagBindings{scaleFields: map[string]node.FieldPath{}}
	columnFields := map[string]node.FieldPath{}
	node.VisitBindings(b.root, func(path node.FieldPath) {
		bindings := path[len(path)-1].Property.Bindings
		if name := bindings.Column; name != "" && b.checkUniqueBinding("column="+name, path, columnFields[name]) {
			columnFields[name] = path
			tagged.columns = append(tagged.columns, newTagColumn(name, b.root, path))
		}
		for _, name := range bindings.ConditionColumns {
			if b.checkUniqueBinding("the column "+name, path, columnFields[name]) {
				columnFields[name] = path
				tagged.columns = append(tagged.columns, newConditionColumn(name, b.root, path))
			}
		}
		if bindings.Selectable && b.checkSimplePath("selectable", path) {
			tagged.selectablePaths = append(tagged.selectablePaths, formatSimplePath(path))
		}
		if target := bindings.Scale; target != "" {
			keyword := "scale=" + target
			if b.checkUniqueBinding(keyword, path, tagged.scaleFields[target]) && b.checkSimplePath(keyword, path) {
				tagged.scaleFields[target] = path
			}
		}
	})
	return tagged
}

// checkUniqueBinding reports an error at path and returns false if the field at
// previousPath already has keyword.
func (b *builder) checkUniqueBinding(keyword string, path, previousPath node.FieldPath) bool {
	if previousPath == nil {
		return true
	}
	b.reportError(path.Annotate(diagnostic.New(
		fmt.Sprintf("%s is already set on %s", keyword, previousPath),
		"keep it on one field; for a type that is used twice, set it in crd.Options")))
	return false
}

// checkSimplePath reports an error and returns false if path cannot be written in the
// dot notation that the server requires of selectable fields and scale paths.
func (b *builder) checkSimplePath(keyword string, path node.FieldPath) bool {
	needsBrackets := func(step node.Step) bool {
		return step.Property == nil || strings.ContainsAny(step.Property.Name, ".[]")
	}
	if !slices.ContainsFunc(path, needsBrackets) {
		return true
	}
	b.reportError(path.Annotate(diagnostic.New(
		keyword+" requires a field outside lists and maps, with no dot or bracket in its path",
		"move it to such a field")))
	return false
}

// formatSimplePath returns the JSONPath of a path that passes checkSimplePath.
func formatSimplePath(path node.FieldPath) string {
	return "." + path.String()
}

// buildSelectableFields returns the fields from markers, tags and options, in that order.
func (b *builder) buildSelectableFields(taggedPaths []string) []apiextensionsv1.SelectableField {
	fields := slices.Clone(b.markers.SelectableFields)
	addField := func(jsonPath string) {
		field := apiextensionsv1.SelectableField{JSONPath: jsonPath}
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	for _, jsonPath := range taggedPaths {
		addField(jsonPath)
	}
	for i, field := range b.opts.SelectableFields {
		if _, err := resolveJSONPath(b.root, field.JSONPath, fmt.Sprintf("Options.SelectableFields[%d]", i)); err != nil {
			b.reportError(err)
			continue
		}
		addField(field.JSONPath)
	}
	return fields
}
