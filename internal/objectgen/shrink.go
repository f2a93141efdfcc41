package objectgen

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
)

// maxSimplerValues is the number of fixed values that Shrink tries for one leaf.
const maxSimplerValues = 4

// Shrink removes fields and items from object, and simplifies its values, as long as the
// server accepts it and predicate holds for what the server stores. It returns the object
// to create, which omits the defaults, and the stored one. predicate must hold for object.
func (g *Generator) Shrink(
	object *unstructured.Unstructured, predicate func(stored *unstructured.Unstructured) bool,
) (created, stored *unstructured.Unstructured) {
	s := shrinker{generator: g, predicate: predicate, content: object.Object, stored: object}
	// Removing one field can allow the removal of an earlier one.
	for previous := ""; previous != jsonvalue.Encode(s.content); {
		previous = jsonvalue.Encode(s.content)
		s.shrinkValue(g.root, nil)
	}
	created = &unstructured.Unstructured{Object: s.content.(map[string]any)}
	return created.DeepCopy(), s.stored
}

type shrinker struct {
	generator *Generator
	predicate func(*unstructured.Unstructured) bool
	// content is the smallest object so far, and stored is its stored form.
	content any
	stored  *unstructured.Unstructured
}

// tryReplace keeps value at location if the object is then still accepted and satisfies the predicate.
func (s *shrinker) tryReplace(location jsonvalue.Location, value any) bool {
	candidate := location.Replace(s.content, value)
	stored, errs := s.generator.storeContent(candidate)
	if len(errs) > 0 || !s.predicate(stored) {
		return false
	}
	s.content, s.stored = candidate, stored
	return true
}

func (s *shrinker) shrinkValue(n *node, location jsonvalue.Location) {
	if n.leaf != nil {
		s.simplifyLeaf(n, location)
		return
	}
	s.removeChildren(n, location)
	for step := range jsonvalue.IterateChildren(location.Get(s.content)) {
		if child := n.findChild(step); child != nil && !child.isPinned {
			s.shrinkValue(child, location.Append(step))
		}
	}
}

func (s *shrinker) simplifyLeaf(n *node, location jsonvalue.Location) {
	complexity := measureComplexity(location.Get(s.content))
	for _, value := range n.leaf.values[:min(len(n.leaf.values), maxSimplerValues)] {
		if measureComplexity(value) >= complexity || s.tryReplace(location, value) {
			return
		}
	}
}

func (s *shrinker) removeChildren(n *node, location jsonvalue.Location) {
	container := location.Get(s.content)
	var removable []jsonvalue.Step
	for step := range jsonvalue.IterateChildren(container) {
		if child := n.findChild(step); child != nil && (child.isOptional || child == n.element) {
			removable = append(removable, step)
		}
	}
	jsonvalue.MinimizeSubset(removable, func(kept []jsonvalue.Step) bool {
		reduced := container
		// Removing the last item first keeps the other indexes valid.
		for _, step := range slices.Backward(removable) {
			if !slices.Contains(kept, step) {
				reduced = jsonvalue.Location{step}.Replace(reduced, jsonvalue.Absent)
			}
		}
		return s.tryReplace(location, reduced)
	})
}
