package regexpgen

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestGenerateString_MatchesPattern(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, pattern := range []string{`^$`, `^a.c$`, `^[a-z]([-a-z0-9]*[a-z0-9])?$`, `^(\d+|x{2,}){1,3}$`, `^[^/]+/\p{Greek}*$`} {
		generator := assert.Must(New(pattern))(t)
		matcher := regexp.MustCompile(pattern)
		for range 200 {
			if actual := generator.GenerateString(random); !matcher.MatchString(actual) {
				t.Fatalf("%q does not match %s", actual, pattern)
			}
		}
	}
}

func TestGenerateString_ReachesBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	generator := assert.Must(New(`^\d{1,18}$`))(t)
	generated := map[string]bool{}
	for range 5000 {
		generated[generator.GenerateString(random)] = true
	}
	assert.Equal(t, []bool{generated["0"], generated["999999999999999999"]}, []bool{true, true})
}

func TestGenerateString_LimitsLength(t *testing.T) {
	generator := assert.Must(New(`^((((a+)+)+)+){1000}$`))(t)
	assert.Equal(t, len(generator.GenerateString(rand.New(rand.NewPCG(1, 2)))), maxLength)
}

func TestNew_RejectsInvalidPattern(t *testing.T) {
	_, err := New(`(`)
	assert.ErrorContains(t, err, "missing closing )")
}
