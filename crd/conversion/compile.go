package conversion

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// plan converts between one spoke and the hub.
type plan struct {
	spoke, hub *field
	// spokeFields and hubFields are indexed by path.
	spokeFields, hubFields map[string]*field
	// getExhaustivePlan returns a plan that also traverses the subtrees which both versions share; see hasSchemaSkew.
	getExhaustivePlan func() *plan
}

// getRoot returns the root field of the hub or the spoke.
func (p *plan) getRoot(isHub bool) *field {
	if isHub {
		return p.hub
	}
	return p.spoke
}

// compiler pairs the fields of one spoke with those of the hub.
type compiler struct {
	spokeVersion, hubVersion string
	spokeFields, hubFields   map[string]*field
	// rules has the rule that pairs or removes a field, for both versions.
	rules map[*field]Rule
	// additions has the AddField rules by hub field.
	additions map[*field]Rule
	// hasRuleBelow is true for each ancestor of a field in rules or additions.
	hasRuleBelow map[*field]bool
	errs         []error
}

func compilePlan(spoke, hub *apiextensionsv1.CustomResourceDefinitionVersion, rules []Rule) (*plan, []error) {
	compiled, errs := compileFields(spoke, hub, rules, false)
	if len(errs) > 0 {
		return nil, errs
	}
	rules = slices.Clone(rules)
	compiled.getExhaustivePlan = sync.OnceValue(func() *plan {
		exhaustive, _ := compileFields(spoke, hub, rules, true) // The same rules have compiled above.
		return exhaustive
	})
	return compiled, nil
}

func compileFields(spoke, hub *apiextensionsv1.CustomResourceDefinitionVersion, rules []Rule, isExhaustive bool) (*plan, []error) {
	c := &compiler{
		spokeVersion: spoke.Name, hubVersion: hub.Name,
		rules: map[*field]Rule{}, additions: map[*field]Rule{}, hasRuleBelow: map[*field]bool{},
	}
	compiled := &plan{}
	compiled.spoke, c.spokeFields = buildFieldTree(spoke.Schema.OpenAPIV3Schema)
	compiled.hub, c.hubFields = buildFieldTree(hub.Schema.OpenAPIV3Schema)
	compiled.spokeFields = c.spokeFields
	compiled.hubFields = c.hubFields
	for _, rule := range rules {
		c.addRule(rule)
	}
	if compiled.spoke.element != nil || compiled.hub.element != nil {
		c.reportError("additionalProperties at the root is not supported; declare the top-level fields")
		return nil, c.errs
	}
	c.pairFields(compiled.spoke, compiled.hub)
	c.completeField(compiled.spoke)
	c.completeField(compiled.hub)
	c.checkRequiredFields(compiled.hub)
	addZeroFallbacks(compiled.spoke)
	markCopies(compiled.spoke, isExhaustive)
	selectKeyFields(compiled.spoke)
	selectKeyFields(compiled.hub)
	return compiled, c.errs
}

func (c *compiler) reportError(format string, args ...any) {
	c.errs = append(c.errs, fmt.Errorf("spoke %s: %s", c.spokeVersion, fmt.Sprintf(format, args...)))
}

func (c *compiler) addRule(rule Rule) {
	if rule.kind == 0 {
		c.reportError("Rules has a zero Rule; use RenameField, ConvertField, RemoveField or AddField")
		return
	}
	if rule.err != nil {
		c.reportError("%s: %v", rule.formatCall(), rule.err)
	}
	var targets []*field
	if rule.kind != addField {
		targets = append(targets, c.resolvePath(rule, rule.spokePath, c.spokeVersion, c.spokeFields))
	}
	if rule.kind != removeField {
		targets = append(targets, c.resolvePath(rule, rule.hubPath, c.hubVersion, c.hubFields))
	}
	if slices.Contains(targets, nil) {
		return
	}
	index := c.rules
	if rule.kind == addField {
		index = c.additions
	}
	for _, target := range targets {
		if previous, exists := index[target]; exists {
			c.reportError("%s and %s both apply to %s; remove one", previous.formatCall(), rule.formatCall(), target.path)
			return
		}
		if target == target.scope && (rule.kind == addField || rule.kind == removeField) {
			c.reportError("%s: the path must end in a field name, such as %q", rule.formatCall(), target.parent.path)
			return
		}
	}
	for _, target := range targets {
		index[target] = rule
		for ancestor := target.parent; ancestor != nil; ancestor = ancestor.parent {
			c.hasRuleBelow[ancestor] = true
		}
	}
}

