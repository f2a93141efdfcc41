package keyword

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/crdreflect/crdreflect/internal/node"
)

// typeSet is a bit set of JSON types.
type typeSet uint8

const (
	stringType typeSet = 1 << iota
	integerType
	numberType
	booleanType
	arrayType
	objectType

	numericTypes = integerType | numberType
	scalarTypes  = stringType | numericTypes | booleanType
	allTypes     = scalarTypes | arrayType | objectType
)

func (s typeSet) intersects(other typeSet) bool { return s&other != 0 }

// String describes the set for an error message, as in "a string or an integer".
func (s typeSet) String() string {
	switch s {
	case numericTypes:
		return "a number"
	case scalarTypes:
		return "a string, number or bool"
	}
	var names []string
	for bit, name := range []string{"a string", "an integer", "a number", "a bool", "a list", "an object"} {
		if s.intersects(1 << bit) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// getNodeTypes returns the types that n declares. An untyped node has all of them.
func getNodeTypes(n *node.Node) typeSet {
	if n.IntOrString {
		return stringType | integerType
	}
	switch n.Type {
	case node.String:
		return stringType
	case node.Integer:
		return integerType
	case node.Number:
		return numberType
	case node.Boolean:
		return booleanType
	case node.Array:
		return arrayType
	case node.Object:
		return objectType
	}
	return allTypes
}

// getAcceptedTypes returns the types of the values that n accepts: a number may be an integer.
func getAcceptedTypes(n *node.Node) typeSet {
	if n.Type == node.Number {
		return numericTypes
	}
	return getNodeTypes(n)
}

// detectJSONType returns the type of a JSON text, or the empty set for null and for invalid JSON.
func detectJSONType(text string) typeSet {
	text = strings.TrimSpace(text)
	if text == "null" || !json.Valid([]byte(text)) {
		return 0
	}
	switch text[0] {
	case '"':
		return stringType
	case '[':
		return arrayType
	case '{':
		return objectType
	case 't', 'f':
		return booleanType
	}
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return integerType
	}
	return numberType
}
