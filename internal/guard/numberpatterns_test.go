package guard

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"testing"
)

func TestBuildIntegerPattern_MatchesStrconv(t *testing.T) {
	for _, bits := range []int{8, 16, 32, 64} {
		signedPattern := regexp.MustCompile(buildIntegerPattern(true, bits))
		unsignedPattern := regexp.MustCompile(buildIntegerPattern(false, bits))
		half := new(big.Int).Lsh(big.NewInt(1), uint(bits-1))
		for _, center := range []*big.Int{new(big.Int), half, new(big.Int).Neg(half), new(big.Int).Lsh(half, 1)} {
			for offset := int64(-300); offset <= 300; offset++ {
				text := new(big.Int).Add(center, big.NewInt(offset)).String()
				_, signedErr := strconv.ParseInt(text, 10, bits)
				_, unsignedErr := strconv.ParseUint(text, 10, bits)
				if signedPattern.MatchString(text) != (signedErr == nil) || unsignedPattern.MatchString(text) != (unsignedErr == nil) {
					t.Fatalf("the patterns for %d bits disagree with strconv on %s", bits, text)
				}
			}
		}
	}
}

func TestBuildFloatPattern_RejectsOverflow(t *testing.T) {
	for bits, limit := range floatLimitsByBits {
		pattern := regexp.MustCompile(buildFloatPattern(bits))
		texts := []string{fmt.Sprintf("%d.%se+%d", limit.leadingDigit, limit.fractionDigits, limit.exponent)}
		for exponent := limit.exponent - 1; exponent <= limit.exponent+1; exponent++ {
			for thousandths := 1000; thousandths < 10000; thousandths += 7 {
				texts = append(texts, fmt.Sprintf("-%.3fe%d", float64(thousandths)/1000, exponent))
			}
		}
		for _, text := range texts {
			if _, err := strconv.ParseFloat(text, bits); pattern.MatchString(text) != (err == nil) {
				t.Fatalf("the pattern for %d bits disagrees with strconv on %s", bits, text)
			}
		}
	}
}
