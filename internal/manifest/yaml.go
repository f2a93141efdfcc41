package manifest

import (
	"bytes"
	"crypto/rand"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"
)

const documentSeparator = "---\n"

// yaml11NonStringPattern matches the plain scalars that YAML 1.1 resolves by their form to a
// type other than string. The YAML library quotes only those that it can convert itself, so
// not "=", the invalid date 2024-13-01, or a hexadecimal number past 64 bits.
var yaml11NonStringPattern = regexp.MustCompile(`^(` + strings.Join([]string{
	`=`,  // The value key.
	`<<`, // The merge key.
	`[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|[0-9][0-9_]*)`,
	`[-+]?([0-9][0-9_]*\.[0-9_]*|\.[0-9_]+)([eE][-+][0-9]+)?`,
	`[0-9]{4}-[0-9]{2}-[0-9]{2}`,
	`[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt]| +)[0-9]{1,2}:[0-9]{2}:[0-9]{2}(\.[0-9]*)?( *(Z|[-+][0-9]{1,2}(:[0-9]{2})?))?`,
}, "|") + `)$`)

// isYAML11NonString tests the first byte before the pattern, which is slow and which few strings match.
func isYAML11NonString(text string) bool {
	return text != "" && strings.IndexByte("=<+-.0123456789", text[0]) >= 0 && yaml11NonStringPattern.MatchString(text)
}

// MarshalYAMLDocument returns t as one YAML document, formatted as controller-gen does.
// Parsers of YAML 1.1 and of YAML 1.2 read the same values from it.
func (t Tree) MarshalYAMLDocument() ([]byte, error) {
	return marshalYAMLDocument(map[string]any(t))
}

func marshalYAMLDocument(value any) ([]byte, error) {
	converter := yamlConverter{token: "x" + rand.Text()}
	encoded, err := yaml.Marshal(converter.convertValue(value))
	if err != nil {
		return nil, err
	}
	encoded = bytes.ReplaceAll(encoded, []byte(`\0`+converter.token), nil)
	encoded = bytes.ReplaceAll(encoded, []byte(converter.token), nil)
	return append([]byte(documentSeparator), encoded...), nil
}

// yamlConverter prepares JSON values for the YAML library, which has no way to select the
// style of a scalar. A scalar is therefore extended by text that forces the style and that
// is deleted from the output: NUL and the token force quotes, and the token alone prevents them.
type yamlConverter struct {
	// token is random, so no user text contains it.
	token string
}

// convertValue returns a copy of value in which each map is a yaml.MapSlice sorted by compareKeys.
func (c yamlConverter) convertValue(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = c.convertValue(item)
		}
		return items
	case map[string]any:
		entries := make(yaml.MapSlice, len(value))
		for i, key := range slices.SortedFunc(maps.Keys(value), compareKeys) {
			entries[i] = yaml.MapItem{Key: c.convertValue(key), Value: c.convertValue(value[key])}
		}
		return entries
	case string:
		if isYAML11NonString(value) {
			return value + "\x00" + c.token
		}
	case float64:
		// YAML 1.1 reads 1e-05 as a string, because it has no decimal point.
		mantissa, exponent, hasExponent := strings.Cut(strconv.FormatFloat(value, 'g', -1, 64), "e")
		if hasExponent && !strings.Contains(mantissa, ".") {
			return c.token + mantissa + ".0e" + exponent
		}
	}
	return value
}
