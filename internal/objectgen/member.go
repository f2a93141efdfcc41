package objectgen

import "github.com/crdreflect/crdreflect/internal/jsonvalue"

// maxMemberSearches limits the searches for one property, since the rules may always reject it.
const maxMemberSearches = 6

// searchWithMember looks for an object that has an optional property of which some part was in
// no object so far. An unconstrained search rarely keeps a member of a union, because removing
// the member takes fewer mutations than selecting it.
func (g *Generator) searchWithMember(n *node, value any) (accepted any, isAccepted bool) {
	member := g.pickUncoveredMember(n)
	if member == nil {
		return nil, false
	}
	member.memberSearchCount++
	outerStrategy := g.strategy
	defer func() { g.strategy = outerStrategy }()
	g.strategy = strategy{density: 0.9, remainingValues: valueBudget}

	memberValue, found := g.generatePresentValue(member)
	if !found {
		return nil, false
	}
	location := jsonvalue.Location{{Key: member.name}}
	return g.mutateUntilAccepted(n, value, func(candidate any) any { return location.Replace(candidate, memberValue) })
}

// pickUncoveredMember returns nil if the rules of n name no such property.
func (g *Generator) pickUncoveredMember(n *node) *node {
	var members []*node
	for _, property := range n.properties {
		isMember := property.isOptional && n.hints.mentionsProperty(property.name)
		if isMember && property.memberSearchCount < maxMemberSearches && (!property.wasPresent || property.appendUncoveredPaths(nil) != nil) {
			members = append(members, property)
		}
	}
	// The first object is minimal.
	if len(members) == 0 || g.objectCount == 1 {
		return nil
	}
	return pickItem(g.random, members)
}
