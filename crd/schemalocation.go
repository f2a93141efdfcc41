package crd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// schemaLocation is the schema node, and the keyword in it, that a field.Error refers to.
type schemaLocation struct {
	schema *apiextensionsv1.JSONSchemaProps
	// path is the JSON path of schema, such as spec.ports[*].
	path string
	// remainder is the part of the error's field after the node, such as ".default".
	remainder string
	// ruleIndex is the index in schema.XValidations of the rule that remainder refers to, or -1.
	ruleIndex int
	// missingAncestorLimits names the size limits that the enclosing lists and maps lack.
	missingAncestorLimits []string

	// node is the node from which schema was emitted, and fieldPath leads to it. node is
	// nil if the CRD was not derived.
	node      *node.Node
	fieldPath node.FieldPath
}

// locateInSchema follows serverPath, such as ".properties[spec].items.default", through
// rootSchema and through rootNode, which may be nil.
func locateInSchema(rootSchema *apiextensionsv1.JSONSchemaProps, rootNode *node.Node, serverPath string) *schemaLocation {
	location := &schemaLocation{schema: rootSchema, node: rootNode, remainder: serverPath}
	for hasDescended := true; hasDescended; {
		hasDescended = location.descendToElement() || location.descendToProperty()
	}
	_, err := fmt.Sscanf(location.remainder, ".x-kubernetes-validations[%d]", &location.ruleIndex)
	if err != nil || location.ruleIndex >= len(location.schema.XValidations) {
		location.ruleIndex = -1
	}
	return location
}

// descendToElement consumes a step to list items or map values, and reports whether
// the remainder began with one.
func (l *schemaLocation) descendToElement() bool {
	remainder, found := strings.CutPrefix(l.remainder, ".items")
	if !found {
		remainder, found = strings.CutPrefix(l.remainder, ".additionalProperties")
	}
	element := schemapath.GetElement(l.schema)
	if !found || element == nil {
		return false
	}
	l.missingAncestorLimits = appendMissingLimit(l.missingAncestorLimits, l.path, l.schema)
	l.schema = element
	l.path = schemapath.Join(l.path, schemapath.ElementStep)
	l.remainder = remainder
	if l.node != nil {
		l.node = l.node.Element.Node
		l.fieldPath = append(l.fieldPath, node.Step{})
	}
	return true
}

// descendToProperty consumes a step to a property, and reports whether the remainder
// began with one.
func (l *schemaLocation) descendToProperty() bool {
	name, remainder, found := cutPropertyStep(l.remainder, l.schema)
	if !found {
		return false
	}
	l.schema = new(l.schema.Properties[name])
	l.path = schemapath.Join(l.path, name)
	l.remainder = remainder
	if l.node != nil {
		property := l.node.FindProperty(name)
		l.node = property.Node
		l.fieldPath = append(l.fieldPath, node.Step{Property: property})
	}
	return true
}

// cutPropertyStep parses a leading ".properties[name]". The server does not escape a
// bracket in a name, so the name is the longest one that schema declares.
func cutPropertyStep(serverPath string, schema *apiextensionsv1.JSONSchemaProps) (name, remainder string, found bool) {
	text, found := strings.CutPrefix(serverPath, ".properties[")
	if !found {
		return "", "", false
	}
	for end := strings.LastIndexByte(text, ']'); end >= 0; end = strings.LastIndexByte(text[:end], ']') {
		if _, isDeclared := schema.Properties[text[:end]]; isDeclared {
			return text[:end], text[end+1:], true
		}
	}
	return "", "", false
}

// describeKeyword names the keyword or the rule for an error message.
func (l *schemaLocation) describeKeyword() string {
	if rule := l.getGeneratedRule(); rule != nil {
		return "the rule of " + rule.Keyword
	}
	if l.ruleIndex >= 0 {
		return fmt.Sprintf("the rule %#q", l.schema.XValidations[l.ruleIndex].Rule)
	}
	return cmp.Or(strings.TrimPrefix(l.remainder, "."), "the schema")
}

func (l *schemaLocation) isInDefault() bool {
	return strings.HasPrefix(l.remainder, ".default")
}

// isKeyGuard reports whether the rule is the generated one for map keys.
func (l *schemaLocation) isKeyGuard() bool {
	return l.node != nil && l.node.KeyGuard != nil && l.ruleIndex == len(l.node.Rules)
}

// getRulePosition returns the file:line of the marker that declared the rule, or "".
func (l *schemaLocation) getRulePosition() string {
	if l.node == nil || l.ruleIndex < 0 || l.ruleIndex >= len(l.node.Rules) {
		return ""
	}
	return l.node.Rules[l.ruleIndex].Position
}

// getGeneratedRule returns the rule if a keyword such as immutable generated it, and nil otherwise.
func (l *schemaLocation) getGeneratedRule() *node.Rule {
	if l.node == nil || l.ruleIndex < 0 || l.ruleIndex >= len(l.node.Rules) || l.node.Rules[l.ruleIndex].Keyword == "" {
		return nil
	}
	return &l.node.Rules[l.ruleIndex]
}

// listMissingRuleLimits names the missing size limits that affect the cost of the rule:
// those of the node, of its ancestors, and of the descendants whose names the rule contains.
func (l *schemaLocation) listMissingRuleLimits() []string {
	// Of the generated rules, only self == oldSelf has a cost that depends on the length of a string.
	if generated := l.getGeneratedRule(); generated != nil && generated.Rule != node.NewImmutableRule().Rule {
		return slices.Concat(l.missingAncestorLimits, generated.MissingLimits)
	}
	rule := l.schema.XValidations[l.ruleIndex]
	expressions := rule.Rule + rule.MessageExpression
	missingLimits := slices.Clone(l.missingAncestorLimits)
	schemapath.Walk(l.schema, l.path, func(path string, visited *apiextensionsv1.JSONSchemaProps) bool {
		// The name of a list item or map value is empty, so it always counts as read.
		name := path[strings.LastIndexAny(path, ".]")+1:]
		isRead := path == l.path || strings.Contains(expressions, name)
		if isRead {
			missingLimits = appendMissingLimit(missingLimits, path, visited)
		}
		return isRead
	})
	return missingLimits
}

// appendMissingLimit appends text such as "maxItems to spec.hosts" if the size of
// schema, which is at path, is unbounded.
func appendMissingLimit(missingLimits []string, path string, schema *apiextensionsv1.JSONSchemaProps) []string {
	var keyword string
	switch {
	case schema.Type == node.Array && schema.MaxItems == nil:
		keyword = "maxItems"
	case schema.AdditionalProperties != nil && schema.MaxProperties == nil:
		keyword = "maxProperties"
	case (schema.Type == node.String || schema.XIntOrString) && schema.MaxLength == nil && schema.Enum == nil:
		keyword = "maxLength"
	default:
		return missingLimits
	}
	return append(missingLimits, keyword+" to "+path)
}
