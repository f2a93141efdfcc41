package writeback

import (
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
)

// unionMembers holds the names of the properties that the unions of one object constrain.
type unionMembers struct {
	// required properties can violate a union by being absent, and exclusive ones by being present.
	required, exclusive []string
	// inSubschemas are those that a required list names. Unlike a CEL rule, it treats null as present.
	inSubschemas []string
}

func findUnionMembers(object *node.Node) unionMembers {
	var members unionMembers
	for _, rule := range object.Rules {
		members.required = append(members.required, rule.RequiredFields...)
		members.exclusive = append(members.exclusive, rule.ExclusiveFields...)
	}
	members.addSubschemas(object.AllOf, true, false)
	members.addSubschemas(object.AnyOf, true, false)
	members.addSubschemas(object.OneOf, true, true)
	members.addSubschemas(object.Not, false, true)
	return members
}

// addSubschemas adds the names in the required lists of schemas, which the object must
// match if mustMatch is set, and must fail if mustFail is set. A branch of oneOf has both.
func (m *unionMembers) addSubschemas(schemas []apiextensionsv1.JSONSchemaProps, mustMatch, mustFail bool) {
	for i := range schemas {
		schema := &schemas[i]
		m.inSubschemas = append(m.inSubschemas, schema.Required...)
		if mustMatch {
			m.required = append(m.required, schema.Required...)
		}
		if mustFail {
			m.exclusive = append(m.exclusive, schema.Required...)
		}
		m.addSubschemas(schema.AllOf, mustMatch, mustFail)
		m.addSubschemas(schema.AnyOf, mustMatch, mustFail)
		m.addSubschemas(schema.OneOf, true, true)
		if schema.Not != nil {
			m.addSubschemas([]apiextensionsv1.JSONSchemaProps{*schema.Not}, mustFail, mustMatch)
		}
	}
}

// testsPresence reports whether any constraint distinguishes an absent property of object
// from a present one.
func (m unionMembers) testsPresence(object *node.Node, property *node.Property, scope *ruleScope) bool {
	return m.countsProperty(object, property) || scope.testsPresence(property.Name)
}

// countsProperty is testsPresence without the CEL rules that users wrote.
func (m unionMembers) countsProperty(object *node.Node, property *node.Property) bool {
	return slices.Contains(m.required, property.Name) || slices.Contains(m.exclusive, property.Name) ||
		object.PropertyCount.Min > 0 || limitsPropertyCount(object)
}

func limitsPropertyCount(object *node.Node) bool {
	return object.PropertyCount.HasMax && object.PropertyCount.Max < int64(len(object.Properties))
}

// ruleScope is an immutable list of the fields whose presence the CEL rules of a node and of
// its ancestors test. The nil pointer is the empty list.
type ruleScope struct {
	// identifier is the CEL name of a field.
	identifier string
	// isChild is set for has(self.identifier), which concerns no deeper field of that name.
	isChild bool
	next    *ruleScope
}

// presenceTestPattern matches has(operand.field) and operand.?field.
var presenceTestPattern = regexp.MustCompile(`\bhas\(\s*([^()]*)\.(\w+)\s*\)|([\w.?]*)\.\?(\w+)`)

// addRule returns s with the presence tests of a CEL rule. It ignores a transition rule,
// which sees a default in both objects.
func (s *ruleScope) addRule(rule string) *ruleScope {
	if node.UsesOldSelf(rule) {
		return s
	}
	for _, match := range presenceTestPattern.FindAllStringSubmatch(rule, -1) {
		s = &ruleScope{identifier: match[2] + match[4], isChild: match[1]+match[3] == "self", next: s}
	}
	return s
}

// enterChild returns the scope of a child of the current node.
func (s *ruleScope) enterChild() *ruleScope {
	if s == nil {
		return nil
	}
	next := s.next.enterChild()
	switch {
	case s.isChild:
		return next
	case next == s.next:
		return s
	}
	return &ruleScope{identifier: s.identifier, next: next}
}

func (s *ruleScope) testsPresence(name string) bool {
	escaped, _ := node.EscapeCELName(name) // No rule can refer to a name that has no escape.
	for ; s != nil; s = s.next {
		if s.identifier == name || s.identifier == escaped {
			return true
		}
	}
	return false
}
