// Package regexpgen generates random strings that match a regular expression.
package regexpgen

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
)

const (
	// maxLength is the number of bytes after which a string is truncated.
	maxLength = 4096
	// maxExtraRepeats limits a repetition that has no upper bound.
	maxExtraRepeats = 12
	// maxRuneOffset keeps the runes of a wide range, such as that of [^a], near its start.
	maxRuneOffset = 200
)

// Generator generates strings for one pattern. It is safe for concurrent use.
type Generator struct {
	expression *syntax.Regexp
}

// New returns a Generator for pattern, which is in RE2 syntax.
func New(pattern string) (*Generator, error) {
	expression, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return &Generator{expression: expression}, nil
}

// GenerateString returns a string that is biased toward the bounds of character ranges and
// repetitions. Empty-width assertions such as \b are ignored, so some results may not match.
func (g *Generator) GenerateString(random *rand.Rand) string {
	builder := stringBuilder{random: random, boundBias: random.IntN(4)}
	builder.writeExpression(g.expression)
	return builder.text.String()
}

type stringBuilder struct {
	random *rand.Rand
	text   strings.Builder
	// boundBias is the probability, in thirds, that pickInRange returns a bound.
	boundBias int
}

// pickInRange returns a number from minimum to maximum inclusive.
func (b *stringBuilder) pickInRange(minimum, maximum int) int {
	switch {
	case b.random.IntN(3) >= b.boundBias:
		return minimum + b.random.IntN(maximum-minimum+1)
	case b.random.IntN(4) == 0:
		return minimum
	}
	return maximum
}

func (b *stringBuilder) writeExpression(expression *syntax.Regexp) {
	switch expression.Op {
	case syntax.OpLiteral:
		b.text.WriteString(string(expression.Rune))
	case syntax.OpCharClass:
		b.writeRuneInRanges(expression.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.writeRuneInRanges([]rune{' ', '~'})
	case syntax.OpAlternate:
		b.writeExpression(expression.Sub[b.random.IntN(len(expression.Sub))])
	default:
		for range b.pickInRange(getRepeatRange(expression)) {
			for _, child := range expression.Sub {
				if b.text.Len() < maxLength {
					b.writeExpression(child)
				}
			}
		}
	}
}

// writeRuneInRanges takes pairs of a first and a last rune.
func (b *stringBuilder) writeRuneInRanges(ranges []rune) {
	if len(ranges) == 0 {
		return
	}
	index := 2 * b.random.IntN(len(ranges)/2)
	first, last := int(ranges[index]), int(ranges[index+1])
	b.text.WriteRune(rune(b.pickInRange(first, min(last, first+maxRuneOffset))))
}

func getRepeatRange(expression *syntax.Regexp) (minimum, maximum int) {
	switch expression.Op {
	case syntax.OpQuest:
		return 0, 1
	case syntax.OpStar:
		return 0, maxExtraRepeats
	case syntax.OpPlus:
		return 1, maxExtraRepeats
	case syntax.OpRepeat:
		if expression.Max < 0 {
			return expression.Min, expression.Min + maxExtraRepeats
		}
		return expression.Min, expression.Max
	}
	return 1, 1
}
