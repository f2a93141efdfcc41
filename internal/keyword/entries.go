package keyword

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

// tagEntry is one name or name=value in a comma-separated list of keywords.
type tagEntry struct {
	name string
	// rawValue still has its quotes and escapes.
	rawValue string
	hasValue bool
}

// parseEntries splits list at commas, except inside brackets, braces, parentheses or
// single quotes, or after a backslash. On an error it also returns the entries so far.
func parseEntries(list string) ([]tagEntry, *diagnostic.Error) {
	var entries []tagEntry
	for list != "" {
		nameEnd := strings.IndexAny(list, "=,")
		if nameEnd < 0 {
			nameEnd = len(list)
		}
		entry := tagEntry{name: strings.TrimSpace(list[:nameEnd])}
		list, entry.hasValue = strings.CutPrefix(list[nameEnd:], "=")
		if entry.hasValue {
			valueEnd, unclosedBracket := findValueEnd(list, ',')
			if unclosedBracket != 0 {
				cause := fmt.Sprintf("the value of %s has an unclosed %q, so its end is ambiguous", entry.name, unclosedBracket)
				return entries, diagnostic.New(cause, "close it, or put the value in single quotes")
			}
			entry.rawValue = list[:valueEnd]
			list = list[valueEnd:]
		}
		list = strings.TrimPrefix(list, ",")
		if entry != (tagEntry{}) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// splitListItems splits a raw value at semicolons, with the same exceptions as for commas.
// The items are raw values too.
func splitListItems(rawValue string) []string {
	var items []string
	for {
		end, _ := findValueEnd(rawValue, ';')
		item := rawValue[:end]
		if !isSingleQuoted(strings.TrimSpace(item)) {
			item = unescapeSeparator(item, ';')
		}
		items = append(items, item)
		if end == len(rawValue) {
			return items
		}
		rawValue = rawValue[end+1:]
	}
}

// unquoteValue removes the enclosing single quotes of a raw value or, if it has none,
// the backslashes that escape commas.
func unquoteValue(rawValue string) Value {
	if isSingleQuoted(rawValue) {
		return Value{Text: strings.ReplaceAll(rawValue[1:len(rawValue)-1], "''", "'"), Form: Quoted}
	}
	return Value{Text: unescapeSeparator(rawValue, ','), Form: Bare}
}

func isSingleQuoted(text string) bool {
	return len(text) >= 2 && text[0] == '\'' && findClosingSingleQuote(text, 0) == len(text)-1
}

// unescapeSeparator removes the backslash before each separator. Other escapes, such as
// \d in a pattern, are kept.
func unescapeSeparator(text string, separator byte) string {
	var unescaped strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
			if text[i] != separator {
				unescaped.WriteByte('\\')
			}
		}
		unescaped.WriteByte(text[i])
	}
	return unescaped.String()
}

// findValueEnd returns the index of the first separator that is not quoted, escaped or
// bracketed, or len(text). If an unclosed bracket encloses a separator, it also returns
// the outermost such bracket.
func findValueEnd(text string, separator byte) (end int, unclosedBracket byte) {
	var openBrackets []byte
	hasEnclosedSeparator := false
	mayBeJSON := strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
	for i := 0; i < len(text); i++ {
		char := text[i]
		isNested := len(openBrackets) > 0
		switch {
		case char == '\\':
			i++
		case char == separator && !isNested:
			return i, 0
		case char == separator:
			hasEnclosedSeparator = true
		case char == '\'' && !isNested && (i == 0 || !isWordByte(text[i-1])):
			// After a word byte the quote is an apostrophe. An unclosed quote is literal.
			i = max(i, findClosingSingleQuote(text, i))
		case char == '"' && isNested && mayBeJSON:
			i = max(i, findJSONStringEnd(text, i))
		case char == '(' || char == '[' || char == '{':
			openBrackets = append(openBrackets, char)
		case char == ')' || char == ']' || char == '}':
			openBrackets = popBracket(openBrackets, char)
			hasEnclosedSeparator = hasEnclosedSeparator && len(openBrackets) > 0
		}
	}
	if hasEnclosedSeparator {
		return len(text), openBrackets[0]
	}
	return len(text), 0
}

// popBracket removes the bracket that closer matches, if any. It supports regexp character
// classes: in [(] and [)] the parenthesis is a literal.
func popBracket(openBrackets []byte, closer byte) []byte {
	// The limit on opening brackets inside one class keeps parsing linear.
	const maxClassLiterals = 8
	top := len(openBrackets) - 1
	switch {
	case top < 0:
	case closer == ']':
		for i := top; i >= max(0, top-maxClassLiterals); i-- {
			if openBrackets[i] == '[' {
				return openBrackets[:i]
			}
		}
	case closer == ')' && openBrackets[top] == '(', closer == '}' && openBrackets[top] == '{':
		return openBrackets[:top]
	}
	return openBrackets
}

// findClosingSingleQuote returns the index of the quote that closes the one at start, or -1.
// A doubled quote is an escaped quote.
func findClosingSingleQuote(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		if text[i] != '\'' {
			continue
		}
		if i+1 == len(text) || text[i+1] != '\'' {
			return i
		}
		i++
	}
	return -1
}

// findJSONStringEnd returns the index of the quote that closes the JSON string at start. It
// returns -1 unless JSON punctuation surrounds the string, as in the character class ["'].
func findJSONStringEnd(text string, start int) int {
	if !strings.ContainsRune("[{,: ", rune(text[start-1])) {
		return -1
	}
	offset := findClosingDoubleQuote(text[start:])
	end := start + offset
	if offset < 0 || end+1 == len(text) || !strings.ContainsRune("]},: ", rune(text[end+1])) {
		return -1
	}
	return end
}

// isWordByte reports a byte of a letter, a digit, an apostrophe or a non-ASCII rune.
func isWordByte(char byte) bool {
	return char >= utf8.RuneSelf || char == '\'' || unicode.IsLetter(rune(char)) || unicode.IsDigit(rune(char))
}
