package reference

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
)

// isImmutabilityRule recognizes the usual hand-written rule, and the generated ones. A CRD
// that is read from a file has no other record of the keyword than the rule's message.
func isImmutabilityRule(rule apiextensionsv1.ValidationRule) bool {
	expression := strings.Join(strings.Fields(rule.Rule), "")
	return expression == "self==oldSelf" || expression == "oldSelf==self" || rule.Message == node.NewImmutableRule().Message
}

func listImmutabilityNotes(parent *apiextensionsv1.JSONSchemaProps, name string, schema *apiextensionsv1.JSONSchemaProps) []string {
	noRemovalMessage := node.FormatNoRemovalMessage(name)
	isRemovalRejected := parent != nil && slices.ContainsFunc(parent.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
		return rule.Message == noRemovalMessage
	})
	switch {
	case isRemovalRejected && slices.ContainsFunc(schema.XValidations, isImmutabilityRule):
		return []string{"**Immutable** once set"}
	case isRemovalRejected:
		return []string{"Cannot be removed once set"}
	case slices.ContainsFunc(schema.XValidations, isImmutabilityRule):
		return []string{"**Immutable**"}
	}
	return nil
}

// listRules returns the CEL rules that listImmutabilityNotes does not show: the message of
// each, which is in words, or else its expression.
func listRules(schema *apiextensionsv1.JSONSchemaProps) []string {
	noRemovalMessages := map[string]bool{}
	for name := range schema.Properties {
		noRemovalMessages[node.FormatNoRemovalMessage(name)] = true
	}
	var texts []string
	for _, rule := range schema.XValidations {
		isShownOnField := isImmutabilityRule(rule) || noRemovalMessages[rule.Message]
		text := "Rule: " + formatCode(strings.Join(strings.Fields(rule.Rule), " "))
		if rule.Message != "" {
			text = "Rule: " + formatDescription(rule.Message)
		}
		if rule.Message != "" && rule.FieldPath != "" {
			text = "Rule for " + formatCode(strings.TrimPrefix(rule.FieldPath, ".")) + ": " + formatDescription(rule.Message)
		}
		if !isShownOnField && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}
