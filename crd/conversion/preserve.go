package conversion

import (
	"encoding/json/jsontext"
	"slices"
	"strconv"
)

// preserver records what converting the result back to the source version would not reproduce.
// Its methods take fields of the source version, and result is the converted value of the field's scope.
type preserver struct {
	version string
	entries []*entry
	// hasSchemaSkew is that of buildOptions.
	hasSchemaSkew bool
	// reverse converts values back.
	reverse builder
	// scopeMarker identifies the current scope in markers. It is empty if the conversion needs none.
	scopeMarker string
	// markers are those that belong to no entry.
	markers []string
}

var emptyObject = jsontext.Value("{}")

func (p *preserver) addEntry(path string, text []byte) *entry {
	added := &entry{Version: p.version, Path: path, Value: text}
	p.entries = append(p.entries, added)
	return added
}

// preserveField records source, the value of f, unless result reproduces it.
func (p *preserver) preserveField(f *field, source, result *value) {
	if f.strategy == byCopy {
		return
	}
	converted := f.peer.findValue(result)
	switch {
	case converted != nil && converted.isUnpaired:
		// source lacks the value only because another release could not convert it.
	case source == nil:
		p.preserveAbsence(f, converted, result)
	case f.strategy == byProperty && source.isObject():
		p.preserveObject(f, source, result)
	case f.strategy == byElement && source.hasKind(f.getCompositeKind()) && converted.hasKind(source.kind):
		p.preserveCollection(f, source, converted)
		if len(source.listMembers()) > 0 && isOmittedByGo(converted, f.peer) {
			p.markEntry(p.addEntry(f.path, converted.getText()), f)
		}
	case !p.isReproduced(f, source, converted):
		added := p.addEntry(f.path, source.getText())
		added.Unpaired = f.peer == nil && !f.isTraversed() // The descendants of a traversed field have peers.
		if p.hasSchemaSkew && f.fromPeer != nil && hasNewerFields(source, f) {
			added.ConvertedHash = hashDeclaredFields(converted, f.peer)
		}
		if converted == nil && (f.fromPeer == nil || !source.isComposite()) {
			p.markEntry(added, f)
		}
	case p.scopeMarker != "" && converted == nil && !f.isAlwaysSet():
		// The value equals the fallback, which must not take its place if an applier removes it.
		p.markEntry(p.addEntry(f.path, source.getText()), f)
	}
}

// preserveAbsence records that f is absent, if a fallback or a default would otherwise set it on the way back.
func (p *preserver) preserveAbsence(f *field, converted, result *value) {
	var isSetOnReturn bool
	switch {
	case f.isAlwaysSet():
		if f.fallback != nil && !f.required {
			p.markVisibleValue(f, nil)
		}
	case f.isTraversed():
		isFilled := func(peer *field) bool { return peer.receivesFallback(result) }
		isSetOnReturn = converted.isComposite() || converted != nil && f.schema.Nullable
		isSetOnReturn = isSetOnReturn || isFilled(f.peer) || slices.ContainsFunc(f.movedPeers, isFilled)
	case converted == nil && f.peer.receivesFallback(result):
		isSetOnReturn = true // The builder has left the default to the API server.
	default:
		isSetOnReturn = p.reverse.transferOrFallBack(converted, f) != nil
	}
	if isSetOnReturn {
		p.addEntry(f.path, nil)
	}
}

// isReproduced reports whether converted, the value of f.peer, converts back to source.
func (p *preserver) isReproduced(f *field, source, converted *value) bool {
	switch {
	case source == converted && f.fromPeer == nil:
		return true
	case f.fromPeer != nil && converted != nil && !converted.hasKind(jsontext.KindNull) && source.isScalar():
		// Validation does not change a scalar, so the comparison does not need it.
		reversed := p.reverse.callFunction(converted, f)
		return areEqual(source, reversed)
	}
	return areEqual(source, p.reverse.transferOrFallBack(converted, f))
}

func (p *preserver) preserveObject(f *field, source, result *value) {
	entryCount := len(p.entries)
	for _, property := range f.properties {
		p.preserveField(property, source.getMember(property.name), result)
	}
	converted := f.peer.findValue(result)
	if p.hasSchemaSkew || f.keepsUnknownFields {
		p.preserveUndeclaredMembers(f, source, converted)
	}
	isInvisible := !f.hasSource(result) && !f.isImplied()
	if isInvisible || len(p.entries) > entryCount && converted.isObject() && isOmittedByGo(converted, f.peer) {
		p.markEntry(p.addEntry(f.path, emptyObject), f)
	}
}

// isOmittedByGo reports whether a Go client may leave out converted, an empty or zero value of f, when it writes
// the object back. That must not count as a removal of the values that are preserved inside it.
func isOmittedByGo(converted *value, f *field) bool {
	switch {
	case converted == nil || f == nil || f == f.scope:
		return false
	case converted.hasKind(jsontext.KindNull):
		return true
	case f.element != nil && converted.isComposite():
		return converted.isEmpty()
	case f.schema.Nullable && f.path != "status":
		return false // A pointer to a zero value is written.
	case !converted.isComposite():
		return converted.isZero()
	}
	return !slices.ContainsFunc(converted.listMembers(), func(child member) bool {
		return !f.requiresNewerSchema(child.name) && !isOmittedByGo(child.value, f.findChild(child.name))
	})
}

func (p *preserver) preserveCollection(f *field, source, converted *value) {
	convertedMembers := converted.listMembers()
	firstEntryIndex := len(p.entries)
	var elementIndexes map[*entry]int
	convertedIndex := 0
	outerMarker := p.scopeMarker
	defer func() { p.scopeMarker = outerMarker }()
	for sourceIndex, element := range source.listMembers() {
		if outerMarker != "" {
			p.scopeMarker = deriveMarker(outerMarker, f.path+"/"+computePartID(f, element))
		}
		// Skip the elements that were restored from the annotation.
		for convertedIndex < len(convertedMembers) && convertedMembers[convertedIndex].source == nil {
			convertedIndex++
		}
		if convertedIndex == len(convertedMembers) || convertedMembers[convertedIndex].source != element.value {
			hidden := p.addEntry(f.element.path, element.value.getText())
			hidden.Hidden = true
			p.markEntry(hidden, f.element)
			hidden.Items = []string{string(element.name)}
			if f.isList() {
				hidden.Items[0] = hiddenItemPrefix + strconv.Itoa(sourceIndex)
			}
			continue
		}
		if !f.isAtomic() && f.peer.hasLowerSizeLimit() {
			p.markVisibleValue(f.element, element.value)
		}
		entryCount := len(p.entries)
		p.preserveField(f.element, element.value, convertedMembers[convertedIndex].value)
		for _, added := range p.entries[entryCount:] {
			if elementIndexes == nil {
				elementIndexes = map[*entry]int{}
			}
			elementIndexes[added] = convertedIndex
		}
		convertedIndex++
	}
	if elementIndexes == nil {
		return
	}
	ids := listElementIDs(f.peer, removeCopies(converted, f.peer, p.entries[firstEntryIndex:]))
	for added, index := range elementIndexes {
		added.Items = slices.Insert(added.Items, 0, ids[index])
	}
}
