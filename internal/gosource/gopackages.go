package gosource

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// goCommandSource reads each package from the directory that "go list" reports.
type goCommandSource struct {
	// mainFilePath is the absolute path of a source file of package main, or "" if unknown.
	mainFilePath string

	// mutex guards the maps, whose keys are import paths.
	mutex          sync.Mutex
	listedPackages map[string]*packages.Package
	loaders        map[string]packageLoader
}

// packageLoader parses a package on the first call and returns the same result afterwards.
type packageLoader func() (*Package, error)

// GoPackages covers every package that the go command finds from the working directory.
func GoPackages() Source {
	return &goCommandSource{
		mainFilePath:   findMainFile(),
		listedPackages: map[string]*packages.Package{},
		loaders:        map[string]packageLoader{},
	}
}

// findMainFile searches the call stack, since a program such as "go run gen.go" has no import path.
func findMainFile() string {
	programCounters := make([]uintptr, 64)
	count := runtime.Callers(0, programCounters)
	frames := runtime.CallersFrames(programCounters[:count])
	for {
		frame, hasMore := frames.Next()
		if strings.HasPrefix(frame.Function, "main.") && filepath.IsAbs(frame.File) {
			return frame.File
		}
		if !hasMore {
			return ""
		}
	}
}

func (s *goCommandSource) findPackage(importPath, packageName string) (*Package, error) {
	// The loader runs outside the lock, so that packages are parsed concurrently.
	loadPackage := s.getLoader(importPath, packageName)
	return loadPackage()
}

func (s *goCommandSource) getLoader(importPath, packageName string) packageLoader {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.loaders[importPath] == nil {
		s.loaders[importPath] = s.newLoader(importPath, packageName)
	}
	return s.loaders[importPath]
}

func (s *goCommandSource) newLoader(importPath, packageName string) packageLoader {
	files, moduleVersion, locateErr := s.locateFiles(importPath, packageName)
	return sync.OnceValues(func() (*Package, error) {
		if locateErr != nil {
			return nil, fmt.Errorf("the go command cannot find the package: %w", locateErr)
		}
		pkg, err := files.loadPackage()
		if err != nil {
			return nil, err
		}
		pkg.Version = moduleVersion
		pkg.MismatchFix = "build the program again, and run it inside its module"
		return pkg, nil
	})
}

func (s *goCommandSource) locateFiles(importPath, packageName string) (files packageFiles, moduleVersion string, err error) {
	files = packageFiles{directory: ".", importPath: importPath, packageName: packageName}
	if importPath == "main" && s.mainFilePath != "" {
		files.fsys = os.DirFS(filepath.Dir(s.mainFilePath))
		files.mainFileName = filepath.Base(s.mainFilePath)
		return files, "", nil
	}
	listed, err := s.listPackage(importPath)
	if err != nil {
		return packageFiles{}, "", err
	}
	files.fsys = os.DirFS(listed.Dir)
	files.packageName = cmp.Or(packageName, listed.Name)
	return files, getListedVersion(listed), nil
}

// getListedVersion returns the released version of the package's module, or "".
func getListedVersion(listed *packages.Package) string {
	if listed.Module == nil || listed.Module.Replace != nil {
		return ""
	}
	return listed.Module.Version
}

func (s *goCommandSource) listPackage(importPath string) (*packages.Package, error) {
	if importPath == "main" {
		importPath = getMainPackage()
	} else if isUnderTest(importPath) {
		importPath = strings.TrimSuffix(importPath, "_test")
	}
	if s.listedPackages[importPath] == nil {
		if err := s.runGoList(importPath); err != nil {
			return nil, err
		}
	}
	listed := s.listedPackages[importPath]
	switch {
	case listed != nil && listed.Dir != "":
		return listed, nil
	case listed != nil && len(listed.Errors) > 0:
		return nil, listed.Errors[0]
	}
	return nil, fmt.Errorf("go list %s reports no directory", importPath)
}

// runGoList also caches the package's dependencies, so that one run usually serves a whole kind.
func (s *goCommandSource) runGoList(importPath string) error {
	config := newListConfig(packages.NeedName | packages.NeedFiles | packages.NeedModule | packages.NeedImports | packages.NeedDeps)
	roots, err := packages.Load(config, "pattern="+importPath)
	if err != nil {
		return err
	}
	for listed := range packages.Postorder(roots) {
		s.listedPackages[listed.PkgPath] = listed
	}
	return nil
}

func newListConfig(mode packages.LoadMode) *packages.Config {
	return &packages.Config{Mode: mode, BuildFlags: []string{"-tags=" + strings.Join(getBuildTags(), ",")}}
}
