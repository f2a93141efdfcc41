package manifest

import (
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	documentEndPattern = regexp.MustCompile(`\n\.\.\.(\s|$)`)
	// invalidSpacePattern matches a tab or a no-break space in indentation, or the latter after a key.
	invalidSpacePattern = regexp.MustCompile(`(?m)^ *[\t\x{A0}]|:\x{A0}`)

	// yaml11Booleans are the plain scalars that Kubernetes reads as booleans, and YAML 1.2 as strings.
	yaml11Booleans = map[string]bool{
		"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
		"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
	}
)

// yamlSyntaxError is an error of the parser, as opposed to one in converting its result.
type yamlSyntaxError struct{ error }

// parseYAMLDocuments gives the values that kubectl's YAML library gives. That library is not
// used, because it reports no lines and expands aliases without a limit on their size.
func parseYAMLDocuments(text string) ([]Document, error) {
	if offset := strings.Index("\n"+text, "\n%YAML 1.2"); offset >= 0 {
		return nil, fmt.Errorf("line %d: Kubernetes reads only YAML 1.1; remove the directive %%YAML 1.2", findLine(text, offset))
	}
	// The parser requires "---" after the document end marker, which YAML 1.2 does not.
	decoder := yaml.NewDecoder(strings.NewReader(documentEndPattern.ReplaceAllString(text, "\n---$1")))
	budget := aliasBudget{remainingSize: maxInputSize - len(text)}
	var documents []Document
	for {
		var documentNode yaml.Node
		err := decoder.Decode(&documentNode)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, yamlSyntaxError{explainSyntaxError(err, text)}
		}
		root := documentNode.Content[0]
		if err := budget.chargeDocument(root); err != nil {
			return nil, err
		}
		writer := jsonWriter{line: root.Line}
		if err := writer.writeNode(root); err != nil {
			return nil, err
		}
		if string(writer.output) != "null" {
			documents = append(documents, Document{Line: root.Line, JSON: writer.output})
		}
	}
}

// explainSyntaxError adds the likely cause of err if that is invisible in an editor.
func explainSyntaxError(err error, text string) error {
	match := invalidSpacePattern.FindStringIndex(text)
	if match == nil {
		return err
	}
	return fmt.Errorf("%w; line %d has a tab or a no-break space where YAML requires a space", err, findLine(text, match[0]))
}

// jsonWriter converts YAML nodes to JSON, and keeps each node on its line. The content of an
// alias stays on the line of the alias.
type jsonWriter struct {
	output []byte
	line   int
}

func (w *jsonWriter) advanceToLine(line int) {
	for ; w.line < line; w.line++ {
		w.output = append(w.output, '\n')
	}
}

func (w *jsonWriter) writeNode(node *yaml.Node) error {
	w.advanceToLine(node.Line)
	switch node.Kind {
	case yaml.AliasNode:
		return w.writeNode(node.Alias)
	case yaml.SequenceNode:
		return w.writeSequence(node)
	case yaml.MappingNode:
		return w.writeMapping(node)
	default:
		encoded, err := convertScalar(node)
		w.output = append(w.output, encoded...)
		return err
	}
}

func (w *jsonWriter) writeSequence(sequence *yaml.Node) error {
	w.output = append(w.output, '[')
	for i, item := range sequence.Content {
		if i > 0 {
			w.output = append(w.output, ',')
		}
		if err := w.writeNode(item); err != nil {
			return err
		}
	}
	w.output = append(w.output, ']')
	return nil
}

func (w *jsonWriter) writeMapping(mapping *yaml.Node) error {
	entries, err := appendEntries(nil, mapping)
	if err != nil {
		return err
	}
	w.output = append(w.output, '{')
	for i, entry := range removeOverriddenEntries(entries) {
		if i > 0 {
			w.output = append(w.output, ',')
		}
		w.advanceToLine(entry.line)
		w.output = append(w.output, entry.quotedKey...)
		w.output = append(w.output, ':')
		if err := w.writeNode(entry.value); err != nil {
			return err
		}
	}
	w.output = append(w.output, '}')
	return nil
}

type mappingEntry struct {
	quotedKey string // A JSON string.
	line      int
	value     *yaml.Node
}

// appendEntries appends the entries of mapping, with each merge key replaced by the entries
// that it merges.
func appendEntries(entries []mappingEntry, mapping *yaml.Node) ([]mappingEntry, error) {
	linesByKey := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag == "!!merge" {
			merged, err := appendMergedEntries(entries, value)
			if err != nil {
				return nil, err
			}
			entries = merged
			continue
		}
		quotedKey, err := convertKey(key)
		if err != nil {
			return nil, err
		}
		if firstLine, isDuplicate := linesByKey[quotedKey]; isDuplicate {
			return nil, fmt.Errorf(`line %d: duplicate key %s, first on line %d; remove one, or separate two objects with "---"`,
				key.Line, quotedKey, firstLine)
		}
		linesByKey[quotedKey] = key.Line
		entries = append(entries, mappingEntry{quotedKey: quotedKey, line: key.Line, value: value})
	}
	return entries, nil
}

// appendMergedEntries appends the entries that the value of a merge key refers to.
func appendMergedEntries(entries []mappingEntry, value *yaml.Node) ([]mappingEntry, error) {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	// In a list of mappings, the first takes precedence.
	for _, source := range slices.Backward(sources) {
		mapping := resolveAlias(source)
		if mapping.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("line %d: the value of the merge key << must be a mapping or a list of mappings", source.Line)
		}
		merged, err := appendEntries(entries, mapping)
		if err != nil {
			return nil, err
		}
		entries = merged
	}
	return entries, nil
}

// removeOverriddenEntries keeps the last entry of each key. As in kubectl, a merge key
// therefore overrides the keys above it.
func removeOverriddenEntries(entries []mappingEntry) []mappingEntry {
	lastIndexes := make(map[string]int, len(entries))
	for i, entry := range entries {
		lastIndexes[entry.quotedKey] = i
	}
	kept := entries[:0]
	for i, entry := range entries {
		if lastIndexes[entry.quotedKey] == i {
			kept = append(kept, entry)
		}
	}
	return kept
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// convertKey returns key as a JSON string. A number or a boolean becomes its JSON text.
func convertKey(key *yaml.Node) (string, error) {
	scalar := resolveAlias(key)
	if scalar.Kind != yaml.ScalarNode || scalar.Tag == "!!null" {
		return "", fmt.Errorf("line %d: a key must be a string, not null, a list or a mapping", key.Line)
	}
	encoded, err := convertScalar(scalar)
	if err != nil {
		return "", err
	}
	if encoded[0] == '"' {
		return string(encoded), nil
	}
	return `"` + string(encoded) + `"`, nil
}

func convertScalar(scalar *yaml.Node) ([]byte, error) {
	isPlain := scalar.Style == 0
	if value, isBoolean := yaml11Booleans[scalar.Value]; isBoolean && (isPlain || scalar.Tag == "!!bool") {
		return json.Marshal(value)
	}
	if scalar.Tag == "!!str" || scalar.Tag == "!!timestamp" {
		return jsontext.AppendQuote(nil, scalar.Value)
	}
	var value any
	if err := scalar.Decode(&value); err != nil {
		return nil, fmt.Errorf("line %d: %w", scalar.Line, err)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("line %d: JSON cannot represent the number %s; quote it if it is a string", scalar.Line, scalar.Value)
	}
	return encoded, nil
}
