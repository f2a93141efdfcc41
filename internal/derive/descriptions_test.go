package derive

import (
	"testing"
	"unicode/utf8"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestTruncateDescription_PrefersSentenceThenWord(t *testing.T) {
	const text = "Version 1.5 is old. Use another one."
	for maxBytes, expected := range map[int]string{
		-1: "", 0: text, len(text): text, 30: "Version 1.5 is old.", 15: "Version 1.5...", 6: "Ver...", 3: "",
	} {
		assert.Equal(t, truncateDescription(text, maxBytes), expected)
	}
}

func TestTruncateDescription_KeepsValidUTF8WithinLimit(t *testing.T) {
	const text = "Größenbeschränkung 日本語の説明。 End."
	for maxBytes := 1; maxBytes <= len(text); maxBytes++ {
		if actual := truncateDescription(text, maxBytes); len(actual) > maxBytes || !utf8.ValidString(actual) {
			t.Errorf("maxBytes %d: got %q", maxBytes, actual)
		}
	}
}
