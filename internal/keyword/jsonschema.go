package keyword

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// ParseJSON parses one member of a JSON Schema object, such as "minimum": 1. The caller
// handles the members that contain schemas, such as properties.
func ParseJSON(key string, value json.RawMessage, origin diagnostic.Origin) ([]Use, []Diagnostic) {
	if isIgnoredMember(key, value) {
		return nil, nil
	}
	name, value := translateMember(key, value)
	if def := definitionsByName[name]; def == nil || def.isFieldOnly {
		return nil, []Diagnostic{{Error: newUnsupportedError(key), Origin: origin}}
	}
	uses, err := parseJSONArgument(name, value, origin)
	if err != nil {
		return nil, []Diagnostic{{Error: diagnostic.New(fmt.Sprintf("%s: %v", key, err), ""), Origin: origin}}
	}
	return uses, nil
}

// isIgnoredMember reports the members that describe the document and constrain no value.
func isIgnoredMember(key string, value json.RawMessage) bool {
	switch key {
	case "$schema", "$id", "$anchor", "$comment", "$defs", "definitions", "contentMediaType":
		return true
	case "contentEncoding":
		return string(value) != `"base64"`
	}
	return false
}

// translateMember returns the keyword and the argument that are equivalent to a member.
func translateMember(key string, value json.RawMessage) (name string, argument json.RawMessage) {
	switch key {
	case "contentEncoding":
		return "format", json.RawMessage(`"byte"`)
	case "const":
		return Enum, json.RawMessage("[" + string(value) + "]")
	case "examples":
		// A CRD holds one example. A value that has none is reported as unsupported.
		if examples, _ := UnmarshalStrict[[]json.RawMessage](value); len(examples) > 0 {
			return "example", examples[0]
		}
	}
	return cmp.Or(keywordsByExtension[key], key), value
}

// parseJSONArgument returns the uses of the keyword name that a JSON argument declares.
func parseJSONArgument(name string, argument json.RawMessage, origin diagnostic.Origin) ([]Use, error) {
	def := definitionsByName[name]
	switch {
	case name == Rule:
		return parseJSONRules(argument, origin)
	case name == Enum:
		return parseJSONEnum(argument, origin)
	case name == ExternalDocs:
		docs, err := UnmarshalStrict[apiextensionsv1.ExternalDocumentation](argument)
		return []Use{NewUse(origin, name, docs.URL, docs.Description)}, err
	case def.takesInstance:
		return []Use{{Name: name, Values: []Value{{Text: string(argument), Form: JSON}}, Origin: origin}}, nil
	case def.takesSeveralValues() && bytes.HasPrefix(argument, []byte("[")):
		texts, err := UnmarshalStrict[[]string](argument)
		return []Use{NewUse(origin, name, texts...)}, err
	case bytes.HasPrefix(argument, []byte(`"`)):
		text, err := UnmarshalStrict[string](argument)
		return []Use{NewUse(origin, name, text)}, err
	}
	return []Use{NewUse(origin, name, string(argument))}, nil
}

func parseJSONRules(argument json.RawMessage, origin diagnostic.Origin) ([]Use, error) {
	rules, err := UnmarshalStrict[[]apiextensionsv1.ValidationRule](argument)
	var uses []Use
	for _, rule := range rules {
		uses = append(uses, Use{Name: Rule, Rule: &node.Rule{ValidationRule: rule}, Origin: origin})
	}
	return uses, err
}

func parseJSONEnum(argument json.RawMessage, origin diagnostic.Origin) ([]Use, error) {
	values, err := UnmarshalStrict[[]json.RawMessage](argument)
	use := Use{Name: Enum, Origin: origin}
	for _, value := range values {
		// The server rejects null for any enum, even one that lists it.
		if string(value) != "null" {
			use.Values = append(use.Values, Value{Text: string(value), Form: JSON})
		}
	}
	return []Use{use}, err
}

// UnmarshalStrict decodes data into a T. Unknown and duplicate members are errors.
func UnmarshalStrict[T any](data []byte) (T, error) {
	var value T
	strictErrors, err := kjson.UnmarshalStrict(data, &value)
	if err == nil && len(strictErrors) > 0 {
		err = strictErrors[0]
	}
	return value, err
}
