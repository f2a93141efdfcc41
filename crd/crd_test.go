package crd_test

import (
	"fmt"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
	"github.com/crdreflect/crdreflect/schema"
)

func TestFor_ServerAcceptsNestedSpec(t *testing.T) {
	type spec struct {
		Nodes     uint32 `json:"nodes"`
		Resources struct {
			CPU              uint32 `json:"cpu"`
			Memory           string `json:"memory"`
			MemoryPercentage *uint8 `json:"memoryPercentage" jsonschema:"minimum=1,maximum=100"`
		} `json:"resources"`
	}
	def := assert.Must(crd.For[spec, crd.None](crd.GVK{Group: "h2o.ai", Version: "v1", Kind: "H2O"}, crd.Options{}))(t)
	assert.Equal(t, def.Name, "h2os.h2o.ai")
	assert.Equal(t, crdtest.Node(t, def, "").Required, []string{"spec"})
	assert.Equal(t, crdtest.Node(t, def, "spec").Required, []string{"nodes", "resources"})
	assert.Equal(t, crdtest.Node(t, def, "spec.resources").Required, []string{"cpu", "memory"})
	assert.MatchesYAML(t, crdtest.Node(t, def, "spec.resources.memoryPercentage"),
		`{type: integer, format: int32, minimum: 1, maximum: 100, nullable: true}`)
	assert.Must(testcluster.GetShared(t).NewCRDClient().Create(t.Context(), def, metav1.CreateOptions{}))(t)
}

func newFullOptions() crd.Options {
	return crd.Options{
		Scope:                    apiextensionsv1.ClusterScoped,
		Plural:                   "fooen",
		Singular:                 "afoo",
		ShortNames:               []string{"f"},
		Categories:               []string{"all"},
		Labels:                   map[string]string{"a": "b"},
		Annotations:              map[string]string{"c": "d"},
		Description:              "A foo.",
		XValidations:             []apiextensionsv1.ValidationRule{{Rule: "self.spec.name != self.metadata.name"}},
		Name:                     crd.NameLimits{MaxLength: 5},
		AdditionalPrinterColumns: []apiextensionsv1.CustomResourceColumnDefinition{{Name: "Info", JSONPath: ".spec.info"}},
		Scale: &apiextensionsv1.CustomResourceSubresourceScale{
			SpecReplicasPath: ".spec.replicas", StatusReplicasPath: ".status.replicas",
		},
		SelectableFields:   []apiextensionsv1.SelectableField{{JSONPath: ".spec.name"}},
		DeprecationWarning: "old",
		Unserved:           true,
	}
}

func TestFor_AppliesEveryOption(t *testing.T) {
	def := assert.Must(crd.For[fooSpec, fooStatus](newGVK("Foo"), newFullOptions()))(t)
	assert.MatchesYAML(t, crdtest.Node(t, def, "spec"), `
type: object
required: [name]
properties:
  name: {type: string}
  info: {type: string, nullable: true}
  replicas: {type: integer, format: int32, minimum: -2147483648, maximum: 2147483647}
`)
	assert.Equal(t, crdtest.Node(t, def, "").Description, "A foo.")
	checker := crdtest.New(t, def)
	checker.Rejects(t, `{metadata: {name: toolong}, spec: {name: a}}`, "metadata.name")
	checker.Rejects(t, `{metadata: {name: a}, spec: {name: a}}`, "failed rule")

	def.Spec.Versions[0].Schema = nil
	assert.MatchesYAML(t, def.ObjectMeta, `{name: fooen.example.com, labels: {a: b}, annotations: {c: d}}`)
	assert.MatchesYAML(t, def.Spec, `
group: example.com
scope: Cluster
names: {kind: Foo, listKind: FooList, plural: fooen, singular: afoo, shortNames: [f], categories: [all]}
versions:
- name: v1
  served: false
  storage: true
  deprecated: true
  deprecationWarning: old
  selectableFields: [{jsonPath: .spec.name}]
  subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
  additionalPrinterColumns:
  - {name: Info, type: string, jsonPath: .spec.info}
  - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
`)
}

func TestFor_ResultSharesNoMemoryWithOptions(t *testing.T) {
	opts := newFullOptions()
	def := assert.Must(crd.For[fooSpec, fooStatus](newGVK("Foo"), opts))(t)
	def.Labels["a"] = "changed"
	def.Spec.Names.ShortNames[0] = "changed"
	version := def.Spec.Versions[0]
	version.Subresources.Scale.SpecReplicasPath = "changed"
	version.AdditionalPrinterColumns[0].Name = "changed"
	version.Schema.OpenAPIV3Schema.XValidations[0].Rule = "changed"
	assert.Equal(t, reflect.DeepEqual(opts, newFullOptions()), true)
}

func TestForType_MatchesFor(t *testing.T) {
	type root = object.Of[fooSpec, fooStatus]
	gvk, opts := newGVK("Foo"), newFullOptions()
	expected := assert.Must(crd.For[fooSpec, fooStatus](gvk, opts))(t)
	assert.Equal(t, assert.Must(crd.ForObject[root](gvk, opts))(t), expected)
	assert.Equal(t, assert.Must(crd.ForType(reflect.TypeFor[root](), gvk, opts))(t), expected)
	assert.Equal(t, assert.Must(crd.ForType(reflect.TypeFor[*root](), gvk, opts))(t), expected)
}

func TestForType_RejectsInvalidRootTypes(t *testing.T) {
	type extended struct {
		object.Of[fooSpec, fooStatus]
		Extra string `json:"extra"`
	}
	for rootType, expected := range map[reflect.Type]string{
		nil:                         "rootType is nil",
		reflect.TypeFor[int]():      "TypeMeta and ObjectMeta",
		reflect.TypeFor[fooSpec]():  "TypeMeta and ObjectMeta",
		reflect.TypeFor[extended](): "other fields",
	} {
		_, err := crd.ForType(rootType, newGVK("Widget"), crd.Options{})
		assert.ErrorContains(t, err, expected)
	}
}

func TestFor_RejectsInvalidGVK(t *testing.T) {
	_, err := crd.For[fooSpec, crd.None](crd.GVK{Kind: "Widget"}, crd.Options{})
	assert.ErrorContains(t, err, "gvk.Group and gvk.Version must not be empty")
	_, err = crd.For[fooSpec, crd.None](crd.GVK{Group: "nodot", Version: "V1", Kind: "Widget"}, crd.Options{})
	assert.ErrorContains(t, err, "at least one dot", "see gvk.Group", "spec.versions[0].name", "see gvk.Version")
}

func TestFor_RejectsValuesBeyondMaxDepthInsteadOfPruning(t *testing.T) {
	type recursiveSpec struct {
		Name string          `json:"name"`
		Then []recursiveSpec `json:"then,omitempty" jsonschema:"listType=map,listMapKey=name"`
	}
	checker := crdtest.New(t, buildCRD[recursiveSpec](t, crd.Options{Schema: schema.Options{MaxDepth: 2}}))
	checker.Accepts(t, `spec: {name: a, then: [{name: b, then: []}]}`)
	checker.Rejects(t, `spec: {name: a, then: [{name: b, then: [{name: c}]}]}`, "spec.then[0].then[0]")
}

func TestMust_PanicsWithTheError(t *testing.T) {
	defer func() { assert.Contains(t, fmt.Sprint(recover()), "gvk.Kind must not be empty") }()
	crd.Must(crd.For[fooSpec, crd.None](crd.GVK{}, crd.Options{}))
}
