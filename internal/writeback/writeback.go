// Package writeback closes a schema under write-back: a controller decodes a stored object
// into its Go type, encodes it again and updates it. That changes the JSON in two ways:
//
//   - Go writes the zero value of a field that was absent (written.go).
//   - Go omits an explicit zero value, because of omitempty or omitzero (omitted.go).
//
// The result must be accepted, and must decode to the same value. Where it would not,
// [Close] changes the schema if the intent is clear. Otherwise it reports an error for a
// first-party field, and makes the schema accept what Go writes for a third-party one
// (relax.go). It also gives by-value structs their nested defaults (defaults.go).
//
// Go also rewrites spellings, such as 60s to 1m0s. Package rulegen handles that.
package writeback

import (
	"cmp"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

// Options configure Close.
type Options struct {
	Policy diagnostic.Policy
	// Report receives each diagnostic, with its location set.
	Report func(*diagnostic.Error, diagnostic.Severity)
	// Kind is nil unless the root is the schema of a kind.
	Kind *KindOptions
}

// KindOptions hold what only package crd knows.
type KindOptions struct {
	// EvaluateRules runs the CEL rules of schema on value, as on create. It returns a
	// [*Violation] if a rule rejects value, and another error if the rules do not compile.
	// It is a parameter because package schema must not link k8s.io/apiserver.
	EvaluateRules func(schema *apiextensionsv1.JSONSchemaProps, value any) error
	// RootRules are added to the root later.
	RootRules []apiextensionsv1.ValidationRule
	// NoStatusSubresource reports that an update writes the status too.
	NoStatusSubresource bool
}

// closer holds the state of one call of Close.
type closer struct {
	Options
	// path leads to the current node. Its properties are copies that may be modified.
	path  node.FieldPath
	cache map[cacheKey]*node.Node
}

// cacheKey includes the scope because the rules of an ancestor can rule out a nested default.
type cacheKey struct {
	node  *node.Node
	scope *ruleScope
}

// Close returns the graph at root, closed under write-back. It does not modify root, which
// must be within the limits of node.Measure.
func Close(root *node.Node, opts Options) *node.Node {
	c := closer{Options: opts, cache: map[cacheKey]*node.Node{}}
	var scope *ruleScope
	if opts.Kind != nil {
		for _, rule := range opts.Kind.RootRules {
			scope = scope.addRule(rule.Rule)
		}
	}
	return c.closeNode(root, scope)
}

// closeNode returns n itself if neither it nor a descendant changes.
func (c *closer) closeNode(n *node.Node, scope *ruleScope) *node.Node {
	if len(n.Properties) == 0 && n.Element.Node == nil {
		return guard.NarrowToGoType(n)
	}
	key := cacheKey{node: n, scope: scope}
	if cached := c.cache[key]; cached != nil {
		return cached
	}
	for _, rule := range n.Rules {
		scope = scope.addRule(rule.Rule)
	}
	if n.Element.Node != nil {
		n = c.closeElement(n, scope)
	} else {
		n = c.closeObject(n, scope)
	}
	c.cache[key] = n
	return n
}

func (c *closer) closeElement(collection *node.Node, scope *ruleScope) *node.Node {
	c.path = append(c.path, node.Step{})
	element := c.closeNode(collection.Element.Node, scope.enterChild())
	c.path = c.path[:len(c.path)-1]
	if element != collection.Element.Node {
		collection = collection.Clone()
		collection.Element.Node = element
	}
	return c.checkNullElement(collection)
}

// closeObject closes the properties of n, innermost first, so that a check of a struct's
// zero value sees the final schemas of its fields.
func (c *closer) closeObject(n *node.Node, scope *ruleScope) *node.Node {
	object := n.Clone()
	object.Properties = slices.Clone(n.Properties)
	unions := findUnionMembers(object)
	childScope := scope.enterChild()

	c.visitProperties(object, func(property *node.Property) {
		property.Node = c.closeNode(property.Node, childScope)
		if c.isEncodedWithObject(property) && c.needsNestedDefault(property) && !unions.testsPresence(object, property, scope) {
			c.addNestedDefault(property)
		}
		c.rejectNullForDefaultedStruct(property)
	})
	c.visitProperties(object, func(property *node.Property) {
		if c.isEncodedWithObject(property) {
			c.checkAddedProperty(object, property, unions)
			c.checkWrittenZero(object, property, unions)
		}
	})
	countedNames := guardMinProperties(object)
	c.visitProperties(object, func(property *node.Property) {
		if c.isEncodedWithObject(property) {
			c.checkOmittedValues(property, findPresenceConstraint(property, unions, slices.Contains(countedNames, property.Name)))
		}
	})

	if slices.Equal(object.Properties, n.Properties) && object.PropertyCount == n.PropertyCount && len(object.Not) == len(n.Not) {
		return n
	}
	return object
}

func (c *closer) visitProperties(object *node.Node, visit func(*node.Property)) {
	for i := range object.Properties {
		c.path = append(c.path, node.Step{Property: &object.Properties[i]})
		visit(&object.Properties[i])
		c.path = c.path[:len(c.path)-1]
	}
}

// isEncodedWithObject reports whether an update writes the current property from a Go
// field. An update ignores the status if that is a subresource.
func (c *closer) isEncodedWithObject(property *node.Property) bool {
	isSubresource := c.isKindProperty("status") && !c.Kind.NoStatusSubresource
	return property.Field != nil && property.Err == nil && !isSubresource
}

// isKindProperty reports whether the current property is the top-level field name of a kind.
func (c *closer) isKindProperty(name string) bool {
	return c.Kind != nil && len(c.path) == 1 && c.path[0].Property.Name == name
}

// problem is a disagreement between a field and its schema that Close cannot resolve.
type problem struct {
	cause string
	// fix is the edit of a first-party field.
	fix string
	// overrideTag resolves the problem for a third-party field. It may be empty.
	overrideTag string
	// origin is the syntax that causes the problem.
	origin diagnostic.Origin
}

const pointerFix = "make the field a pointer"

func (c *closer) reportProblem(property *node.Property, p problem) {
	fix := p.fix
	if fix == pointerFix && property.Field.OmitZero && property.Field.HasIsZeroMethod() {
		// omitzero calls the method through the pointer too.
		fix += ", and replace omitzero with omitempty"
	}
	if property.IsThirdParty {
		fix = "change its schema with " + property.FormatOverride("`"+cmp.Or(p.overrideTag, `jsonschema:"…"`)+"`")
	}
	err := diagnostic.New(p.cause, fix)
	if p.origin == diagnostic.FromMarker && p.fix == pointerFix {
		// Published APIs have such markers, and changing a field's type would break their Go clients.
		err = diagnostic.NewWarning(p.cause, fix)
	}
	c.Report(c.path.Annotate(err), c.Policy.GetSeverity(p.origin, !property.IsThirdParty))
}

func isPointer(property *node.Property) bool { return property.Field.Type.Kind() == reflect.Pointer }
