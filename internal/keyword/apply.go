package keyword

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

// The element prefixes, which select the items of a list and the values of a map.
const (
	itemsPrefix  = "items."
	valuesPrefix = "values."
	// AnyElementPrefix selects either, for +k8s:eachVal.
	AnyElementPrefix = "elements."
)

// target is the node that one layer of keywords is applied to.
type target struct {
	*node.Node
	// property is the struct field whose value the node is, or nil.
	property *node.Property
	dialect  *dialect
	// uses are all the keywords of the layer.
	uses []Use
	// addedRuleCount counts the layer's CEL rules, which precede those of earlier layers.
	addedRuleCount int
}

// Apply applies one layer of keywords, those of a type or those of a field, to a copy
// of n and returns the result. It modifies property, which is nil for a type. An invalid
// keyword is reported and skipped.
func Apply(n *node.Node, property *node.Property, uses []Use, controllerGenCompat bool) (*node.Node, []Diagnostic) {
	if len(uses) == 0 {
		return n, nil
	}
	return applyLayer(n, property, uses, selectDialect(controllerGenCompat))
}

func applyLayer(n *node.Node, property *node.Property, uses []Use, dialect *dialect) (*node.Node, []Diagnostic) {
	uses, diagnostics := normalizeUses(uses)
	t := target{Node: n, property: property, dialect: dialect, uses: uses}
	modifiesNode := slices.ContainsFunc(uses, func(use Use) bool { return !definitionsByName[use.Name].isFieldOnly })
	if modifiesNode {
		t.Node = n.Clone()
	}
	var elementUses []Use
	for i := range uses {
		use := &uses[i]
		if t.isElementUse(use) {
			elementUses = append(elementUses, *use)
		} else if err := t.applyUse(use); err != nil {
			diagnostics = append(diagnostics, use.newDiagnostic(err))
		}
	}
	elementUses, subfieldDiagnostics := t.applyToSubfields(elementUses)
	diagnostics = append(diagnostics, subfieldDiagnostics...)
	diagnostics = append(diagnostics, t.applyToElement(elementUses)...)
	if modifiesNode {
		diagnostics = append(diagnostics, t.finalizeListType()...)
	}
	return t.Node, diagnostics
}

// isElementUse reports whether use applies to the items or the values of t.
func (t *target) isElementUse(use *Use) bool {
	if use.ElementPrefix != "" {
		return true
	}
	// Markers and JSON values always describe the node that they are declared on.
	return definitionsByName[use.Name].forwardsToItems && t.Type == node.Array &&
		use.Origin >= diagnostic.FromTag && use.Values[0].Form != JSON
}

func (t *target) applyUse(use *Use) *diagnostic.Error {
	def := definitionsByName[use.Name]
	switch {
	case def.isFieldOnly:
		if t.property == nil {
			return diagnostic.New(use.Name+" applies to a struct field", "move it to the field")
		}
	case t.Err != nil && !def.declaresType:
		// The Go type has no schema. That error is reported instead.
		return nil
	case !t.acceptsKeyword(def, use):
		return newTypeError(use.Name, def.types, t.Node, t.suggestTypeFix(def, use))
	}
	return t.dialect.selectHandler(def)(t, use)
}

func (t *target) acceptsKeyword(def *definition, use *Use) bool {
	// A schema method may enumerate lists and objects too.
	isMethodEnum := use.Name == Enum && use.Origin == diagnostic.FromMethod
	isValueBound := isBoundKeyword(def) && guard.TakesValueBounds(t.Node)
	return getNodeTypes(t.Node).intersects(def.types) || isMethodEnum || isValueBound ||
		slices.Contains(t.dialect.untypedKeywords, use.Name)
}

// suggestTypeFix returns the fix for a keyword that does not apply to the type of t.
func (t *target) suggestTypeFix(def *definition, use *Use) string {
	switch {
	case t.Element.Node == nil || !getNodeTypes(t.Element.Node).intersects(def.types):
		return "remove it, or change the field's type"
	case t.Type != node.Array:
		return fmt.Sprintf(`to constrain the map values, write the tag jsonschema:"%s%s=…"`, valuesPrefix, use.Name)
	case use.Origin == diagnostic.FromMarker:
		return "to constrain the items, write +kubebuilder:validation:items:" + strings.ToUpper(use.Name[:1]) + use.Name[1:]
	}
	return "to constrain the items, write " + itemsPrefix + use.Name
}

// applyToElement applies uses to the items of a list or the values of a map.
func (t *target) applyToElement(uses []Use) []Diagnostic {
	if len(uses) == 0 || t.Err != nil {
		return nil
	}
	expectedPrefix := valuesPrefix
	if t.Type == node.Array {
		expectedPrefix = itemsPrefix
	}
	// A map of free-form values has no element node until a keyword constrains it.
	if t.Element.Node == nil && t.Type == node.Object && t.PreserveUnknown && len(t.Properties) == 0 {
		t.Element = newFreeFormElement()
		t.PreserveUnknown = false
	}
	var diagnostics []Diagnostic
	var elementUses []Use
	for _, use := range uses {
		if rest, isAnyElement := strings.CutPrefix(use.ElementPrefix, AnyElementPrefix); isAnyElement {
			use.ElementPrefix = expectedPrefix + rest
		}
		remainingPrefix, hasExpectedPrefix := strings.CutPrefix(use.ElementPrefix, expectedPrefix)
		if t.Element.Node == nil || !hasExpectedPrefix && use.ElementPrefix != "" {
			cause := fmt.Sprintf("%s does not apply to %s", use.formatName(), getNodeTypes(t.Node))
			diagnostics = append(diagnostics, use.newDiagnostic(diagnostic.New(cause, "use items. on a list and values. on a map")))
			continue
		}
		use.ElementPrefix = remainingPrefix
		elementUses = append(elementUses, use)
	}
	if len(elementUses) == 0 {
		return diagnostics
	}
	element, elementDiagnostics := applyLayer(t.Element.Node, nil, elementUses, t.dialect)
	t.Element.Node = element
	return append(diagnostics, elementDiagnostics...)
}

func newFreeFormElement() node.Slot {
	return node.Slot{Node: node.NewFreeForm(nil), MayBeNull: true}
}
