package conversion

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"slices"
	"strconv"

	kjson "sigs.k8s.io/json"
)

// value is a JSON value that is parsed only as deep as conversion needs, so that a subtree which
// both versions share is copied as text. A nil *value is an absent field.
type value struct {
	kind jsontext.Kind
	// isUnpaired is set on a value that was restored from an unpaired entry.
	isUnpaired bool
	// text is valid JSON. It is nil for an object or array that conversion has built.
	text []byte
	// members is nil until an object or array with text is parsed; use listMembers.
	members []member
}

// member is an object member or, with no name, an array item.
type member struct {
	name  []byte
	value *value
	// source is the list item or map value from which this one was converted.
	source *value
}

// newValue wraps valid JSON text. It returns nil for no text.
func newValue(text []byte) *value {
	if len(text) == 0 {
		return nil
	}
	return &value{kind: jsontext.Value(text).Kind(), text: text}
}

func newString(text []byte) *value {
	return newValue(appendQuoted(make([]byte, 0, len(text)+len(text)/4+2), text))
}

// encodeValue is the inverse of decode.
func encodeValue(decoded any) *value {
	text, _ := json.Marshal(decoded) // Decoded JSON is always encodable.
	return newValue(text)
}

func (v *value) hasKind(kind jsontext.Kind) bool {
	return v != nil && v.kind == kind
}

func (v *value) isObject() bool {
	return v.hasKind(jsontext.KindBeginObject)
}

func (v *value) isComposite() bool {
	return v.isObject() || v.hasKind(jsontext.KindBeginArray)
}

// isScalar reports whether v is a string, number or boolean.
func (v *value) isScalar() bool {
	return v != nil && !v.isComposite() && v.kind != jsontext.KindNull
}

// listMembers returns the members of an object or the items of an array.
func (v *value) listMembers() []member {
	if !v.isComposite() {
		return nil
	}
	if v.members == nil && v.text != nil {
		parsed, _ := parseJSON(v.text, completeShape, &arena{}) // The text has been validated.
		v.members = parsed.members
	}
	return v.members
}

// isEmpty reports whether an object or array has no members, without parsing it.
func (v *value) isEmpty() bool {
	if v.text == nil {
		return len(v.members) == 0
	}
	return len(bytes.TrimSpace(v.text[1:len(v.text)-1])) == 0
}

// getMember returns the member of an object, or nil.
func (v *value) getMember(name string) *value {
	if !v.isObject() {
		return nil
	}
	for _, candidate := range v.listMembers() {
		if string(candidate.name) == name {
			return candidate.value
		}
	}
	return nil
}

// replaceMember returns a copy of the object v with one member set or, if replacement is nil, removed.
func (v *value) replaceMember(name string, replacement *value) *value {
	members := make([]member, 0, len(v.listMembers())+1)
	for _, existing := range v.listMembers() {
		if string(existing.name) != name {
			members = append(members, existing)
		}
	}
	if replacement != nil {
		members = append(members, member{name: []byte(name), value: replacement})
	}
	return &value{kind: jsontext.KindBeginObject, members: members}
}

// setMember modifies an object that conversion has built.
func (v *value) setMember(name string, replacement *value) {
	for i := range v.members {
		if string(v.members[i].name) == name {
			v.members[i].value = replacement
			return
		}
	}
	v.members = append(v.members, member{name: []byte(name), value: replacement})
}

// getString returns the content of a string, and nil for any other value.
func (v *value) getString() []byte {
	if !v.hasKind(jsontext.KindString) {
		return nil
	}
	return unquoteString(v.text)
}

// getText returns v as JSON, and nil if v is absent.
func (v *value) getText() []byte {
	switch {
	case v == nil:
		return nil
	case v.text != nil:
		return v.text
	}
	return v.appendText(nil)
}

func (v *value) appendText(output []byte) []byte {
	if v.text != nil {
		return append(output, v.text...)
	}
	output = append(output, byte(v.kind))
	for i, child := range v.members {
		if i > 0 {
			output = append(output, ',')
		}
		if v.isObject() {
			output = append(appendQuoted(output, child.name), ':')
		}
		output = child.value.appendText(output)
	}
	if v.isObject() {
		return append(output, '}')
	}
	return append(output, ']')
}

// decodeUnstructured returns v in the representation of unstructured objects. It fails for a number that overflows float64.
func (v *value) decodeUnstructured() (any, error) {
	switch v.kind {
	case jsontext.KindString:
		return string(v.getString()), nil
	case jsontext.KindNumber:
		if bytes.ContainsAny(v.text, ".eE") {
			return strconv.ParseFloat(string(v.text), 64)
		}
		if integer, err := strconv.ParseInt(string(v.text), 10, 64); err == nil {
			return integer, nil
		}
	}
	var decoded any
	err := kjson.UnmarshalCaseSensitivePreserveInts(v.getText(), &decoded)
	return decoded, err
}

// areEqual ignores the order of members and the notation of numbers and strings.
func areEqual(left, right *value) bool {
	if left == nil || right == nil || left == right {
		return left == right
	}
	if bytes.Equal(left.getText(), right.getText()) {
		return true
	}
	leftDecoded, leftErr := left.decodeUnstructured()
	rightDecoded, rightErr := right.decodeUnstructured()
	if left.kind != right.kind || leftErr != nil || rightErr != nil {
		return false
	}
	if left.isComposite() {
		return bytes.Equal(encodeValue(leftDecoded).text, encodeValue(rightDecoded).text)
	}
	if _, isFloat := rightDecoded.(float64); isFloat {
		leftDecoded, rightDecoded = rightDecoded, leftDecoded
	}
	if integer, isInteger := rightDecoded.(int64); isInteger && leftDecoded == float64(integer) {
		return true
	}
	return leftDecoded == rightDecoded
}

// isZero reports whether v is what Go writes for a zero value.
func (v *value) isZero() bool {
	if v.isComposite() {
		return !slices.ContainsFunc(v.listMembers(), func(child member) bool { return !v.isObject() || !child.value.isZero() })
	}
	return slices.Contains([]string{`""`, "0", "false", "null", `"0s"`}, string(v.text))
}

func appendQuoted[Text []byte | string](output []byte, text Text) []byte {
	output, _ = jsontext.AppendQuote(output, text) // Invalid UTF-8 is replaced, as the API server does.
	return output
}

// unquoteString takes a valid JSON string. The result may alias quoted.
func unquoteString(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	unquoted, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted) // As in appendQuoted.
	return unquoted
}
