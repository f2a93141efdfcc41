package conversion

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Annotation is the key of the annotation that holds the values which an object's current version cannot.
const Annotation = "crdreflect.io/conversion"

// annotationFormat is the version of the annotation's format. Every later release must read it.
// A converter discards any other format, so one that must survive a rolling update needs another annotation key.
const annotationFormat = 1

// ErrAnnotationTooLarge reports that preserved values do not fit in the 256 KiB that the API server
// allows for all annotations of an object.
var ErrAnnotationTooLarge = errors.New("preserved values exceed the 256 KiB limit on annotations")

// CountDroppedValues returns the number of preserved values that did not fit in the [Annotation] of obj.
// If they are still stored in another version, writing obj loses them.
func CountDroppedValues(obj metav1.Object) int {
	text, exists := obj.GetAnnotations()[Annotation]
	if !exists {
		return 0
	}
	content, _ := readAnnotation([]byte(text)) // Conversion discards an invalid annotation too.
	return max(content.DroppedCount, 0)
}

// annotationContent is the JSON document in the annotation.
type annotationContent struct {
	Format  int      `json:"format"`
	Entries []*entry `json:"values"`
	// DroppedCount is the number of entries that did not fit.
	DroppedCount int `json:"dropped,omitzero"`
	// ResourceVersion is that of the object when the entries got their markers.
	ResourceVersion string `json:"resourceVersion,omitzero"`
	// Compressed replaces the other fields, apart from Format and DroppedCount, if they do not fit. It is the gzip of an annotationContent.
	Compressed []byte `json:"gzip,omitzero"`
}

// entry is one preserved value.
type entry struct {
	// Version is the API version to which the value belongs, and Path the field in its schema.
	Version string `json:"version"`
	Path    string `json:"path"`
	// Name is the last step of Path, for an undeclared field whose name has a dot or a bracket.
	Name string `json:"name,omitzero"`
	// Items has the ID of an element for each [*] in Path.
	Items []string `json:"items,omitempty"`
	// Hidden marks a list item or map value that the other version omits entirely.
	Hidden bool `json:"hidden,omitzero"`
	// Unpaired marks a field of which the converter knew no counterpart. Another release may know one.
	Unpaired bool `json:"unpaired,omitzero"`
	// Copied marks an undeclared field that the converter has also copied to the other version; see undeclared.go.
	Copied bool `json:"copied,omitzero"`
	// Deferred marks an entry that a converter could not restore, and so has left on an object of Version.
	Deferred bool `json:"deferred,omitzero"`
	// ConvertedHash identifies the result of a ConvertField function for a Value with undeclared fields,
	// which the function of another release may not reproduce.
	ConvertedHash string `json:"converted,omitzero"`
	// Value is nil for a field that was absent.
	Value jsontext.Value `json:"value,omitzero"`
	// Marker is set if the parts of Value that have no marker annotation are to be removed; see apply.go.
	Marker string `json:"marker,omitzero"`

	// markers has the marker of each part of Value.
	markers []string
	// origin is fromStorage unless the entry got its markers earlier in the same write request.
	origin origin
	// sanitized and sanitizeErr cache the result of sanitizeValue for one validator. Path can match both a declared
	// field and an undeclared one with a dot in its name.
	sanitizedBy *validator
	sanitized   *value
	sanitizeErr error
}

// UnmarshalJSONFrom rejects an entry that names no field. Otherwise a compressed list of empty objects
// would allocate a thousand times the size of its annotation.
func (e *entry) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type plainEntry entry
	if err := json.UnmarshalDecode(decoder, (*plainEntry)(e)); err != nil {
		return err
	}
	if e.Version == "" || e.Path == "" {
		return errors.New("a value has no version or path")
	}
	return nil
}

// sanitizeValue validates the value as one of f, the field at Path.
func (e *entry) sanitizeValue(f *field) (*value, error) {
	if v := f.getValidator(); v != e.sanitizedBy {
		e.sanitizedBy = v
		e.sanitized, e.sanitizeErr = v.sanitizeValue(newValue(e.Value))
	}
	return e.sanitized, e.sanitizeErr
}

