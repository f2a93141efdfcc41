package conversion

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"

	"k8s.io/klog/v2"
)

// maxLoggedWarnings limits the log lines for one object, whose annotation may have thousands of invalid entries.
const maxLoggedWarnings = 5

// convertValue converts one object to targetVersion. An error fails every list that includes the object, so
// problems with stored data are only warnings.
func (c *Converter) convertValue(object *value, targetVersion string, objectOrigin origin) (*value, []error, error) {
	if kind := object.getMember("kind").getString(); string(kind) != c.kind {
		return nil, nil, fmt.Errorf("kind is %q, expected %q", kind, c.kind)
	}
	sourceVersion, err := c.resolveVersion(string(object.getMember("apiVersion").getString()))
	if err != nil || sourceVersion == targetVersion {
		return object, nil, err
	}
	state := objectConversion{
		converter: c, object: object, metadata: object.getMember("metadata"), origin: objectOrigin, targetVersion: targetVersion,
	}
	state.identifyRequest(sourceVersion)
	if err := state.loadEntries(sourceVersion); err != nil {
		return nil, nil, err
	}
	hubVersion := c.versions[0]
	if sourceVersion != hubVersion {
		state.convertStep(c.plans[sourceVersion], sourceVersion, hubVersion)
	}
	for _, version := range c.versions[1:] {
		if version != sourceVersion && version != targetVersion {
			state.discardStaleEntries(c.plans[version], version)
		}
	}
	if targetVersion != hubVersion {
		state.convertStep(c.plans[targetVersion], hubVersion, targetVersion)
	}
	if err := findWarning(state.warnings, errRejectedWrite); err != nil {
		return nil, nil, err
	}
	if err := state.storeEntries(); err != nil {
		return nil, nil, err
	}
	state.object.setMember("apiVersion", &value{kind: jsontext.KindString, text: c.quotedAPIVersions[targetVersion]})
	return state.object, state.warnings, nil
}

// objectConversion is an object on its way through the hub.
type objectConversion struct {
	converter        *Converter
	object, metadata *value
	origin           origin
	targetVersion    string
	// request is the value of requestAnnotation, and requestVersion the version in it. Both are empty for fromStorage.
	request, requestVersion string
	// entries are the preserved values of all versions other than the object's current one, and the deferred ones.
	// Those of a version that the converter does not know are passed on unchanged.
	entries []*entry
	// markers are those that belong to no entry.
	markers []string
	// hasRestoredValues is set if the previous convertStep has restored an entry.
	hasRestoredValues bool
	warnings          []error
}

func (o *objectConversion) loadEntries(currentVersion string) error {
	annotation := o.metadata.getMember("annotations").getMember(Annotation)
	if annotation == nil {
		return nil
	}
	content, err := readAnnotation(annotation.getString())
	if err != nil {
		o.warnings = append(o.warnings, fmt.Errorf("discarded the annotation %s: %w", Annotation, err))
	}
	if content.DroppedCount > 0 && o.isIntermediate(currentVersion) {
		return o.newOverflowError(currentVersion)
	}
	// The object's own fields are authoritative.
	o.entries = slices.DeleteFunc(content.Entries, func(e *entry) bool { return e.Version == currentVersion && !e.Deferred })
	o.pruneMarkedEntries(content.ResourceVersion)
	return nil
}

// storeEntries replaces the annotations of the converted object.
func (o *objectConversion) storeEntries() error {
	isIntermediate := o.isIntermediate(o.targetVersion)
	if !isIntermediate {
		o.request = ""
	}
	metadata, err := replaceAnnotations(o.metadata, o.entries, o.markers, o.request)
	if err != nil {
		// An intermediate object that records the loss fails only if it is converted again, which that of an update is not.
		isRecorded := metadata.getMember("annotations").getMember(Annotation) != nil
		if o.origin != fromStorage && (!isIntermediate || !isRecorded) {
			return err
		}
		o.warnings = append(o.warnings, err)
	}
	// The root was built by convertStep, so it is not shared with the source.
	if metadata != o.metadata {
		o.object.setMember("metadata", metadata)
	}
	return nil
}

