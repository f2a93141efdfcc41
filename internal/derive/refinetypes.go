package derive

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
)

const nullType = "null"

// refineType handles the members type and x-kubernetes-int-or-string.
func (r *refiner) refineType(n *node.Node, schema jsonObject) *node.Node {
	var types []string
	if strings.HasPrefix(string(schema["type"]), `"`) {
		types = []string{popMember[string](r, schema, "type")}
	} else {
		types = popMember[[]string](r, schema, "type")
	}
	if string(schema["x-kubernetes-int-or-string"]) == "true" {
		types = []string{node.Integer, node.String}
		delete(schema, "anyOf")
	}
	return r.applyTypes(n, types)
}

// applyTypes gives n the declared types, which take precedence over the Go type. If the
// two agree, n keeps the guards of the Go type.
func (r *refiner) applyTypes(n *node.Node, types []string) *node.Node {
	types = slices.Compact(slices.Sorted(slices.Values(types)))
	if i := slices.Index(types, nullType); i >= 0 {
		n = cloneAcceptingNull(n)
		types = slices.Delete(types, i, i+1)
	}
	if len(types) == 0 || hasTypes(n, types) {
		return n
	}
	if !n.IsFreeForm() && !isSubtype(n, types) {
		freeForm := node.NewFreeForm(nil)
		freeForm.WritesNull = n.WritesNull
		freeForm.DeclaresNull = n.DeclaresNull
		freeForm.Description = n.Description
		n = freeForm
	}
	use := keyword.NewUse(r.origin, keyword.Type, types...)
	if len(types) > 1 {
		use.Name = "oneof_type"
	}
	n, errs := keyword.Apply(n, nil, []keyword.Use{use}, false)
	r.walker.reportKeywordErrors(r.goType, "", errs)
	return n
}

// hasTypes reports whether n already has types, which is not empty.
func hasTypes(n *node.Node, types []string) bool {
	if len(types) > 1 {
		return n.IntOrString
	}
	return types[0] == n.Type
}

// isSubtype reports whether types is one type whose values are a subset of those of n.
func isSubtype(n *node.Node, types []string) bool {
	if len(types) != 1 {
		return false
	}
	return n.IntOrString && types[0] == node.String || n.Type == node.Number && types[0] == node.Integer
}

// union is the decoded value of oneOf or anyOf.
type union struct {
	// branches excludes those of the type null, for which hasNull is set.
	branches []json.RawMessage
	hasNull  bool
	// types and constants have an element for each branch with a type or a const.
	types     []string
	constants []json.RawMessage
}

func parseUnion(branches []json.RawMessage) union {
	var u union
	for _, branch := range branches {
		var members struct {
			Type  string
			Const json.RawMessage
		}
		_ = json.Unmarshal(branch, &members) // The schemas true and false have no members.
		if members.Type == nullType {
			u.hasNull = true
			continue
		}
		u.branches = append(u.branches, branch)
		if members.Type != "" {
			u.types = append(u.types, members.Type)
		}
		if members.Const != nil {
			u.constants = append(u.constants, members.Const)
		}
	}
	return u
}

// refineUnion handles the member key, which is oneOf or anyOf. It converts a null branch
// to nullable, constants to an enum, and integer and string to an int-or-string.
func (r *refiner) refineUnion(n *node.Node, schema jsonObject, key string) *node.Node {
	u := parseUnion(popMember[[]json.RawMessage](r, schema, key))
	if u.hasNull {
		n = cloneAcceptingNull(n)
	}
	if len(u.branches) == 0 {
		return n
	}
	isFullyTyped := len(u.types) == len(u.branches)
	if isFullyTyped {
		n = r.applyTypes(n, u.types)
	}
	switch {
	case len(u.constants) == len(u.branches):
		schema[keyword.Enum] = r.walker.marshalSchema(r.goType, u.constants)
	case len(u.branches) == 1:
		n = r.refineNode(n, u.branches[0])
	case n.IntOrString && isFullyTyped && len(u.branches) == 2:
		// The branches can be merged, since each keyword constrains only values of its own type.
		for _, branch := range u.branches {
			members := decodeValue[jsonObject](r, key, branch)
			delete(members, "type")
			n = r.applyRemainingMembers(n, members)
		}
	default:
		n = n.Clone()
		var validations []apiextensionsv1.JSONSchemaProps
		for _, branch := range u.branches {
			validations = append(validations, r.convertValueValidation(n, branch))
		}
		n.AddUnion(key == "oneOf", validations)
	}
	return n
}

// convertValueValidation converts a subschema of not, anyOf or oneOf, where a structural
// schema allows only value validations.
func (r *refiner) convertValueValidation(n *node.Node, encoded json.RawMessage) apiextensionsv1.JSONSchemaProps {
	if string(encoded) == trueSchema {
		return apiextensionsv1.JSONSchemaProps{}
	}
	schema := decodeValue[jsonObject](r, "a schema", encoded)
	if declaredType := popMember[string](r, schema, "type"); declaredType != "" && declaredType != n.Type {
		r.reportError("a CRD cannot express a union with the type "+declaredType, "its only union of types is integer and string")
	}
	delete(schema, "title")
	delete(schema, "description")
	if constant := popMember[json.RawMessage](r, schema, "const"); constant != nil {
		schema[keyword.Enum] = json.RawMessage("[" + string(constant) + "]")
	}
	validation, err := keyword.UnmarshalStrict[apiextensionsv1.JSONSchemaProps](r.walker.marshalSchema(r.goType, schema))
	if err != nil || validation.Ref != nil {
		r.reportError(fmt.Sprintf("a CRD cannot express %s under not, anyOf or oneOf", encoded), "use a CEL rule")
		return apiextensionsv1.JSONSchemaProps{}
	}
	return validation
}
