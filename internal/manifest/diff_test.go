package manifest

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestDiffFiles_IgnoresFormatting(t *testing.T) {
	for _, stored := range []string{"a: x\nb: 2\n", "# Comment.\r\nb: 2\r\na: 'x'\r\n", `{"b": 2, "a": "x"}`} {
		assert.Equal(t, assert.Must(DiffFiles("crd.yaml", []byte(stored), []byte("a: x\nb: 2\n")))(t), "")
	}
}

func TestDiffFiles_ReturnsUnifiedDiff(t *testing.T) {
	actual := assert.Must(DiffFiles("crd.yaml", []byte("a: 1\n"), []byte("a: 2\n")))(t)
	assert.Equal(t, actual, "--- crd.yaml\n+++ the Go types\n@@ -1,2 +1,2 @@\n ---\n-a: 1\n+a: 2\n")
}

func TestDiffFiles_TruncatesLongDiff(t *testing.T) {
	actual := assert.Must(DiffFiles("crd.yaml", nil, []byte(strings.Repeat("- a\n", 2*maxDiffLines))))(t)
	assert.Equal(t, strings.Count(actual, "\n"), maxDiffLines+1)
	assert.Contains(t, actual, " more lines\n")
}

func TestDiffFiles_NamesMalformedFile(t *testing.T) {
	_, err := DiffFiles("crd.yaml", []byte("a: ["), []byte("a: 1\n"))
	assert.ErrorContains(t, err, "crd.yaml: yaml: line 1")
}

func TestDiffFiles_IsDeterministicForNumberedKeys(t *testing.T) {
	const generated = "p1x: 1\np2: 1\np10: 1000000\n"
	for range 50 {
		assert.Equal(t, assert.Must(DiffFiles("crd.json", []byte(`{"p10": 1e6, "p2": 1, "p1x": 1}`), []byte(generated)))(t), "")
	}
}

func TestDiffText_IgnoresOnlyEncodingAndLineEndings(t *testing.T) {
	assert.Equal(t, assert.Must(DiffText("a", []byte("\uFEFFone\r\ntwo"), []byte("one\ntwo\n")))(t), "")
	assert.Contains(t, assert.Must(DiffText("a", []byte("one\n 2\n"), []byte("one\n2\n")))(t), "\n- 2\n+2\n")
}
