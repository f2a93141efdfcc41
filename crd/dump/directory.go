package dump

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
)

// maxConcurrentWrites is independent of the CPU count, because each write blocks on fsync.
const maxConcurrentWrites = 16

// writeDirectory implements -out. If one file is read-only, it changes none.
func (c *command) writeDirectory(files []outputFile) error {
	writes, err := parallel.Map(files, func(file outputFile) (manifest.FileWrite, error) {
		return manifest.PrepareFileWrite(c.resolvePath(file.name), file.content, c.format.keepsHeader)
	})
	if err != nil {
		return err
	}
	_, err = parallel.MapWithLimit(maxConcurrentWrites, writes, func(write manifest.FileWrite) (struct{}, error) {
		return struct{}{}, write.Commit()
	})
	if err != nil {
		return err
	}
	for _, message := range c.describeObsoleteFiles(files) {
		fmt.Fprint(c.stderr, "warning: ", message)
	}
	return nil
}

// checkDirectory implements -check. It prints how the output directory differs from
// files, and returns an error if it does.
func (c *command) checkDirectory(files []outputFile) error {
	differences, err := parallel.Map(files, c.diffFile)
	report := strings.Join(append(differences, c.describeObsoleteFiles(files)...), "")
	if report == "" {
		return err
	}
	fmt.Fprint(c.stdout, report)
	return errors.Join(err, fmt.Errorf("%s is out of date; rerun without -check, and delete any file reported as obsolete",
		c.outputDirectory))
}

// diffFile describes how the stored file differs from file, or returns "".
func (c *command) diffFile(file outputFile) (string, error) {
	path := c.resolvePath(file.name)
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return path + " is missing\n", nil
	}
	if err != nil {
		return "", err
	}
	expected := file.content
	if c.format.keepsHeader {
		expected = manifest.PrependHeader(stored, expected)
	}
	return c.format.diff(path, stored, expected)
}

// describeObsoleteFiles returns a line for each file in the output directory that matches
// the patterns of the format but is not in files.
func (c *command) describeObsoleteFiles(files []outputFile) []string {
	if c.format.getFilePatterns == nil {
		return nil
	}
	var patterns []string
	for _, def := range c.defs {
		patterns = append(patterns, c.format.getFilePatterns(def)...)
	}
	isVisited := map[string]bool{}
	for _, file := range files {
		isVisited[file.name] = true
	}
	var messages []string
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(patterns))) {
		// Glob fails only on a malformed pattern, and checkFileNameParts has validated the names.
		names, _ := fs.Glob(os.DirFS(c.outputDirectory), pattern)
		for _, name := range names {
			if !isVisited[name] {
				messages = append(messages, c.resolvePath(name)+" is obsolete: the set has no such CRD or version\n")
			}
			isVisited[name] = true
		}
	}
	slices.Sort(messages)
	return messages
}

// resolvePath returns the path of the output file with the slash-separated name.
func (c *command) resolvePath(name string) string {
	return filepath.Join(c.outputDirectory, filepath.FromSlash(name))
}
