package keyword

import (
	"fmt"
	"strconv"
	"strings"
)

// tagPair is one key:"value" of a struct tag.
type tagPair struct {
	key, value string
}

// parseStructTag returns the pairs of a struct tag. Where reflect.StructTag would silently
// ignore the rest of the tag, it returns the pairs so far and an error.
func parseStructTag(tag string) ([]tagPair, error) {
	var pairs []tagPair
	for {
		tag = strings.TrimLeft(tag, " ")
		if tag == "" {
			return pairs, nil
		}
		key, rest, _ := strings.Cut(tag, ":")
		quoteIndex := findClosingDoubleQuote(rest)
		if key == "" || strings.ContainsFunc(key, isInvalidKeyRune) || quoteIndex < 0 {
			return pairs, fmt.Errorf(`the struct tag is not of the form key:"value" at %#q, so Go ignores that part`, tag)
		}
		value, err := strconv.Unquote(rest[:quoteIndex+1])
		if err != nil {
			return pairs, fmt.Errorf(`the %s tag is not a valid Go string, so Go ignores it (double each backslash, as in \\d)`, key)
		}
		if key[0] == ',' {
			return pairs, fmt.Errorf("a comma precedes the %s tag, so Go ignores it", key[1:])
		}
		pairs = append(pairs, tagPair{key: key, value: value})
		tag = rest[quoteIndex+1:]
	}
}

func isInvalidKeyRune(r rune) bool { return r <= ' ' || r == '"' || r == 0x7f }

// findClosingDoubleQuote returns the index of the quote that closes the string literal
// at the start of text, or -1.
func findClosingDoubleQuote(text string) int {
	if !strings.HasPrefix(text, `"`) {
		return -1
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i
		}
	}
	return -1
}
