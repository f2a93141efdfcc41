package rulegen

import (
	"fmt"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// maxRuleLength is the limit of the server's CEL parser, in characters.
const maxRuleLength = 100_000

// condition is a CEL expression of type bool.
type condition string

// The constant conditions, which and, or and not fold.
const (
	always condition = "true"
	never  condition = "false"
)

func and(left, right condition) condition {
	switch {
	case left == always || right == never:
		return right
	case right == always || left == never:
		return left
	}
	return left.groupIfHas("|?") + " && " + right.groupIfHas("|?")
}

func or(left, right condition) condition {
	switch {
	case left == never || right == always:
		return right
	case right == never || left == always:
		return left
	}
	return left.groupIfHas("?") + " || " + right.groupIfHas("?")
}

func not(c condition) condition {
	switch c {
	case always:
		return never
	case never:
		return always
	}
	return "!" + c.groupIfHas("|?&=")
}

// groupIfHas puts c in parentheses if it has an operator, outside of brackets and string
// literals, that begins with one of the given characters.
func (c condition) groupIfHas(operators string) condition {
	depth := 0
	var quote byte
	for i := 0; i < len(c); i++ {
		switch character := c[i]; {
		case quote != 0 && character == '\\':
			i++
		case quote != 0:
			if character == quote {
				quote = 0
			}
		case character == '\'' || character == '"':
			quote = character
		case character == '(' || character == '[':
			depth++
		case character == ')' || character == ']':
			depth--
		case depth == 0 && c[max(i-1, 0)] == ' ' && strings.IndexByte(operators, character) >= 0:
			return "(" + c + ")"
		}
	}
	return c
}

// formatIsNull tests a list item or a map value. The type checker rejects the comparison without dyn.
func formatIsNull(value string) condition { return condition("dyn(" + value + ") == null") }

// writer builds the expression of one rule.
type writer struct {
	// keyword is the keyword that needs the rule.
	keyword string
	// err is the first reason why CEL cannot express the rule.
	err *diagnostic.Error
	// lacksMaxItems reports that the rule needs the maxItems of a list that has none.
	lacksMaxItems bool
}

func (w *writer) setError(cause, fix string) {
	if w.err == nil {
		w.err = diagnostic.New(cause, fix)
	}
}

// limitSize returns c, or a placeholder once the rule is known to be invalid. That bounds
// the time and the memory for a large type.
func (w *writer) limitSize(c condition) condition {
	if len(c) > maxRuleLength {
		w.setError(fmt.Sprintf("the rule of %s exceeds CEL's limit of %d characters", w.keyword, maxRuleLength),
			"put "+w.keyword+" on smaller values, or lower the maxItems of the lists")
	}
	if w.err != nil {
		return "invalid"
	}
	return c
}

// splitSelection returns the operand and the field name that select property from parent.
func (w *writer) splitSelection(parent string, property *node.Property) (operand, fieldName string) {
	fieldName, err := node.EscapeCELName(property.Name)
	if err != nil {
		w.setError(w.keyword+" requires a CEL rule, but "+err.Error(), "rename the field")
	}
	if !property.HasCELType() {
		return "dyn(" + parent + ")", fieldName
	}
	return parent, fieldName
}

func (w *writer) selectProperty(parent string, property *node.Property) string {
	operand, fieldName := w.splitSelection(parent, property)
	return operand + "." + fieldName
}

// selectOptional returns the property as a CEL optional, which is empty if it is absent or null.
func (w *writer) selectOptional(parent string, property *node.Property) string {
	operand, fieldName := w.splitSelection(parent, property)
	return operand + ".?" + fieldName
}

// formatHas is false for a property that is absent or null.
func (w *writer) formatHas(parent string, property *node.Property) condition {
	return condition("has(" + w.selectProperty(parent, property) + ")")
}
