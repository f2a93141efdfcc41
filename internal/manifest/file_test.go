package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestPrependHeader_KeepsLeadingCommentsOnce(t *testing.T) {
	const generated = "---\na: 2\n"
	for existing, expected := range map[string]string{
		"":                                  generated,
		"\xff# Binary.\n":                   generated,
		"---\na: 1\n# Later.\n":             generated,
		"# Only.":                           "# Only.\n" + generated,
		"# One.\n\n  # Two.\n\na: 1\n":      "# One.\n\n  # Two.\n\n" + generated,
		"\uFEFF# One.\r\n---\r\na: 1\r\n":   "# One.\n" + generated,
		"---\n# Inside.\na: 1\n":            "---\n# Inside.\na: 2\n",
		"{{/*\nLicense.\n*/}}\n---\na: 1\n": "{{/*\nLicense.\n*/}}\n" + generated,
	} {
		actual := PrependHeader([]byte(existing), []byte(generated))
		assert.Equal(t, string(actual), expected)
		assert.Equal(t, string(PrependHeader(actual, []byte(generated))), expected)
	}
}

func TestFileWrite_WritesTargetOfSymbolicLink(t *testing.T) {
	target := filepath.Join(t.TempDir(), "target.yaml")
	link := filepath.Join(t.TempDir(), "link.yaml")
	assert.NoError(t, os.Symlink(target, link))
	_, err := PrepareFileWrite(link, []byte("new"), false)
	assert.ErrorContains(t, err, "link.yaml is a symbolic link", "does not exist")

	assert.NoError(t, os.WriteFile(target, []byte("old"), 0o600))
	assert.NoError(t, assert.Must(PrepareFileWrite(link, []byte("new"), false))(t).Commit())
	assert.Equal(t, assert.Must(os.Readlink(link))(t), target)
	assert.Equal(t, string(assert.Must(os.ReadFile(target))(t)), "new")
	assert.Equal(t, assert.Must(os.Stat(target))(t).Mode(), fs.FileMode(0o600))
}

func TestPrepareFileWrite_RejectsChangeToReadOnlyFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "crd.yaml")
	assert.NoError(t, os.WriteFile(path, []byte("old"), 0o400))
	assert.NoError(t, assert.Must(PrepareFileWrite(path, []byte("old"), false))(t).Commit())
	_, err := PrepareFileWrite(path, []byte("new"), false)
	assert.ErrorContains(t, err, "read-only")
	_, err = PrepareFileWrite(filepath.Dir(path), nil, false)
	assert.ErrorContains(t, err, "not a regular file")
}
