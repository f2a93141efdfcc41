package upgrade

import (
	"fmt"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// The properties of spec in the test CRDs.
const (
	fieldA        = `a: {type: string}`
	fieldB        = `b: {type: string}`
	objectA       = `a: {type: object, properties: {host: {type: string}}}`
	objectAndPort = `a: {type: object, properties: {host: {type: string}, port: {type: integer}}}`
	narrowEnum    = `size: {type: string, enum: [S]}`
	wideEnum      = `size: {type: string, enum: [S, M]}`
)

func newCRD(t testing.TB, specProperties string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	return assert.ParseYAML[*apiextensionsv1.CustomResourceDefinition](t, fmt.Sprintf(`
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true,
     schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}
`, specProperties))
}

// fakeCluster carries out plans on one CRD in memory.
type fakeCluster struct {
	testing.TB
	live *apiextensionsv1.CustomResourceDefinition
}

func (c *fakeCluster) applyRelease(release, specProperties string, losses ...crd.Loss) (Plan, error) {
	c.Helper()
	planner := assert.Must(NewPlanner(Options{Release: release, AllowLoss: losses}))(c)
	plan, err := planner.PlanCRD(c.live, newCRD(c, specProperties))
	switch {
	case plan.WritesSpec():
		c.live = plan.BuildApplyConfiguration(DefaultFieldManager)
		c.live.ManagedFields = []metav1.ManagedFieldsEntry{{
			Manager:   DefaultFieldManager,
			Operation: metav1.ManagedFieldsOperationApply,
			FieldsV1:  metav1.NewFieldsV1(`{"f:spec": {"f:versions": {}}}`),
		}}
	case plan.Annotations != nil:
		c.live.Annotations = replaceInstallAnnotations(c.live, plan.Annotations).Annotations
	}
	return plan, err
}

func (c *fakeCluster) checkAction(release, specProperties string, expected Action, losses ...crd.Loss) {
	c.Helper()
	assert.Equal(c, assert.Must(c.applyRelease(release, specProperties, losses...))(c).Action, expected)
}

// replaceSpec acts as another writer, which leaves the annotations as they are.
func (c *fakeCluster) replaceSpec(specProperties string) {
	replaced := newCRD(c, specProperties)
	if c.live != nil {
		replaced.Annotations = c.live.Annotations
	}
	c.live = replaced
}
