package conversion

// Within a write request the API server converts the object from the request's version to those of other field
// managers and of admission webhooks, and sometimes back. The intermediate objects carry requestAnnotation, which
// tells the two directions apart.
//
// The field manager fails on a field that a version lacks, because these objects are not pruned. Undeclared fields
// therefore stay in Annotation until the object returns to the request's version.

import (
	"fmt"
	"strings"
)

// requestAnnotation holds the request's version, "@" and the object's resourceVersion.
const requestAnnotation = markerPrefix + "request"

// identifyRequest sets request and requestVersion, unless the object is read or stored.
func (o *objectConversion) identifyRequest(sourceVersion string) {
	if o.origin == fromStorage {
		return
	}
	resourceVersion := string(o.metadata.getMember("resourceVersion").getString())
	o.request = string(o.metadata.getMember("annotations").getMember(requestAnnotation).getString())
	version, markedResourceVersion, _ := strings.Cut(o.request, "@")
	// An annotation with another resourceVersion was stored by an earlier request.
	if o.converter.HasVersion(version) && (o.origin == fromPartialWrite || markedResourceVersion == resourceVersion) {
		o.requestVersion = version
		return
	}
	o.requestVersion = sourceVersion
	o.request = sourceVersion + "@" + resourceVersion
}

// isIntermediate reports whether an object of version exists only within a write request.
func (o *objectConversion) isIntermediate(version string) bool {
	return o.origin != fromStorage && version != o.requestVersion
}

// newOverflowError fails a write request that would lose values because it has converted the object.
func (o *objectConversion) newOverflowError(intermediateVersion string) error {
	return fmt.Errorf("%w in version %s, through which the API server converts the object for a field manager or an admission webhook; "+
		"shorten the values that only %s has, or use an update or patch in place of server-side apply",
		ErrAnnotationTooLarge, intermediateVersion, o.requestVersion)
}
