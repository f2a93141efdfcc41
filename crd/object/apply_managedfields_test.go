package object_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type (
	poolSpec struct {
		common
		Limits    limits                      `json:"limits,omitzero"`
		Granular  limits                      `json:"granular,omitzero" jsonschema:"mapType=granular"`
		Zones     map[string]*limits          `json:"zones,omitempty"`
		Ports     []port                      `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=name"`
		Retries   *int32                      `json:"retries,omitempty" jsonschema:"default=3"`
		Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	}
	poolHolder struct {
		Pool poolSpec `json:"pool"`
		Name string   `json:"name"`
	}
	pool = object.Of[poolHolder, struct{}]
)

func newPoolScheme(t *testing.T) *runtime.Scheme {
	t.Helper()
	scheme := runtime.NewScheme()
	assert.NoError(t, object.AddToScheme[poolHolder, struct{}](scheme, schema.GroupVersionKind{Group: "a.io", Version: "v1", Kind: "Pool"}))
	return scheme
}

func TestNewApplyConfiguration_AcceptsPartOfSpecThatWasWrittenEmpty(t *testing.T) {
	p := assert.ParseYAML[*pool](t, `{spec: {name: a}, metadata: {name: a, managedFields: [{apiVersion: a.io/v1, fieldsV1: {f:spec: {}}}]}}`)
	assert.Must(object.NewApplyConfiguration(newPoolScheme(t), p, &p.Spec.Pool))(t)
}

func TestNewApplyConfiguration_RejectsPartOfObjectThatIsManagedAsLeaf(t *testing.T) {
	scheme := newPoolScheme(t)
	selectMin := func(p *pool) any { return &p.Spec.Pool.Limits.Min }
	selectZone := func(p *pool) any { return p.Spec.Pool.Zones["a"] }
	selectPort := func(p *pool) any { return &p.Spec.Pool.Ports[0].Number }
	const twoLimits, onePort = `limits: {min: 1, max: 2}`, `ports: [{name: a, number: 1}]`
	for name, testCase := range map[string]struct {
		pool, poolFieldSet string
		selectField        func(*pool) any
		rejectedPath       string
	}{
		"struct":             {twoLimits, `f:limits: {}`, selectMin, "spec.pool.limits"},
		"ancestor":           {twoLimits, ``, selectMin, "spec.pool"},
		"map":                {`zones: {a: {}, b: {}}`, `f:zones: {}`, selectZone, "spec.pool.zones"},
		"item":               {`ports: [{name: a, public: true}]`, `f:ports: {'k:{"name":"a"}': {}}`, selectPort, "spec.pool.ports[0]"},
		"other item":         {`ports: [{name: a}, {name: b}]`, ``, selectPort, "spec.pool"},
		"promoted sibling":   {`image: a`, ``, selectMin, "spec.pool"},
		"changed default":    {`retries: 4`, ``, selectMin, "spec.pool"},
		"default":            {`retries: 3`, ``, selectMin, ""},
		"managed field":      {twoLimits, `f:limits: {f:max: {}}`, selectMin, ""},
		"no manager":         {twoLimits, `f:image: {}`, selectMin, ""},
		"no sibling":         {`limits: {min: 1}`, `f:limits: {}`, selectMin, ""},
		"only entry":         {`zones: {a: {}}`, `f:zones: {}`, selectZone, ""},
		"only item and key":  {onePort, ``, selectPort, ""},
		"whole struct":       {twoLimits, `f:limits: {}`, func(p *pool) any { return &p.Spec.Pool.Limits }, ""},
		"embedded struct":    {`image: a, paused: true`, ``, func(p *pool) any { return &p.Spec.Pool.common }, ""},
		"tagged as granular": {`granular: {max: 2}`, `f:granular: {}`, func(p *pool) any { return &p.Spec.Pool.Granular.Min }, ""},
		"marker on the field of a Kubernetes type": {
			`resources: {limits: {cpu: 1}}`, `f:resources: {}`, func(p *pool) any { return &p.Spec.Pool.Resources.Requests }, "spec.pool.resources",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := assert.ParseYAML[*pool](t, `{spec: {pool: {`+testCase.pool+`}}, metadata: {name: a, managedFields: [`+
				`{apiVersion: a.io/v1, fieldsV1: {f:spec: {f:pool: {`+testCase.poolFieldSet+`}}}}]}}`)
			_, err := object.NewApplyConfiguration(scheme, p, testCase.selectField(p))
			if testCase.rejectedPath == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, "part of "+testCase.rejectedPath+", which metadata.managedFields lists as one value")
			}
		})
	}
}
