package manifest

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// newAliasChain returns a document with levelCount anchors, each of which is the format
// applied to the alias of the previous one.
func newAliasChain(first, format string, levelCount int) string {
	text := "a0: &a0 " + first + "\n"
	for level := 1; level <= levelCount; level++ {
		text += fmt.Sprintf("a%d: &a%[1]d %s\n", level, strings.ReplaceAll(format, "*", fmt.Sprint("*a", level-1)))
	}
	return text
}

func TestReadDocuments_RejectsAliasExpansionWithinMemoryCap(t *testing.T) {
	const memoryCap = 64 << 20
	longString := strings.Repeat("x", 1<<20)
	for name, text := range map[string]string{
		"long string":    newAliasChain(longString, "["+strings.Repeat("*, ", 5000)+"]", 1),
		"long key":       newAliasChain(longString, "["+strings.Repeat("{* : 1}, ", 5000)+"]", 1),
		"nested lists":   newAliasChain("x", "[*, *, *, *]", 100),
		"empty mappings": newAliasChain("{}", "[*, *]", 21),
		"merges":         newAliasChain("{a: 1}", "{<<: [*, *]}", 100),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ReadDocuments(strings.NewReader(text))
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, "with its aliases expanded, the input must be smaller than 128 MiB")
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > memoryCap {
			t.Errorf("%s: allocated %d MiB, expected at most %d", name, allocated>>20, memoryCap>>20)
		}
	}
}

func TestReadDocuments_SharesAliasLimitBetweenDocuments(t *testing.T) {
	document := "---\n" + newAliasChain("{a: 1}", "{<<: [*, *]}", 14)
	assert.Must(ReadDocuments(strings.NewReader(document)))(t)
	_, err := ReadDocuments(strings.NewReader(strings.Repeat(document, 10)))
	assert.ErrorContains(t, err, "aliases expanded")
}

func TestReadDocuments_RejectsInvalidAliases(t *testing.T) {
	for text, expected := range map[string]string{
		"a: &a [*a]":                     "line 1: the alias *a is inside its own anchor",
		"a: &a {<<: *a}":                 "line 1: the alias *a is inside its own anchor",
		"a: &a 1\n---\nb: *a":            "line 3: the alias *a",
		newAliasChain("x", "[[*]]", 300): "nests more than 520 levels",
	} {
		_, err := ReadDocuments(strings.NewReader(text))
		assert.ErrorContains(t, err, expected)
	}
}
