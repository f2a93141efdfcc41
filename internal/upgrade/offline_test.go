package upgrade

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestAnnotateCRD_EqualsAnnotationsOfUpgrade(t *testing.T) {
	losses := []crd.Loss{{Path: "spec.b"}, {Path: "spec.a"}}
	cluster := &fakeCluster{TB: t}
	cluster.checkAction("1.0.0", fieldA, Created, crd.Loss{Path: "spec.z"})
	cluster.checkAction("2.0.0", objectA, Configured, losses[1], losses[0])

	def := newCRD(t, objectA)
	annotated := assert.Must(AnnotateCRD(def, Options{Release: "2.0.0", AllowLoss: losses}))(t)
	assert.Equal(t, annotated.Annotations, cluster.live.Annotations)
	assert.Equal(t, def, newCRD(t, objectA))

	cluster.live = annotated
	assert.Equal(t, assert.Must(cluster.applyRelease("v2.0.0", objectA, losses...))(t).Annotations, nil)
}

func TestCheckCompatibility_HonorsUnspentLosses(t *testing.T) {
	losses := []crd.Loss{{Path: "spec.a"}, {Path: "spec.b"}}
	baseline := assert.Must(AnnotateCRD(newCRD(t, fieldA+", "+fieldB+", "+wideEnum), Options{Release: "1.0.0", AllowLoss: losses[:1]}))(t)
	actual := assert.Must(CheckCompatibility(baseline, newCRD(t, ""), losses))(t)
	assert.Equal(t, len(actual.Changes), 3)
	assert.Equal(t, actual.Declared, actual.Changes[1:2])
	assert.Equal(t, len(actual.Undeclared), 2)
	assert.Equal(t, FormatLosses(actual.MissingLosses), `{Path: "spec.a", Revision: 1}, {Path: "spec.size"}`)
	assert.Equal(t, assert.Must(CheckCompatibility(baseline, newCRD(t, ""), append(losses, actual.MissingLosses...)))(t).Undeclared, nil)
}

func TestCheckCompatibility_RejectsRemovalOfStorageVersion(t *testing.T) {
	desired := newCRD(t, fieldA)
	desired.Spec.Versions[0].Name = "v2"
	_, err := CheckCompatibility(newCRD(t, fieldA), desired, []crd.Loss{{Version: "v1"}})
	assert.ErrorContains(t, err, "objects may still be stored as v1")
}
