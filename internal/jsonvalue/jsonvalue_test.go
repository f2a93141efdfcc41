package jsonvalue

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func mustParse(t *testing.T, text string) any {
	t.Helper()
	return assert.Must(Parse([]byte(text)))(t)
}

func TestIsEmpty_MatchesZeroAndEmptyValues(t *testing.T) {
	for text, expected := range map[string]bool{
		`null`: true, `false`: true, `0`: true, `0.0`: true, `""`: true, `[]`: true, `{}`: true,
		`true`: false, `0.5`: false, `"0"`: false, `[null]`: false, `{"a":null}`: false,
	} {
		assert.Equal(t, IsEmpty(mustParse(t, text)), expected)
	}
}

func TestFormat_TruncatesAtRuneBoundary(t *testing.T) {
	assert.Equal(t, Format("ééé", 5), `"ééé"`)
	assert.Equal(t, Format("ééé", 3), `"éé…`)
}
