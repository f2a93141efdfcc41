package object_test

import (
	"encoding/json"
	"net/netip"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type (
	serviceSpec struct {
		Limits limits `json:"limits,omitzero"`
		common
		Replicas *int32                 `json:"replicas,omitempty"`
		Quoted   int64                  `json:"quoted,omitempty,string"`
		Bytes    []byte                 `json:"bytes,omitempty"`
		Ports    []port                 `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=name"`
		Backends []port                 `json:"backends,omitempty"`
		Zones    map[netip.Addr]*limits `json:"zones,omitempty"`
		Peer     *serviceSpec           `json:"peer,omitempty"`
		Started  metav1.Time            `json:"started,omitzero"`
		Internal string                 `json:"-"`
	}
	common struct {
		Paused bool   `json:"paused,omitempty"`
		Image  string `json:"image,omitempty"`
	}
	limits struct {
		Min int32 `json:"min,omitempty"`
		Max int32 `json:"max,omitempty"`
	}
	port struct {
		Number int32  `json:"number,omitempty"`
		Name   string `json:"name"`
		Public bool   `json:"public,omitempty"`
	}
	serviceStatus struct {
		Conditions []metav1.Condition `json:"conditions,omitempty"`
	}
	service = object.Of[serviceSpec, serviceStatus]
)

var zoneAddress = netip.MustParseAddr("10.0.0.1")

func newApplyScheme(t *testing.T) *runtime.Scheme {
	t.Helper()
	scheme := runtime.NewScheme()
	gvk := schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Service"}
	assert.NoError(t, object.AddToScheme[serviceSpec, serviceStatus](scheme, gvk))
	assert.NoError(t, appsv1.AddToScheme(scheme))
	return scheme
}

func newService() *service {
	return &service{
		Namespace: "default", Name: "a", ResourceVersion: "7", UID: "1", Finalizers: []string{"first", "second"},
		Spec: serviceSpec{
			Limits: limits{Max: 5}, Image: "nginx",
			Ports:    []port{{Name: "http", Number: 80}, {Name: "https", Number: 443}},
			Backends: []port{{Name: "http", Number: 8080}},
			Zones:    map[netip.Addr]*limits{zoneAddress: {Min: 1, Max: 2}},
		},
		Status: serviceStatus{Conditions: []metav1.Condition{{Type: "Ready", Status: "True", Reason: "Done"}}},
	}
}

func TestNewApplyConfiguration_SendsIdentityAndSelectedFields(t *testing.T) {
	s := newService()
	for expectedSpec, fields := range map[string][]any{
		`{limits: {max: 5}}`:                                      {&s.Spec.Limits},
		`{limits: {min: 0}}`:                                      {&s.Spec.Limits.Min, &s.Spec.Limits.Min},
		`{limits: {min: 0, max: 5}}`:                              {&s.Spec.Limits, &s.Spec.Limits.Min},
		`{paused: false, replicas: null}`:                         {&s.Spec.Paused, &s.Spec.Replicas},
		`{image: nginx}`:                                          {&s.Spec.common},
		`{quoted: "0", bytes: ""}`:                                {&s.Spec.Quoted, &s.Spec.Bytes},
		`{ports: [{name: https, number: 443}]}`:                   {&s.Spec.Ports[1]},
		`{ports: [{name: http, public: false}]}`:                  {&s.Spec.Ports[0].Public},
		`{zones: {10.0.0.1: {max: 2}}}`:                           {&s.Spec.Zones[zoneAddress].Max},
		`{zones: {10.0.0.1: {min: 1, max: 2}}}`:                   {s.Spec.Zones[zoneAddress]},
		`{backends: [{name: http, number: 8080, public: false}]}`: {&s.Spec.Backends, &s.Spec.Backends[0].Public},
	} {
		actual := assert.Must(object.NewApplyConfiguration(newApplyScheme(t), s, fields...))(t)
		assert.MatchesYAML(t, actual,
			`{apiVersion: example.com/v1, kind: Service, metadata: {namespace: default, name: a}, spec: `+expectedSpec+`}`)
	}
	assert.Equal(t, string(assert.Must(json.Marshal(s))(t)), string(assert.Must(json.Marshal(newService()))(t)))
}

func TestNewApplyConfiguration_SelectsMetadataAndConditions(t *testing.T) {
	s := newService()
	actual := assert.Must(object.NewApplyConfiguration(newApplyScheme(t), s,
		&s.Labels, &s.OwnerReferences, &s.ResourceVersion, &s.Finalizers[1], &s.Status.Conditions[0].Reason))(t)
	s.ResourceVersion = "changed later"
	assert.MatchesYAML(t, actual, `
apiVersion: example.com/v1
kind: Service
metadata: {namespace: default, name: a, labels: {}, ownerReferences: [], resourceVersion: "7", finalizers: [second]}
status: {conditions: [{type: Ready, reason: Done}]}`)
}

func TestNewApplyConfiguration_KnowsKeysOfBuiltInLists(t *testing.T) {
	deployment := &appsv1.Deployment{Name: "a"}
	ports := []corev1.ContainerPort{{ContainerPort: 53, HostPort: 1}, {ContainerPort: 53, Protocol: "UDP", HostPort: 2}}
	deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: "other"}, {Name: "dns", Image: "dns", Ports: ports}}
	actual := assert.Must(object.NewApplyConfiguration(newApplyScheme(t), deployment, &ports[0].HostPort, &ports[1].HostPort))(t)
	assert.MatchesYAML(t, actual, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  template:
    spec:
      containers:
      - {name: dns, ports: [{containerPort: 53, hostPort: 1}, {containerPort: 53, protocol: UDP, hostPort: 2}]}`)
}

func TestNewApplyConfiguration_RejectsInvalidFields(t *testing.T) {
	s, other := newService(), newService()
	s.Spec.Peer = &serviceSpec{Backends: s.Spec.Ports[1:]}
	for _, testCase := range []struct {
		fields   []any
		expected string
	}{
		{nil, "fields is empty"},
		{[]any{&s.Spec, s.Spec.Image}, "fields[1] must be a non-nil pointer such as &obj.Spec.Replicas, got string"},
		{[]any{s.Spec.Replicas}, "fields[0] must be a non-nil pointer"},
		{[]any{nil}, "fields[0] must be a non-nil pointer"},
		{[]any{&other.Spec.Image}, "fields[0], a *string, points to no JSON field of obj"},
		{[]any{&s.Spec.Internal}, "points to no JSON field"},
		{[]any{&s.Spec.Started.Time}, "points to no JSON field"},
		{[]any{s}, "points to no JSON field"},
		{[]any{&s.ObjectMeta}, "the whole metadata is selected"},
		{[]any{&s.ObjectMeta, &s.Labels}, "the whole metadata is selected"},
		{[]any{&s.Spec.Backends[0].Number}, "part of the list spec.backends, whose map keys are unknown"},
		{[]any{&s.Spec.Ports[1].Number}, "is ambiguous: 2 fields of obj share that variable"},
	} {
		_, err := object.NewApplyConfiguration(newApplyScheme(t), s, testCase.fields...)
		assert.ErrorContains(t, err, "object.NewApplyConfiguration: ", testCase.expected)
	}
}

func TestNewApplyConfiguration_RejectsInvalidObjects(t *testing.T) {
	cyclic := newService()
	cyclic.Spec.Peer = &cyclic.Spec
	for expected, obj := range map[string]runtime.Object{
		"must be a non-nil pointer to a struct, got <nil>": nil,
		"must be a non-nil pointer to a struct":            (*service)(nil),
		"has no metadata.name":                             &service{},
		"no kind is registered":                            &corev1.Pod{Name: "a"},
		"obj has a cycle":                                  cyclic,
	} {
		_, err := object.NewApplyConfiguration(newApplyScheme(t), obj, &cyclic.Spec.Ports[0].Name)
		assert.ErrorContains(t, err, expected)
	}
	_, err := object.NewApplyConfiguration(nil, cyclic, &cyclic.Spec)
	assert.ErrorContains(t, err, "scheme is nil")
}

func TestDecodeApplyResponse_ReplacesTarget(t *testing.T) {
	s := newService()
	configuration := assert.Must(object.NewApplyConfiguration(newApplyScheme(t), s, &s.Spec.Image))(t)
	assert.ErrorContains(t, object.DecodeApplyResponse(configuration, s), "has no response")

	assert.NoError(t, json.Unmarshal([]byte(`{"metadata":{"name":"a"},"spec":{"paused":true}}`), configuration))
	assert.NoError(t, object.DecodeApplyResponse(configuration, s))
	assert.MatchesYAML(t, s, `{metadata: {name: a}, spec: {paused: true}}`)
	assert.ErrorContains(t, object.DecodeApplyResponse(configuration, nil), "into must be a non-nil pointer")
	assert.ErrorContains(t, object.DecodeApplyResponse(nil, s), "must come from NewApplyConfiguration")
}

type (
	Marker     struct{}
	markedSpec struct {
		Marker
		Count    json.Number          `json:"count,string"`
		Selector metav1.LabelSelector `json:"selector"`
		Limits   limits               `json:"limits" jsonschema:"mapType=atomic"`
		Pod      corev1.PodSpec       `json:"pod" jsonschema:"schemaless"`
	}
	handWrittenService struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata"`

		Spec   markedSpec    `json:"spec"`
		Status serviceStatus `json:"status"`
	}
)

