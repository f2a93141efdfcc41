package upgrade

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// Clusters and charts store these values, so every later version must read and reproduce them.
func TestRecord_Format1(t *testing.T) {
	const withRelease = `{"format":1,"release":"v2.0.0","specDigest":"1831930c6bd431830bde5d109159d393","spentLosses":[` +
		`{"path":"spec.a","version":"v1","revision":2},{"unknownFields":true},{"webhook":true}]}`
	const withoutRelease = `{"format":1,"specDigest":"17f37e1924140d4358d1f94a6bf9029e",` +
		`"replacedDigests":["1831930c6bd431830bde5d109159d393"]}`
	losses := []crd.Loss{
		{Webhook: true},
		{CRD: "widgets.example.com", Path: ".spec.a", Version: "v1", Revision: 2},
		{CRD: "gadgets.example.com", Path: "spec.b"},
		{UnknownFields: true},
	}

	released := &fakeCluster{TB: t}
	released.checkAction("v2.0.0", narrowEnum, Created, losses...)
	assert.Equal(t, released.live.Annotations, map[string]string{ReleaseAnnotation: "v2.0.0", RecordAnnotation: withRelease})

	unreleased := &fakeCluster{TB: t}
	unreleased.checkAction("", narrowEnum, Created)
	unreleased.checkAction("", wideEnum, Configured)
	assert.Equal(t, unreleased.live.Annotations, map[string]string{RecordAnnotation: withoutRelease})

	for _, cluster := range []*fakeCluster{released, unreleased} {
		decoded := assert.Must(readRecord(cluster.live))(t)
		assert.Equal(t, decoded.buildAnnotations(), cluster.live.Annotations)
	}
}

func TestPlanCRD_TrustsReleaseWithoutRecord(t *testing.T) {
	cluster := &fakeCluster{TB: t, live: newCRD(t, fieldA)}
	cluster.live.Annotations = map[string]string{ReleaseAnnotation: "2.0.0"}
	cluster.checkAction("1.0.0", fieldA+", "+fieldB, Kept)
	cluster.checkAction("2.0.0", fieldA, Unchanged)
	assert.Contains(t, cluster.live.Annotations[RecordAnnotation], `"release":"2.0.0"`)
}

func TestPlanCRD_TrustsReleaseThatWasSetAfterRecord(t *testing.T) {
	cluster := &fakeCluster{TB: t}
	cluster.checkAction("1.0.0", fieldA+", "+fieldB, Created)
	cluster.replaceSpec(fieldA)
	cluster.live.Annotations[ReleaseAnnotation] = "2.0.0"
	cluster.checkAction("1.0.0", fieldA+", "+fieldB, Kept)
	cluster.live.Annotations[ReleaseAnnotation] = "0.1.0"
	cluster.checkAction("1.0.0", fieldA+", "+fieldB, Configured)
}

func TestPlanCRD_UnreadableRecordStopsOnlyWrites(t *testing.T) {
	for value, expected := range map[string]string{
		`{"format":2,"specDigest":{}}`: "has format 2",
		`{"format":1,"specDigest":{}}`: "is malformed",
		`{}`:                           "is malformed",
		``:                             "is malformed",
	} {
		cluster := &fakeCluster{TB: t, live: newCRD(t, fieldA)}
		cluster.live.Annotations = map[string]string{ReleaseAnnotation: "2.0.0", RecordAnnotation: value}
		cluster.checkAction("1.0.0", fieldB, Kept)
		cluster.checkAction("3.0.0", fieldA, Unchanged)
		assert.Equal(t, cluster.live.Annotations[RecordAnnotation], value)
		_, err := cluster.applyRelease("3.0.0", fieldA+", "+fieldB)
		assert.ErrorContains(t, err, RecordAnnotation, expected)
	}
}
