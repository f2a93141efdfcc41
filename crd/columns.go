package crd

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

const (
	creationTimestampPath = ".metadata.creationTimestamp"
	// dateColumnType is the only column type that is not also a schema type.
	dateColumnType = "date"
)

// jsonPathSpecialCharacter matches the characters that a JSONPath must escape in a name.
var jsonPathSpecialCharacter = regexp.MustCompile(`[^\pL\pN_/-]`)

// buildColumns returns the printer columns from markers, tags and options, in that order.
func (b *builder) buildColumns(tagged []apiextensionsv1.CustomResourceColumnDefinition) []apiextensionsv1.CustomResourceColumnDefinition {
	var columns []apiextensionsv1.CustomResourceColumnDefinition
	setColumn := func(column apiextensionsv1.CustomResourceColumnDefinition) {
		for i := range columns {
			if columns[i].Name == column.Name {
				columns[i] = column
				return
			}
		}
		columns = append(columns, column)
	}
	for _, column := range b.markers.Columns {
		// An invalid column is kept, because its error may be only a warning.
		if err := resolveColumnType(b.root, &column); err != nil {
			b.reportMarkerError(err, column.JSONPath)
		}
		columns = append(columns, column)
	}
	for _, column := range tagged {
		setColumn(column)
	}
	for _, column := range b.opts.AdditionalPrinterColumns {
		if err := resolveColumnType(b.root, &column); err != nil {
			b.reportError(err)
			continue
		}
		setColumn(column)
	}
	// The server shows the age by default only if a version has no columns.
	if b.conventions.appendsAgeColumn && len(columns) > 0 && !slices.ContainsFunc(columns, isAgeColumn) {
		setColumn(apiextensionsv1.CustomResourceColumnDefinition{Name: "Age", Type: dateColumnType, JSONPath: creationTimestampPath})
	}
	return columns
}

func isAgeColumn(column apiextensionsv1.CustomResourceColumnDefinition) bool {
	return column.JSONPath == creationTimestampPath || strings.EqualFold(column.Name, "Age")
}

// newTagColumn returns the column that shows the field at path.
func newTagColumn(name string, root *node.Node, path node.FieldPath) apiextensionsv1.CustomResourceColumnDefinition {
	var jsonPath strings.Builder
	current := root
	for _, step := range path {
		switch {
		case step.Property != nil:
			jsonPath.WriteString("." + jsonPathSpecialCharacter.ReplaceAllString(step.Property.Name, `\$0`))
			current = step.Property.Node
		case current.Type == node.Array:
			jsonPath.WriteString("[*]")
			current = current.Element.Node
		default:
			jsonPath.WriteString(".*")
			current = current.Element.Node
		}
	}
	return apiextensionsv1.CustomResourceColumnDefinition{Name: name, Type: inferColumnType(current), JSONPath: jsonPath.String()}
}

// newConditionColumn returns the column that shows the status of a condition in the list at path.
func newConditionColumn(conditionType string, root *node.Node, path node.FieldPath) apiextensionsv1.CustomResourceColumnDefinition {
	column := newTagColumn(conditionType, root, path)
	column.JSONPath += fmt.Sprintf("[?(@.type==%q)].status", conditionType)
	return column
}

// resolveColumnType infers column.Type if it is empty. It returns an error if the column
// would always be blank, because its path does not exist or its type does not match.
func resolveColumnType(root *node.Node, column *apiextensionsv1.CustomResourceColumnDefinition) *diagnostic.Error {
	subject := fmt.Sprintf("column %q", column.Name)
	target, err := resolveJSONPath(root, column.JSONPath, subject)
	if err != nil {
		return err
	}
	if column.Type == "" {
		column.Type = inferColumnType(target)
	}
	if canColumnShow(column.Type, target.Type) {
		return nil
	}
	return diagnostic.New(
		fmt.Sprintf("%s has type %s but %s has type %s, so the column would be blank", subject, column.Type, column.JSONPath, target.Type),
		"use type "+inferColumnType(target))
}

func inferColumnType(target *node.Node) string {
	switch {
	case isNumericType(target.Type), target.Type == node.Boolean:
		return target.Type
	case target.Format == "date-time":
		return dateColumnType
	}
	return node.String
}

// canColumnShow reports whether the server prints a value of schemaType, which is empty
// if it is unknown, in a column of columnType.
func canColumnShow(columnType, schemaType string) bool {
	switch {
	case schemaType == "", columnType == node.String, columnType == schemaType:
		return true
	case columnType == dateColumnType:
		return schemaType == node.String
	}
	return isNumericType(columnType) && isNumericType(schemaType)
}

func isNumericType(typeName string) bool {
	return typeName == node.Integer || typeName == node.Number
}
