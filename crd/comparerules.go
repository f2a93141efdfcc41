package crd

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/utils/ptr"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

func (c *comparison) compareRules(from, to []apiextensionsv1.ValidationRule) {
	fromConditions, toConditions := formatEach(from, formatRuleCondition), formatEach(to, formatRuleCondition)
	removed, added := subtractValues(fromConditions, toConditions), subtractValues(toConditions, fromConditions)
	if len(removed) == 1 && len(added) == 1 {
		c.addChange(RuleChanged, Breaking, "the rule %s changes to %s", removed[0], added[0])
	} else {
		for _, rule := range removed {
			c.addChange(RuleRemoved, Safe, "the rule %s is removed", rule)
		}
		for _, rule := range added {
			c.addChange(RuleAdded, Breaking, "the rule %s is added", rule)
		}
	}
	addedOrReworded := subtractValues(formatEach(to, formatWholeRule), formatEach(from, formatWholeRule))
	if len(addedOrReworded) > len(added) {
		c.addChange(RuleMessageChanged, Safe, "the message, reason or field path of a rule changes")
	}
}

// formatRuleCondition formats the fields of rule that determine which values it accepts.
func formatRuleCondition(rule *apiextensionsv1.ValidationRule) string {
	if ptr.Deref(rule.OptionalOldSelf, false) {
		return fmt.Sprintf("%#q with optionalOldSelf", rule.Rule)
	}
	return fmt.Sprintf("%#q", rule.Rule)
}

func formatWholeRule(rule *apiextensionsv1.ValidationRule) string {
	reason := ptr.Deref(rule.Reason, "")
	return fmt.Sprintf("%s %q %q %q %q", formatRuleCondition(rule), rule.Message, rule.MessageExpression, reason, rule.FieldPath)
}

// ruleAccess says which uses of a field isReadByRule counts.
type ruleAccess uint8

const (
	readsValue ruleAccess = iota
	readsValueOrPresence
)

// isReadByRule reports whether a rule of the new schema, on the current node or on an
// ancestor, may depend on the current node. The result of such a rule can change although
// its text does not.
func (c *comparison) isReadByRule(access ruleAccess) bool {
	for depth, schema := range c.newSchemas {
		for _, rule := range schema.XValidations {
			if _, isCached := c.selectionsByRule[rule.Rule]; !isCached {
				c.selectionsByRule[rule.Rule] = listSelections(rule.Rule)
			}
			for _, selected := range c.selectionsByRule[rule.Rule] {
				if selected.dependsOn(c.pathSteps[depth:], access) {
					return true
				}
			}
		}
	}
	return false
}

// selection is a chain of field selections on self or oldSelf, such as self.tls.secret.
// A rule may read all that is below the last field.
type selection struct {
	identifiers []string
	// isPresenceTest reports that the chain is the argument of has().
	isPresenceTest bool
}

// listSelections returns a selection for each use of self or oldSelf in rule. A rule that
// does not parse is taken to read the whole of self.
func listSelections(rule string) []selection {
	parsed := kubeversion.ParseCEL(rule)
	if parsed == nil {
		return []selection{{}}
	}
	var selections []selection
	for path := range kubeversion.IterateExpressions(parsed) {
		name := strings.TrimPrefix(path[len(path)-1].GetIdentExpr().GetName(), ".")
		if name != cel.ScopedVarName && name != cel.OldScopedVarName {
			continue
		}
		var selected selection
		for _, parent := range slices.Backward(path[:len(path)-1]) {
			if parent.GetSelectExpr() == nil {
				break
			}
			selected.identifiers = append(selected.identifiers, parent.GetSelectExpr().GetField())
			selected.isPresenceTest = parent.GetSelectExpr().GetTestOnly()
		}
		selections = append(selections, selected)
	}
	return selections
}

// dependsOn reports whether s may depend on the node at pathSteps, which start at self.
func (s selection) dependsOn(pathSteps []string, access ruleAccess) bool {
	sharedLength := min(len(s.identifiers), len(pathSteps))
	if !slices.EqualFunc(s.identifiers[:sharedLength], pathSteps[:sharedLength], maySelectStep) {
		return false
	}
	if !s.isPresenceTest || len(s.identifiers) > len(pathSteps) {
		return true
	}
	return len(s.identifiers) == len(pathSteps) && access == readsValueOrPresence
}

func maySelectStep(identifier, step string) bool {
	escaped, _ := node.EscapeCELName(step) // On an error it is empty, and equals no identifier.
	return step == schemapath.ElementStep || identifier == step || identifier == escaped
}
