package jsonvalue

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Step selects an item of a list if IsIndex is set, and otherwise a key of an object.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// Location is a sequence of steps from a root value.
type Location []Step

// IterateChildren yields the items of a list, or the members of an object sorted by key.
func IterateChildren(value any) iter.Seq2[Step, any] {
	return func(yield func(Step, any) bool) {
		items, _ := value.([]any)
		for i, item := range items {
			if !yield(Step{Index: i, IsIndex: true}, item) {
				return
			}
		}
		members, _ := value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if !yield(Step{Key: key}, members[key]) {
				return
			}
		}
	}
}

// Append returns a new location with one more step.
func (l Location) Append(step Step) Location {
	return append(slices.Clip(l), step)
}

// String returns the form in which the API server reports a pruned field: spec.ports[0].name.
func (l Location) String() string {
	var text strings.Builder
	for i, step := range l {
		switch {
		case step.IsIndex:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

// Get returns the value at l, or Absent.
func (l Location) Get(root any) any {
	for _, step := range l {
		root = step.getChild(root)
	}
	return root
}

func (s Step) getChild(parent any) any {
	if items, _ := parent.([]any); s.IsIndex && s.Index < len(items) {
		return items[s.Index]
	}
	members, _ := parent.(map[string]any)
	if member, found := members[s.Key]; found && !s.IsIndex {
		return member
	}
	return Absent
}

// Replace returns root with value at l. Absent removes the key or the item, and an index
// past the end of a list appends. Missing ancestors are created.
func (l Location) Replace(root, value any) any {
	if len(l) == 0 {
		return value
	}
	step := l[0]
	child := l[1:].Replace(step.getChild(root), value)
	if step.IsIndex {
		items, _ := root.([]any)
		updated := append([]any{}, items[:min(step.Index, len(items))]...)
		if child != Absent {
			updated = append(updated, child)
		}
		return append(updated, items[min(step.Index+1, len(items)):]...)
	}
	members, _ := root.(map[string]any)
	updated := make(map[string]any, len(members)+1)
	maps.Copy(updated, members)
	delete(updated, step.Key)
	if child != Absent {
		updated[step.Key] = child
	}
	return updated
}

// Isolate returns a root that contains only value, at l. Each list on the way has one item.
func (l Location) Isolate(value any) any {
	return l.Replace(Absent, value)
}
