package upgrade

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestPlanCRD_IgnoresReleaseOfAnotherSpec(t *testing.T) {
	for _, release := range []string{"1.5.0", ""} {
		cluster := &fakeCluster{TB: t}
		cluster.checkAction("2.0.0", fieldA+", "+fieldB+", "+wideEnum, Created)
		cluster.replaceSpec(fieldA)
		cluster.checkAction(release, fieldA+", "+fieldB, Configured)
		assert.Equal(t, cluster.live.Annotations[ReleaseAnnotation], release)
		cluster.checkAction("2.0.0", fieldA+", "+fieldB+", "+wideEnum, Configured)
	}
}

func TestPlanCRD_KeepsWhatAnotherWriterAdded(t *testing.T) {
	base := narrowEnum + ", " + objectA
	for name, extended := range map[string]string{
		"field":                    base + ", " + fieldB,
		"enum value":               wideEnum + ", " + objectA,
		"field below a spent loss": narrowEnum + ", " + objectAndPort,
	} {
		t.Run(name, func(t *testing.T) {
			withoutRecord := &fakeCluster{TB: t, live: newCRD(t, extended)}
			withoutRecord.checkAction("1.0.0", base, Kept)

			withRecord := &fakeCluster{TB: t}
			withRecord.checkAction("1.0.0", base, Created, crd.Loss{Path: "spec.a"})
			withRecord.replaceSpec(extended)
			withRecord.checkAction("1.0.0", base, Kept, crd.Loss{Path: "spec.a"})
			withRecord.checkAction("", base, Kept)
		})
	}
}

func TestPlanCRD_DoesNotSuggestLossForFieldOfAnotherWriter(t *testing.T) {
	cluster := &fakeCluster{TB: t}
	cluster.checkAction("1.0.0", objectA+", "+fieldB, Created, crd.Loss{Path: "spec.a"})
	cluster.replaceSpec(objectAndPort)
	_, err := cluster.applyRelease("1.0.0", objectA+", "+fieldB, crd.Loss{Path: "spec.a"})
	assert.ErrorContains(t, err, "spec.a.port", "another writer changed the CRD")
	assert.Equal(t, strings.Contains(err.Error(), "install.Loss"), false)
}

func TestPlanCRD_WithoutReleaseNeverNarrows(t *testing.T) {
	for name, specs := range map[string][2]string{
		"enum":     {narrowEnum, wideEnum},
		"bound":    {`a: {type: integer, maximum: 5}`, `a: {type: integer, maximum: 9}`},
		"required": {`a: {type: object, required: [b], properties: {` + fieldB + `}}`, `a: {type: object, properties: {` + fieldB + `}}`},
		"rule":     {`a: {type: string, x-kubernetes-validations: [{rule: "self != ''"}]}`, fieldA},
		"pattern":  {`a: {type: string, pattern: a}`, `a: {type: string, pattern: a|b}`},
		"mixed":    {narrowEnum + ", " + fieldA, wideEnum + `, a: {type: string, maxLength: 9}`},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &fakeCluster{TB: t}
			cluster.checkAction("", specs[0], Created)
			cluster.checkAction("", specs[1], Configured)
			cluster.checkAction("", specs[0], Kept)
			cluster.checkAction("1.0.0", specs[0], Configured)
		})
	}
}

func TestPlanCRD_SpendsLoss(t *testing.T) {
	loss := crd.Loss{Path: "spec.a"}
	for name, spendLoss := range map[string]func(*fakeCluster){
		"fresh install": func(c *fakeCluster) { c.checkAction("2.0.0", objectAndPort, Created, loss) },
		"upgrade": func(c *fakeCluster) {
			c.checkAction("1.0.0", fieldA, Created)
			c.checkAction("2.0.0", objectAndPort, Configured, loss)
		},
		"installed by a chart": func(c *fakeCluster) {
			c.replaceSpec(objectAndPort)
			c.checkAction("2.0.0", objectAndPort, Unchanged, loss)
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &fakeCluster{TB: t}
			spendLoss(cluster)
			_, err := cluster.applyRelease("3.0.0", objectA, loss)
			assert.ErrorContains(t, err, "is spent: release 2.0.0", `[]install.Loss{{Path: "spec.a.port"}}`)
			_, err = cluster.applyRelease("3.0.0", fieldB, crd.Loss{CRD: "widgets.example.com", Path: ".spec.a"})
			assert.ErrorContains(t, err, `[]install.Loss{{Path: "spec.a", Revision: 1}}`)

			cluster.checkAction("3.0.0", objectA, Configured, crd.Loss{Path: "spec.a", Revision: 1})
			_, err = cluster.applyRelease("4.0.0", fieldB, loss, crd.Loss{Path: "spec.a", Revision: 1})
			assert.ErrorContains(t, err, "Revision: 2")
		})
	}
}

func TestPlanCRD_RepeatsLossThatAnotherWriterReverted(t *testing.T) {
	cluster := &fakeCluster{TB: t}
	cluster.checkAction("2.0.0", objectA, Created, crd.Loss{Path: "spec.a"})
	cluster.replaceSpec(fieldA)
	cluster.checkAction("2.0.0", objectA, Configured, crd.Loss{Path: "spec.a"})
}

