package roundtrip

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/objectgen"
)

// This file checks that an accepted update keeps the meaning of the object. The meaning of
// a value is what Go decodes from it, so "24h" and "24h0m0s" are the same, as are an absent
// field and an omitted zero.

// findDroppedValue finds a declared field that the Go type does not have.
func (w *writeBack) findDroppedValue() *failure {
	for _, difference := range w.differences {
		if difference.After != jsonvalue.Absent || w.isRespelledKey(difference.Location) {
			continue
		}
		if location := w.findUnreadLocation(difference.Location, difference.Before); location != nil {
			dropped := jsonvalue.Difference{Location: location, Before: location.Get(w.stored), After: jsonvalue.Absent}
			return w.newFailure(valueDropped, []jsonvalue.Difference{dropped}, "Go %s, so an update loses it")
		}
	}
	return nil
}

// isRespelledKey reports whether location is in a map that keeps its size, as when Go writes the key "07" as "7".
func (w *writeBack) isRespelledKey(location jsonvalue.Location) bool {
	parent := location[:len(location)-1]
	stored, _ := parent.Get(w.stored).(map[string]any)
	encoded, _ := parent.Get(w.encoded).(map[string]any)
	return len(stored) == len(encoded) && w.isMapEntry(location)
}

// findUnreadLocation searches value, which Go omits, for a scalar that is not a spelling of
// Go's zero value. It is one, like "0s", if Go keeps some other value at that location.
func (w *writeBack) findUnreadLocation(location jsonvalue.Location, value any) jsonvalue.Location {
	path, schema := w.resolveLocation(location)
	if schema == nil || jsonvalue.IsEmpty(value) {
		return nil
	}
	isContainer := false
	for step, child := range jsonvalue.IterateChildren(value) {
		isContainer = true
		if found := w.findUnreadLocation(location.Append(step), child); found != nil {
			return found
		}
	}
	if isContainer || !w.isRelevant(path) || w.keepsAnyValue(location) {
		return nil
	}
	return location
}

func (w *writeBack) keepsAnyValue(location jsonvalue.Location) bool {
	probes := slices.Concat(w.generator.ListFixedValues(location), objectgen.ListBoundaryValues())
	return slices.ContainsFunc(probes, func(probe any) bool {
		if probe == jsonvalue.Absent || len(w.appendSlowQuantities(nil, location, probe)) > 0 {
			return false
		}
		encoded, err := w.convertThroughGo(location.Replace(w.stored, probe))
		return err == nil && location.Get(encoded) != jsonvalue.Absent
	})
}

// findChangedValue finds a stored value that Go encodes as one that it decodes differently.
func (w *writeBack) findChangedValue() *failure {
	// What a type encodes for its zero value is by definition a spelling of that value.
	differences := slices.DeleteFunc(w.filterRelevant(w.differences), func(difference jsonvalue.Difference) bool {
		return difference.Before == nil || difference.Before == jsonvalue.Absent && !w.isMapEntry(difference.Location)
	})
	causes := w.findMeaningfulChanges(w.stored, differences)
	if len(causes) == 0 {
		return nil
	}
	return w.newFailure(valueChanged, causes, "Go %s, which changes the value that it decodes")
}

// findDefaultedValue finds a value that Go omits, and that the server then replaces by a default.
func (w *writeBack) findDefaultedValue() *failure {
	sent := w.getSentContent()
	updated := w.validator.PruneAndDefault(&unstructured.Unstructured{Object: sent}).Object
	if updated == nil {
		return nil // findRejectedUpdate reports malformed metadata.
	}
	differences := slices.DeleteFunc(jsonvalue.ListDifferences(sent, updated.Object), func(difference jsonvalue.Difference) bool {
		return difference.After == jsonvalue.Absent
	})
	causes := w.findMeaningfulChanges(sent, w.filterRelevant(differences))
	if len(causes) == 0 {
		return nil
	}
	location := causes[0].Location
	message := "the field is absent"
	if stored := location.Get(w.stored); stored != jsonvalue.Absent {
		message = "the stored value is " + jsonvalue.Format(stored, maxValueLength)
	}
	message += ", and after Go's update the server sets the default " + jsonvalue.Format(causes[0].After, maxValueLength)
	return &failure{valueDefaulted, []string{w.getPath(location)}, message}
}

// findMeaningfulChanges returns a small subset of differences that changes what Go decodes from content.
func (w *writeBack) findMeaningfulChanges(content map[string]any, differences []jsonvalue.Difference) []jsonvalue.Difference {
	if len(differences) == 0 {
		return nil
	}
	before, beforeErr := w.decodeObject(content)
	return findCauses(differences, func(subset []jsonvalue.Difference) bool {
		after, afterErr := w.decodeObject(jsonvalue.ApplyDifferences(content, subset))
		return beforeErr == nil && (afterErr != nil || !isSemanticallyEqual(before, after))
	})
}
