package conversion

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
)

var emptyString = newValue([]byte(`""`))

// replaceAnnotations returns metadata with the annotations for entries, markers and request in place of those of the
// previous conversion. The result is usable even with an error, which wraps ErrAnnotationTooLarge.
func replaceAnnotations(metadata *value, entries []*entry, markers []string, request string) (*value, error) {
	var previous []member
	if annotations := metadata.getMember("annotations"); annotations.isObject() {
		previous = annotations.listMembers()
	}
	isEmpty := len(entries)+len(markers) == 0
	if isEmpty && request == "" && !slices.ContainsFunc(previous, isConversionAnnotation) {
		return metadata, nil
	}
	members := slices.DeleteFunc(append(make([]member, 0, len(previous)+1), previous...), isConversionAnnotation)
	if request != "" && len(requestAnnotation)+len(request) <= computeFreeSize(members) {
		members = append(members, member{name: []byte(requestAnnotation), value: newString([]byte(request))})
	}
	var err error
	if !isEmpty {
		members, err = appendAnnotations(members, metadata, entries, markers)
	}
	if len(members) == 0 {
		return metadata.replaceMember("annotations", nil), err
	}
	return metadata.replaceMember("annotations", &value{kind: jsontext.KindBeginObject, members: members}), err
}

func isConversionAnnotation(annotation member) bool {
	return string(annotation.name) == Annotation || bytes.HasPrefix(annotation.name, []byte(markerPrefix))
}

// computeFreeSize returns the number of bytes that the API server allows in addition to annotations.
func computeFreeSize(annotations []member) int {
	size := apivalidation.TotalAnnotationSizeLimitB
	for _, annotation := range annotations {
		size -= len(annotation.name) + len(annotation.value.getString())
	}
	return size
}

// appendAnnotations keeps within the API server's size limit by giving up first the markers, and then the largest entries.
func appendAnnotations(members []member, metadata *value, entries []*entry, markers []string) ([]member, error) {
	maxSize := computeFreeSize(members) - len(Annotation)
	// A stable order keeps a write that changes nothing from changing the stored object.
	slices.SortStableFunc(entries, func(left, right *entry) int { return strings.Compare(left.Version, right.Version) })
	for _, e := range entries {
		markers = append(markers, e.markers...)
	}
	if len(markers) > 0 {
		slices.Sort(markers)
		markers = slices.Compact(markers)
		content := annotationContent{Entries: entries, ResourceVersion: string(metadata.getMember("resourceVersion").getString())}
		if text := content.formatText(maxSize - len(markers)*(len(markerPrefix)+markerLength)); text != nil {
			for _, marker := range markers {
				members = append(members, member{name: []byte(markerPrefix + marker), value: emptyString})
			}
			return appendAnnotation(members, text), nil
		}
	}
	if len(entries) == 0 {
		return members, nil
	}
	for _, e := range entries {
		e.Marker = ""
	}
	content := annotationContent{Entries: entries}
	if text := content.formatText(maxSize); text != nil {
		return appendAnnotation(members, text), nil
	}
	text, err := content.dropLargestEntries(maxSize)
	return appendAnnotation(members, text), err
}

func appendAnnotation(members []member, text []byte) []member {
	if text == nil {
		return members
	}
	return append(members, member{name: []byte(Annotation), value: newString(text)})
}
