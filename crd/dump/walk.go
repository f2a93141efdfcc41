package dump

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
)

var manifestExtensions = []string{".yaml", ".yml", ".json"}

// inputObject is an object with the file that it was read from.
type inputObject struct {
	manifest.Object
	path string
	// isFromDirectory means that the user named a directory, which may hold unrelated files.
	isFromDirectory bool
}

func (o inputObject) formatPosition() string {
	return fmt.Sprintf("%s:%d", o.path, o.Line)
}

// readObjects returns the objects in the file at path, or in the manifest files below the
// directory at path. In a directory it skips the templates that contain none of keywords.
// On an error it also returns the objects of the other files.
func readObjects(path string, keywords []string) ([]inputObject, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readObjectFile(path, false)
	}
	walker := directoryWalker{isVisited: map[string]bool{}}
	if err := walker.visitPath(path); err != nil {
		return nil, err
	}
	objectsByFile, err := parallel.Map(walker.filePaths, func(filePath string) ([]inputObject, error) {
		objects, err := readObjectFile(filePath, true)
		template, isTemplate := errors.AsType[*manifest.TemplateError](err)
		if isTemplate && !slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(template.Text, keyword) }) {
			return nil, nil
		}
		return objects, err
	})
	return slices.Concat(objectsByFile...), err
}

func readObjectFile(path string, isFromDirectory bool) ([]inputObject, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	objects, err := manifest.ReadObjects(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	inputs := make([]inputObject, len(objects))
	for i, object := range objects {
		inputs[i] = inputObject{Object: object, path: path, isFromDirectory: isFromDirectory}
	}
	return inputs, nil
}

// directoryWalker lists manifest files in lexical order. Unlike filepath.WalkDir it follows
// symbolic links, so it tracks their targets to list each file once and to stop at cycles.
type directoryWalker struct {
	isVisited map[string]bool
	filePaths []string
}

func (w *directoryWalker) visitPath(path string) error {
	hasManifestExtension := slices.Contains(manifestExtensions, strings.ToLower(filepath.Ext(path)))
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) && !hasManifestExtension {
		return nil // A broken link to an unrelated file.
	}
	if err != nil {
		return err
	}
	isManifestFile := hasManifestExtension && info.Mode().IsRegular()
	if !isManifestFile && !info.IsDir() {
		return nil
	}
	target, err := resolveSymbolicLinks(path)
	if err != nil || w.isVisited[target] {
		return err
	}
	w.isVisited[target] = true
	if isManifestFile {
		w.filePaths = append(w.filePaths, path)
		return nil
	}
	return w.visitDirectory(path)
}

func (w *directoryWalker) visitDirectory(path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if err := w.visitPath(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func resolveSymbolicLinks(path string) (string, error) {
	absolutePath, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolutePath)
}
