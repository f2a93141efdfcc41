package objectgen

import (
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	schemanode "github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/objectgen/regexpgen"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// celTokenPattern captures the body of a quoted string, a number or an identifier. It need
// not be exact, since the validator checks every value that is derived from a token.
var celTokenPattern = regexp.MustCompile(`[rR]?(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")|(-?\d+(?:\.\d+)?)|([A-Za-z_]\w*)`)

// ruleHints guide the search for a value that satisfies the rules and unions of a node.
type ruleHints struct {
	// names has the identifiers in the rules, and the property names in the unions.
	names map[string]bool
	// literals has the strings and numbers in the rules, and values near them.
	literals []any
	strings  []string
}

// listCreateRules returns the rules of schema that the server evaluates on create.
func listCreateRules(schema *apiextensionsv1.JSONSchemaProps) []apiextensionsv1.ValidationRule {
	return slices.DeleteFunc(slices.Clone(schema.XValidations), func(rule apiextensionsv1.ValidationRule) bool {
		if rule.OptionalOldSelf != nil && *rule.OptionalOldSelf {
			return false
		}
		return schemanode.UsesOldSelf(rule.Rule)
	})
}

func collectRuleHints(schema *apiextensionsv1.JSONSchemaProps) ruleHints {
	hints := ruleHints{names: map[string]bool{}}
	for _, rule := range listCreateRules(schema) {
		hints.addTokens(rule.Rule)
	}
	for _, branch := range listSubschemas(schema)[1:] {
		schemapath.Walk(branch, "", func(_ string, constrained *apiextensionsv1.JSONSchemaProps) bool {
			for _, name := range slices.Concat(constrained.Required, schemapath.ListPropertyNames(constrained)) {
				hints.names[name] = true
			}
			hints.literals = slices.Concat(hints.literals, listDeclaredValues(constrained), listValuesNearBounds(constrained))
			return true
		})
	}
	return hints
}

func (h *ruleHints) addTokens(rule string) {
	for _, match := range celTokenPattern.FindAllStringSubmatch(rule, -1) {
		token, body, digits, identifier := match[0], match[1]+match[2], match[3], match[4]
		switch {
		case identifier != "":
			h.names[identifier] = true
		case digits != "":
			h.addNumber(digits)
		case token[0] == 'r' || token[0] == 'R':
			h.addString(body)
		default:
			h.addString(strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`).Replace(body))
		}
	}
}

func (h *ruleHints) addString(text string) {
	h.literals = append(h.literals, text)
	h.strings = append(h.strings, text)
}

// addNumber also adds strings, since the rule may compare the number with a length.
func (h *ruleHints) addNumber(digits string) {
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return
	}
	for _, neighbor := range listNeighbors(number) {
		h.literals = append(h.literals, neighbor)
		if length, isInteger := neighbor.(int64); isInteger && length >= 0 && length <= maxRepeatedLength {
			h.literals = append(h.literals, strings.Repeat("a", int(length)), base64.StdEncoding.EncodeToString(make([]byte, length)))
		}
	}
}

// mentionsProperty reports whether a rule or a union may refer to the property name.
func (h *ruleHints) mentionsProperty(name string) bool {
	escaped, _ := schemanode.EscapeCELName(name) // It is empty for a name that CEL cannot refer to.
	return h.names[name] || h.names[escaped]
}

// generateCandidate returns a literal, or a string for startsWith, endsWith, contains or matches.
// There must be a literal.
func (h *ruleHints) generateCandidate(random *rand.Rand) any {
	if len(h.strings) == 0 {
		return pickItem(random, h.literals)
	}
	text := pickItem(random, h.strings)
	switch random.IntN(8) {
	case 0:
		return text + pickItem(random, []string{"a", "example.com"})
	case 1:
		return "a" + text
	case 2:
		return text + "a" + pickItem(random, h.strings)
	case 3, 4:
		if pattern, err := regexpgen.New(text); err == nil {
			return pattern.GenerateString(random)
		}
	}
	return pickItem(random, h.literals)
}