func (c *compiler) resolvePath(rule Rule, path, version string, fields map[string]*field) *field {
	if fields[path] == nil {
		fix := diagnostic.SuggestName(path, slices.Sorted(maps.Keys(fields)), "correct the path or remove the rule")
		c.reportError("%s: %s has no convertible field %q; %s", rule.formatCall(), version, path, fix)
	}
	return fields[path]
}

// pairFields links two fields, and then the spoke field's descendants.
func (c *compiler) pairFields(spoke, hub *field) {
	spoke.peer = hub
	hub.peer = spoke
	if rule := c.rules[spoke]; rule.kind == convertField {
		spoke.fromPeer = rule.toSpoke
		hub.fromPeer = rule.toHub
		c.checkGoType(rule, rule.spokeType, spoke, c.spokeVersion)
		c.checkGoType(rule, rule.hubType, hub, c.hubVersion)
		return
	}
	if spokeType, hubType := describeType(spoke), describeType(hub); spokeType != hubType {
		c.reportError("%s has type %s, but %s in %s has type %s; add conversion.ConvertField(%q, %q, toHub, toSpoke)",
			spoke.path, spokeType, hub.path, c.hubVersion, hubType, spoke.path, hub.path)
		return
	}
	switch {
	case spoke.element != nil:
		spoke.strategy = byElement
	case spoke.isStruct():
		spoke.strategy = byProperty
	}
	hub.strategy = spoke.strategy
	for _, child := range spoke.listChildren() {
		c.findPeer(child)
	}
}

// findPeer pairs a spoke field by its rule, or else by name.
func (c *compiler) findPeer(spoke *field) {
	rule, hasRule := c.rules[spoke]
	if rule.kind == removeField {
		return
	}
	if hasRule {
		hub := c.hubFields[rule.hubPath]
		if !canPair(spoke, hub) {
			c.reportError("%s: a field cannot move into or out of a list item or map value; "+
				"pair the enclosing lists or maps with RenameField, or convert them with ConvertField", rule.formatCall())
			return
		}
		c.pairFields(spoke, hub)
		return
	}
	var namesake *field
	if hubParent := spoke.parent.peer; hubParent != nil {
		namesake = hubParent.byName[spoke.name]
		if spoke == spoke.scope {
			namesake = hubParent.element
		}
	}
	_, isClaimed := c.rules[namesake]
	switch {
	case namesake != nil && !isClaimed && !c.isRegrouped(spoke, namesake):
		c.pairFields(spoke, namesake)
	case spoke.isStruct() && spoke != spoke.scope && c.hasRuleBelow[spoke]:
		spoke.strategy = byProperty
		for _, property := range spoke.properties {
			c.findPeer(property)
		}
	default:
		c.reportError("%s has no counterpart in %s; add conversion.RenameField(%q, %q) or conversion.RemoveField(%q)",
			spoke.path, c.hubVersion, spoke.path, c.suggestHubPath(spoke), spoke.path)
	}
}

// isRegrouped reports whether hub is an object of moved fields that has the name of a spoke field of another type.
func (c *compiler) isRegrouped(spoke, hub *field) bool {
	return spoke.isStruct() != hub.isStruct() && (spoke.isStruct() && c.hasRuleBelow[spoke] || hub.isStruct() && c.hasRuleBelow[hub])
}

func canPair(spoke, hub *field) bool {
	if spoke == spoke.scope || hub == hub.scope {
		return spoke == spoke.scope && hub == hub.scope && spoke.parent.peer == hub.parent
	}
	return spoke.scope.peer == hub.scope
}

