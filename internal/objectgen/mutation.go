package objectgen

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
)

// mutation makes one random change to a container that was rejected with errs.
type mutation struct {
	*Generator
	hints *ruleHints
	errs  field.ErrorList
}

func (m *mutation) mutateContainer(n *node, value any) any {
	if n.element != nil {
		return m.mutateCollection(n, value)
	}
	candidates := m.listMentionedProperties(n)
	if len(candidates) == 0 || m.random.IntN(10) == 0 {
		candidates = n.properties
	}
	property := pickItem(m.random, candidates)
	location := jsonvalue.Location{{Key: property.name}}
	current := location.Get(value)
	switch choice := m.random.IntN(10); {
	case choice < 3 && property.isOptional && current != jsonvalue.Absent:
		return location.Replace(value, jsonvalue.Absent)
	case choice == 3:
		// A union needs all members but one to be removed at once.
		for _, other := range candidates {
			if other != property && other.isOptional {
				value = jsonvalue.Location{{Key: other.name}}.Replace(value, jsonvalue.Absent)
			}
		}
		return value
	case choice == 4:
		// A rule may require two fields to be equal.
		sibling := pickItem(m.random, candidates)
		copied := jsonvalue.Location{{Key: sibling.name}}.Get(value)
		if copied != jsonvalue.Absent && sibling.schema.Type == property.schema.Type {
			return location.Replace(value, copied)
		}
	}
	return location.Replace(value, m.mutateChild(property, current))
}

// listMentionedProperties returns the properties that a rule, a union or an error refers to.
func (m *mutation) listMentionedProperties(n *node) []*node {
	var mentioned []*node
	for _, property := range n.properties {
		isInError := slices.ContainsFunc(m.errs, func(err *field.Error) bool { return strings.Contains("."+err.Field, "."+property.name) })
		if isInError || m.hints.mentionsProperty(property.name) {
			mentioned = append(mentioned, property)
		}
	}
	return mentioned
}

// mutateCollection removes, adds or changes an element of a list or a map.
func (m *mutation) mutateCollection(n *node, value any) any {
	var steps []jsonvalue.Step
	for step := range jsonvalue.IterateChildren(value) {
		steps = append(steps, step)
	}
	choice := m.random.IntN(4)
	if len(steps) == 0 || choice == 0 {
		added := jsonvalue.Location{m.pickNewStep(value)}
		return added.Replace(value, m.mutateChild(n.element, jsonvalue.Absent))
	}
	location := jsonvalue.Location{pickItem(m.random, steps)}
	members, isMap := value.(map[string]any)
	switch {
	case choice == 1 && len(steps) > 1:
		return location.Replace(value, jsonvalue.Absent)
	case choice <= 2 && isMap:
		renamed := jsonvalue.Location{m.pickNewStep(members)}
		return renamed.Replace(location.Replace(value, jsonvalue.Absent), location.Get(value))
	}
	return location.Replace(value, m.mutateChild(n.element, location.Get(value)))
}

func (m *mutation) pickNewStep(collection any) jsonvalue.Step {
	if items, isList := collection.([]any); isList {
		return jsonvalue.Step{Index: len(items), IsIndex: true}
	}
	if len(m.hints.literals) > 0 && m.random.IntN(2) == 0 {
		if key, isString := m.hints.generateCandidate(m.random).(string); isString {
			return jsonvalue.Step{Key: key}
		}
	}
	members, _ := collection.(map[string]any)
	return jsonvalue.Step{Key: m.pickUnusedKey(members)}
}

// mutateChild returns another value for n, or current if it finds none.
func (m *mutation) mutateChild(n *node, current any) any {
	if n.leaf == nil && current != nil && current != jsonvalue.Absent && m.random.IntN(4) > 0 {
		return m.mutateContainer(n, current)
	}
	if n.leaf != nil && len(m.hints.literals) > 0 && m.random.IntN(2) == 0 {
		const maxLiteralAttempts = 5
		for range maxLiteralAttempts {
			if candidate := m.hints.generateCandidate(m.random); n.leaf.isAccepted(candidate) {
				return candidate
			}
		}
	}
	if generated, found := m.generatePresentValue(n); found {
		return generated
	}
	return current
}
