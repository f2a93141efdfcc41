// Command generate writes the table of package k8smarkers to the file that its
// argument names, from the source of the Kubernetes modules in go.mod.
package main

import (
	"fmt"
	"go/ast"
	"log"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/keyword"
)

var packagePatterns = []string{"k8s.io/api/...", "k8s.io/apimachinery/pkg/apis/meta/...", "k8s.io/apimachinery/pkg/runtime"}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate OUTPUT_FILE")
	}
	if err := writeTable(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func writeTable(outputPath string) error {
	rows, err := collectRows()
	if err != nil {
		return fmt.Errorf("cannot read the Kubernetes modules: %w", err)
	}
	source, err := formatTable(rows)
	if err != nil {
		return err
	}
	return os.WriteFile(outputPath, source, 0o644)
}

// row holds the keywords of one field or, if fieldName is empty, of one type.
type row struct {
	importPath, typeName, fieldName string
	defaultUses, controllerGenUses  []keyword.Use
}

type collector struct {
	packagesByPath map[string]*gosource.Package
	rows           []row
}

func collectRows() ([]row, error) {
	listedPackages, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles}, packagePatterns...)
	if err != nil {
		return nil, err
	}
	c := collector{packagesByPath: map[string]*gosource.Package{}}
	for _, listed := range listedPackages {
		if len(listed.GoFiles) == 0 {
			continue
		}
		c.packagesByPath[listed.PkgPath], err = gosource.ReadDirectory(listed.Dir, listed.PkgPath, listed.Name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", listed.PkgPath, err)
		}
	}
	for _, pkg := range c.packagesByPath {
		c.addPackage(pkg)
	}
	if len(c.rows) == 0 {
		return nil, fmt.Errorf("found no markers in %v", packagePatterns)
	}
	return c.rows, nil
}

func (c *collector) findPackage(importPath string) *gosource.Package {
	return c.packagesByPath[importPath]
}

func (c *collector) addPackage(pkg *gosource.Package) {
	for typeName, declarations := range pkg.Types {
		declaration := declarations[0]
		if !ast.IsExported(typeName) || declaration.Local || declaration.Alias {
			continue
		}
		c.addRow(pkg, declaration, nil)
		for _, field := range declaration.Expr.Fields {
			c.addRow(pkg, declaration, field)
		}
	}
}

// addRow adds the row of field or, if field is nil, of the type, unless it has no keywords.
func (c *collector) addRow(pkg *gosource.Package, declaration *gosource.Type, field *gosource.Field) {
	added := row{importPath: pkg.Path, typeName: declaration.Name}
	added.defaultUses, added.controllerGenUses = c.resolveBothModes(pkg, declaration, field)
	if field != nil {
		added.fieldName = field.Name
		isRedundant := func(use keyword.Use) bool { return isImpliedByTag(use, field) }
		added.defaultUses = slices.DeleteFunc(added.defaultUses, isRedundant)
		added.controllerGenUses = slices.DeleteFunc(added.controllerGenUses, isRedundant)
	}
	if len(added.defaultUses) > 0 || len(added.controllerGenUses) > 0 {
		c.rows = append(c.rows, added)
	}
}

// isImpliedByTag reports an optional or required keyword that only repeats the field's json tag.
func isImpliedByTag(use keyword.Use, field *gosource.Field) bool {
	switch use.Name {
	case keyword.Optional:
		return isOmittable(field)
	case keyword.Required:
		return !isOmittable(field) && field.Type.Kind != "ptr"
	}
	return false
}
