package writeback_test

import (
	"reflect"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestClose_AcceptsPartialUpstreamTemplates(t *testing.T) {
	const labelsOnly = "{f: {metadata: {labels: {app: a}}}}"
	checkSpecs(t, map[string]specCase{
		"pod": {
			specType: newSpecType[corev1.PodTemplateSpec](",omitempty", ""),
			accepted: []string{"{}", labelsOnly},
			rejected: []string{"{f: {spec: {containers: [{image: a}]}}}"},
		},
		"job":      {specType: newSpecType[*batchv1.JobTemplateSpec](",omitempty", ""), accepted: []string{labelsOnly}},
		"embedded": {specType: newSpecType[corev1.Pod]("", ""), accepted: []string{labelsOnly}},
		// Only the use under a by-value optional field changes.
		"pod spec": {specType: newSpecType[corev1.PodSpec]("", ""), rejected: []string{"{f: {}}"}},
	})
}

// The overrides stand in for the markers of a third-party package. NodeDaemonEndpoints and
// NodeStatus hold structs by value, whose fields Go always writes.
func TestClose_AcceptsWhatThirdPartyTypesWrite(t *testing.T) {
	newPortCase := func(tag string) specCase {
		return specCase{
			specType:  reflect.TypeFor[corev1.NodeDaemonEndpoints](),
			overrides: []schema.Override{schema.OverrideField[corev1.DaemonEndpoint]("Port", tag)},
			accepted:  []string{"{}", "{kubeletEndpoint: {Port: 80}}"},
			rejected:  []string{"{kubeletEndpoint: {Port: 7}}"},
		}
	}
	newInfoCase := func(tag string) specCase {
		const otherFields = `systemUUID: a, bootID: a, kernelVersion: a, osImage: a, containerRuntimeVersion: a,
			kubeletVersion: a, kubeProxyVersion: a, operatingSystem: a, architecture: a`
		return specCase{
			specType:  reflect.TypeFor[corev1.NodeStatus](),
			overrides: []schema.Override{schema.OverrideField[corev1.NodeSystemInfo]("MachineID", tag)},
			accepted:  []string{"{}", "{nodeInfo: {machineID: 10.0.0.1, " + otherFields + "}}"},
			rejected:  []string{"{nodeInfo: {machineID: x, " + otherFields + "}}"},
		}
	}
	checkSpecs(t, map[string]specCase{
		"enum":        newPortCase(`jsonschema:"enum=80;443"`),
		"minimum":     newPortCase(`jsonschema:"minimum=10"`),
		"scalar rule": newPortCase(`cel:"self > 10 // privileged"`),
		"minLength":   newInfoCase(`jsonschema:"minLength=2"`),
		"pattern":     newInfoCase(`jsonschema:"pattern=^1"`),
		"format":      newInfoCase(`jsonschema:"format=ipv4"`),
		"object rule": {
			specType:  reflect.TypeFor[corev1.Container](),
			overrides: []schema.Override{schema.OverrideType[corev1.ResourceRequirements](`cel:"has(self.limits)"`)},
			accepted:  []string{"{name: a}", "{name: a, resources: {limits: {cpu: 1}}}"},
			rejected:  []string{"{name: a, resources: {requests: {cpu: 1}}}"},
		},
		"inner default": {
			specType:  reflect.TypeFor[corev1.NodeStatus](),
			overrides: []schema.Override{schema.OverrideField[corev1.NodeSystemInfo]("Swap", `jsonschema:"default={}"`)},
			accepted:  []string{"{}"},
		},
		"list default": {
			specType:  reflect.TypeFor[corev1.Container](),
			overrides: []schema.Override{schema.OverrideField[corev1.Container]("Args", `jsonschema:"default=a"`)},
			accepted:  []string{"{name: a}"},
			rejected:  []string{"{name: a, args: []}"},
		},
		"required enum": {
			specType:  reflect.TypeFor[corev1.ContainerPort](),
			overrides: []schema.Override{schema.OverrideField[corev1.ContainerPort]("HostPort", `jsonschema:"required,enum=0;80"`)},
			accepted:  []string{"{containerPort: 1, hostPort: 0}"},
		},
		"maxProperties": {
			specType:  reflect.TypeFor[corev1.Container](),
			overrides: []schema.Override{schema.OverrideType[corev1.Container](`jsonschema:"maxProperties=2"`)},
			accepted:  []string{"{name: a, image: b}"},
		},
	})
}

func TestClose_NamesOverrideWhereNoSchemaAgrees(t *testing.T) {
	_, err := crd.For[corev1.VolumeMount, crd.None](testGVK, crd.Options{Schema: schema.Options{
		Overrides: []schema.Override{schema.OverrideField[corev1.VolumeMount]("ReadOnly", `jsonschema:"default=true"`)},
	}})
	assert.ErrorContains(t, err, "schema.OverrideField[v1.VolumeMount](\"ReadOnly\", `jsonschema:\"default=false\"`)")
}

func TestOmitField_AcceptsOnlyWhatGoWritesForTheUnsetField(t *testing.T) {
	checkSpecs(t, map[string]specCase{
		"struct": {
			specType:  reflect.TypeFor[corev1.Container](),
			overrides: []schema.Override{schema.OmitField[corev1.Container]("Resources")},
			accepted:  []string{"{name: a}"},
			rejected:  []string{"{name: a, resources: {limits: {cpu: 1}}}"},
		},
		"required scalar": {
			specType:  reflect.TypeFor[corev1.ContainerPort](),
			overrides: []schema.Override{schema.OmitField[corev1.ContainerPort]("ContainerPort")},
			accepted:  []string{"{}"},
			rejected:  []string{"{containerPort: 80}"},
		},
		"null list": {
			specType:  reflect.TypeFor[corev1.PodTemplateSpec](),
			overrides: []schema.Override{schema.OmitField[corev1.PodSpec]("Containers")},
			accepted:  []string{"{}"},
			rejected:  []string{"{spec: {containers: [{name: a}]}}"},
		},
	})
}
