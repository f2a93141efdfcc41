package objectgen

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/objectgen/regexpgen"
)

const (
	// A constrained leaf gets up to randomValueCount fixed values from maxRandomCandidates random ones.
	randomValueCount    = 8
	maxRandomCandidates = 300
)

// leaf generates the values of a scalar or a free-form node.
type leaf struct {
	schema   *apiextensionsv1.JSONSchemaProps
	validate valueValidator
	patterns []*regexpgen.Generator
	hints    ruleHints
	// values are accepted, the simplest first. The first emptyValueCount of them are empty.
	values          []any
	emptyValueCount int
	// lastErrors explain why values is empty.
	lastErrors field.ErrorList
}

func newLeaf(schema *apiextensionsv1.JSONSchemaProps, random *rand.Rand) (*leaf, error) {
	validate, err := newValueValidator(schema)
	if err != nil {
		return nil, err
	}
	l := &leaf{schema: schema, validate: validate, hints: collectRuleHints(schema)}
	for _, subschema := range listSubschemas(schema) {
		if subschema.Pattern == "" {
			continue
		}
		pattern, err := regexpgen.New(subschema.Pattern)
		if err != nil {
			return nil, err
		}
		l.patterns = append(l.patterns, pattern)
	}
	l.collectValues(random)
	return l, nil
}

func (l *leaf) collectValues(random *rand.Rand) {
	seen := map[string]bool{}
	addIfAccepted := func(value any) {
		text := jsonvalue.Encode(value)
		if !seen[text] && l.isAccepted(value) {
			l.values = append(l.values, value)
		}
		seen[text] = true
	}
	for _, value := range slices.Concat(ListBoundaryValues(), listDeclaredValues(l.schema), listValuesNearBounds(l.schema)) {
		addIfAccepted(value)
	}
	isConstrained := l.schema.Format != "" || len(l.patterns)+len(l.hints.names) > 0
	if isConstrained {
		for _, value := range slices.Concat(formattedStrings, l.hints.literals) {
			addIfAccepted(value)
		}
	}
	if len(l.schema.Enum) == 0 && (isConstrained || len(l.values) < randomValueCount) {
		expectedCount := len(l.values) + randomValueCount
		for attempt := 0; attempt < maxRandomCandidates && len(l.values) < expectedCount; attempt++ {
			addIfAccepted(l.generateCandidate(random))
		}
	}

	slices.SortStableFunc(l.values, func(left, right any) int { return cmp.Compare(measureComplexity(left), measureComplexity(right)) })
	for _, value := range l.values {
		if jsonvalue.IsEmpty(value) {
			l.emptyValueCount++
		}
	}
}

func measureComplexity(value any) int {
	if jsonvalue.IsEmpty(value) {
		return 0
	}
	return len(jsonvalue.Encode(value))
}

func (l *leaf) isAccepted(value any) bool {
	if value == nil && !l.schema.Nullable {
		return false // The server would replace it by the default.
	}
	errs := l.validate(value)
	if len(errs) > 0 && (l.lastErrors == nil || errs[0].Type != field.ErrorTypeTypeInvalid) {
		l.lastErrors = errs
	}
	return len(errs) == 0
}

// pickValue returns an accepted value. It favors the empty ones, which Go treats specially.
func (l *leaf) pickValue(random *rand.Rand) (value any, found bool) {
	if len(l.values) == 0 {
		return nil, false
	}
	choice := random.IntN(4)
	if choice == 0 && l.emptyValueCount > 0 {
		return l.values[random.IntN(l.emptyValueCount)], true
	}
	if choice == 1 && len(l.schema.Enum) == 0 {
		if candidate := l.generateCandidate(random); l.isAccepted(candidate) {
			return candidate, true
		}
	}
	return pickItem(random, l.values), true
}

// generateCandidate returns a random scalar, which the schema may reject.
func (l *leaf) generateCandidate(random *rand.Rand) any {
	switch {
	case l.schema.Type == "boolean":
		return random.IntN(2) == 0
	case len(l.hints.literals) > 0 && random.IntN(2) == 0:
		return l.hints.generateCandidate(random)
	case l.schema.Type == "integer" || l.schema.Type == "number":
		return l.generateNumber(random)
	case len(l.patterns) > 0:
		return l.fitLength(pickItem(random, l.patterns).GenerateString(random), random)
	}
	letters := make([]byte, 1+random.IntN(8))
	for i := range letters {
		letters[i] = byte('a' + random.IntN(26))
	}
	return l.fitLength(string(letters), random)
}

// fitLength truncates text to maxLength, or repeats one of its runes to reach minLength.
func (l *leaf) fitLength(text string, random *rand.Rand) string {
	minLength, maxLength := resolveRange(l.schema.MinLength, l.schema.MaxLength)
	runes := []rune(text)
	if len(runes) > 0 && len(runes) < minLength {
		index := random.IntN(len(runes))
		runes = slices.Insert(runes, index, slices.Repeat(runes[index:index+1], minLength-len(runes))...)
	}
	return string(runes[:min(len(runes), maxLength)])
}

// generateNumber returns a number near the lower bound, or else the upper bound, or else zero.
func (l *leaf) generateNumber(random *rand.Rand) any {
	step := 1.0
	if l.schema.MultipleOf != nil {
		step = *l.schema.MultipleOf
	}
	lower, upper := math.Inf(-1), math.Inf(1)
	if l.schema.Minimum != nil {
		lower = *l.schema.Minimum
	}
	if l.schema.Maximum != nil {
		upper = *l.schema.Maximum
	}
	width := 1000 * step
	start := max(lower, min(0, upper-width))
	number := start + random.Float64()*(min(upper, start+width)-start)
	if l.schema.Type == "integer" || l.schema.MultipleOf != nil {
		number = math.Round(number/step) * step
	}
	return normalizeNumber(number)
}

func pickItem[T any](random *rand.Rand, items []T) T {
	return items[random.IntN(len(items))]
}
