package crd_test

import (
	"fmt"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

// noChange is what getMaxSeverity returns for an empty list.
const noChange crd.Severity = -1

func getMaxSeverity(changes []crd.Change) crd.Severity {
	severity := noChange
	for _, change := range changes {
		severity = max(severity, change.Severity)
	}
	return severity
}

func listChangeKinds(changes []crd.Change) []crd.ChangeKind {
	var kinds []crd.ChangeKind
	for _, change := range changes {
		kinds = append(kinds, change.Kind)
	}
	return kinds
}

type valueSpec[T any] struct {
	Value T `json:"value"`
}

func buildVersion[Spec any](version string) *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(crd.For[Spec, fooStatus](crd.GVK{Group: "versions.example.com", Version: version, Kind: "Widget"}, crd.Options{}))
}

func newServiceWebhook() *apiextensionsv1.WebhookConversion {
	service := &apiextensionsv1.ServiceReference{Namespace: "a", Name: "b"}
	return &apiextensionsv1.WebhookConversion{ClientConfig: &apiextensionsv1.WebhookClientConfig{Service: service}}
}

// buildTwoVersions returns a CRD with the versions v1 and v1alpha1, in that order, and a webhook.
func buildTwoVersions() *apiextensionsv1.CustomResourceDefinition {
	opts := crd.MergeOptions{StorageVersion: "v1", Webhook: newServiceWebhook()}
	return crd.Must(crd.Merge(opts, buildVersion[fooSpec]("v1"), buildVersion[fooSpec]("v1alpha1")))
}

// modificationCase has a modification of buildTwoVersions, and the only change expected from it.
type modificationCase struct {
	expectedKind crd.ChangeKind
	expectedText string
	modify       func(*apiextensionsv1.CustomResourceDefinition)
}

func checkModifications(t *testing.T, cases []modificationCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.expectedKind.String(), func(t *testing.T) {
			modified := buildTwoVersions()
			c.modify(modified)
			actual := crd.Compare(buildTwoVersions(), modified)
			assert.Equal(t, listChangeKinds(actual), []crd.ChangeKind{c.expectedKind})
			assert.Equal(t, fmt.Sprint(actual), "["+c.expectedText+"]")
		})
	}
}

func TestCompare_CRDChanges(t *testing.T) {
	checkModifications(t, []modificationCase{
		{
			crd.GroupChanged, "Destructive: the group changes from versions.example.com to a.b",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Group = "a.b" },
		},
		{
			crd.ScopeChanged, "Destructive: the scope changes from Namespaced to Cluster",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Scope = "Cluster" },
		},
		{
			crd.KindChanged, "Destructive: the kind changes from Widget to W",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Names.Kind = "W" },
		},
		{
			crd.PluralChanged, "Destructive: the plural changes from widgets to w",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Names.Plural = "w" },
		},
		{
			crd.SingularChanged, "Breaking: the singular changes from widget to w",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Names.Singular = "w" },
		},
		{
			crd.ListKindChanged, "Breaking: the list kind changes from WidgetList to W",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Names.ListKind = "W" },
		},
		{
			crd.ShortNamesChanged, "Safe: the list of short names changes from [] to [w]",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Names.ShortNames = []string{"w"} },
		},
		{
			crd.CategoriesChanged, "Safe: the list of categories changes from [] to [all]",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Names.Categories = []string{"all"} },
		},
		{
			crd.PruningDisabled, "Breaking: preserveUnknownFields changes from false to true",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.PreserveUnknownFields = true },
		},
		{
			crd.LabelChanged, "Safe: the label a is added",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Labels = map[string]string{"a": "b"} },
		},
		{
			crd.AnnotationChanged, "Safe: the annotation a is added",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Annotations = map[string]string{"a": "b"} },
		},
		{
			crd.WebhookChanged, "Breaking: the conversion webhook changes",
			func(def *apiextensionsv1.CustomResourceDefinition) {
				def.Spec.Conversion.Webhook.ClientConfig.Service.Name = "c"
			},
		},
		{
			crd.WebhookRemoved, "Destructive: the conversion webhook is removed while several versions remain",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Conversion = nil },
		},
	})
}

func TestCompare_EnablesPruningAndAddsWebhook(t *testing.T) {
	legacy := buildTwoVersions()
	legacy.Spec.PreserveUnknownFields = true
	legacy.Spec.Conversion = nil
	actual := crd.Compare(legacy, buildTwoVersions())
	assert.Equal(t, listChangeKinds(actual), []crd.ChangeKind{crd.PruningEnabled, crd.WebhookAdded})
	assert.Equal(t, actual[0].Severity, crd.Destructive)
	assert.Equal(t, actual[0].MayInvalidateObjects(), true)
}

func TestCompare_NilIsAbsentCRD(t *testing.T) {
	def := buildTwoVersions()
	assert.Equal(t, crd.Compare(nil, nil), nil)
	assert.Equal(t, crd.Compare(nil, def), []crd.Change{{Kind: crd.CRDAdded, Severity: crd.Safe, Message: "the CRD is added"}})
	assert.Equal(t, crd.Compare(def, nil), []crd.Change{{Kind: crd.CRDRemoved, Severity: crd.Destructive, Message: "the CRD is removed"}})
}

func TestCompare_IgnoresServerDefaults(t *testing.T) {
	def := buildTwoVersions()
	def.Spec.Names.Singular, def.Spec.Names.ListKind = "", ""
	live := assert.Must(testcluster.GetShared(t).NewCRDClient().Create(t.Context(), def, metav1.CreateOptions{}))(t)
	assert.Equal(t, crd.Compare(def, live), nil)
}

// A difference between a CRD and its live form would make install.Apply write it at every start.
func TestCompare_IgnoresServerEncodingOfJSONValues(t *testing.T) {
	newJSON := func(text string) *apiextensionsv1.JSON { return &apiextensionsv1.JSON{Raw: []byte(text)} }
	values := []apiextensionsv1.JSON{*newJSON(`1.0`), *newJSON(`1e3`), *newJSON(`{"b": "\u0061", "a": "<"}`), *newJSON(`9007199254740993`)}
	branches := []apiextensionsv1.JSONSchemaProps{{Enum: values}}
	def := crd.Must(crd.For[fooSpec, crd.None](crd.GVK{Group: "encoding.example.com", Version: "v1", Kind: "Widget"}, crd.Options{}))
	def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"] = apiextensionsv1.JSONSchemaProps{
		XPreserveUnknownFields: new(true),
		Default:                newJSON("null"),
		Example:                newJSON("null"),
		Enum:                   values,
		AllOf:                  branches,
		AnyOf:                  branches,
		OneOf:                  branches,
		Not:                    &branches[0],
	}
	live := assert.Must(testcluster.GetShared(t).NewCRDClient().Create(t.Context(), def, metav1.CreateOptions{}))(t)
	assert.Equal(t, crd.Compare(live, def), nil)
}

func TestCompare_RemovedAliasIsBreaking(t *testing.T) {
	for _, opts := range []crd.Options{{ShortNames: []string{"w"}}, {Categories: []string{"all"}}} {
		changes := crd.Compare(buildCRD[fooSpec](t, opts), buildCRD[fooSpec](t, crd.Options{}))
		assert.Equal(t, getMaxSeverity(changes), crd.Breaking)
		assert.Equal(t, changes[0].MayInvalidateObjects(), false)
	}
}