func (s *handWrittenService) DeepCopyObject() runtime.Object { return object.DeepCopy(s) }

func newHandWrittenService() (*runtime.Scheme, *handWrittenService) {
	s := &handWrittenService{Name: "a", OwnerReferences: []metav1.OwnerReference{{UID: "1"}}, Status: newService().Status}
	s.Spec = markedSpec{Count: "7", Limits: limits{Min: 1}, Pod: corev1.PodSpec{Containers: []corev1.Container{{Name: "a"}}}}
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Service"}, s)
	return scheme, s
}

func TestNewApplyConfiguration_RejectsPartsOfAtomicValues(t *testing.T) {
	scheme, s := newHandWrittenService()
	for expected, field := range map[string]any{
		"part of spec.selector, which is atomic":                           &s.Spec.Selector.MatchLabels,
		"part of spec.limits, which is atomic":                             &s.Spec.Limits.Max,
		"part of metadata.ownerReferences[0], which is atomic":             &s.OwnerReferences[0].Name,
		"part of the list spec.pod.containers, whose map keys are unknown": &s.Spec.Pod.Containers[0].Image,
		"part of the list status.conditions, whose map keys are unknown":   &s.Status.Conditions[0],
	} {
		_, err := object.NewApplyConfiguration(scheme, s, field)
		assert.ErrorContains(t, err, expected)
	}
}

