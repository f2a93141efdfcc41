package keyword

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// FormatSubfieldPrefix returns the element prefix that selects a property of a struct, for +k8s:subfield.
func FormatSubfieldPrefix(name string) string { return strconv.Quote(name) + "." }

// IsForSubfield reports whether any step of the element prefix selects a property.
func (u *Use) IsForSubfield() bool { return strings.Contains(u.ElementPrefix, `"`) }

// cutSubfieldPrefix is the inverse of FormatSubfieldPrefix, for the first step of prefix.
func cutSubfieldPrefix(prefix string) (name, rest string, isSubfield bool) {
	quoted, err := strconv.QuotedPrefix(prefix)
	if err != nil {
		return "", prefix, false
	}
	name, _ = strconv.Unquote(quoted) // QuotedPrefix has validated it.
	return name, strings.TrimPrefix(prefix[len(quoted):], "."), true
}

// applyToSubfields applies the uses that select a property of t, and returns the others.
func (t *target) applyToSubfields(uses []Use) (otherUses []Use, diagnostics []Diagnostic) {
	var names []string
	usesByName := map[string][]Use{}
	for _, use := range uses {
		name, rest, isSubfield := cutSubfieldPrefix(use.ElementPrefix)
		if !isSubfield {
			otherUses = append(otherUses, use)
			continue
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		use.ElementPrefix = rest
		usesByName[name] = append(usesByName[name], use)
	}
	for _, name := range names {
		diagnostics = append(diagnostics, t.applyToSubfield(name, usesByName[name])...)
	}
	return otherUses, diagnostics
}

func (t *target) applyToSubfield(name string, uses []Use) []Diagnostic {
	switch {
	case t.Err != nil:
		return nil
	case len(t.Properties) == 0:
		// The metadata of a kind is the usual case.
		cause := fmt.Sprintf("marker +k8s:subfield(%s) is not applied, since the schema of the value has no fields", name)
		return []Diagnostic{uses[0].newDiagnostic(diagnostic.NewWarning(cause, "express it with a CEL rule"))}
	case t.FindProperty(name) == nil:
		cause := fmt.Sprintf("+k8s:subfield names %q, which is not a field of this object", name)
		return []Diagnostic{uses[0].newDiagnostic(diagnostic.New(cause, suggestProperty(t.Node, name)))}
	}
	// A layer of only field keywords has not copied the node.
	t.Node = t.Clone()
	property := t.EditProperty(name)
	n, diagnostics := applyLayer(property.Node, property, uses, t.dialect)
	property.Node = n
	// The tag adds validation, so optional does not lift a requirement of the struct itself.
	if FindUse(uses, Required) != nil && property.Presence == node.True {
		property.Required = true
		property.RejectNull()
	}
	return diagnostics
}
