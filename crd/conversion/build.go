package conversion

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
)

// builder produces an object of the target version, and restores the preserved values that still apply.
// Its methods take fields of the target version.
type builder struct {
	buildOptions
	// checksAncestors is set if restored values must also satisfy the constraints of their ancestors; see restore.go.
	checksAncestors bool
	// restored has the entries that were used.
	restored []*entry
	// hasNewerPeerValue is set once a value of findNewerPeerValue has been used.
	hasNewerPeerValue bool
	// warnings have the panics of ConvertField functions and the entries that validation rejected.
	warnings []error
}

type buildOptions struct {
	origin origin
	// mayBeApplied is set if an absent field may be one that server-side apply has removed, not one that a Go client omits.
	mayBeApplied bool
	// hasSchemaSkew is set if the source or the entries have undeclared fields; see undeclared.go.
	hasSchemaSkew bool
	// omitsUndeclared keeps undeclared fields from being copied, and defersUndeclared from being restored; see request.go.
	omitsUndeclared, defersUndeclared bool
	// ignoresNewerPeers disables findNewerPeerValue; see buildRoot.
	ignoresNewerPeers bool
}

// scope is the source object, or one list item or map value in it.
type scope struct {
	source *value
	// entries are the target version's entries within the scope.
	entries []*entry
	// depth is the number of enclosing lists and maps, which is the index into entry.Items for the next one.
	depth int
}

// findEntry returns the entry for f itself, or nil.
func (s scope) findEntry(f *field) *entry {
	for _, candidate := range s.entries {
		if candidate.Path == f.path && len(candidate.Items) == s.depth {
			return candidate
		}
	}
	return nil
}

// buildField returns the value of f, or nil. isFallback is true if the value derives from neither the
// source nor an entry, and so is no reason to create f's parent.
func (b *builder) buildField(f *field, s scope) (result *value, isFallback bool) {
	if b.checksAncestors && len(s.entries) > 0 && f.isTraversed() {
		return b.buildCheckedField(f, s)
	}
	return b.buildUncheckedField(f, s)
}

// buildUncheckedField is buildField without a check of f's constraints on the values restored below it.
func (b *builder) buildUncheckedField(f *field, s scope) (result *value, isFallback bool) {
	source := f.peer.findValue(s.source)
	if f.strategy == byCopy && !b.hasSchemaSkew {
		return source, false
	}
	preserved := s.findEntry(f)
	if restored, ok := b.buildUnpairedField(f, preserved, s); ok {
		return restored, false
	}
	if f.strategy == byCopy {
		return source, false
	}
	if preserved != nil && preserved.Unpaired {
		preserved = nil
	}
	if preserved != nil && b.isEntryCurrent(preserved, f, s) {
		if restored, ok := b.restoreEntry(preserved, f); ok {
			return restored, false
		}
	}
	if f.strategy == byElement && preserved != nil && newValue(preserved.Value).isComposite() {
		// The list or map had only hidden elements.
		b.restored = append(b.restored, preserved)
		source = cmp.Or(source, &value{kind: f.getCompositeKind()})
	}
	if f.isTraversed() && f.peer != nil && !source.isComposite() && s.hasMarkedEntryBelow(f) {
		source = &value{kind: f.getCompositeKind()}
	}
	switch {
	case f.strategy == byElement && source.hasKind(f.getCompositeKind()):
		return b.buildCollection(f, source, s), false
	case f.strategy == byProperty && (source == nil || source.isObject()):
		return b.buildObject(f, source, preserved, s)
	}
	if result := b.transferValue(source, f); result != nil {
		return result, false
	}
	return b.getFallback(f, source), true
}

// getFallback returns the value of f if source is absent or cannot be converted. Within a write it omits the default
// or zero of a field that both versions have, because server-side apply would not notice the field's removal.
func (b *builder) getFallback(f *field, source *value) *value {
	switch {
	case b.origin != fromStorage && f.isFallbackOptional:
		return nil
	case source != nil:
		return newValue(f.substitute)
	}
	return newValue(f.fallback)
}

// isEntryCurrent reports whether the source still has what the preserved value of f was converted to.
func (b *builder) isEntryCurrent(preserved *entry, f *field, s scope) bool {
	original := newValue(preserved.Value)
	switch {
	case f.isTraversed() && original.isComposite():
		return false // The entry only records that f was present.
	case !f.isTraversed() && f.peer == nil:
		return true
	case original == nil && preserved.origin != fromStorage:
		return !f.hasSource(s.source)
	case preserved.ConvertedHash != "" && f.fromPeer != nil && original.isComposite() &&
		preserved.ConvertedHash == hashDeclaredFields(f.peer.findValue(s.source), f.peer):
		return true
	case f.peer != nil && !b.isConvertedFrom(original, f, f.peer.findValue(s.source)):
		return false
	}
	return !slices.ContainsFunc(f.movedPeers, func(peer *field) bool {
		return !isUnchanged(peer.findValue(s.source), newValue(peer.fallback), peer) && peer.findValue(s.source) != nil
	})
}

