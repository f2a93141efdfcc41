package conversion

// During a rolling update the CRD and the annotation may come from a newer release than the converter. A field
// that the converter's schema does not declare may then exist in the target version or be pruned from it, so it is
// both copied and preserved. On the way back the copy takes precedence, because a client may have edited it.

import (
	"bytes"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// isUndeclared reports whether a member of a value of f is neither declared nor metadata.
func (f *field) isUndeclared(name []byte) bool {
	isMetadata := f.isEmbeddedMetadata || f.isResource() && isMetadataField(string(name))
	return f.isStruct() && f.byName[string(name)] == nil && !isMetadata
}

// requiresNewerSchema reports whether the API server would prune a member of a value of f if it had f's schema.
func (f *field) requiresNewerSchema(name []byte) bool {
	return !f.keepsUnknownFields && f.isUndeclared(name)
}

// hasSchemaSkew reports whether object, or the entries of the version of targetRoot, come from other schemas than the converter's.
func hasSchemaSkew(targetRoot *field, object *value, entries []*entry) bool {
	isUnexpected := func(e *entry) bool {
		f := targetRoot.findConvertedField(e.Path)
		return f == nil || f.strategy == byCopy
	}
	return slices.ContainsFunc(entries, isUnexpected) || hasNewerFields(object, targetRoot.peer)
}

// findConvertedField returns the field at path below the root f, or nil if it is undeclared or part of a value
// that is converted as a unit.
func (f *field) findConvertedField(path string) *field {
	if path == "" {
		return f
	}
	if found := f.descendants[path]; found != nil && found.parent.isTraversed() {
		return found
	}
	return nil
}

// splitPath returns the path of the parent of e's field, and the field's name if it is a property.
func (e *entry) splitPath() (parentPath, name string, isProperty bool) {
	if e.Name == e.Path {
		return "", e.Name, true
	}
	if parentPath, hasName := strings.CutSuffix(e.Path, "."+e.Name); hasName {
		return parentPath, e.Name, true
	}
	index := strings.LastIndexByte(e.Path, '.')
	return e.Path[:max(index, 0)], e.Path[index+1:], !strings.HasSuffix(e.Path, schemapath.ElementStep)
}

// mustDefer reports whether b cannot restore all of an entry below root, which must then stay in the annotation.
func (b *builder) mustDefer(e *entry, root *field) bool {
	if f := root.findConvertedField(e.Path); f != nil {
		return b.defersUndeclared && hasNewerFields(newValue(e.Value), f)
	}
	parentPath, _, isProperty := e.splitPath()
	parent := root.findConvertedField(parentPath)
	return parent == nil || parent.strategy != byProperty || !isProperty || !b.canRestoreUndeclared(e, parent)
}

func (b *builder) canRestoreUndeclared(e *entry, parent *field) bool {
	return e.Unpaired && (!b.defersUndeclared || parent.keepsUnknownFields)
}

// copyUndeclaredMembers appends the members of source that neither version declares: metadata, unknown
// fields that the schemas preserve, and fields that a newer release has added to the CRD.
func (b *builder) copyUndeclaredMembers(members []member, source *value, f *field) []member {
	if !b.hasSchemaSkew && !f.keepsUnknownFields && !f.isResource() && !f.isEmbeddedMetadata {
		return members
	}
	for _, candidate := range source.listMembers() {
		isDeclared := f.peer.byName[string(candidate.name)] != nil || f.byName[string(candidate.name)] != nil
		if !isDeclared && (!b.omitsUndeclared || !f.requiresNewerSchema(candidate.name)) {
			members = append(members, member{name: candidate.name, value: candidate.value})
		}
	}
	return members
}

// findNewerPeerValue returns the valid value of a field that a newer release has added to the source version
// under the name of f, which has no peer, or else nil.
func findNewerPeerValue(f *field, s scope) *value {
	found := f.parent.peer.findValue(s.source).getMember(f.name)
	if found == nil || !f.parent.peer.requiresNewerSchema(f.nameBytes) {
		return nil
	}
	if _, err := f.getValidator().sanitizeValue(found); err != nil {
		return nil
	}
	return found
}

// buildRoot builds the object. If the source has restored values, those of findNewerPeerValue may come from an edited
// annotation and violate a constraint of an ancestor, so they are used only if the whole object is valid.
func (b *builder) buildRoot(root *field, s scope, hasRestoredValues bool) *value {
	initial := *b
	result, _ := b.buildField(root, s)
	if !hasRestoredValues || !b.hasNewerPeerValue || b.origin == fromPartialWrite {
		return result
	}
	if _, err := root.getValidator().sanitizeValue(result); err != nil {
		*b = initial
		b.ignoresNewerPeers = true
		result, _ = b.buildField(root, s)
	}
	return result
}

// restoreUndeclaredMembers appends the preserved members of the object f that its schema does not declare.
// source is the value of f.peer, or nil.
func (b *builder) restoreUndeclaredMembers(members []member, source *value, f *field, s scope) []member {
	isPresent := make(map[string]bool, len(members))
	for _, existing := range members {
		isPresent[string(existing.name)] = true
	}
	for _, preserved := range s.entries {
		parentPath, name, isProperty := preserved.splitPath()
		if parentPath != f.path || !isProperty || !f.isUndeclared([]byte(name)) || !b.canRestoreUndeclared(preserved, f) {
			continue
		}
		var restored *value
		switch {
		case isPresent[name]:
			b.restored = append(b.restored, preserved)
		case preserved.Copied && f.peer.findChild([]byte(name)) != nil:
			b.restored = append(b.restored, preserved)
			restored = source.getMember(name) // The copy cannot have been pruned, so its absence is an edit too.
			isPresent[name] = true
		default:
			unknown := &field{path: preserved.Path, schema: unknownFieldSchema, getValidator: getUnknownFieldValidator}
			restored, _ = b.restoreEntry(preserved, unknown)
		}
		if restored != nil {
			members = append(members, member{name: []byte(name), value: restored})
			isPresent[name] = true
		}
	}
	return members
}

// buildUnpairedField builds f if this converter, or the one that wrote preserved, knows no counterpart of f. preserved may be nil.
func (b *builder) buildUnpairedField(f *field, preserved *entry, s scope) (result *value, ok bool) {
	if b.hasSchemaSkew && !b.ignoresNewerPeers && f.peer == nil {
		result = findNewerPeerValue(f, s)
		b.hasNewerPeerValue = b.hasNewerPeerValue || result != nil
	}
	// Invalid metadata of an embedded resource would fail every list, and its schema does not rule that out.
	if preserved == nil || !preserved.Unpaired || f.isEmbeddedMetadata && f.peer != nil {
		return result, result != nil
	}
	if result != nil || !isUnpairedEntryCurrent(preserved, f, s) {
		if preserved.Copied {
			// The API server may still prune the copy, and the IDs of enclosing items depend on the entry.
			b.restored = append(b.restored, preserved)
		}
		return result, result != nil
	}
	result, ok = b.restoreEntry(preserved, f)
	if result != nil {
		result.isUnpaired = true
	}
	return result, ok
}

// isUnpairedEntryCurrent is isEntryCurrent for an entry from a converter that knew no counterpart of f.
func isUnpairedEntryCurrent(preserved *entry, f *field, s scope) bool {
	if f.peer == nil {
		return !f.hasSource(s.source)
	}
	source := f.peer.findValue(s.source)
	if preserved.Copied && f.peer.name == f.name && f.peer.parent == f.parent.peer {
		return f.fromPeer != nil && areEqual(source, newValue(preserved.Value)) // The copy was not converted.
	}
	return isUnchanged(source, nil, f.peer)
}

// preserveUndeclaredMembers records the undeclared members of source that converted, the value of f.peer, may not keep.
func (p *preserver) preserveUndeclaredMembers(f *field, source, converted *value) {
	copies := map[*value]bool{}
	for _, copied := range converted.listMembers() {
		copies[copied.value] = true
	}
	for _, candidate := range source.listMembers() {
		isCopied := copies[candidate.value]
		if !f.isUndeclared(candidate.name) || isCopied && f.keepsUnknownFields {
			continue
		}
		added := p.addEntry(schemapath.Join(f.path, string(candidate.name)), candidate.value.getText())
		added.Unpaired = true
		added.Copied = isCopied
		if bytes.ContainsAny(candidate.name, ".[") {
			added.Name = string(candidate.name)
		}
		p.markEntry(added, nil)
	}
}

// removeCopies returns list, a value of f, without the members that entries of the other version record as copied.
// The IDs of its items then do not depend on whether the API server has pruned those members.
func removeCopies(list *value, f *field, entries []*entry) *value {
	isCopied := map[string]bool{}
	for _, e := range entries {
		if e.Copied {
			isCopied[e.Path] = true
		}
	}
	if len(isCopied) == 0 {
		return list
	}
	return removeMembers(list, f, func(parent *field, name []byte) bool {
		return parent.peer != nil && isCopied[schemapath.Join(parent.peer.path, string(name))]
	})
}

func removeNewerFields(input *value, f *field) *value {
	return removeMembers(input, f, (*field).requiresNewerSchema)
}

// hashDeclaredFields returns a hash of input, a value of f, that is the same for every release. Both may be nil.
func hashDeclaredFields(input *value, f *field) string {
	return hashValue(removeNewerFields(input, f), f)
}

// removeMembers returns input, a value of f, without the members that match, at any depth. f may be nil.
func removeMembers(input *value, f *field, matches func(parent *field, name []byte) bool) *value {
	if f == nil || !input.isComposite() {
		return input
	}
	result := &value{kind: input.kind}
	for _, child := range input.listMembers() {
		if !matches(f, child.name) {
			child.value = removeMembers(child.value, f.findChild(child.name), matches)
			result.members = append(result.members, child)
		}
	}
	return result
}
