package objectgen

import (
	"math"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
)

// mapKeys are keys that the common key types of Go maps decode or reject.
var mapKeys = []string{"key", "1", "other", "0", "-7", "07", "4294967296", "10.0.0.1", "10.0.0.0/8", "10.0.0.1:80"}

// generateValue returns a value that n accepts, which is jsonvalue.Absent for an omitted field.
func (g *Generator) generateValue(n *node) (value any, found bool) {
	g.strategy.remainingValues--
	if n.isPinned {
		return defaultName, true
	}
	if fixed, isSelected := g.selectFixedValue(n); isSelected {
		return fixed, true
	}
	value, found = g.generatePresentValue(n)
	if !found && len(n.fixedValues) > 0 {
		return n.fixedValues[0], true
	}
	return value, found
}

// generatePresentValue is generateValue for a field that must not be omitted.
func (g *Generator) generatePresentValue(n *node) (value any, found bool) {
	if n.leaf != nil {
		return n.leaf.pickValue(g.random)
	}
	return g.generateContainer(n)
}

// selectFixedValue decides whether n gets one of its fixed values instead of a generated one.
func (g *Generator) selectFixedValue(n *node) (value any, isSelected bool) {
	if len(n.fixedValues) == 0 {
		return nil, false
	}
	if g.strategy.prefersUncovered {
		if n.hasUncoveredDescendants {
			return nil, false
		}
		if indexes := n.listUncoveredIndexes(); len(indexes) > 0 {
			index := pickItem(g.random, indexes)
			n.attemptCounts[index]++
			return n.fixedValues[index], true
		}
	}
	isOmitted := n.isOptional && (g.strategy.remainingValues <= 0 || g.random.Float64() >= g.strategy.density)
	switch {
	case isOmitted || g.strategy.density == 0:
		return n.fixedValues[0], true
	case n.leaf == nil && g.random.IntN(6) == 0:
		return pickItem(g.random, n.fixedValues), true
	}
	return nil, false
}

// generateContainer returns an object or a list that n accepts.
func (g *Generator) generateContainer(n *node) (value any, found bool) {
	if n.validate == nil {
		return g.assembleContainer(n)
	}
	return g.searchContainer(n)
}

// assembleContainer returns a container with valid children, which n's own constraints may reject.
func (g *Generator) assembleContainer(n *node) (value any, found bool) {
	if n.element != nil {
		return g.assembleCollection(n)
	}
	members := map[string]any{}
	// The order is random so that the budget does not always omit the same fields.
	for _, index := range g.random.Perm(len(n.properties)) {
		property := n.properties[index]
		member, found := g.generateValue(property)
		if !found {
			return nil, false
		}
		if member != jsonvalue.Absent {
			members[property.name] = member
		}
	}
	return members, true
}

// assembleCollection returns a list or a map.
func (g *Generator) assembleCollection(n *node) (value any, found bool) {
	minSize, maxSize := getSizeRange(n.schema)
	size := max(minSize, 1)
	const maxRepeatedElementSize = 20
	if n.element.size <= maxRepeatedElementSize && g.strategy.density > 0 {
		size = min(size+g.random.IntN(3), maxSize)
	}
	items := g.generateItems(n, size)
	if len(items) < max(minSize, 1) {
		return nil, false
	}
	if n.schema.Type == "array" {
		return items, true
	}
	members := map[string]any{}
	for _, item := range items {
		members[g.pickUnusedKey(members)] = item
	}
	return members, true
}

// generateItems returns up to count elements. Those of a set or a map list are distinct.
func (g *Generator) generateItems(n *node, count int) []any {
	const maxDuplicatesPerItem = 10
	var items []any
	identities := map[string]bool{}
	for attempt := 0; len(items) < count && attempt < count*maxDuplicatesPerItem; attempt++ {
		item, found := g.generateValue(n.element)
		if !found {
			break
		}
		if hasUniqueItems(n.schema) {
			identity := getItemIdentity(n.schema, item)
			if identities[identity] {
				g.strategy.density = max(g.strategy.density, 0.1) // The simplest value is always the same.
				continue
			}
			identities[identity] = true
		}
		items = append(items, item)
	}
	return items
}

func getItemIdentity(list *apiextensionsv1.JSONSchemaProps, item any) string {
	if len(list.XListMapKeys) == 0 {
		return jsonvalue.Encode(item)
	}
	var keyValues []any
	for _, key := range list.XListMapKeys {
		keyValues = append(keyValues, jsonvalue.Location{{Key: key}}.Get(item))
	}
	return jsonvalue.Encode(keyValues)
}

func (g *Generator) pickUnusedKey(members map[string]any) string {
	key := pickItem(g.random, mapKeys)
	for number := len(members); ; number++ {
		if _, isUsed := members[key]; !isUsed {
			return key
		}
		key = strconv.Itoa(number)
	}
}

// getSizeRange returns the bounds on the number of items or properties.
func getSizeRange(schema *apiextensionsv1.JSONSchemaProps) (minSize, maxSize int) {
	if schema.Type == "array" {
		return resolveRange(schema.MinItems, schema.MaxItems)
	}
	return resolveRange(schema.MinProperties, schema.MaxProperties)
}

// resolveRange replaces missing bounds. It limits the minimum to what fits in a request.
func resolveRange(minimum, maximum *int64) (lower, upper int) {
	const maxRequestSize = 3 << 20
	lower, upper = 0, math.MaxInt32
	if minimum != nil {
		lower = int(min(max(*minimum, 0), maxRequestSize))
	}
	if maximum != nil {
		upper = int(min(max(*maximum, 0), math.MaxInt32))
	}
	return lower, upper
}
