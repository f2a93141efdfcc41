package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	kjson "sigs.k8s.io/json"
)

const maxDiffLines = 200

// DiffFiles returns a unified diff from stored, the content of the file name, to
// generated. It compares data, so it returns "" for files that differ only in line
// endings, comments, key order or quoting. The diff is truncated to 200 lines.
func DiffFiles(name string, stored, generated []byte) (string, error) {
	if bytes.Equal(stored, generated) {
		return "", nil
	}
	canonicalStored, err := canonicalizeYAML(stored)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	canonicalGenerated, err := canonicalizeYAML(generated)
	if err != nil {
		return "", err
	}
	return formatDiff(name, canonicalStored, canonicalGenerated), nil
}

// DiffText is like [DiffFiles] for files that are not data. It ignores only the encoding, the line
// endings, and blank lines at the start and the end.
func DiffText(name string, stored, generated []byte) (string, error) {
	text, err := readText(bytes.NewReader(stored))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return formatDiff(name, trimBlankLines([]byte(text)), trimBlankLines(generated)), nil
}

func trimBlankLines(text []byte) []byte {
	return slices.Concat(bytes.Trim(text, "\n"), []byte("\n"))
}

func formatDiff(name string, stored, generated []byte) string {
	output := diff.Diff(name, stored, "the Go types", generated)
	// The first line, "diff OLD NEW", only repeats the header.
	_, unifiedDiff, _ := strings.Cut(string(output), "\n")
	lines := strings.SplitAfter(unifiedDiff, "\n")
	if len(lines) <= maxDiffLines {
		return unifiedDiff
	}
	return strings.Join(lines[:maxDiffLines], "") + fmt.Sprintf("… and %d more lines\n", len(lines)-maxDiffLines)
}

// canonicalizeYAML re-encodes the YAML or JSON documents in data as YAML with sorted keys.
func canonicalizeYAML(data []byte) ([]byte, error) {
	documents, err := ReadDocuments(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var canonical []byte
	for _, document := range documents {
		var value any
		if err := kjson.UnmarshalCaseSensitivePreserveInts(document.JSON, &value); err != nil {
			return nil, fmt.Errorf("line %d: %w", document.Line, err)
		}
		// Encoding once more gives 1e6 and 1000000 the same type.
		value, err := convertThroughJSON(value)
		if err != nil {
			return nil, err
		}
		encoded, err := marshalYAMLDocument(value)
		if err != nil {
			return nil, err
		}
		canonical = append(canonical, encoded...)
	}
	return canonical, nil
}
