// Package k8smarkers has a generated table of the markers in k8s.io/api and
// k8s.io/apimachinery, so that their types get correct schemas without their
// source. The table omits what the struct tags already imply.
package k8smarkers

import (
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/keyword"
)

//go:generate go run ./generate table.go

// CoversPackage reports whether the package is in k8s.io/api or k8s.io/apimachinery.
func CoversPackage(importPath string) bool {
	return strings.HasPrefix(importPath, "k8s.io/api/") || strings.HasPrefix(importPath, "k8s.io/apimachinery/")
}

// TypeMarkers are the table rows of one type and its fields.
type TypeMarkers []row

// row holds the markers of one type or field. The table is sorted by typeName, then importPath.
type row struct {
	importPath, typeName string
	// fieldName is empty for the type itself.
	fieldName string
	keywords  *keywordLists
}

// FindTypeMarkers returns the rows of a type. A type that is newer than the table has none.
func FindTypeMarkers(importPath, typeName string) TypeMarkers {
	key := row{importPath: importPath, typeName: typeName}
	start, _ := slices.BinarySearchFunc(table, key, compareTypes)
	end := start
	for end < len(table) && compareTypes(table[end], key) == 0 {
		end++
	}
	return table[start:end]
}

func compareTypes(left, right row) int {
	if order := strings.Compare(left.typeName, right.typeName); order != 0 {
		return order
	}
	return strings.Compare(left.importPath, right.importPath)
}

// GetKeywords returns the keywords of a field or, if fieldName is empty, of the type.
// The caller must not modify them.
func (rows TypeMarkers) GetKeywords(fieldName string, controllerGenCompat bool) []keyword.Use {
	for i := range rows {
		if rows[i].fieldName == fieldName {
			return rows[i].keywords.selectUses(controllerGenCompat)
		}
	}
	return nil
}
