package dump_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type documentedSpec struct {
	Size int32 `json:"size" description:"Number of replicas."`
}

func TestMarkdown_IsSameFromTypesAndFromFile(t *testing.T) {
	def := buildCRD[documentedSpec]("Widget")
	directory := writeFiles(t, map[string]string{"widget.yaml": printCRDs(t, def)})
	actual, _ := runCommand(t, newSet(), 0, "-from", directory, "-format", "markdown")
	assert.Equal(t, actual, printCRDs(t, def, "-format", "markdown"))
	assert.Contains(t, actual, "# Widget\n", "Number of replicas.")
}

func TestMarkdown_CheckDetectsStalePage(t *testing.T) {
	set := newSet(buildCRD[documentedSpec]("Widget"))
	directory := t.TempDir()
	runCommand(t, set, 0, "-format", "markdown", "-out", directory)
	path := filepath.Join(directory, "example.com_widgets.md")
	page := readFile(t, path)

	for _, saved := range []string{page, strings.ReplaceAll(page, "\n", "\r\n")} {
		assert.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
		runCommand(t, set, 0, "-format", "markdown", "-out", directory, "-check")
	}
	assert.NoError(t, os.WriteFile(path, []byte(strings.Replace(page, "replicas", "copies", 1)), 0o600))
	stdout, stderr := runCommand(t, set, 1, "-format", "markdown", "-out", directory, "-check")
	assert.Contains(t, stdout+stderr, "Number of copies.", "Number of replicas.")
}
