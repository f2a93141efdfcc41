package gosource

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	// maxFileSize is far above the size of the largest generated API file.
	maxFileSize = 64 << 20

	maxConcurrentFiles = 8
)

// packageFiles locates the source files of one package.
type packageFiles struct {
	fsys                    fs.FS
	directory               string
	importPath, packageName string
	// mainFileName, if set, is included regardless of its build constraints, as "go run gen.go" does.
	mainFileName string
}

// ReadDirectory reads a package from its directory.
func ReadDirectory(directory, importPath, packageName string) (*Package, error) {
	return packageFiles{fsys: os.DirFS(directory), directory: ".", importPath: importPath, packageName: packageName}.loadPackage()
}

func (f packageFiles) loadPackage() (*Package, error) {
	fileSet, files, err := f.parseFiles()
	if err != nil {
		return nil, err
	}
	pkg := &Package{Path: f.importPath, Types: map[string][]*Type{}}
	for _, file := range files {
		reader := fileReader{pkg: pkg, file: file, tokenFile: fileSet.File(file.Package)}
		reader.readDeclarations()
	}
	// Few packages need their constants, so parse again on demand instead of retaining the syntax trees.
	pkg.listConstants = sync.OnceValue(func() []Constant {
		fileSet, files, _ := f.parseFiles() // The same call succeeded above.
		return evaluateConstants(fileSet, files)
	})
	return pkg, nil
}

// parseFiles returns the files of the package that are part of this build, ordered by name.
func (f packageFiles) parseFiles() (*token.FileSet, []*ast.File, error) {
	entries, err := fs.ReadDir(f.fsys, f.directory)
	if err != nil {
		return nil, nil, err
	}
	fileSet := token.NewFileSet()
	files := make([]*ast.File, len(entries))
	var group errgroup.Group
	group.SetLimit(maxConcurrentFiles)
	for i, entry := range entries {
		if !f.isCandidateFile(entry) {
			continue
		}
		group.Go(func() (err error) {
			files[i], err = f.parseFile(fileSet, entry)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	files = slices.DeleteFunc(files, func(file *ast.File) bool { return file == nil || file.Name.Name != f.packageName })
	if len(files) == 0 {
		return nil, nil, fmt.Errorf("found no Go file of package %s", f.packageName)
	}
	return fileSet, files, nil
}

// isCandidateFile excludes, by name alone, the files that declare no type of this program.
func (f packageFiles) isCandidateFile(entry fs.DirEntry) bool {
	name := entry.Name()
	if entry.IsDir() || !strings.HasSuffix(name, ".go") || name == "zz_generated.deepcopy.go" {
		return false
	}
	return !strings.HasSuffix(name, "_test.go") || isUnderTest(f.importPath)
}

// parseFile returns nil for a file that its build constraints exclude.
func (f packageFiles) parseFile(fileSet *token.FileSet, entry fs.DirEntry) (*ast.File, error) {
	name := entry.Name()
	if info, err := entry.Info(); err == nil && info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s has %d bytes, which exceeds the limit of %d MiB", name, info.Size(), maxFileSize>>20)
	}
	content, err := fs.ReadFile(f.fsys, path.Join(f.directory, name))
	if err != nil {
		return nil, err
	}
	if name != f.mainFileName && isExcludedFromBuild(name, content) {
		return nil, nil
	}
	return parser.ParseFile(fileSet, name, content, parser.ParseComments|parser.SkipObjectResolution)
}

// isExcludedFromBuild reports false for a malformed header, so that the parser reports it with a position.
func isExcludedFromBuild(name string, content []byte) bool {
	buildContext := build.Default
	buildContext.BuildTags = getBuildTags()
	buildContext.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
	matches, err := buildContext.MatchFile("", name)
	return err == nil && !matches
}