// Release n has the fields 0 to n and the enum values 0 to n. Replicas and charts act in random order.
func TestPlanCRD_NeverRemovesWhatTheLiveCRDHas(t *testing.T) {
	buildSpec := func(releaseIndex int, hasFields bool) string {
		var fields, values []string
		for i := range releaseIndex + 1 {
			values = append(values, fmt.Sprint("v", i))
			if hasFields {
				fields = append(fields, fmt.Sprintf("f%d: {type: string}", i))
			}
		}
		return strings.Join(append(fields, "size: {type: string, enum: ["+strings.Join(values, ", ")+"]}"), ", ")
	}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		hasRelease, hasFields := seed&1 == 0, seed&2 == 0
		cluster, liveIndex := &fakeCluster{TB: t}, 0
		for range 12 {
			index := random.IntN(4)
			if random.IntN(3) == 0 {
				cluster.replaceSpec(buildSpec(index, hasFields))
				liveIndex = index
				continue
			}
			release := ""
			if hasRelease {
				release = fmt.Sprintf("1.%d.0", index)
			}
			assert.Must(cluster.applyRelease(release, buildSpec(index, hasFields)))(t)
			liveIndex = max(liveIndex, index)
			if mustComputeDigest(t, cluster.live) != mustComputeDigest(t, newCRD(t, buildSpec(liveIndex, hasFields))) {
				t.Fatalf("seed %d: after release %d, the live CRD is not that of release %d", seed, index, liveIndex)
			}
		}
	}
}

func TestNewPlanner_RejectsInvalidLosses(t *testing.T) {
	for expected, loss := range map[string]crd.Loss{
		"AllowLoss[0] needs a Path":                          {CRD: "widgets.example.com", Revision: 1},
		"AllowLoss[0].Revision must not be negative, got -1": {Path: "spec", Revision: -1},
	} {
		_, err := NewPlanner(Options{Release: "1.0.0", AllowLoss: []crd.Loss{loss}})
		assert.ErrorContains(t, err, expected)
	}
}

// A release annotation with no record does not say which entries that release declared.
func TestPlanCRD_LimitsLossThatMayBeSpent(t *testing.T) {
	for _, intended := range []crd.Loss{{Path: "spec.a.port"}, {Path: "spec.a", Revision: 1}} {
		cluster := &fakeCluster{TB: t, live: newCRD(t, objectAndPort)}
		cluster.live.Annotations = map[string]string{ReleaseAnnotation: "2.0.0"}
		_, err := cluster.applyRelease("3.0.0", objectA, crd.Loss{Path: "spec.a"})
		assert.ErrorContains(t, err, "may be spent", `[]install.Loss{{Path: "spec.a.port"}}`)

		offline := assert.Must(CheckCompatibility(cluster.live, newCRD(t, objectA), []crd.Loss{{Path: "spec.a"}}))(t)
		assert.Equal(t, offline.MissingLosses, []crd.Loss{{Path: "spec.a.port"}})
		cluster.checkAction("3.0.0", objectA, Configured, crd.Loss{Path: "spec.a"}, intended)
	}
}

func TestPlanCRD_KeepsFieldOfAnotherWriterBelowUnspentLoss(t *testing.T) {
	loss := crd.Loss{Path: "spec.a"}
	installedByChart := &fakeCluster{TB: t, live: newCRD(t, objectAndPort)}
	installedByChart.checkAction("2.0.0", objectA, Kept, loss)
	installedByChart.checkAction("2.0.0", objectA, Configured, crd.Loss{Path: "spec.a.port"})

	// The chart is two releases ahead of the record, and one ahead of the replica.
	upgradedByChart := &fakeCluster{TB: t}
	upgradedByChart.checkAction("1.0.0", fieldA, Created)
	upgradedByChart.replaceSpec(objectAndPort)
	upgradedByChart.checkAction("2.0.0", objectA, Kept, loss)

	installedByProgram := &fakeCluster{TB: t}
	installedByProgram.checkAction("", objectAndPort, Created)
	installedByProgram.checkAction("2.0.0", objectA, Configured, loss)
}

func TestPlanCRD_LaterReleaseRepeatsLossAfterReleaseIsLowered(t *testing.T) {
	loss := crd.Loss{Path: "spec.b"}
	cluster := &fakeCluster{TB: t}
	cluster.checkAction("2.0.0", fieldA, Created, loss)
	cluster.replaceSpec(fieldA + ", " + fieldB)
	_, err := cluster.applyRelease("3.0.0", fieldA+", "+wideEnum, loss)
	assert.ErrorContains(t, err, "another writer changed the CRD", "set its annotation "+ReleaseAnnotation+" to 0.0.0")

	cluster.live.Annotations[ReleaseAnnotation] = "0.0.0"
	cluster.checkAction("3.0.0", fieldA+", "+wideEnum, Configured, loss)
}

func TestPlanCRD_LossyVersionNeedsLossOnlyWhenItIsAdded(t *testing.T) {
	original, extended := newCRD(t, fieldA+", "+fieldB), newCRD(t, fieldA+", "+fieldB)
	lossyVersion := newCRD(t, fieldA).Spec.Versions[0]
	lossyVersion.Name = "v2"
	lossyVersion.Storage = false
	extended.Spec.Versions = append(extended.Spec.Versions, lossyVersion)
	unserved := extended.DeepCopy()
	unserved.Spec.Versions[1].Served = false

	planner := assert.Must(NewPlanner(Options{Release: "1.0.0"}))(t)
	plannerWithLoss := assert.Must(NewPlanner(Options{Release: "1.0.0", AllowLoss: []crd.Loss{{Version: "v2"}}}))(t)
	for _, earlier := range []*apiextensionsv1.CustomResourceDefinition{original, unserved} {
		_, err := planner.PlanCRD(earlier, extended)
		assert.ErrorContains(t, err, "spec.b", `[]install.Loss{{Version: "v2"}}`)
		assert.Equal(t, assert.Must(plannerWithLoss.PlanCRD(earlier, extended))(t).Action, Configured)
		assert.Equal(t, assert.Must(planner.PlanCRD(extended, earlier))(t).Action, Kept)
	}
}
