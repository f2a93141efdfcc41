package gosource

import (
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"sync"
)

// Source provides the comments of some packages. It is safe for concurrent use.
type Source interface {
	// findPackage returns nil and no error if the source does not cover the package.
	findPackage(importPath, packageName string) (*Package, error)
}

// FindPackage returns the package from the first source that covers it, or nil.
// Sources that run the go command come last. packageName is empty if it is unknown.
func FindPackage(sources []Source, importPath, packageName string) (*Package, error) {
	for _, isGoCommandPass := range []bool{false, true} {
		for i, source := range sources {
			if source == nil {
				return nil, fmt.Errorf("schema.Options.Sources[%d] is nil", i)
			}
			if _, runsGoCommand := source.(*goCommandSource); runsGoCommand != isGoCommandPass {
				continue
			}
			if pkg, err := source.findPackage(importPath, packageName); pkg != nil || err != nil {
				return pkg, err
			}
		}
	}
	return nil, nil
}

// GetPackageName returns the name in the package clause of the named type t.
func GetPackageName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.String(), ".")
	return name
}

// singlePackageSource covers the package that declares one type.
type singlePackageSource struct {
	declaredType reflect.Type
	loadPackage  func() (*Package, error)
}

func (s *singlePackageSource) findPackage(importPath, _ string) (*Package, error) {
	if s.declaredType.PkgPath() == "" {
		return nil, fmt.Errorf("the type argument of schema.Embedded or schema.TagsOnly is %s, which no package declares", s.declaredType)
	}
	if importPath != s.declaredType.PkgPath() {
		return nil, nil
	}
	return s.loadPackage()
}

// TagsOnly covers the package of t as if it had no comments.
func TagsOnly(t reflect.Type) Source {
	loadPackage := func() (*Package, error) {
		return &Package{Path: t.PkgPath(), listConstants: func() []Constant { return nil }}, nil
	}
	return &singlePackageSource{declaredType: t, loadPackage: loadPackage}
}

// Embedded covers the package of t with the files in fsys.
func Embedded(t reflect.Type, fsys fs.FS) Source {
	loadPackage := sync.OnceValues(func() (*Package, error) { return loadEmbeddedPackage(t, fsys) })
	return &singlePackageSource{declaredType: t, loadPackage: loadPackage}
}

func loadEmbeddedPackage(t reflect.Type, fsys fs.FS) (*Package, error) {
	if fsys == nil {
		return nil, fmt.Errorf("schema.Embedded[%s]: fsys is nil", t)
	}
	files := packageFiles{
		fsys:        fsys,
		directory:   findPackageDirectory(fsys, t.PkgPath()),
		importPath:  t.PkgPath(),
		packageName: GetPackageName(t),
	}
	pkg, err := files.loadPackage()
	if err != nil {
		return nil, fmt.Errorf("in the embedded files: %w", err)
	}
	pkg.IsEmbedded = true
	pkg.MismatchFix = "embed every file of the package, as //go:embed *.go does"
	return pkg, nil
}

// findPackageDirectory returns the longest suffix of importPath that is a directory
// with Go files in fsys, or ".". A parent package may have embedded the files.
func findPackageDirectory(fsys fs.FS, importPath string) string {
	for suffix := importPath; suffix != ""; {
		// Glob fails only on a malformed pattern, and an import path has no metacharacters.
		if files, _ := fs.Glob(fsys, suffix+"/*.go"); len(files) > 0 {
			return suffix
		}
		_, suffix, _ = strings.Cut(suffix, "/")
	}
	return "."
}
