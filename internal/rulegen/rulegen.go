// Package rulegen generates the CEL rules that depend on the complete schema graph: those
// of immutable, of durations and quantities, and of lists with unique items. It also adapts
// the guards of the values that rules read.
//
// Every rule compiles on Kubernetes 1.31, and is written to have a low estimated cost
// there too: the server rejects a CRD whose estimate is too high.
package rulegen

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// Options configure AddRules.
type Options struct {
	Policy diagnostic.Policy
	// Report receives each diagnostic, with its location set.
	Report func(*diagnostic.Error, diagnostic.Severity)
	// IsKind reports that the root is a whole object. Another schema may later be nested
	// in a list, so it gets no rule that is only affordable outside of one.
	IsKind bool
	// RootRules are the rules that the caller will add to the root.
	RootRules []apiextensionsv1.ValidationRule
}

// AddRules returns the graph at root with the generated rules, and reports those that CEL
// cannot express. It does not modify root, which must be within the limits of node.Measure.
func AddRules(root *node.Node, opts Options) *node.Node {
	g := generator{options: opts, rootType: root.GoType}
	rootScope := scope{cardinality: 1}
	for _, rule := range opts.RootRules {
		rootScope = rootScope.addReader(rule)
	}
	return g.addOwnRules(g.rewriteNode(root, rootScope), rootScope)
}

// generator holds the state of one traversal. It visits each use of a shared node, as
// node.Emit does, and clones only the nodes that change.
type generator struct {
	options  Options
	rootType reflect.Type
	// path leads to the current node.
	path     node.FieldPath
	hasError bool
}

// maxSmallCardinality is the highest cardinality at which a rule may cost a few hundred units.
const maxSmallCardinality = 1000

// scope holds what the ancestors of a node imply for it.
type scope struct {
	// cardinality is how often the node can occur in one object. The server multiplies
	// the cost of a rule by it. It saturates at maxSmallCardinality+1.
	cardinality int64
	// isCompared reports that the node is part of an immutable value, or of a unique item or key.
	isCompared bool
	// listMapKeys is set for the item of a map list.
	listMapKeys []string
	// isUnionMember reports that a generated rule tests the presence of the node.
	isUnionMember bool
	// isOmittable reports that Go omits the node if it, and the struct that holds it, is zero.
	isOmittable bool
	// readers are the users' rules that can refer to the node.
	readers []reader
}

func (s scope) enterProperty(object *node.Node, property *node.Property) scope {
	s.isCompared = s.isCompared || slices.Contains(s.listMapKeys, property.Name) && hasSeveralSpellings(property.Node)
	s.listMapKeys = nil
	s.isUnionMember = isUnionMember(object, property.Name)
	s.isOmittable = isOmittable(property, s.isOmittable)
	s.readers = filterReaders(s.readers, property.Name)
	return s
}

func (s scope) enterElement(collection *node.Node) scope {
	size, _ := getSizeLimit(collection)
	elementCount := int64(maxSmallCardinality + 1)
	if size.HasMax {
		elementCount = min(size.Max, elementCount)
	}
	s.cardinality = min(s.cardinality*elementCount, maxSmallCardinality+1)
	s.isCompared = s.isCompared || collection.ListType == "set" && hasSeveralSpellings(collection.Element.Node)
	s.listMapKeys = collection.ListMapKeys
	s.isUnionMember = false
	s.isOmittable = false
	return s
}

// getSizeLimit returns the size range of a list or a map, and the keyword of its maximum.
func getSizeLimit(collection *node.Node) (size node.SizeRange, keyword string) {
	if collection.Type == node.Array {
		return collection.ItemCount, "maxItems"
	}
	return collection.PropertyCount, "maxProperties"
}

// rewriteNode returns n with its guards adapted and with the rules about its descendants.
// The caller adds the rules about n itself, either to n or to its parent.
func (g *generator) rewriteNode(n *node.Node, s scope) *node.Node {
	if n.Err != nil {
		return n
	}
	for _, rule := range n.Rules {
		if rule.Keyword == "" {
			s = s.addReader(rule.ValidationRule)
		}
	}
	s.isCompared = s.isCompared || n.Immutable
	n = adaptToReaders(n, s)
	if s.isCompared {
		n = prepareForComparison(n, s.readers)
	}
	if n.Element.Node != nil {
		return g.addUniquenessRule(g.rewriteElement(n, s), s)
	}
	return g.addRemovalRules(g.rewriteProperties(n, s), s)
}

