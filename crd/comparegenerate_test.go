package crd_test

import (
	"maps"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	kjson "sigs.k8s.io/json"
)

// This file generates the schemas and values of the differential tests of Compare. All come
// from small sets, so that values often lie on the boundary of a keyword.

// jsonObject is a schema or an object in decoded form.
type jsonObject = map[string]any

func parseJSONList(text string) []any {
	var values []any
	if err := kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), &values); err != nil {
		panic(err)
	}
	return values
}

// keywordGroup lists alternative values of related keywords. Each is an object to merge into a schema.
type keywordGroup []any

func newKeywordGroup(text string) keywordGroup { return parseJSONList(text) }

func newRuleGroup(rules ...string) keywordGroup {
	var group keywordGroup
	for _, rule := range append(rules, "self == oldSelf") {
		group = append(group, jsonObject{"x-kubernetes-validations": []any{jsonObject{"rule": rule}}})
	}
	return append(group, newKeywordGroup(`[
		{"x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "m", "reason": "FieldValueForbidden"}]},
		{"x-kubernetes-validations": [{"rule": "oldSelf.hasValue() || self != self", "optionalOldSelf": true}]}]`)...)
}

var (
	commonKeywords = []keywordGroup{
		newKeywordGroup(`[{"nullable": true}]`),
		newKeywordGroup(`[{"description": "d"}, {"title": "t"}, {"example": 1}, {"externalDocs": {"url": "https://example.com"}}]`),
	}
	numberKeywords = []keywordGroup{
		newKeywordGroup(`[{"minimum": -1e19}, {"minimum": -3e9}, {"minimum": -1.5, "exclusiveMinimum": true}, {"minimum": -1}, {"minimum": 0},
			{"minimum": 1}, {"minimum": 1, "exclusiveMinimum": true}, {"minimum": 1.2, "exclusiveMinimum": true}, {"minimum": 1.5}]`),
		newKeywordGroup(`[{"maximum": -1.5}, {"maximum": -1.2, "exclusiveMaximum": true}, {"maximum": 1},
			{"maximum": 2, "exclusiveMaximum": true},
			{"maximum": 1.5, "exclusiveMaximum": true}, {"maximum": 100}, {"maximum": 3e9}, {"maximum": 9223372036854775807}, {"maximum": 1e39}]`),
		newKeywordGroup(`[{"multipleOf": 0.5}, {"multipleOf": 1}, {"multipleOf": 2}, {"multipleOf": 2.5}, {"multipleOf": 4}, {"multipleOf": 5}]`),
		newKeywordGroup(`[{"format": "int32"}, {"format": "int64"}, {"format": "float"}, {"format": "double"}, {"format": "date"}]`),
		newKeywordGroup(`[{"enum": [0]}, {"enum": [0, 1]}, {"enum": [1, 2]}, {"enum": [1, 1.5]}]`),
		newKeywordGroup(`[{"default": 0}, {"default": 1}]`),
		newKeywordGroup(`[{"not": {"minimum": 2}}, {"not": {"anyOf": [{"minimum": 2}, {"maximum": 0}]}}, {"allOf": [{"minimum": 1}]}]`),
		newRuleGroup("self > 0", "type(self) == int", "self / 2 == 0"),
	}
	stringKeywords = []keywordGroup{
		newKeywordGroup(`[{"minLength": 0}, {"minLength": 1}, {"minLength": 2}]`),
		newKeywordGroup(`[{"maxLength": 0}, {"maxLength": 2}, {"maxLength": 30}]`),
		newKeywordGroup(`[{"pattern": "^a"}, {"pattern": "h$"}]`),
		newKeywordGroup(`[{"format": "duration"}, {"format": "date"}, {"format": "date-time"}, {"format": "byte"},
			{"format": "password"}, {"format": "int64"}, {"format": "k8s-short-name"}]`),
		newKeywordGroup(`[{"enum": ["a"]}, {"enum": ["a", ""]}, {"enum": ["1h", "60m"]}]`),
		newKeywordGroup(`[{"default": ""}, {"default": "a"}]`),
		newKeywordGroup(`[{"allOf": [{"pattern": "a"}]}, {"allOf": [{"pattern": "a"}, {"minLength": 2}]},
			{"anyOf": [{"pattern": "a"}]}, {"anyOf": [{"pattern": "a"}, {"minLength": 2}]},
			{"oneOf": [{"pattern": "a"}]}, {"oneOf": [{"pattern": "a"}, {"minLength": 2}]},
			{"oneOf": [{"pattern": "a"}, {"minLength": 2}, {"pattern": "a"}]}]`),
		newRuleGroup("size(self) < 4", "string(self) != '1h'", "type(self) != string"),
	}
	keywordsByType = map[string][]keywordGroup{
		"string":  stringKeywords,
		"integer": numberKeywords,
		"number":  numberKeywords,
		"boolean": {newKeywordGroup(`[{"enum": [true]}]`), newKeywordGroup(`[{"default": false}, {"default": true}]`), newRuleGroup("self")},
		"": slices.Concat(numberKeywords[:3], stringKeywords[:3], []keywordGroup{
			newKeywordGroup(`[{"format": "int32"}, {"format": "int64"}, {"format": "date"}, {"format": "password"}]`),
			newKeywordGroup(`[{"enum": [1, "a"]}, {"enum": [1, "a", null]}]`),
			newKeywordGroup(`[{"default": 0}, {"default": "a"}]`),
			newKeywordGroup(`[{"anyOf": [{"type": "integer"}, {"type": "string"}]}]`),
			newRuleGroup("type(self) == int"),
		}),
		"array": {
			newKeywordGroup(`[{"minItems": 0}, {"minItems": 1}, {"minItems": 2}]`),
			newKeywordGroup(`[{"maxItems": 1}, {"maxItems": 2}]`),
			newKeywordGroup(`[{"x-kubernetes-list-type": "atomic"}, {"x-kubernetes-list-type": "set"},
				{"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"]}]`),
			newKeywordGroup(`[{"default": []}]`),
			newRuleGroup("size(self) < 2", "size(self) < 2 || self[0] == self[1]"),
		},
		"object": {
			newKeywordGroup(`[{"minProperties": 1}, {"minProperties": 2}]`),
			newKeywordGroup(`[{"maxProperties": 1}, {"maxProperties": 2}]`),
			newKeywordGroup(`[{"required": ["a"]}, {"required": ["a", "b"]}]`),
			newKeywordGroup(`[{"x-kubernetes-map-type": "atomic"}, {"x-kubernetes-map-type": "granular"}]`),
			newKeywordGroup(`[{"default": {}}, {"enum": [{}, {"a": "a"}]}]`),
			newKeywordGroup(`[{"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"not": {"required": ["a"]}},
				{"allOf": [{"properties": {"a": {"enum": ["a", 1]}}}]}]`),
			newRuleGroup("self.all(key, size(self[key]) < 3)", "size(self) < 2",
				"!has(self.a)", "has(self.a) != has(self.b)", "!has(self.a) || self.a == oldSelf.a", "type(self.a) != string"),
		},
	}

	scalarValues = parseJSONList(`[
		"", "a", "ab", "A_", "1h", "60m", "2024-01-02", "2024-01-02T00:00:00Z", "2024-01-02T01:00:00+01:00", "YWJj",
		-3000000000, -2, -1, 0, 1, 2, 4, 5, 100, 3000000000, -1.5, -1.25, 0.5, 1.25, 1.5, 2.5, 1e30, true, false]`)
	freeFormValues = parseJSONList(`[null, "a", 1, 1.5, true, {}, {"z": {"z": 1}}, {"z": null}, [], [null], [1], [{"z": 1}], [[{"z": 1}]]]`)
	metadataValues = parseJSONList(`[{}, {"name": "a"}, {"name": "abc", "labels": {"a": "abc"}}, {"z": 1}]`)

	scalarSchemas = parseJSONList(`[{"type": "string"}, {"type": "integer"}, {"type": "number"}, {"type": "boolean"},
		{"x-kubernetes-int-or-string": true}, {"x-kubernetes-preserve-unknown-fields": true},
		{"x-kubernetes-preserve-unknown-fields": true, "nullable": true}]`)
	metadataSchemas = parseJSONList(`[{"type": "object"}, {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
		{"type": "object", "properties": {"name": {"type": "string"}}},
		{"type": "object", "properties": {"labels": {"type": "object", "additionalProperties": {"type": "string"}}}}]`)
)

