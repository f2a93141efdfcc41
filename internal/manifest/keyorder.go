package manifest

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// tokenClass is the class of a token in a map key. The constants are in sort order.
type tokenClass int

const (
	symbolToken tokenClass = iota
	numberToken
	letterToken
)

// compareKeys orders map keys token by token: symbols first, then numbers by value,
// then letters.
//
// This is the YAML library's order, and so controller-gen's, with one exception. The
// library puts p10 before p1x, which makes its order cyclic (p2 < p10 < p1x < p2) and
// its output dependent on map iteration order.
func compareKeys(left, right string) int {
	for left != "" && right != "" {
		leftToken, leftClass := scanToken(left)
		rightToken, rightClass := scanToken(right)
		switch {
		case leftClass != rightClass:
			return cmp.Compare(leftClass, rightClass)
		case leftToken == rightToken:
			left = left[len(leftToken):]
			right = right[len(rightToken):]
		case leftClass == numberToken:
			return compareNumbers(leftToken, rightToken)
		default:
			return cmp.Compare(leftToken, rightToken)
		}
	}
	return cmp.Compare(len(left), len(right))
}

// compareNumbers orders digit strings of any length by value, and equal values by their
// number of leading zeros.
func compareNumbers(left, right string) int {
	leftDigits := strings.TrimLeft(left, "0")
	rightDigits := strings.TrimLeft(right, "0")
	return cmp.Or(
		cmp.Compare(len(leftDigits), len(rightDigits)),
		cmp.Compare(leftDigits, rightDigits),
		cmp.Compare(len(left), len(right)),
	)
}

// scanToken returns the first token of key: a run of ASCII digits, or a single rune.
func scanToken(key string) (string, tokenClass) {
	first, size := utf8.DecodeRuneInString(key)
	switch {
	case '0' <= first && first <= '9':
		digitCount := len(key) - len(strings.TrimLeft(key, "0123456789"))
		return key[:digitCount], numberToken
	case unicode.IsLetter(first):
		return key[:size], letterToken
	default:
		return key[:size], symbolToken
	}
}