func (g *generator) rewriteProperties(original *node.Node, s scope) *node.Node {
	n := original
	for i := range original.Properties {
		property := &original.Properties[i]
		child, liftedRules := g.rewriteProperty(property, s.enterProperty(original, property))
		if child == property.Node && liftedRules == nil {
			continue
		}
		if n == original {
			n = original.Clone()
			n.Properties = slices.Clone(original.Properties)
		}
		n.Properties[i].Node = child
		n.Rules = append(n.Rules, liftedRules...)
	}
	return n
}

func (g *generator) rewriteElement(n *node.Node, s scope) *node.Node {
	g.path = append(g.path, node.Step{})
	defer g.popPath()

	elementScope := s.enterElement(n)
	element := g.rewriteNode(n.Element.Node, elementScope)
	var liftedRules []node.Rule
	if needsLifting(element, elementScope) && hasValueBounds(element) && !element.Immutable {
		element = limitLength(element, maxQuantityLength)
		rule := newElementBoundsRule(n, element)
		rule.MissingLimits = listMissingLimit(n, g.path[:len(g.path)-1])
		liftedRules = []node.Rule{rule}
	} else {
		element = g.addOwnRules(element, elementScope)
	}
	if element == n.Element.Node && liftedRules == nil {
		return n
	}
	n = n.Clone()
	n.Element.Node = element
	n.Rules = append(n.Rules, liftedRules...)
	return n
}

// rewriteProperty returns the new node of property, and the rules that its parent gets.
func (g *generator) rewriteProperty(property *node.Property, s scope) (*node.Node, []node.Rule) {
	g.path = append(g.path, node.Step{Property: property})
	defer g.popPath()

	n := g.rewriteNode(property.Node, s)
	if !needsLifting(n, s) {
		return g.addOwnRules(n, s), nil
	}
	lifted := *property
	lifted.Node = n
	if _, err := node.EscapeCELName(property.Name); err != nil {
		// The rules stay on the node, where they may still be valid.
		return g.addOwnRules(n, s), nil
	}
	var rules []node.Rule
	if hasValueBounds(n) {
		n = limitLength(n, maxQuantityLength)
		rules = append(rules, newPropertyBoundsRule(&lifted))
	}
	if n.Immutable {
		rules = append(rules, g.newPropertyImmutableRule(&lifted))
		n = n.Clone()
		n.Rules = slices.DeleteFunc(slices.Clone(n.Rules), isImmutableRule)
	}
	return n, rules
}

// needsLifting reports whether the generated rules about n belong on its parent.
//
// A free-form value cannot have rules. A quantity can, but before Kubernetes 1.34 the cost
// estimate ignores its maxLength, so a rule that parses self is too costly in a collection.
func needsLifting(n *node.Node, s scope) bool {
	if n.Encoding == node.QuantityEncoding {
		return s.cardinality > 1 && (n.Immutable || hasValueBounds(n))
	}
	return n.Immutable && n.Err == nil && !n.HasCELType()
}

// addOwnRules returns n with the generated rules whose self is n.
func (g *generator) addOwnRules(n *node.Node, s scope) *node.Node {
	if n.Err != nil {
		return n
	}
	if n.Immutable {
		n = g.replaceImmutableRule(n)
	}
	switch n.Encoding {
	case node.DurationEncoding:
		return addDurationRule(n, s, g.options.IsKind)
	case node.QuantityEncoding:
		return addQuantityRule(n)
	}
	return n
}

func (g *generator) popPath() { g.path = g.path[:len(g.path)-1] }

func (g *generator) reportError(err *diagnostic.Error) {
	g.hasError = true
	g.reportDiagnostic(err, diagnostic.SeverityError)
}

func (g *generator) reportDiagnostic(err *diagnostic.Error, severity diagnostic.Severity) {
	err = g.path.Annotate(err)
	if err.Type == nil {
		err.Type = g.rootType
	}
	g.options.Report(err, severity)
}

// limitLength returns n with a maxLength, on which the estimated cost of parsing it depends.
func limitLength(n *node.Node, maxLength int64) *node.Node {
	n = n.Clone()
	n.Length.TightenMaximum(maxLength)
	return n
}
