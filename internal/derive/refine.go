package derive

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
)

// jsonObject is a JSON object with undecoded members. The refiner removes each member of
// a schema that it handles, and passes the remaining ones to package keyword.
type jsonObject map[string]json.RawMessage

// refiner narrows a node by a declared JSON Schema, and converts that schema to a
// structural one.
type refiner struct {
	walker *walker
	// goType is the type that the schema is declared for.
	goType reflect.Type
	origin diagnostic.Origin
	// document is the root schema, against which $ref is resolved.
	document json.RawMessage
	// isExtension is set for the result of JSONSchemaExtend, which must list every property.
	isExtension bool
	// referenceStack holds the $ref values that are being resolved.
	referenceStack []string
}

func (r *refiner) reportError(cause, fix string) {
	r.walker.reportError(r.goType, "", diagnostic.New(cause, fix))
}

// decodeValue decodes encoded, and reports an error about name if it is not a T.
func decodeValue[T any](r *refiner, name string, encoded json.RawMessage) T {
	var value T
	if err := json.Unmarshal(encoded, &value); err != nil {
		r.reportError(fmt.Sprintf("in its declared schema, %s cannot be %s", name, encoded), "")
	}
	return value
}

// popMember removes a member from schema and decodes it. It returns the zero value if
// the member is absent.
func popMember[T any](r *refiner, schema jsonObject, key string) (value T) {
	encoded, found := schema[key]
	if !found {
		return value
	}
	delete(schema, key)
	return decodeValue[T](r, key, encoded)
}

// refineNode returns n narrowed by the schema encoded. It does not modify n.
func (r *refiner) refineNode(n *node.Node, encoded json.RawMessage) *node.Node {
	if string(encoded) == trueSchema || string(encoded) == "null" {
		return n
	}
	if !r.walker.enterLevel() {
		return n
	}
	defer r.walker.leaveLevel()

	n = n.Clone()
	if string(encoded) == falseSchema {
		n.AddNot(apiextensionsv1.JSONSchemaProps{})
		return n
	}
	schema := decodeValue[jsonObject](r, "a schema", encoded)
	if reference := popMember[string](r, schema, "$ref"); reference != "" {
		n = r.refineByReference(n, reference).Clone()
	}
	n = r.refineType(n, schema)
	n = r.refineUnion(n, schema, "oneOf")
	n = r.refineUnion(n, schema, "anyOf")
	n = r.refineChildren(n, schema)
	for _, subschema := range popMember[[]json.RawMessage](r, schema, "allOf") {
		n = r.refineNode(n, subschema)
	}
	if negated := popMember[json.RawMessage](r, schema, "not"); negated != nil {
		n = n.Clone()
		n.AddNot(r.convertValueValidation(n, negated))
	}
	return r.applyRemainingMembers(n, schema)
}

// applyRemainingMembers applies each member of schema as a keyword.
func (r *refiner) applyRemainingMembers(n *node.Node, schema jsonObject) *node.Node {
	isNullable := string(schema["nullable"]) == "true"
	delete(schema, "nullable")

	var uses []keyword.Use
	for _, key := range slices.Sorted(maps.Keys(schema)) {
		memberUses, errs := keyword.ParseJSON(key, schema[key], r.origin)
		uses = append(uses, memberUses...)
		r.walker.reportKeywordErrors(r.goType, "", errs)
	}
	n = r.walker.applyTypeLayer(n, r.goType, "", uses)
	if isNullable {
		return cloneAcceptingNull(n)
	}
	return n
}

// cloneAcceptingNull returns a copy of n that is nullable in the way a pointer is: unless
// null would bypass another keyword.
func cloneAcceptingNull(n *node.Node) *node.Node {
	n = n.Clone()
	n.WritesNull = true
	n.DeclaresNull = true
	return n
}

// refineByReference narrows n by the target of a $ref, which a CRD cannot contain.
func (r *refiner) refineByReference(n *node.Node, reference string) *node.Node {
	if slices.Contains(r.referenceStack, reference) {
		r.reportError("its declared schema is recursive through "+reference, "a CRD cannot be recursive")
		return n
	}
	target := resolveReference(r.document, reference)
	if target == nil {
		r.reportError(fmt.Sprintf("its declared schema refers to %s, which it does not contain", reference),
			"put that schema in $defs, or inline it")
		return n
	}
	r.referenceStack = append(r.referenceStack, reference)
	n = r.refineNode(n, target)
	r.referenceStack = r.referenceStack[:len(r.referenceStack)-1]
	return n
}

// resolveReference returns the value in document that a reference such as #/$defs/name
// points to, or nil.
func resolveReference(document json.RawMessage, reference string) json.RawMessage {
	fragment, isLocal := strings.CutPrefix(reference, "#")
	pointer, err := jsonpointer.New(fragment)
	if !isLocal || err != nil {
		return nil
	}
	target := document
	for _, token := range pointer.DecodedTokens() {
		var object jsonObject
		if err := json.Unmarshal(target, &object); err != nil {
			return nil
		}
		target = object[token]
	}
	return target
}