// suggestHubPath returns the most similar path among the hub fields that are new and have no rule.
func (c *compiler) suggestHubPath(spoke *field) string {
	var candidates []string
	for path, hub := range c.hubFields {
		_, isClaimed := c.rules[hub]
		if !isClaimed && hub.peer == nil && c.spokeFields[path] == nil && canPair(spoke, hub) && describeType(hub) == describeType(spoke) {
			candidates = append(candidates, path)
		}
	}
	if len(candidates) == 0 {
		return "<hub path>"
	}
	return diagnostic.RankByDistance(spoke.path, candidates, 1)[0]
}

func (c *compiler) checkGoType(rule Rule, goType reflect.Type, f *field, version string) {
	if !canDecode(goType, f.schema.Type) {
		c.reportError("%s: Go type %s cannot hold %s, which has type %s in %s", rule.formatCall(), goType, f.path, f.schema.Type, version)
	}
}

// describeType returns the same text for two fields exactly if they can be paired without a function.
func describeType(f *field) string {
	description := f.schema.Type
	switch {
	case f.schema.XIntOrString:
		return "int-or-string"
	case description == "":
		return "any"
	case f.element != nil && !f.isList():
		return "map"
	case f.schema.XEmbeddedResource:
		description = "embedded resource"
	}
	if schemapath.PreservesUnknownFields(f.schema) {
		description += " with unknown fields"
	}
	return description
}

// completeField sets the fallbacks at and below f, and reports the rules that can have no effect.
func (c *compiler) completeField(f *field) {
	if _, hasRule := c.rules[f]; !hasRule && f.peer == nil && f.isStruct() && c.hasRuleBelow[f] && hasPeerBelow(f) {
		f.strategy = byProperty
	}
	// The API server does not default the result of a conversion.
	isSetByPeer := f.peer != nil && f.parent != nil && f.peer.isAlwaysSet() && f.peer.parent == f.parent.peer
	if !isSetByPeer && (f.peer != nil || !f.isTraversed()) {
		f.fallback = f.getDefault()
		f.isFallbackOptional = f.peer != nil && !f.required && f.fallback != nil
	}
	if rule, exists := c.additions[f]; exists && rule.err == nil {
		added, err := f.getValidator().sanitizeValue(newValue(rule.addedValue))
		if err != nil {
			c.reportError("%s: value %s is invalid in %s: %v", rule.formatCall(), rule.addedValue, c.hubVersion, err)
		}
		f.fallback = added.getText()
	}
	f.fallback = applyDefaults(newValue(f.fallback), f).getText()
	f.substitute = f.fallback
	if f.substitute == nil {
		f.substitute = applyDefaults(newValue(f.getDefault()), f).getText()
	}
	if !f.isTraversed() {
		c.reportUnreachableRules(f, f)
		return
	}
	for _, child := range f.listChildren() {
		c.completeField(child)
	}
	f.movedPeers = listMovedPeers(f, f.peer)
}

// listMovedPeers returns the outermost peers of f's descendants that are not within container, which may be nil.
func listMovedPeers(f, container *field) (peers []*field) {
	for _, property := range f.properties {
		if property.peer == nil || container != nil && container.isAncestorOf(property.peer.path) {
			peers = append(peers, listMovedPeers(property, container)...)
		} else {
			peers = append(append(peers, property.peer), listMovedPeers(property, property.peer)...)
		}
	}
	return peers
}

func hasPeerBelow(f *field) bool {
	return slices.ContainsFunc(f.properties, func(property *field) bool { return property.peer != nil || hasPeerBelow(property) })
}

func (c *compiler) reportUnreachableRules(unit, f *field) {
	for _, child := range f.listChildren() {
		for _, index := range []map[*field]Rule{c.rules, c.additions} {
			if rule, exists := index[child]; exists {
				c.reportError("%s has no effect, because %s is not converted field by field; remove the rule, or change the rule for %s",
					rule.formatCall(), unit.path, unit.path)
			}
		}
		c.reportUnreachableRules(unit, child)
	}
}
