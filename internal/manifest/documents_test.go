package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestReadDocuments_ReturnsNonEmptyDocuments(t *testing.T) {
	for name, text := range map[string]string{
		"separators":      "a: 1\n---\nb: 2\n",
		"empty documents": "---\n# Comment.\n---\na: 1\n---\nnull\n---\nb: 2\n---\n",
		"end markers":     "a: 1\n...\nb: 2\n...\n",
		"directives":      "%YAML 1.1\n---\na: 1\n...\n%YAML 1.1\n%TAG ! tag:example.com,2026:\n---\nb: 2\n",
		"JSON stream":     "{\"a\":1}\n{\"b\":2}\n",
		"flow style":      "{a: 1,}\n--- {b: 2}\n",
	} {
		for form, savedText := range assert.ListSavedForms(text) {
			t.Run(name+", "+form, func(t *testing.T) {
				var actual []string
				for _, document := range assert.Must(ReadDocuments(strings.NewReader(savedText)))(t) {
					actual = append(actual, string(document.JSON))
				}
				assert.Equal(t, actual, []string{`{"a":1}`, `{"b":2}`})
			})
		}
	}
}

func TestReadDocuments_LocatesErrors(t *testing.T) {
	for text, expected := range map[string]string{
		"a: 1\n---\nb: c: d\n":               "line 3: ",
		"a: 1\nb: caf\xe9\n":                 "line 2: encoding: invalid UTF-8",
		"a:\n- b: 1\n  'b': 2\n":             `line 3: duplicate key "b", first on line 2`,
		"a:\n\tb: 1\n":                       "line 2 has a tab or a no-break space",
		"a: 1\nb:\u00A02\nc: 3\n":            "line 2 has a tab or a no-break space",
		"on: 1\nyes: 2\n":                    `line 2: duplicate key "true"`,
		"{\"a\": {\"b\": 1,\n\"b\": 2}}":     `line 2: duplicate key "b"`,
		"{}\n{\"b\": 1,\n\"b\": 2}":          `line 3: invalid JSON at "/b": duplicate`,
		"{\"a\": 1,\n\"b\": [":               "line 2: invalid JSON",
		"a: 1\nb: .inf\n":                    "line 2: JSON cannot represent the number .inf",
		"# Comment.\n%YAML 1.2\n---\na: 1\n": "line 2: Kubernetes reads only YAML 1.1",
	} {
		_, err := ReadDocuments(strings.NewReader(text))
		assert.ErrorContains(t, err, expected)
	}
}

func TestReadDocuments_RecognizesTemplates(t *testing.T) {
	for text, expectedLine := range map[string]int{
		"{{- if .Values.enabled }}\na: 1\n{{- end }}\n":        1,
		"a: 1\nname: {{ .Release.Name }}\n":                    2,
		"a: 1\nnames:\n- {{ .Release.Name }}-webhook\n":        3,
		"labels:\n  {{- include \"labels\" . | nindent 2 }}\n": 2,
	} {
		_, err := ReadDocuments(strings.NewReader(text))
		assert.ErrorContains(t, err, fmt.Sprintf("on line %d suggests a Helm or Go template", expectedLine))
	}
	assert.Must(ReadDocuments(strings.NewReader("description: |\n  {{ .Name }} is replaced.\n")))(t)
}

func TestReadDocuments_LimitsDepth(t *testing.T) {
	newNestedList := func(depth int) *strings.Reader {
		return strings.NewReader(strings.Repeat("[", depth) + strings.Repeat("]", depth))
	}
	assert.Must(ReadDocuments(newNestedList(maxDocumentDepth)))(t)
	_, err := ReadDocuments(newNestedList(maxDocumentDepth + 1))
	assert.ErrorContains(t, err, "line 1: the document nests more than 520 levels")
}

// infiniteReader yields spaces forever.
type infiniteReader struct{}

func (infiniteReader) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = ' '
	}
	return len(buffer), nil
}

func TestReadDocuments_LimitsSize(t *testing.T) {
	_, err := ReadDocuments(infiniteReader{})
	assert.ErrorContains(t, err, "smaller than 128 MiB")
}

func TestMeasureJSONDepth_IgnoresBracketsInStrings(t *testing.T) {
	for data, expected := range map[string]int{`1`: 0, `[[], {"a": []}]`: 3, `["[[\"[["]`: 1, `["\\", []]`: 2} {
		if actual := measureJSONDepth(json.RawMessage(data)); actual != expected {
			t.Errorf("measureJSONDepth(%s) = %d, expected %d", data, actual, expected)
		}
	}
}
