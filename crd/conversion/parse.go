package conversion

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"sync"
)

// shape selects the objects and arrays whose members the parser records. Everything else is
// validated and kept as text, so the input is scanned once. A nil *shape selects nothing.
type shape struct {
	properties map[string]*shape
	// element applies to array items, and to object members that are not in properties.
	element *shape
}

// completeShape selects every level. Parsing one level at a time would make a recursive traversal quadratic in the depth.
var completeShape = func() *shape {
	complete := &shape{}
	complete.element = complete
	return complete
}()

// addProperty returns the shape of a property, which it adds if necessary.
func (s *shape) addProperty(name string) *shape {
	if s.properties == nil {
		s.properties = map[string]*shape{}
	}
	if s.properties[name] == nil {
		s.properties[name] = &shape{}
	}
	return s.properties[name]
}

// addField selects the descendants of f that conversion visits. s is the shape of f.
func (s *shape) addField(f *field) {
	for _, property := range f.properties {
		if property.isTraversed() {
			s.addProperty(property.name).addField(property)
		}
	}
	if f.element != nil && f.element.isTraversed() {
		if s.element == nil {
			s.element = &shape{}
		}
		s.element.addField(f.element)
	}
}

type parser struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
	input   []byte
	// pending holds the members of the objects and arrays that are still open.
	pending []member
	arena   *arena
}

// arena allocates the values and members of one parse in chunks.
type arena struct {
	values  []value
	members []member
}

// allocateSlice returns count elements from chunk, which it first replaces by a larger one if necessary.
// The elements may hold stale data.
func allocateSlice[T any](chunk *[]T, count int) []T {
	const minChunkLength, maxChunkLength = 8, 1 << 16
	if *chunk == nil || len(*chunk)+count > cap(*chunk) {
		*chunk = make([]T, 0, max(count, minChunkLength, min(2*cap(*chunk), maxChunkLength)))
	}
	start := len(*chunk)
	*chunk = (*chunk)[:start+count]
	return (*chunk)[start : start+count : start+count]
}

// reuseChunks makes the last chunks available again. All values of the arena must be unused.
func (a *arena) reuseChunks() {
	a.values = a.values[:0]
	a.members = a.members[:0]
}

var parsers = sync.Pool{New: func() any { return &parser{} }}

// parseJSON validates input, and returns a value that aliases it.
func parseJSON(input []byte, selection *shape, storage *arena) (*value, error) {
	p := parsers.Get().(*parser)
	defer p.returnToPool()
	p.arena = storage
	p.input = input
	p.buffer = *bytes.NewBuffer(input) // The decoder reads a bytes.Buffer without copying it.
	p.decoder.Reset(&p.buffer, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	parsed, err := p.parseValue(selection)
	if err != nil {
		return nil, err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("unexpected data after the top-level JSON value")
	}
	return parsed, nil
}

// returnToPool drops the references to the input, and returns p to the pool.
func (p *parser) returnToPool() {
	p.input = nil
	p.buffer = bytes.Buffer{}
	p.decoder.Reset(&p.buffer)
	p.arena = nil
	clear(p.pending)
	p.pending = p.pending[:0]
	parsers.Put(p)
}

func (p *parser) parseValue(selection *shape) (*value, error) {
	parsed := &allocateSlice(&p.arena.values, 1)[0]
	*parsed = value{}
	if selection != nil {
		parsed.kind = p.decoder.PeekKind()
		if parsed.isComposite() {
			return parsed, p.parseMembers(parsed, selection)
		}
	}
	text, err := p.readText()
	parsed.kind = jsontext.Value(text).Kind()
	parsed.text = text
	return parsed, err
}

func (p *parser) parseMembers(parent *value, selection *shape) error {
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	startOffset := p.decoder.InputOffset() - 1
	firstIndex := len(p.pending)
	for !isClosingKind(p.decoder.PeekKind()) {
		var name []byte
		childSelection := selection.element
		if parent.isObject() {
			quoted, err := p.readText()
			if err != nil {
				return err
			}
			name = unquoteString(quoted)
			if property := selection.properties[string(name)]; property != nil {
				childSelection = property
			}
		}
		child, err := p.parseValue(childSelection)
		if err != nil {
			return err
		}
		p.pending = append(p.pending, member{name: name, value: child})
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	parent.text = p.input[startOffset:p.decoder.InputOffset()]
	parent.members = allocateSlice(&p.arena.members, len(p.pending)-firstIndex)
	copy(parent.members, p.pending[firstIndex:])
	clear(p.pending[firstIndex:])
	p.pending = p.pending[:firstIndex]
	return nil
}

// readText returns the next value as a slice of the input, which outlives the decoder's own buffer.
func (p *parser) readText() ([]byte, error) {
	text, err := p.decoder.ReadValue()
	endOffset := int(p.decoder.InputOffset())
	return p.input[endOffset-len(text) : endOffset : endOffset], err
}

func isClosingKind(kind jsontext.Kind) bool {
	return kind == jsontext.KindEndObject || kind == jsontext.KindEndArray
}
