package guard

import (
	"fmt"
	"strconv"
	"strings"
)

// buildIntegerPattern returns a pattern for the decimal integers of the given type.
func buildIntegerPattern(signed bool, bits int) string {
	if !signed {
		return `^(` + buildRangePattern(uint64(1)<<bits-1) + `)$`
	}
	limit := uint64(1) << (bits - 1)
	return fmt.Sprintf(`^(-?(%s)|-%d)$`, buildRangePattern(limit-1), limit)
}

// floatLimit is the largest value of a float type in scientific notation.
type floatLimit struct {
	leadingDigit   int
	fractionDigits string
	exponent       uint64
}

var floatLimitsByBits = map[int]floatLimit{
	32: {leadingDigit: 3, fractionDigits: "4028235", exponent: 38},
	64: {leadingDigit: 1, fractionDigits: "7976931348623157", exponent: 308},
}

// buildFloatPattern returns a pattern for numbers that do not overflow a float of the
// given width. Its branches are plain decimals, exponents below the largest, and the
// largest exponent with a limited mantissa.
func buildFloatPattern(bits int) string {
	limit := floatLimitsByBits[bits]
	limitedMantissa := fmt.Sprintf(`[0-%d](\.\d+)?|%d(\.(%s))?`,
		limit.leadingDigit-1, limit.leadingDigit, buildFractionPattern(limit.fractionDigits))
	return fmt.Sprintf(`^-?((0|[1-9]\d{0,20})(\.\d+)?|\d(\.\d+)?[eE](-\d+|\+?(%s))|(%s)[eE]\+?%d)$`,
		buildRangePattern(limit.exponent-1), limitedMantissa, limit.exponent)
}

// buildRangePattern returns an unanchored alternation for the decimal integers from 0
// to maximum, without leading zeros. maximum must be at least 10.
func buildRangePattern(maximum uint64) string {
	digits := strconv.FormatUint(maximum, 10)
	branches := []string{"0", fmt.Sprintf(`[1-9]\d{0,%d}`, len(digits)-2)}
	// A smaller number of the same length shares a prefix, and then has a lower digit.
	for i := range len(digits) {
		lowestDigit := byte('0')
		if i == 0 {
			lowestDigit = '1'
		}
		if digits[i] > lowestDigit {
			branches = append(branches, fmt.Sprintf(`%s[%c-%c]\d{%d}`, digits[:i], lowestDigit, digits[i]-1, len(digits)-i-1))
		}
	}
	branches = append(branches, digits)
	return strings.Join(branches, "|")
}

// buildFractionPattern returns an unanchored alternation for the digits after a decimal
// point whose value is at most 0.maximumDigits.
func buildFractionPattern(maximumDigits string) string {
	firstDigit := maximumDigits[0]
	suffix := "0*"
	if len(maximumDigits) > 1 {
		suffix = "(" + buildFractionPattern(maximumDigits[1:]) + ")?"
	}
	if firstDigit == '0' {
		return "0" + suffix
	}
	return fmt.Sprintf(`[0-%c]\d*|%c%s`, firstDigit-1, firstDigit, suffix)
}