// readAnnotation parses the annotation's text, which is untrusted.
func readAnnotation(text []byte) (annotationContent, error) {
	if len(text) > apivalidation.TotalAnnotationSizeLimitB {
		return annotationContent{}, fmt.Errorf("its size %d exceeds %d bytes", len(text), apivalidation.TotalAnnotationSizeLimitB)
	}
	content, err := decodeContent(text)
	if err != nil || content.Compressed == nil {
		return content, err
	}
	decompressed, err := decompressText(content.Compressed, len(text))
	if err != nil {
		return annotationContent{}, err
	}
	return decodeContent(decompressed)
}

func decodeContent(text []byte) (annotationContent, error) {
	var content annotationContent
	if err := json.Unmarshal(text, &content); err != nil {
		return annotationContent{}, err
	}
	if content.Format != annotationFormat {
		return annotationContent{}, fmt.Errorf("its format is %d, expected %d", content.Format, annotationFormat)
	}
	content.Entries = slices.DeleteFunc(content.Entries, func(e *entry) bool { return e == nil })
	return content, nil
}

// formatText returns the annotation's text, compressed if necessary, or nil if that exceeds maxSize bytes.
func (c annotationContent) formatText(maxSize int) []byte {
	text := c.appendText(nil)
	if len(text) > maxSize {
		text = compressText(c.appendHeader(nil), text)
	}
	if len(text) > maxSize {
		return nil
	}
	return text
}

// dropLargestEntries returns the text with as many of the smallest entries as fit in maxSize bytes,
// or nil if nothing does, and an error that describes the loss.
func (c annotationContent) dropLargestEntries(maxSize int) ([]byte, error) {
	bySize := slices.SortedStableFunc(slices.Values(c.Entries), func(left, right *entry) int {
		return cmp.Compare(len(left.Value), len(right.Value))
	})
	formatSmallest := func(count int) []byte {
		return annotationContent{Entries: bySize[:count], DroppedCount: len(bySize) - count}.formatText(maxSize)
	}
	keptCount := max(sort.Search(len(bySize), func(count int) bool { return formatSmallest(count) == nil })-1, 0)
	largest := bySize[len(bySize)-1]
	return formatSmallest(keptCount), fmt.Errorf("%w: %d of %d values do not fit in %d bytes; the largest is %s of %s, with %d bytes",
		ErrAnnotationTooLarge, len(bySize)-keptCount, len(bySize), max(maxSize, 0), largest.Path, largest.Version, len(largest.Value))
}

// appendText avoids reflection, because every lossy conversion calls it.
func (c annotationContent) appendText(output []byte) []byte {
	output = c.appendHeader(slices.Grow(output, 32+96*len(c.Entries)))
	output = append(output, `,"values":[`...)
	for i, e := range c.Entries {
		if i > 0 {
			output = append(output, ',')
		}
		output = e.appendText(output)
	}
	output = append(output, ']')
	if c.ResourceVersion != "" {
		output = appendQuoted(append(output, `,"resourceVersion":`...), c.ResourceVersion)
	}
	return append(output, '}')
}

// appendHeader opens the document. The compressed form has the same header, so an admission policy can match it as a prefix.
func (c annotationContent) appendHeader(output []byte) []byte {
	output = strconv.AppendInt(append(output, `{"format":`...), annotationFormat, 10)
	if c.DroppedCount > 0 {
		output = strconv.AppendInt(append(output, `,"dropped":`...), int64(c.DroppedCount), 10)
	}
	return output
}

func (e *entry) appendText(output []byte) []byte {
	output = appendQuoted(append(output, `{"version":`...), e.Version)
	output = appendQuoted(append(output, `,"path":`...), e.Path)
	if e.Name != "" {
		output = appendQuoted(append(output, `,"name":`...), e.Name)
	}
	if len(e.Items) > 0 {
		output = append(output, `,"items":[`...)
		for _, id := range e.Items {
			output = append(appendQuoted(output, id), ',')
		}
		output[len(output)-1] = ']'
	}
	if e.Hidden {
		output = append(output, `,"hidden":true`...)
	}
	if e.Unpaired {
		output = append(output, `,"unpaired":true`...)
	}
	if e.Copied {
		output = append(output, `,"copied":true`...)
	}
	if e.Deferred {
		output = append(output, `,"deferred":true`...)
	}
	if e.ConvertedHash != "" {
		output = appendQuoted(append(output, `,"converted":`...), e.ConvertedHash)
	}
	if e.Marker != "" {
		output = appendQuoted(append(output, `,"marker":`...), e.Marker)
	}
	if e.Value != nil {
		output = append(append(output, `,"value":`...), e.Value...)
	}
	return append(output, '}')
}
