package roundtrip

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
)

type failureKind int

const (
	valueUndecodable failureKind = iota
	fieldPruned
	updateRejected
	valueDropped
	valueChanged
	valueDefaulted
)

// failure is a disagreement that one object shows.
type failure struct {
	kind failureKind
	// paths are the schema paths of the fields that cause it together. There is at least one.
	paths   []string
	message string
}

// writeBack is one object on its way from the server through Go and back.
type writeBack struct {
	*checker
	isRelevant pathFilter
	// original is what the server has. stored is the same, except that the undecodable values
	// at replacedLocations, which are not relevant, are replaced or removed.
	original, stored  map[string]any
	replacedLocations []jsonvalue.Location
	// encoded is what Go sends back for stored, and differences are those from stored to encoded.
	encoded     map[string]any
	differences []jsonvalue.Difference
}

// findFailure returns the first disagreement that stored shows at a relevant path, or nil.
func (c *checker) findFailure(stored *unstructured.Unstructured, isRelevant pathFilter) *failure {
	w := writeBack{checker: c, isRelevant: isRelevant, original: stored.Object, stored: stored.Object}
	if found := w.convertStored(); found != nil || w.encoded == nil {
		return found
	}
	w.differences = slices.DeleteFunc(jsonvalue.ListDifferences(w.stored, w.encoded), w.overlapsReplacedValue)
	for _, find := range []func() *failure{
		w.findPrunedField, w.findRejectedUpdate, w.findDroppedValue, w.findChangedValue, w.findDefaultedValue,
	} {
		if found := find(); found != nil {
			return found
		}
	}
	return nil
}

// convertStored sets w.encoded, unless it returns a failure or no part of the object can be decoded.
func (w *writeBack) convertStored() *failure {
	// A decoder that needs all of its value at once may reject the first replacement.
	const maxReplacementRounds = 5
	for range maxReplacementRounds {
		undecodable := w.listUndecodableValues(w.stored)
		if len(undecodable) == 0 {
			w.encoded, _ = w.convertThroughGo(w.stored) // listUndecodableValues has checked this.
			w.restoreIdentity()
			return nil
		}
		for _, found := range undecodable {
			if path := w.getPath(found.location); w.isRelevant(path) {
				message := fmt.Sprintf("the schema accepts %s, which Go %v", w.describeStoredValue(found.location), found.err)
				return &failure{valueUndecodable, []string{path}, message}
			}
		}
		for _, found := range undecodable {
			location, replacement := w.findReplacement(found.location)
			if len(location) == 0 {
				return nil
			}
			w.stored = location.Replace(w.stored, replacement).(map[string]any)
			w.replacedLocations = append(w.replacedLocations, location)
		}
	}
	return nil
}

func (w *writeBack) overlapsReplacedValue(difference jsonvalue.Difference) bool {
	return slices.ContainsFunc(w.replacedLocations, func(replaced jsonvalue.Location) bool {
		length := min(len(replaced), len(difference.Location))
		return slices.Equal(replaced[:length], difference.Location[:length])
	})
}

// describeStoredValue includes the key of a map entry, which can be what Go rejects.
func (w *writeBack) describeStoredValue(location jsonvalue.Location) string {
	value := location.Get(w.stored)
	if w.isMapEntry(location) {
		return "the entry " + jsonvalue.Format(location[len(location)-1:].Isolate(value), maxValueLength)
	}
	return jsonvalue.Format(value, maxValueLength)
}

// restoreIdentity takes the apiVersion, kind and metadata from the stored object. They are
// apimachinery's, and a client fills them in.
func (w *writeBack) restoreIdentity() {
	if w.encoded == nil {
		return
	}
	for _, key := range identityKeys {
		w.encoded[key] = w.stored[key]
	}
}

func (w *writeBack) filterRelevant(differences []jsonvalue.Difference) []jsonvalue.Difference {
	return slices.DeleteFunc(slices.Clone(differences), func(difference jsonvalue.Difference) bool {
		return !w.isRelevant(w.getPath(difference.Location))
	})
}

func (w *writeBack) findPrunedField() *failure {
	for _, location := range w.listPrunedLocations(w.encoded) {
		if path := w.getPath(location); w.isRelevant(path) {
			return &failure{fieldPruned, []string{path}, prunedMessage}
		}
	}
	return nil
}

const prunedMessage = "Go writes this field, and the server prunes it"

func (c *checker) listPrunedLocations(content map[string]any) []jsonvalue.Location {
	result := c.validator.PruneAndDefault(&unstructured.Unstructured{Object: content})
	if len(result.Pruned) == 0 || result.Object == nil {
		return nil
	}
	var locations []jsonvalue.Location
	for _, difference := range jsonvalue.ListDifferences(content, result.Object.Object) {
		if slices.Contains(result.Pruned, difference.Location.String()) {
			locations = append(locations, difference.Location)
		}
	}
	return locations
}

// updatesStatus is false if there is no stored status: a controller sets one before it writes it.
func (w *writeBack) updatesStatus() bool {
	_, hasStatus := w.stored["status"]
	return w.hasStatusSubresource && hasStatus
}

// getSentContent returns the parts of w.encoded that the updates write.
func (w *writeBack) getSentContent() map[string]any {
	sent := maps.Clone(w.encoded)
	if w.hasStatusSubresource && !w.updatesStatus() {
		delete(sent, "status")
	}
	return sent
}

// findCauses returns a small subset of differences for which isFailing holds, or nil if it does not hold for all.
func findCauses(differences []jsonvalue.Difference, isFailing func([]jsonvalue.Difference) bool) []jsonvalue.Difference {
	if len(differences) == 0 || !isFailing(differences) {
		return nil
	}
	return jsonvalue.MinimizeSubset(differences, isFailing)
}

// newFailure passes the description of causes to format, followed by args.
func (w *writeBack) newFailure(kind failureKind, causes []jsonvalue.Difference, format string, args ...any) *failure {
	var paths, descriptions []string
	for i, cause := range causes {
		paths = append(paths, w.getPath(cause.Location))
		description := describeDifference(cause)
		if i > 0 {
			description += " at " + paths[i]
		}
		descriptions = append(descriptions, description)
	}
	args = slices.Insert(args, 0, any(strings.Join(descriptions, " and ")))
	return &failure{kind, paths, fmt.Sprintf(format, args...)}
}

func describeDifference(difference jsonvalue.Difference) string {
	before, after := jsonvalue.Format(difference.Before, maxValueLength), jsonvalue.Format(difference.After, maxValueLength)
	switch jsonvalue.Absent {
	case difference.Before:
		return "writes " + after + " for the absent field"
	case difference.After:
		return "omits the stored value " + before
	}
	return "rewrites " + before + " as " + after
}
