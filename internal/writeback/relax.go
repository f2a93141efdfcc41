package writeback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

// relaxNode returns a copy of n that also accepts value, as far as a schema can express
// that. Other uses of the same Go type keep their constraints.
func (c *closer) relaxNode(n *node.Node, value any) *node.Node {
	if !isViolation(c.validateValue(n, value)) {
		return n
	}
	n = n.Clone()
	c.relaxChildren(n, value)
	relaxKeywords(n, value)
	n.Rules = slices.Clone(n.Rules)
	for i, rule := range n.Rules {
		if isViolation(c.evaluateRules(n, []node.Rule{rule}, value)) {
			n.Rules[i] = relaxRule(n, rule, value)
		}
	}
	return n
}

func (c *closer) relaxChildren(n *node.Node, value any) {
	members, isObject := value.(map[string]any)
	n.Properties = slices.Clone(n.Properties)
	for i := range n.Properties {
		property := &n.Properties[i]
		if member, isPresent := members[property.Name]; isPresent {
			property.Node = c.relaxNode(property.Node, member)
		} else if isObject {
			property.Required = false
		}
	}
	for _, child := range listChildValues(n, value) {
		if n.Element.Node != nil {
			n.Element.Node = c.relaxNode(n.Element.Node, child.value)
		}
	}
}

// relaxKeywords tries the changes that keep the schema readable before the general one.
func relaxKeywords(n *node.Node, value any) {
	if isZeroText(value) && !guard.IsZeroInValueBounds(n) {
		n.ExemptsZero = true
	}
	if encoded := formatJSON(value); len(n.Enum) > 0 && !slices.Contains(n.Enum, encoded) {
		n.Enum = append(n.Enum, encoded)
	}
	if !isViolation(validateKeywords(n, value)) {
		return
	}
	for _, sizes := range []*node.SizeRange{&n.Length, &n.ItemCount, &n.PropertyCount} {
		if sizes.Min == 1 && slices.Contains([]string{`""`, "[]", emptyObject}, formatJSON(value)) {
			sizes.Min, sizes.HasMin = 0, false
		}
	}
	if !isViolation(validateKeywords(n, value)) {
		return
	}
	constraints := node.Emit(extractConstraints(n), node.EmitOptions{Exact: true})
	constraints.Type = ""
	exception := apiextensionsv1.JSONSchemaProps{Enum: []apiextensionsv1.JSON{{Raw: []byte(formatJSON(value))}}}
	n.AddUnion(false, []apiextensionsv1.JSONSchemaProps{*constraints, exception})
}

// extractConstraints moves the keywords that can reject a zero value from n to a new node.
// The maximum sizes stay, since the cost estimates of CEL rules depend on them.
func extractConstraints(n *node.Node) *node.Node {
	constraints := node.New(nil, n.Type)
	constraints.Minimum, n.Minimum = n.Minimum, node.Bound{}
	constraints.Maximum, n.Maximum = n.Maximum, node.Bound{}
	constraints.Patterns, n.Patterns = n.Patterns, nil
	constraints.Not, n.Not = n.Not, nil
	constraints.AllOf, n.AllOf = n.AllOf, nil
	constraints.OneOf, n.OneOf = n.OneOf, nil
	constraints.Length = extractMinimum(&n.Length)
	constraints.ItemCount = extractMinimum(&n.ItemCount)
	constraints.PropertyCount = extractMinimum(&n.PropertyCount)
	if !n.IntOrString {
		constraints.AnyOf, n.AnyOf = n.AnyOf, nil
	}
	if n.Type == node.String && !n.HasCELFormat() {
		constraints.Format, n.Format = n.Format, ""
	}
	return constraints
}

func extractMinimum(sizes *node.SizeRange) node.SizeRange {
	minimum := node.SizeRange{Min: sizes.Min, HasMin: sizes.HasMin}
	sizes.Min, sizes.HasMin = 0, false
	return minimum
}

// relaxRule returns a rule that accepts value, and whatever rule accepts. It returns rule
// itself if CEL cannot recognize value.
func relaxRule(n *node.Node, rule node.Rule, value any) node.Rule {
	terms := listEqualityTerms(n, "self", value)
	if len(terms) == 0 {
		return rule
	}
	original := strings.TrimSpace(rule.Rule)
	rule.Message = cmp.Or(rule.Message, "failed rule: "+strings.Join(strings.Fields(original), " "))
	if strings.Contains(original, "//") {
		// A trailing comment would hide the closing parenthesis.
		original += "\n"
	}
	rule.Rule = fmt.Sprintf("(%s) || (%s)", strings.Join(terms, " && "), original)
	return rule
}

// listEqualityTerms returns CEL expressions that are all true if selector has the given
// value. It skips the parts of the value that CEL cannot see.
func listEqualityTerms(n *node.Node, selector string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		if n.Element.Node != nil {
			return []string{fmt.Sprintf("size(%s) == %d", selector, len(value))}
		}
		return listPropertyTerms(n, selector, value)
	case []any:
		return []string{fmt.Sprintf("size(%s) == %d", selector, len(value))}
	}
	switch {
	case n.HasCELFormat():
		return nil
	case n.Type == node.Number:
		return []string{fmt.Sprintf("%s == double(%s)", selector, formatJSON(value))}
	}
	return []string{selector + " == " + formatJSON(value)}
}

func listPropertyTerms(object *node.Node, selector string, members map[string]any) []string {
	var terms []string
	for i := range object.Properties {
		property := &object.Properties[i]
		identifier, err := node.EscapeCELName(property.Name)
		if err != nil || !property.HasCELType() {
			continue
		}
		childSelector := selector + "." + identifier
		if members[property.Name] == nil {
			terms = append(terms, "!has("+childSelector+")")
			continue
		}
		terms = append(terms, "has("+childSelector+")")
		terms = append(terms, listEqualityTerms(property.Node, childSelector, members[property.Name])...)
	}
	return terms
}
