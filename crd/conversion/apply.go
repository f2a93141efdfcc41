package conversion

// When an applier omits a field that it applied before, and another manager uses another version, the API server
// converts two objects to that version: "merged", with the old and the new fields, and "pruned", with only the
// fields that remain. It deletes from merged the paths that pruned lacks, and converts the rest back to see which
// fields are gone (merge.Updater.prune in structured-merge-diff). Only the presence of a path passes from pruned to
// the result, so a removal within the text of Annotation would go unnoticed.
//
// In these conversions each preserved value, and each part of it that an applier can remove, therefore gets a
// marker: an empty annotation. A part whose marker is missing on the way back has been removed.

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	markerPrefix = "conversion.crdreflect.io/"
	markerLength = 16
)

// errRejectedWrite fails a review, because the API server would take the discarded value for a removed one.
var errRejectedWrite = errors.New("the written object is invalid")

// origin says why the API server converts an object. It infers that from the object's metadata.
type origin int

const (
	// fromStorage is an object that is read or stored, and so has a uid but no resourceVersion.
	// It also applies to every object of ConvertObject.
	fromStorage origin = iota
	// fromWrite is an object with a resourceVersion, which is converted within a write request
	// for the field manager or an admission webhook.
	fromWrite
	// fromPartialWrite is like fromWrite, but the object has no uid and may lack required fields.
	// The API server neither stores such an object nor passes it to validating admission.
	fromPartialWrite
)

func inferOrigin(metadata *value) origin {
	switch {
	case len(metadata.getMember("uid").getString()) == 0:
		return fromPartialWrite
	case len(metadata.getMember("resourceVersion").getString()) > 0:
		return fromWrite
	}
	return fromStorage
}

// mayBeApplied reports whether the object may be merged or pruned of an applier whose fields are those of version,
// in a conversion step between version and peerVersion. The hub stands for every spoke other than peerVersion,
// since their fields pass through it.
func (o *objectConversion) mayBeApplied(version, peerVersion string) bool {
	if o.origin != fromWrite {
		return o.origin == fromPartialWrite
	}
	return slices.ContainsFunc(o.metadata.getMember("managedFields").listMembers(), func(managed member) bool {
		if string(managed.value.getMember("operation").getString()) != string(metav1.ManagedFieldsOperationApply) {
			return false
		}
		apiVersion := managed.value.getMember("apiVersion")
		if version == o.converter.versions[0] {
			return !areEqual(apiVersion, newValue(o.converter.quotedAPIVersions[peerVersion]))
		}
		return areEqual(apiVersion, newValue(o.converter.quotedAPIVersions[version]))
	})
}

// pruneMarkedEntries removes from the entries the parts whose markers are missing.
func (o *objectConversion) pruneMarkedEntries(markedResourceVersion string) {
	if !slices.ContainsFunc(o.entries, func(e *entry) bool { return e.Marker != "" }) {
		return
	}
	isPresent := map[string]bool{}
	for _, annotation := range o.metadata.getMember("annotations").listMembers() {
		if marker, isMarker := strings.CutPrefix(string(annotation.name), markerPrefix); isMarker {
			isPresent[marker] = true
		}
	}
	// Markers are stored with the object if the last conversion of a write has added them.
	writeOrigin := o.origin
	if writeOrigin == fromWrite && markedResourceVersion != string(o.metadata.getMember("resourceVersion").getString()) {
		writeOrigin = fromStorage
	}
	o.entries = slices.DeleteFunc(o.entries, func(e *entry) bool {
		if e.Marker == "" {
			return false
		}
		f := o.converter.findField(e.Version, e.Path)
		e.origin = writeOrigin
		e.Value = filterParts(newValue(e.Value), f, e.Marker, func(marker string) bool {
			if isPresent[marker] {
				e.markers = append(e.markers, marker)
			}
			return isPresent[marker]
		}).getText()
		if writeOrigin == fromStorage {
			e.Marker = ""
			e.markers = nil
		}
		// An entry with no value keeps the fallback from taking the place of the removed value.
		return e.Value == nil && (writeOrigin == fromStorage || f == nil || f.required || f == f.scope)
	})
}

// hasMarkedEntryBelow reports whether a descendant of f has kept its marker. f must then be built even if the
// API server has deleted it from merged for being empty.
func (s scope) hasMarkedEntryBelow(f *field) bool {
	return slices.ContainsFunc(s.entries, func(e *entry) bool {
		return e.origin != fromStorage && e.Value != nil && f.isAncestorOf(e.Path)
	})
}

// filterParts returns input, a value of f, without the parts whose marker is not kept. f is nil for an undeclared field.
func filterParts(input *value, f *field, marker string, keepMarker func(string) bool) *value {
	if input == nil || !keepMarker(marker) {
		return nil
	}
	if !input.isComposite() || f == nil && !input.isObject() || f != nil && f.isAtomic() {
		return input
	}
	filtered := &value{kind: input.kind}
	for _, part := range input.listMembers() {
		part.value = filterParts(part.value, f.findChild(part.name), deriveMarker(marker, computePartID(f, part)), keepMarker)
		if part.value != nil {
			filtered.members = append(filtered.members, part)
		}
	}
	return filtered
}

// computePartID identifies a member of a value of f as server-side apply does. f may be nil.
func computePartID(f *field, part member) string {
	if f == nil || !f.isList() {
		return string(part.name)
	}
	return computeItemID(f, listMapKeyFields(f), part.value)
}

func deriveMarker(parent, name string) string {
	hash := sha256.Sum256([]byte(parent + "/" + name))
	return hex.EncodeToString(hash[:markerLength/2])
}

// markEntry gives markers to the entry of f, whose value the other version does not show at all.
func (p *preserver) markEntry(e *entry, f *field) {
	if p.scopeMarker == "" || e.Value == nil {
		return
	}
	e.Marker = deriveMarker(p.scopeMarker, e.Path)
	filterParts(newValue(e.Value), f, e.Marker, func(marker string) bool {
		e.markers = append(e.markers, marker)
		return true
	})
}

// markVisibleValue adds markers for source, a value of f that needs no entry in pruned but may have one in merged.
// For an absent source it adds only one, which keeps Annotation itself from being deleted.
func (p *preserver) markVisibleValue(f *field, source *value) {
	if p.scopeMarker == "" {
		return
	}
	if source == nil {
		p.markers = append(p.markers, deriveMarker("", ""))
	}
	filterParts(source, f, deriveMarker(p.scopeMarker, f.path), func(marker string) bool {
		p.markers = append(p.markers, marker)
		return true
	})
}
