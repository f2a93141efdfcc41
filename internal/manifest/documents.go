package manifest

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crdreflect/crdreflect/internal/node"
)

const (
	maxInputSize = 128 << 20
	// maxDocumentDepth allows two JSON levels per schema level (the properties map and the
	// property), plus the CRD and List around the schema.
	maxDocumentDepth = 2*node.MaxNesting + 20
)

// templateActionPattern matches "{{" where a YAML key or value begins.
var templateActionPattern = regexp.MustCompile(`(?m)(^[ \t]*|: +|- +)\{\{`)

// Document is one document of a YAML or JSON stream, or an item of a list in one.
type Document struct {
	// Line is the 1-based line of the input at which JSON begins.
	Line int
	// JSON keeps the line breaks of the input: each key and list item is on its original line.
	JSON json.RawMessage
}

// TemplateError reports input that cannot be parsed and contains a template action.
type TemplateError struct {
	// Line is the line of the first action.
	Line int
	// Text is the whole input.
	Text  string
	Cause error
}

func (e *TemplateError) Error() string {
	return fmt.Sprintf(`%v; the "{{" on line %d suggests a Helm or Go template: render it first, such as with helm template`,
		e.Cause, e.Line)
}

// ReadDocuments returns the non-empty YAML or JSON documents in r, converted to JSON.
// The input must be UTF-8, or UTF-16 with a byte order mark. A duplicate key is an error.
func ReadDocuments(r io.Reader) ([]Document, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	documents, err := parseDocuments(text)
	if err == nil {
		return documents, nil
	}
	if match := templateActionPattern.FindStringIndex(text); match != nil {
		return nil, &TemplateError{Line: findLine(text, match[0]), Text: text, Cause: err}
	}
	return nil, err
}

// parseDocuments parses text as JSON if it looks like JSON, and otherwise as YAML. JSON needs
// its own parser, because YAML has neither surrogate pairs nor unseparated documents.
func parseDocuments(text string) ([]Document, error) {
	isJSONLike := strings.HasPrefix(strings.TrimSpace(text), "{") && !strings.Contains(text, "\n---")
	if !isJSONLike {
		return parseYAMLDocuments(text)
	}
	documents, jsonErr := parseJSONDocuments(text)
	if jsonErr == nil {
		return documents, nil
	}
	// It may be YAML in flow style.
	documents, err := parseYAMLDocuments(text)
	if _, isSyntaxError := errors.AsType[yamlSyntaxError](err); isSyntaxError {
		return nil, jsonErr
	}
	return documents, err
}

func parseJSONDocuments(text string) ([]Document, error) {
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	lines := lineCounter{data: []byte(text), line: 1}
	var documents []Document
	for {
		document, err := readJSONDocument(decoder, &lines)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if syntaxErr, isSyntaxError := errors.AsType[*jsontext.SyntacticError](err); isSyntaxError {
			return nil, fmt.Errorf("line %d: invalid JSON at %q: %w",
				findLine(text, int(syntaxErr.ByteOffset)), syntaxErr.JSONPointer, syntaxErr.Err)
		}
		if err != nil {
			return nil, err
		}
		if measureJSONDepth(document.JSON) > maxDocumentDepth {
			return nil, newDepthError(document.Line)
		}
		if string(document.JSON) != "null" {
			documents = append(documents, document)
		}
	}
}

// readJSONDocument reads the next value from decoder, whose input is lines.data.
func readJSONDocument(decoder *jsontext.Decoder, lines *lineCounter) (Document, error) {
	value, err := decoder.ReadValue()
	if err != nil {
		return Document{}, err
	}
	end := int(decoder.InputOffset())
	start := end - len(value)
	return Document{Line: lines.advanceTo(start), JSON: lines.data[start:end:end]}, nil
}

func newDepthError(line int) error {
	return fmt.Errorf("line %d: the document nests more than %d levels deep", line, maxDocumentDepth)
}

// readText returns the content of r as UTF-8, with LF line endings and no byte order mark.
func readText(r io.Reader) (string, error) {
	decoded := transform.NewReader(io.LimitReader(r, maxInputSize+1), unicode.BOMOverride(encoding.UTF8Validator))
	data, err := io.ReadAll(decoded)
	if err != nil {
		return "", fmt.Errorf("line %d: %w", bytes.Count(data, []byte("\n"))+1, err)
	}
	if len(data) >= maxInputSize {
		return "", fmt.Errorf("the input must be smaller than %d MiB", maxInputSize>>20)
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), nil
}

// measureJSONDepth returns the maximum nesting of objects and arrays in data, which must
// be valid JSON.
func measureJSONDepth(data json.RawMessage) int {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	maxDepth := 0
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return maxDepth
		}
		maxDepth = max(maxDepth, decoder.StackDepth())
	}
}
