package keyword

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

var ruleReasons = []string{"FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"}

func (t *target) addRule(rule node.Rule, use *Use) {
	rule.Position = use.Position
	if use.Name != Rule {
		rule.Keyword = use.Name
	}
	t.Rules = slices.Insert(t.Rules, t.addedRuleCount, rule)
	t.addedRuleCount++
	// The server does not evaluate the rules of a null value.
	t.RejectsNull = true
}

func applyRule(t *target, use *Use) *diagnostic.Error {
	rule := use.Rule.ValidationRule
	if strings.TrimSpace(rule.Rule) == "" {
		return diagnostic.New("the CEL rule is empty", "")
	}
	if rule.Reason != nil {
		if err := checkChoice("the reason of a CEL rule", string(*rule.Reason), ruleReasons...); err != nil {
			return err
		}
	}
	t.addRule(node.Rule{ValidationRule: rule}, use)
	return nil
}

func applyImmutable(t *target, use *Use) *diagnostic.Error {
	if use.IsEnabled() && !t.Immutable {
		t.Immutable = true
		// Package rulegen replaces the rule where the Go type needs another comparison.
		t.addRule(node.Rule{ValidationRule: node.NewImmutableRule()}, use)
	}
	return nil
}

// newFieldGroupHandler returns the handler of a keyword that limits how many of the named fields are set.
func newFieldGroupHandler(newRule func([]node.CELField) node.Rule) handler {
	return func(t *target, use *Use) *diagnostic.Error {
		names := use.listTexts()
		fields := make([]node.CELField, len(names))
		for i, name := range names {
			if slices.Contains(names[:i], name) {
				return diagnostic.New(fmt.Sprintf("%s names %q twice", use.Name, name), "")
			}
			if err := t.checkGroupMember(use, name); err != nil {
				return err
			}
			field, err := node.NewCELField(t.FindProperty(name))
			if err != nil {
				return diagnostic.New(err.Error(), "rename that field")
			}
			if t.dialect.escapesOnlyPunctuation && !strings.ContainsAny(name, "./-") {
				field.Escaped = name
			}
			field.NeedsDyn = field.NeedsDyn && !t.dialect.neverUsesDyn
			fields[i] = field
		}
		t.addRule(newRule(fields), use)
		return nil
	}
}

// checkGroupMember checks that the property name exists and can be absent.
func (t *target) checkGroupMember(use *Use, name string) *diagnostic.Error {
	subject := fmt.Sprintf("%s names %q", use.Name, name)
	property := t.FindProperty(name)
	switch {
	case property == nil:
		return diagnostic.New(subject+", which is not a field of this object", suggestProperty(t.Node, name))
	case property.Required:
		return diagnostic.New(subject+", which is required", "make that field a pointer, or add omitempty")
	case property.AlwaysWritten && !t.dialect.allowsAlwaysWrittenMembers:
		return diagnostic.New(subject+", which Go always writes", "make that field a pointer, or add omitzero")
	}
	return nil
}

func applyUncheckedKeys(t *target, use *Use) *diagnostic.Error {
	if t.KeyGuard == nil {
		return diagnostic.New("uncheckedKeys applies to a map with integer, IP address, prefix or UUID keys", "remove it")
	}
	return removeKeyGuard(t, use)
}

func removeKeyGuard(t *target, use *Use) *diagnostic.Error {
	if use.IsEnabled() {
		t.KeyGuard = nil
	}
	return nil
}
