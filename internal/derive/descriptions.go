package derive

import (
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "..."

// newDescriptionTruncator returns the function that applies the description limits of
// Options, or nil if there are none.
func (w *walker) newDescriptionTruncator(rootType reflect.Type) func(description string, declaringType reflect.Type) string {
	if w.options.MaxDescriptionLength == 0 && w.options.MaxImportedDescriptionLength == 0 {
		return nil
	}
	rootPackage := GetDeclaredType(rootType).PkgPath()
	isImported := func(t reflect.Type) bool {
		return t != nil && t.PkgPath() != rootPackage && t.PkgPath() != objectPackage && !w.isFirstPartyType(t)
	}
	return func(description string, declaringType reflect.Type) string {
		if isImported(declaringType) {
			description = truncateDescription(description, w.options.MaxImportedDescriptionLength)
		}
		return truncateDescription(description, w.options.MaxDescriptionLength)
	}
}

// truncateDescription cuts text to at most maxBytes: after a sentence if possible, or
// else after a word. A maxBytes of 0 means no limit, and a negative one removes the text.
func truncateDescription(text string, maxBytes int) string {
	if maxBytes < 0 {
		return ""
	}
	if maxBytes == 0 || len(text) <= maxBytes {
		return text
	}
	for end := maxBytes; end > 0; end-- {
		if isSentenceEnd(text, end) {
			return text[:end]
		}
	}

	end := maxBytes - len(ellipsis)
	if end <= 0 {
		return ""
	}
	if spaceIndex := strings.LastIndexAny(text[:end+1], " \t\n"); spaceIndex > 0 {
		end = spaceIndex
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return strings.TrimSpace(text[:end]) + ellipsis
}

// isSentenceEnd reports whether a sentence ends just before text[index].
func isSentenceEnd(text string, index int) bool {
	return strings.IndexByte(".!?", text[index-1]) >= 0 && unicode.IsSpace(rune(text[index]))
}