// generator generates schemas, mutations of them, and values.
type generator struct {
	random *rand.Rand
	// isStructureOnly omits the keywords that constrain a value of the right type.
	isStructureOnly bool
	// isRoot generates the schemas of whole objects, instead of those of a spec.
	isRoot bool
}

func pickElement[T any](g *generator, elements []T) T {
	return elements[g.random.IntN(len(elements))]
}

func (g *generator) isChosen(oneIn int) bool { return g.random.IntN(oneIn) == 0 }

func (g *generator) copyAnyOf(values []any) any {
	return runtime.DeepCopyJSONValue(pickElement(g, values))
}

func listKeywordGroups(schema jsonObject) []keywordGroup {
	schemaType, _ := schema["type"].(string)
	return slices.Concat(commonKeywords, keywordsByType[schemaType])
}

// setKeywords replaces the keywords of group in schema with alternative, which may be nil.
func setKeywords(schema jsonObject, group keywordGroup, alternative any) {
	for _, other := range group {
		for keyword := range other.(jsonObject) {
			delete(schema, keyword)
		}
	}
	keywords, _ := alternative.(jsonObject)
	maps.Copy(schema, runtime.DeepCopyJSON(keywords))
}

func (g *generator) generateSchema(depth int) jsonObject {
	var schema jsonObject
	switch {
	case depth == 0 || g.isChosen(4):
		schema = g.copyAnyOf(scalarSchemas).(jsonObject)
	case g.isChosen(5):
		schema = jsonObject{"type": "array", "items": g.generateSchema(depth - 1)}
	case g.isChosen(4):
		schema = jsonObject{"type": "object", "additionalProperties": g.generateSchema(depth - 1)}
	default:
		schema = jsonObject{"type": "object", "properties": jsonObject{"a": g.generateSchema(depth - 1), "b": g.generateSchema(0)}}
	}
	for g.isChosen(3) {
		g.mutateStructure(schema)
	}
	for !g.isStructureOnly && g.isChosen(2) {
		g.mutateKeywords(schema)
	}
	return schema
}