// isConvertedFrom reports whether source, the value of f.peer, is what conversion makes of original, a value of f.
func (b *builder) isConvertedFrom(original *value, f *field, source *value) bool {
	// An equal result needs no validation, which is the larger part of the cost.
	if f.fromPeer != nil && original.isScalar() && source.isScalar() && areEqual(source, b.callFunction(original, f.peer)) {
		return true
	}
	written := b.transferOrFallBack(original, f.peer)
	if source == nil && !b.mayBeApplied && !f.isTraversed() && isOmittedByGo(written, f.peer) {
		return true
	}
	return isUnchanged(source, written, f.peer)
}

// restoreEntry returns the value of an entry for f, which is nil for an absent field, if f's schema accepts it.
func (b *builder) restoreEntry(preserved *entry, f *field) (restored *value, ok bool) {
	var err error
	switch {
	case preserved.origin == fromPartialWrite || preserved.origin == fromWrite && preserved.Value == nil:
		return newValue(preserved.Value), true
	case preserved.Value != nil:
		restored, err = preserved.sanitizeValue(f)
	case f.isAlwaysSet() || f == f.scope:
		err = errors.New("the field cannot be absent")
	}
	if err != nil && preserved.origin == fromWrite {
		b.warnings = append(b.warnings, fmt.Errorf("%w: %s: %w", errRejectedWrite, f.path, err))
		return nil, false
	}
	if err != nil {
		// The cause is not logged, because it may quote the value.
		b.warnings = append(b.warnings, fmt.Errorf("discarded the preserved value of %s, which is invalid in %s", f.path, preserved.Version))
		return nil, false
	}
	b.restored = append(b.restored, preserved)
	if !b.defersUndeclared && restored.isComposite() && hasNewerFields(newValue(preserved.Value), f) {
		unpruned, _ := newValue(preserved.Value).decodeUnstructured() // sanitizeValue has decoded it.
		restored = encodeValue(unpruned)
	}
	return restored, true
}

// transferValue converts source, the value of f.peer, as a unit. It returns nil if f cannot hold the result.
func (b *builder) transferValue(source *value, f *field) *value {
	if source == nil || f.strategy == byCopy {
		return source
	}
	if source.hasKind(jsontext.KindNull) {
		if f.schema.Nullable {
			return source
		}
		return nil
	}
	if f.fromPeer != nil {
		result := b.callFunction(source, f)
		if result == nil {
			return nil
		}
		sanitized, _ := f.getValidator().sanitizeValue(result)
		return sanitized
	}
	if _, err := f.getValidator().sanitizeValue(source); err == nil {
		return source
	}
	// A stored value that its own version rejects could not be restored from the annotation.
	if _, err := f.peer.getValidator().sanitizeValue(source); err != nil {
		return source
	}
	return nil
}

func (b *builder) transferOrFallBack(source *value, f *field) *value {
	if result := b.transferValue(source, f); result != nil {
		return result
	}
	if source != nil {
		return newValue(f.substitute)
	}
	return newValue(f.fallback)
}

// callFunction returns the unvalidated result of f.fromPeer, or nil if it fails.
func (b *builder) callFunction(source *value, f *field) *value {
	// Server-side apply sends values without their defaults.
	result, err := f.fromPeer(applyDefaults(source, f.peer).getText())
	if errors.Is(err, errPanic) {
		b.warnings = append(b.warnings, fmt.Errorf("%s: %w", f.peer.path, err))
	}
	return newValue(result)
}

// buildObject builds the properties of f. source, the value of f.peer, is an object or nil.
// preserved records that the object was absent, or present with nothing that the other version shows.
func (b *builder) buildObject(f *field, source *value, preserved *entry, s scope) (result *value, isFallback bool) {
	wasAbsent := preserved != nil && preserved.Value == nil && !f.isAlwaysSet() && f != f.scope
	wasPresent := preserved != nil && preserved.Value != nil
	if f.peer != nil && source == nil && !wasPresent && !f.hasSource(s.source) {
		// Entries below a removed object are discarded with it.
		return b.getFallback(f, nil), true
	}
	object := &value{kind: jsontext.KindBeginObject, members: make([]member, 0, len(source.listMembers())+1)}
	if source != nil {
		object.members = b.copyUndeclaredMembers(object.members, source, f)
	}
	if b.hasSchemaSkew && len(s.entries) > 0 {
		object.members = b.restoreUndeclaredMembers(object.members, source, f, s)
	}
	hasContent := len(object.members) > 0
	for _, property := range f.properties {
		propertyValue, isFallback := b.buildField(property, s)
		if propertyValue == nil && source == nil && property.peer != nil && property.fallback == nil && b.origin == fromStorage {
			// The other version would have defaulted the property if it had the object.
			propertyValue, isFallback = newValue(property.substitute), true
		}
		if propertyValue != nil {
			object.members = append(object.members, member{name: property.nameBytes, value: propertyValue})
			hasContent = hasContent || !isFallback
		}
	}
	switch {
	case wasPresent:
		b.restored = append(b.restored, preserved)
		return object, false
	case wasAbsent && !hasContent:
		b.restored = append(b.restored, preserved)
		return nil, false
	case hasContent || source != nil:
		return object, false
	case f.fallback == nil && f.isImplied():
		return object, true
	}
	return newValue(f.fallback), true
}
