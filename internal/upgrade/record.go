package upgrade

import (
	"encoding/json"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

const (
	// ReleaseAnnotation is install.ReleaseAnnotation.
	ReleaseAnnotation = "crdreflect.io/release"
	// RecordAnnotation is install.RecordAnnotation. Its value is a record as JSON.
	RecordAnnotation = "crdreflect.io/install-record"

	recordFormat = 1
	// maxReplacedDigests is far more than the releases of a program that run at the same time.
	maxReplacedDigests = 8
)

// InstallAnnotations are the keys that only the planner sets. Their values in a desired CRD are ignored.
var InstallAnnotations = []string{ReleaseAnnotation, RecordAnnotation}

// record describes the last write of a CRD. It is a stored format.
type record struct {
	Format int `json:"format"`
	// Release is the value that ReleaseAnnotation was given.
	Release    string `json:"release,omitempty"`
	SpecDigest string `json:"specDigest"`
	// SpentLosses are the losses that Release declares for this CRD.
	SpentLosses []spentLoss `json:"spentLosses,omitempty"`
	// ReplacedDigests identify earlier specs, oldest first. They order programs that have no release.
	ReplacedDigests []string `json:"replacedDigests,omitempty"`

	// isMissing means that a release wrote the CRD and left no record, so its losses are unknown.
	isMissing bool
}

func (r *record) buildAnnotations() map[string]string {
	r.Format = recordFormat
	data, _ := json.Marshal(r) // Strings, integers and booleans always encode.
	annotations := map[string]string{RecordAnnotation: string(data)}
	if r.Release != "" {
		annotations[ReleaseAnnotation] = r.Release
	}
	return annotations
}

// listDigestsAfterReplacing returns the ReplacedDigests of a record that replaces the spec with digest.
func (r *record) listDigestsAfterReplacing(digest string) []string {
	digests := slices.DeleteFunc(slices.Clone(r.ReplacedDigests), func(other string) bool { return other == digest })
	digests = append(digests, digest)
	return digests[max(0, len(digests)-maxReplacedDigests):]
}

// readRecord returns an empty record if def has none.
func readRecord(def *apiextensionsv1.CustomResourceDefinition) (record, error) {
	text, found := def.Annotations[RecordAnnotation]
	if !found {
		return record{isMissing: def.Annotations[ReleaseAnnotation] != ""}, nil
	}
	var header struct {
		Format int `json:"format"`
	}
	if json.Unmarshal([]byte(text), &header) == nil && header.Format > recordFormat {
		return record{}, fmt.Errorf("the annotation %s has format %d, and this version of crdreflect reads format %d; update crdreflect",
			RecordAnnotation, header.Format, recordFormat)
	}
	var decoded record
	if err := json.Unmarshal([]byte(text), &decoded); err != nil || decoded.Format != recordFormat {
		return record{}, fmt.Errorf("the annotation %s is malformed: %.200q; remove it", RecordAnnotation, text)
	}
	return decoded, nil
}

// liveState is what the annotations of a live CRD say about its spec.
type liveState struct {
	record record
	// recordErr is set if the record is unreadable. That matters only to a write of the spec.
	recordErr  error
	specDigest string
	// isModified means that another writer changed the spec after the record was written.
	isModified bool
	// trustedRelease is nil if there is no release annotation, or if it was written with another spec.
	trustedRelease *release
}

// isRolledBack reports whether the spec was replaced, and its release then set below the recorded one.
func (s *liveState) isRolledBack() bool {
	recorded, err := parseRelease(s.record.Release)
	return err == nil && s.isModified && s.trustedRelease != nil && compareReleases(s.trustedRelease, recorded) < 0
}

func readLiveState(live *apiextensionsv1.CustomResourceDefinition) (liveState, error) {
	var state liveState
	var err error
	state.specDigest, err = computeSpecDigest(live)
	if err != nil {
		return state, err
	}
	state.record, state.recordErr = readRecord(live)
	state.isModified = state.record.SpecDigest != "" && state.record.SpecDigest != state.specDigest

	text, hasRelease := live.Annotations[ReleaseAnnotation]
	if !hasRelease {
		return state, nil
	}
	annotated, err := parseRelease(text)
	if err != nil {
		return state, fmt.Errorf("the annotation %s: %w; fix or remove it", ReleaseAnnotation, err)
	}
	// A release that differs from the record's was set later: by hand, or by a crdreflect that writes no record.
	if !state.isModified || state.record.Release != text {
		state.trustedRelease = annotated
	}
	return state, nil
}