func (g *generator) mutateKeywords(schema jsonObject) {
	group := pickElement(g, listKeywordGroups(schema))
	setKeywords(schema, group, pickElement(g, append(keywordGroup{nil}, group...)))
}

func toggleKey(object jsonObject, key string, value any) {
	if _, found := object[key]; found {
		delete(object, key)
	} else {
		object[key] = value
	}
}

// mutateStructure changes which fields schema stores. It does nothing to a scalar.
func (g *generator) mutateStructure(schema jsonObject) {
	if schema["type"] == "array" {
		toggleKey(schema, "x-kubernetes-preserve-unknown-fields", true)
	}
	if schema["type"] != "object" {
		return
	}
	properties, _ := schema["properties"].(jsonObject)
	if properties == nil {
		properties = jsonObject{}
	}
	switch g.random.IntN(7) {
	case 0, 1:
		toggleKey(schema, "x-kubernetes-preserve-unknown-fields", true)
	case 2:
		toggleKey(schema, "x-kubernetes-embedded-resource", true)
	case 3:
		toggleKey(schema, "additionalProperties", pickElement(g, []any{true, false, g.generateSchema(0)}))
		if schema["additionalProperties"] != true {
			clear(properties)
		}
	case 4:
		toggleKey(properties, "metadata", g.copyAnyOf(metadataSchemas))
	default:
		toggleKey(properties, pickElement(g, []string{"a", "b", "c", "kind"}), g.generateSchema(g.random.IntN(2)))
	}
	schema["properties"] = properties
}

