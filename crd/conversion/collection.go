package conversion

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// hiddenItemPrefix precedes the index in the ID of a list item that the other version cannot hold.
const hiddenItemPrefix = "index:"

// buildCollection converts the elements of source, the list or map at f.peer. It omits those that
// f cannot hold, and restores those that f.peer could not.
func (b *builder) buildCollection(f *field, source *value, s scope) *value {
	entriesByID := groupEntriesByID(f, s)
	var ids []string
	if len(entriesByID) > 0 {
		ids = b.matchElementIDs(f.peer, removeCopies(source, f.peer, s.entries), entriesByID)
	}
	sourceMembers := source.listMembers()
	collection := &value{kind: source.kind, members: make([]member, 0, len(sourceMembers))}
	filter := elementFilter{collection: f}
	for i, element := range sourceMembers {
		elementScope := scope{source: element.value, depth: s.depth + 1}
		if ids != nil {
			elementScope.entries = entriesByID[ids[i]]
			delete(entriesByID, ids[i])
		}
		converted, _ := b.buildField(f.element, elementScope)
		candidate := member{name: element.name, value: converted, source: element.value}
		if converted != nil && filter.acceptElement(candidate) {
			collection.members = append(collection.members, candidate)
		}
	}
	if len(entriesByID) > 0 {
		b.restoreHiddenElements(f, collection, entriesByID, s.depth+1)
	}
	return collection
}

// matchElementIDs returns the IDs of the elements of collection, a value of f. An item that matches no entry is identified
// without its undeclared fields, since a newer release may default them.
func (b *builder) matchElementIDs(f *field, collection *value, entriesByID map[string][]*entry) []string {
	ids := listElementIDs(f, collection)
	if !b.hasSchemaSkew {
		return ids
	}
	for i, id := range listElementIDs(f, removeNewerFields(collection, f)) {
		if entriesByID[ids[i]] == nil {
			ids[i] = id
		}
	}
	return ids
}

// groupEntriesByID returns the entries within the elements of f, by element ID.
func groupEntriesByID(f *field, s scope) (entriesByID map[string][]*entry) {
	for _, candidate := range s.entries {
		if len(candidate.Items) <= s.depth || !f.isAncestorOf(candidate.Path) {
			continue
		}
		if entriesByID == nil {
			entriesByID = map[string][]*entry{}
		}
		id := candidate.Items[s.depth]
		entriesByID[id] = append(entriesByID[id], candidate)
	}
	return entriesByID
}

// restoreHiddenElements adds the hidden elements among unmatched, whose IDs match no source element.
// The remaining entries belong to elements that a client has removed.
func (b *builder) restoreHiddenElements(f *field, collection *value, unmatched map[string][]*entry, depth int) {
	type hiddenElement struct {
		index int
		member
	}
	var hidden []hiddenElement
	// The cost estimate of the elements' CEL rules holds only for this many. Only an edited annotation has more.
	remainingCount := f.getSizeLimit()
	for _, id := range slices.Sorted(maps.Keys(unmatched)) {
		preserved := scope{entries: unmatched[id], depth: depth}.findEntry(f.element)
		if preserved == nil || !preserved.Hidden || remainingCount == 0 {
			continue
		}
		remainingCount--
		element := hiddenElement{index: len(collection.members), name: []byte(id)}
		if f.isList() {
			index, err := strconv.Atoi(strings.TrimPrefix(id, hiddenItemPrefix))
			if err != nil {
				continue
			}
			element = hiddenElement{index: index}
		}
		if restored, ok := b.restoreEntry(preserved, f.element); ok {
			element.value = restored
			hidden = append(hidden, element)
		}
	}
	slices.SortStableFunc(hidden, func(left, right hiddenElement) int { return cmp.Compare(left.index, right.index) })
	visible := collection.members
	collection.members = make([]member, 0, len(visible)+len(hidden))
	for _, element := range hidden {
		precedingCount := min(max(element.index, len(collection.members))-len(collection.members), len(visible))
		collection.members = append(append(collection.members, visible[:precedingCount]...), element.member)
		visible = visible[precedingCount:]
	}
	collection.members = append(collection.members, visible...)
}

// elementFilter rejects the converted elements that would violate a constraint which only the target list or map has.
type elementFilter struct {
	collection    *field
	acceptedCount int64
	acceptedKeys  map[string]bool
}

func (e *elementFilter) acceptElement(element member) bool {
	f := e.collection
	if f.hasLowerSizeLimit() && e.acceptedCount >= f.getSizeLimit() {
		return false
	}
	if f.checksKeys && !e.acceptKey(element.value) || f.checksMapKeys && !acceptMapEntry(f, element) {
		return false
	}
	e.acceptedCount++
	return true
}

// acceptKey reports whether an item of a map list or set has a complete and unique key.
func (e *elementFilter) acceptKey(item *value) bool {
	list := e.collection
	if slices.ContainsFunc(list.keyFields, func(key *field) bool { return findKey(key, item) == nil }) {
		return false
	}
	key := computeItemID(list, list.keyFields, item)
	if e.acceptedKeys[key] {
		return false
	}
	if e.acceptedKeys == nil {
		e.acceptedKeys = map[string]bool{}
	}
	e.acceptedKeys[key] = true
	return true
}

// acceptMapEntry reports false if a CEL rule of the map f rejects the entry alone but accepts an
// empty map. Such rules restrict the keys to those that the Go map's key type can decode.
func acceptMapEntry(f *field, element member) bool {
	decoded, err := element.value.decodeUnstructured()
	if err != nil {
		return true
	}
	shallow := f.getShallowValidator()
	errorCount := len(shallow.listRuleErrors(map[string]any{string(element.name): decoded}))
	return errorCount == 0 || errorCount <= len(shallow.listRuleErrors(map[string]any{}))
}
