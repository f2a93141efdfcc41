package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

// headerPattern matches the comments at the start of a YAML file or a Helm template, with
// the blank lines and the document separator among them.
var headerPattern = regexp.MustCompile(`^((\s*\n|---[ \t]*\n)*[ \t]*(#.*|\{\{(- )?/\*([^*]|\*+[^*/])*\*+/( -)?\}\}[ \t]*)\n)+(\s*\n)?`)

// PrependHeader returns generated, which is YAML or a Helm template, after the leading
// comments of existing, such as a license.
func PrependHeader(existing, generated []byte) []byte {
	text, err := readText(bytes.NewReader(existing))
	if err != nil {
		return generated // What is not text has no header.
	}
	header := headerPattern.FindString(text + "\n")
	if strings.Contains("\n"+header, "\n---") {
		generated = bytes.TrimPrefix(generated, []byte(documentSeparator))
	}
	return append([]byte(header), generated...)
}

// FileWrite is a write that has been checked but not yet made, so that a caller with several
// files can find every error before it changes one.
type FileWrite struct {
	path        string // With symbolic links resolved.
	content     []byte
	isUnchanged bool
}

// PrepareFileWrite plans to replace the file at path, or the target of the symbolic link at
// path. With keepHeader, it applies [PrependHeader]. Changing a read-only file is an error.
func PrepareFileWrite(path string, content []byte, keepHeader bool) (FileWrite, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if target, err := os.Readlink(path); err == nil {
			return FileWrite{}, fmt.Errorf("%s is a symbolic link to %s, which does not exist; create the target or remove the link",
				path, target)
		}
		return FileWrite{path: path, content: content}, nil
	}
	if err != nil {
		return FileWrite{}, err
	}
	if !info.Mode().IsRegular() {
		return FileWrite{}, fmt.Errorf("%s exists and is not a regular file", path)
	}
	existing, err := os.ReadFile(path)
	if err != nil {
		return FileWrite{}, err
	}
	if keepHeader {
		content = PrependHeader(existing, content)
	}
	if bytes.Equal(existing, content) {
		return FileWrite{isUnchanged: true}, nil
	}
	// Renaming over a file ignores its permissions.
	if info.Mode().Perm()&0o200 == 0 {
		return FileWrite{}, fmt.Errorf("%s is out of date, but read-only; make it writable", path)
	}
	target, err := filepath.EvalSymlinks(path)
	return FileWrite{path: target, content: content}, err
}

// Commit creates the directory if necessary, and replaces the file atomically except on
// Windows. An existing file keeps its permissions, and an unchanged one is not touched.
func (w FileWrite) Commit() error {
	if w.isUnchanged {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(w.path), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(w.path, w.content, 0o644)
}