func TestNewApplyConfiguration_SendsOnlySelectedFieldsAsGoWritesThem(t *testing.T) {
	scheme, s := newHandWrittenService()
	for expectedSpec, fields := range map[string][]any{
		`{limits: {min: 1, max: 0}}`: {&s.Spec.Limits, &s.Spec.Limits.Max},
		`{count: "7"}`:               {&s.Spec.Count},
		`{}`:                         {&s.Spec.Marker},
	} {
		actual := assert.Must(object.NewApplyConfiguration(scheme, s, fields...))(t)
		assert.MatchesYAML(t, actual, `{apiVersion: example.com/v1, kind: Service, metadata: {name: a}, spec: `+expectedSpec+`}`)
	}
}

func TestNewApplyConfiguration_RejectsPartOfListThatIsManagedAsAtomic(t *testing.T) {
	const (
		atomicEntry       = `{apiVersion: example.com/v1, fieldsV1: {f:spec: {f:ports: {}}}}`
		keyedEntry        = `{apiVersion: example.com/v1, fieldsV1: {f:spec: {f:ports: {'k:{"name":"http"}': {}}}}}`
		otherVersionEntry = `{apiVersion: example.com/v2, fieldsV1: {f:spec: {f:ports: {}}}}`
	)
	s := newService()
	for _, entries := range []string{atomicEntry + "," + keyedEntry, otherVersionEntry, `{apiVersion: example.com/v1}`} {
		s.ManagedFields = assert.ParseYAML[[]metav1.ManagedFieldsEntry](t, "["+entries+"]")
		assert.Must(object.NewApplyConfiguration(newApplyScheme(t), s, &s.Spec.Ports[0]))(t)
	}
	s.ManagedFields = assert.ParseYAML[[]metav1.ManagedFieldsEntry](t, "["+atomicEntry+"]")
	_, err := object.NewApplyConfiguration(newApplyScheme(t), s, &s.Spec.Ports[0])
	assert.ErrorContains(t, err, "spec.ports, which is atomic according to metadata.managedFields")
	assert.Must(object.NewApplyConfiguration(newApplyScheme(t), s, &s.Spec.Ports))(t)
}
