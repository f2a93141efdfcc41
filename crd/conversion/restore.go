package conversion

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
)

// The search for the entries that violate a constraint of one object or list builds and validates it repeatedly.
// Entries that have not been accepted within these limits are discarded.
const (
	minRestoreAttempts = 4
	maxRestoreAttempts = 128
	// maxRestoreSearchSize limits the number of attempts times the size in bytes of the object or list.
	maxRestoreSearchSize = 16 << 20
)

// buildCheckedField builds the object, list or map f with as many entries restored as its constraints allow.
//
// restoreEntry validates each value on its own. A constraint of an ancestor, such as a CEL rule that compares
// two fields, is checked here, innermost first, so that a violation can discard only values within that ancestor.
// A violation counts only if f does not have it without the entries, since the source may be partial or invalid.
func (b *builder) buildCheckedField(f *field, s scope) (result *value, isFallback bool) {
	firstIndex := len(b.restored)
	result, isFallback = b.buildUncheckedField(f, s)
	search := restoreSearch{builder: b, root: f, scope: s, candidates: b.restored[firstIndex:]}
	if !result.isComposite() || !search.canViolate(f) {
		return result, isFallback
	}
	violations := map[violation]int{}
	addShallowViolations(violations, f, result)
	if len(violations) == 0 {
		return result, isFallback
	}
	search.remainingAttempts = min(max(maxRestoreSearchSize/len(result.getText()), minRestoreAttempts), maxRestoreAttempts)
	accepted := search.selectEntries()
	discardedCount := len(search.candidates) - len(accepted)
	if discardedCount == 0 {
		return result, isFallback
	}
	warning := fmt.Errorf("%d preserved values violate a constraint of %s in %s",
		discardedCount, cmp.Or(f.path, "the root"), search.candidates[0].Version)
	if hasOrigin(search.candidates, fromWrite) {
		warning = fmt.Errorf("%w: %w", errRejectedWrite, warning)
	}
	b.warnings = append(b.warnings, warning)
	b.restored = append(b.restored[:firstIndex], accepted...)
	return search.buildWithEntries(accepted)
}

func hasOrigin(entries []*entry, expected origin) bool {
	return slices.ContainsFunc(entries, func(e *entry) bool { return e.origin == expected })
}

// violation identifies a validation error independently of list indexes.
type violation struct {
	path, detail string
}

// restoreSearch selects among the candidates, the entries that were restored at or below root in scope.
type restoreSearch struct {
	builder    *builder
	root       *field
	scope      scope
	candidates []*entry
	// baseline has the violations with no entry restored.
	baseline          map[violation]int
	remainingAttempts int
}

func (r *restoreSearch) buildWithEntries(entries []*entry) (result *value, isFallback bool) {
	b := builder{buildOptions: r.builder.buildOptions}
	return b.buildField(r.root, scope{source: r.scope.source, entries: entries, depth: r.scope.depth})
}

// selectEntries returns candidates that together add no violation.
func (r *restoreSearch) selectEntries() []*entry {
	r.baseline = r.countViolations(nil)
	// Leaving out one entry at a time keeps those that are valid only together, which bisection would separate.
	// Entries within list items come last, since an object's rules mostly concern its own fields.
	remaining := slices.SortedStableFunc(slices.Values(r.candidates), func(left, right *entry) int {
		return cmp.Compare(len(left.Items), len(right.Items))
	})
	addedCount := r.countAddedViolations(remaining)
	bisectionAttempts := r.remainingAttempts / 2
	for index := 0; addedCount > 0 && index < len(remaining) && r.remainingAttempts > bisectionAttempts; {
		attempt := slices.Concat(remaining[:index], remaining[index+1:])
		if count := r.countAddedViolations(attempt); count < addedCount {
			remaining = attempt
			addedCount = count
		} else {
			index++
		}
	}
	if addedCount == 0 {
		return remaining
	}
	return r.appendValidEntries(nil, remaining)
}

// appendValidEntries appends all of entries to accepted if they add no violation, and otherwise bisects them.
func (r *restoreSearch) appendValidEntries(accepted, entries []*entry) []*entry {
	if r.remainingAttempts <= 0 {
		return accepted
	}
	if attempt := slices.Concat(accepted, entries); r.countAddedViolations(attempt) == 0 {
		return attempt
	}
	if len(entries) <= 1 {
		return accepted
	}
	accepted = r.appendValidEntries(accepted, entries[:len(entries)/2])
	return r.appendValidEntries(accepted, entries[len(entries)/2:])
}

// countAddedViolations uses up one attempt.
func (r *restoreSearch) countAddedViolations(entries []*entry) (addedCount int) {
	r.remainingAttempts--
	for key, count := range r.countViolations(entries) {
		addedCount += max(count-r.baseline[key], 0)
	}
	return addedCount
}

func (r *restoreSearch) countViolations(entries []*entry) map[violation]int {
	counts := map[violation]int{}
	if result, _ := r.buildWithEntries(entries); result.isComposite() {
		r.addViolations(counts, r.root, []*value{result})
	}
	return counts
}

// canViolate reports whether the candidates can violate a constraint of f itself.
func (r *restoreSearch) canViolate(f *field) bool {
	isCreatedByEntry := slices.ContainsFunc(r.candidates, func(candidate *entry) bool { return candidate.Path == f.path })
	if !isCreatedByEntry && !slices.ContainsFunc(r.candidates, func(candidate *entry) bool { return f.isAncestorOf(candidate.Path) }) {
		return false
	}
	return hasCrossFieldConstraints(f) || len(f.schema.Required) > 0 && (isCreatedByEntry || f.peer == nil)
}

// addViolations checks values, the occurrences of f, and their descendants wherever a candidate affects them.
func (r *restoreSearch) addViolations(counts map[violation]int, f *field, values []*value) {
	if len(values) == 0 {
		return
	}
	if r.canViolate(f) {
		for _, occurrence := range values {
			addShallowViolations(counts, f, occurrence)
		}
	}
	for _, child := range f.listChildren() {
		if !child.isTraversed() {
			continue
		}
		var childValues []*value
		for _, occurrence := range values {
			for _, candidate := range occurrence.listMembers() {
				if candidate.value.isComposite() && (child == f.element || string(candidate.name) == child.name) {
					childValues = append(childValues, candidate.value)
				}
			}
		}
		r.addViolations(counts, child, childValues)
	}
}

func addShallowViolations(counts map[violation]int, f *field, occurrence *value) {
	decoded, err := occurrence.decodeUnstructured()
	if err != nil {
		return // The number that overflows is in the source, because restored values have been decoded.
	}
	shallow := f.getShallowValidator()
	defaulting.Default(decoded, shallow.structural)
	for _, validationErr := range shallow.listErrors(decoded) {
		detail := string(validationErr.Type) + validationErr.Detail
		if !f.isList() {
			detail += validationErr.Field
		}
		counts[violation{path: f.path, detail: detail}]++
	}
}

// hasCrossFieldConstraints reports whether valid children can make a value of f invalid.
func hasCrossFieldConstraints(f *field) bool {
	schema := f.schema
	return len(schema.XValidations)+len(schema.AllOf)+len(schema.AnyOf)+len(schema.OneOf)+len(schema.Enum) > 0 || schema.Not != nil ||
		cmp.Or(schema.MinProperties, schema.MaxProperties, schema.MinItems, schema.MaxItems) != nil || f.getListType() != "atomic"
}
