package manifest

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
	"strconv"
	"strings"
)

// LineIndex is a tree with the line of every key and list item of a document.
type LineIndex struct {
	line     int
	children map[string]*LineIndex
}

// IndexLines scans d once, for any number of calls to [LineIndex.FindLine].
func (d Document) IndexLines() *LineIndex {
	index := &LineIndex{}
	index.addValue(jsontext.NewDecoder(bytes.NewBuffer(d.JSON)), &lineCounter{data: d.JSON, line: d.Line})
	return index
}

// FindLine returns the line of a field path such as spec.ports[0].name. If the document
// lacks that field, it returns the line of the closest ancestor.
func (index *LineIndex) FindLine(path string) int {
	for segment := range splitPath(path) {
		child, found := index.children[segment]
		if !found {
			break
		}
		index = child
	}
	return index.line
}

// addValue indexes the next value of decoder. The reads cannot fail, because a Document is valid JSON.
func (index *LineIndex) addValue(decoder *jsontext.Decoder, lines *lineCounter) {
	token, _ := decoder.ReadToken()
	if index.line == 0 {
		index.line = lines.advanceTo(int(decoder.InputOffset())) // The value has no key.
	}
	switch token.Kind() {
	case '[':
		for i := 0; decoder.PeekKind() != ']'; i++ {
			index.addChild(strconv.Itoa(i), 0).addValue(decoder, lines)
		}
	case '{':
		for decoder.PeekKind() != '}' {
			key, _ := decoder.ReadToken()
			index.addChild(key.String(), lines.advanceTo(int(decoder.InputOffset()))).addValue(decoder, lines)
		}
	default:
		return
	}
	_, _ = decoder.ReadToken() // The closing bracket.
}

// addChild returns the node for key. A key with dots is split as [LineIndex.FindLine] splits a path.
func (index *LineIndex) addChild(key string, line int) *LineIndex {
	child := &LineIndex{} // No path reaches a key without segments.
	for segment := range splitPath(key) {
		if index.children == nil {
			index.children = map[string]*LineIndex{}
		}
		if index.children[segment] == nil {
			index.children[segment] = &LineIndex{line: line}
		}
		child = index.children[segment]
		index = child
	}
	child.line = line
	return child
}

// splitPath gives the two spellings of a map key, a.b and a[b], the same segments.
func splitPath(path string) iter.Seq[string] {
	return strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}

// lineCounter converts non-decreasing offsets in data to lines, in linear total time.
type lineCounter struct {
	data         []byte
	offset, line int
}

func (c *lineCounter) advanceTo(offset int) int {
	c.line += bytes.Count(c.data[c.offset:offset], []byte("\n"))
	c.offset = offset
	return c.line
}

// findLine returns the 1-based line of the byte at offset.
func findLine(text string, offset int) int {
	return 1 + strings.Count(text[:offset], "\n")
}