// mutateSchema returns a copy of root with a change to one node.
func (g *generator) mutateSchema(root jsonObject) jsonObject {
	root = runtime.DeepCopyJSON(root)
	schema := pickElement(g, listSchemaNodes(root))
	switch {
	case g.isChosen(8):
		clear(schema)
		maps.Copy(schema, g.generateSchema(1))
	case g.isChosen(6):
		for _, keyword := range []string{"type", "x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields"} {
			delete(schema, keyword)
		}
		maps.Copy(schema, g.copyAnyOf(scalarSchemas).(jsonObject))
	case g.isStructureOnly || g.isChosen(3):
		g.mutateStructure(schema)
	default:
		g.mutateKeywords(schema)
	}
	return root
}

func listSchemaNodes(schema jsonObject) []jsonObject {
	nodes := []jsonObject{schema}
	children := []any{schema["items"], schema["additionalProperties"]}
	properties, _ := schema["properties"].(jsonObject)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		children = append(children, properties[name])
	}
	for _, child := range children {
		if childSchema, isSchema := child.(jsonObject); isSchema {
			nodes = append(nodes, listSchemaNodes(childSchema)...)
		}
	}
	return nodes
}

// generateValue returns a value that mostly has the type of schema. It may violate any keyword.
func (g *generator) generateValue(schema jsonObject) any {
	// A Go client also writes null for a field that is not nullable.
	if g.isChosen(10) || schema["nullable"] == true && g.isChosen(8) {
		return nil
	}
	isFreeForm := schema["type"] == nil && schema["x-kubernetes-int-or-string"] == nil
	switch {
	case schema["type"] == "object", isFreeForm && g.isChosen(4):
		return g.generateObject(schema)
	case schema["type"] == "array", isFreeForm && g.isChosen(5):
		itemSchema, _ := schema["items"].(jsonObject)
		items := make([]any, g.random.IntN(3))
		for i := range items {
			items[i] = g.generateValue(itemSchema)
		}
		return items
	case isFreeForm && schema["format"] == nil && g.isChosen(2):
		return g.copyAnyOf(freeFormValues)
	}
	return pickElement(g, listScalarValues(schema))
}

func listScalarValues(schema jsonObject) []any {
	isIntOrString := schema["x-kubernetes-int-or-string"] == true
	return slices.DeleteFunc(slices.Clone(scalarValues), func(value any) bool {
		switch value.(type) {
		case string:
			return schema["type"] != "string" && schema["type"] != nil
		case int64:
			return schema["type"] == "string" || schema["type"] == "boolean"
		case float64:
			return isIntOrString || (schema["type"] != "number" && schema["type"] != nil)
		}
		return isIntOrString || (schema["type"] != "boolean" && schema["type"] != nil)
	})
}

func (g *generator) generateObject(schema jsonObject) jsonObject {
	object := jsonObject{}
	properties, _ := schema["properties"].(jsonObject)
	names := sets.KeySet(properties).Insert("a", "b", "c", "kind", "metadata", "z")
	for _, name := range sets.List(names) {
		fieldSchema, isDeclared := properties[name].(jsonObject)
		if !isDeclared {
			fieldSchema, _ = schema["additionalProperties"].(jsonObject)
		}
		if g.isChosen(4) || (isDeclared && g.isChosen(2)) {
			object[name] = g.generateValue(fieldSchema)
		}
	}
	if schema["x-kubernetes-embedded-resource"] == true {
		maps.Copy(object, jsonObject{"apiVersion": "v1", "kind": pickElement(g, []any{"a", "ab"}), "metadata": g.copyAnyOf(metadataValues)})
	}
	return object
}