// takeEntries removes and returns the entries of version.
func (o *objectConversion) takeEntries(version string) (taken []*entry) {
	o.entries = slices.DeleteFunc(o.entries, func(e *entry) bool {
		if e.Version == version {
			taken = append(taken, e)
		}
		return e.Version == version
	})
	return taken
}

// selectRoot returns the root field of targetVersion in compiled, or in its exhaustive plan if hasSkew is true.
func (o *objectConversion) selectRoot(compiled *plan, targetVersion string, entries []*entry) (root *field, hasSkew bool) {
	isHub := targetVersion == o.converter.versions[0]
	if hasSchemaSkew(compiled.getRoot(isHub), o.object, entries) {
		return compiled.getExhaustivePlan().getRoot(isHub), true
	}
	return compiled.getRoot(isHub), false
}

// convertStep converts the object between a spoke and the hub.
func (o *objectConversion) convertStep(compiled *plan, sourceVersion, targetVersion string) {
	entries := o.takeEntries(targetVersion)
	targetRoot, hasSkew := o.selectRoot(compiled, targetVersion, entries)
	outcome := builder{
		origin:           o.origin,
		mayBeApplied:     len(entries) > 0 && o.mayBeApplied(targetVersion, sourceVersion),
		hasSchemaSkew:    hasSkew,
		omitsUndeclared:  o.isIntermediate(o.targetVersion),
		defersUndeclared: o.isIntermediate(targetVersion),
		checksAncestors:  !hasOrigin(entries, fromPartialWrite),
	}
	result := outcome.buildRoot(targetRoot, scope{source: o.object, entries: entries}, o.hasRestoredValues)
	o.hasRestoredValues = len(outcome.restored) > 0
	// The first entry for a field counts. A client's value overrides a deferred one, but an intermediate object is incomplete.
	var deferred []*entry
	if !o.isIntermediate(sourceVersion) {
		deferred = o.takeEntries(sourceVersion)
	}
	for _, e := range entries {
		if outcome.mustDefer(e, targetRoot) {
			e.Deferred = true
			deferred = append(deferred, e)
		}
	}
	recorder := preserver{version: sourceVersion, entries: o.entries, hasSchemaSkew: hasSkew}
	if o.mayBeApplied(sourceVersion, targetVersion) {
		recorder.scopeMarker = sourceVersion
	}
	recorder.preserveObject(targetRoot.peer, o.object, result)
	o.object = result
	o.entries = recorder.entries
	o.entries = append(o.entries, deferred...)
	o.markers = append(o.markers, recorder.markers...)
	o.warnings = append(append(o.warnings, outcome.warnings...), recorder.reverse.warnings...)
}

// discardStaleEntries drops the entries of an uninvolved spoke that no longer apply to the object, which is
// in the hub version. Otherwise they would attach to an item that is later added with the same key.
func (o *objectConversion) discardStaleEntries(compiled *plan, spokeVersion string) {
	entries := o.takeEntries(spokeVersion)
	if len(entries) == 0 {
		return
	}
	spokeRoot, hasSkew := o.selectRoot(compiled, spokeVersion, entries)
	outcome := builder{origin: o.origin, hasSchemaSkew: hasSkew}
	outcome.buildField(spokeRoot, scope{source: o.object, entries: entries})
	isRestored := make(map[*entry]bool, len(outcome.restored))
	for _, e := range outcome.restored {
		isRestored[e] = true
	}
	o.entries = append(o.entries, slices.DeleteFunc(entries, func(e *entry) bool {
		return !isRestored[e] && e.origin == fromStorage && !outcome.mustDefer(e, spokeRoot)
	})...)
}

// findWarning returns the first of warnings that wraps target, or nil.
func findWarning(warnings []error, target error) error {
	for _, warning := range warnings {
		if errors.Is(warning, target) {
			return warning
		}
	}
	return nil
}

func logWarnings(logger klog.Logger, object *value, warnings []error) {
	for _, warning := range warnings[:min(len(warnings), maxLoggedWarnings)] {
		metadata := object.getMember("metadata")
		reference := klog.KRef(string(metadata.getMember("namespace").getString()), string(metadata.getMember("name").getString()))
		logger.Error(warning, "Object was not converted completely", "kind", string(object.getMember("kind").getString()), "object", reference)
	}
}
