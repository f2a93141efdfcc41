package rulegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
)

func isImmutableRule(rule node.Rule) bool {
	return rule.Keyword == keyword.Immutable && rule.Rule == plainImmutableRule
}

var plainImmutableRule = node.NewImmutableRule().Rule

// replaceImmutableRule returns n with the right comparison in place of the keyword's self == oldSelf.
func (g *generator) replaceImmutableRule(n *node.Node) *node.Node {
	index := slices.IndexFunc(n.Rules, isImmutableRule)
	if index < 0 {
		return n
	}
	n = n.Clone()
	n.Rules = slices.Clone(n.Rules)
	if !n.HasCELType() {
		g.reportError(diagnostic.New("immutable requires a CEL rule, which a free-form value cannot have here",
			"put immutable on an enclosing field"))
		n.Rules = slices.Delete(n.Rules, index, index+1)
		return n
	}
	w := writer{keyword: keyword.Immutable}
	g.setComparison(&n.Rules[index], &w, n, w.formatEqual(n, "self", "oldSelf"))
	return n
}

// newPropertyImmutableRule returns the rule of an immutable property, for its parent.
func (g *generator) newPropertyImmutableRule(property *node.Property) node.Rule {
	w := writer{keyword: keyword.Immutable}
	value, oldValue := w.selectProperty("self", property), w.selectProperty("oldSelf", property)
	isEqual := w.formatEqual(property.Node, value, oldValue)
	if !property.HasCELType() && isVerbatim(property.Node) && hasCanonicalForm(property.Node) {
		// The cost of == depends on the size of its operands, which the server knows only for these lists.
		isEqual = condition(fmt.Sprintf("[%s] == [%s]", value, oldValue))
	}
	rule := node.Rule{ValidationRule: node.NewImmutableRule(), Keyword: keyword.Immutable, Position: property.Position}
	rule.FieldPath = node.FormatRuleFieldPath(property.Name)
	isAbsent := or(not(w.formatHas("self", property)), not(w.formatHas("oldSelf", property)))
	g.setComparison(&rule, &w, property.Node, or(isAbsent, isEqual))
	return rule
}

// setComparison makes isEqual, which w built for values of n, the expression of rule.
func (g *generator) setComparison(rule *node.Rule, w *writer, n *node.Node, isEqual condition) {
	rule.MissingLimits = g.listMissingLimits(n)
	g.setExpression(rule, w, isEqual)
}

// setExpression reports the error of w, if any. It then leaves a valid placeholder in rule.
func (g *generator) setExpression(rule *node.Rule, w *writer, expression condition) {
	if w.lacksMaxItems {
		w.setError(w.keyword+" cannot compare a list without maxItems if its items contain maps",
			"add "+node.JoinLimits(rule.MissingLimits))
	}
	rule.Rule = string(w.limitSize(expression))
	if w.err != nil {
		g.reportError(w.err)
		rule.Rule = string(always)
	}
}

// listMissingLimits names the size keywords that the collections in n lack, where the
// comparison iterates over them.
func (g *generator) listMissingLimits(n *node.Node) []string {
	if isVerbatim(n) {
		return nil
	}
	var limits []string
	if n.Element.Node != nil {
		limits = listMissingLimit(n, g.path)
		g.path = append(g.path, node.Step{})
		defer g.popPath()
		return append(limits, g.listMissingLimits(n.Element.Node)...)
	}
	for i := range n.Properties {
		g.path = append(g.path, node.Step{Property: &n.Properties[i]})
		limits = append(limits, g.listMissingLimits(n.Properties[i].Node)...)
		g.popPath()
	}
	return limits
}

// listMissingLimit returns the advice to limit the size of collection, which is at path, or
// nil if it has a limit. For a field that the user cannot edit, the advice shows the override.
func listMissingLimit(collection *node.Node, path node.FieldPath) []string {
	size, advice := getSizeLimit(collection)
	switch {
	case size.HasMax:
		return nil
	case len(path) == 0:
		return []string{advice}
	}
	advice += " to " + path.String()
	if field := path[len(path)-1].Property; field != nil && field.IsThirdParty {
		advice += " (with " + field.FormatOverride("…") + ")"
	}
	return []string{advice}
}

// addRemovalRules returns the object n with a rule for each property whose removal would
// remove an immutable value. The server evaluates the value's own rule only if it is in
// both the old and the new object.
//
// The items of a list and the entries of a map can be removed, with their immutable fields.
func (g *generator) addRemovalRules(n *node.Node, s scope) *node.Node {
	var rules []node.Rule
	for i := range n.Properties {
		property := &n.Properties[i]
		if isAlwaysPresent(property) && (property.Required || !property.Immutable) {
			continue
		}
		if containsImmutable(property.Node) {
			rules = append(rules, g.newRemovalRule(property, s))
		}
	}
	if rules == nil {
		return n
	}
	n = n.Clone()
	n.Rules = append(rules, n.Rules...)
	return n
}

// containsImmutable reports whether n, or a field in it outside of collections, is immutable.
func containsImmutable(n *node.Node) bool {
	for i := range n.Properties {
		if containsImmutable(n.Properties[i].Node) {
			return true
		}
	}
	return n.Immutable
}

func (g *generator) newRemovalRule(property *node.Property, s scope) node.Rule {
	g.path = append(g.path, node.Step{Property: property})
	defer g.popPath()

	rule := node.Rule{Message: formatRemovalMessage(property), Keyword: keyword.Immutable, Position: property.Position}
	w := writer{keyword: keyword.Immutable}
	isKept := or(w.formatIsRemovable("oldSelf", property, s.isOmittable), w.formatHas("self", property))
	if w.err != nil && !property.Immutable && g.hasError {
		// The rules of the descendants have reported the cause.
		w, isKept = writer{}, always
	}
	g.setExpression(&rule, &w, isKept)
	return rule
}

// formatIsRemovable returns the condition that property holds no immutable value, other
// than zero values that Go omits.
func (w *writer) formatIsRemovable(parent string, property *node.Property, isParentOmittable bool) condition {
	isAbsent := not(w.formatHas(parent, property))
	isPropertyOmittable := isOmittable(property, isParentOmittable)
	if property.Immutable && isPropertyOmittable {
		return or(isAbsent, w.formatIsZeroField(parent, property))
	}
	if property.Immutable {
		return isAbsent
	}
	areChildrenRemovable := always
	for i := range property.Properties {
		if child := &property.Properties[i]; containsImmutable(child.Node) {
			isRemovable := w.formatIsRemovable(w.selectProperty(parent, property), child, isPropertyOmittable)
			areChildrenRemovable = w.limitSize(and(areChildrenRemovable, isRemovable))
		}
	}
	return or(isAbsent, areChildrenRemovable)
}

func formatRemovalMessage(property *node.Property) string {
	if property.Immutable {
		return node.FormatNoRemovalMessage(property.Name)
	}
	const maxListedFields = 3
	paths := listImmutablePaths(property, "")
	if len(paths) > maxListedFields {
		paths = append(paths[:maxListedFields], "another such field")
	}
	return fmt.Sprintf("field %s cannot be removed once the immutable %s is set", property.Name, strings.Join(paths, " or "))
}

func listImmutablePaths(property *node.Property, prefix string) []string {
	path := prefix + property.Name
	if property.Immutable {
		return []string{path}
	}
	var paths []string
	for i := range property.Properties {
		paths = append(paths, listImmutablePaths(&property.Properties[i], path+".")...)
	}
	return paths
}
