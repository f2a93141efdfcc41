package crd_test

import (
	"fmt"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestCompare_VersionChanges(t *testing.T) {
	checkModifications(t, []modificationCase{
		{
			crd.VersionRemoved, "Destructive: v1alpha1: the version is removed",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Versions = def.Spec.Versions[:1] },
		},
		{
			crd.ServedChanged, "Breaking: v1alpha1: served changes from true to false",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Versions[1].Served = false },
		},
		{
			crd.DeprecationChanged, "Safe: v1alpha1: deprecated changes from false to true",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Versions[1].Deprecated = true },
		},
		{
			crd.StorageVersionChanged, "Destructive: v1: storage moves to the older version v1alpha1",
			func(def *apiextensionsv1.CustomResourceDefinition) {
				def.Spec.Versions[0].Storage = false
				def.Spec.Versions[1].Storage = true
			},
		},
		{
			crd.PrinterColumnsChanged, "Safe: v1: the printer columns change",
			func(def *apiextensionsv1.CustomResourceDefinition) {
				def.Spec.Versions[0].AdditionalPrinterColumns = []apiextensionsv1.CustomResourceColumnDefinition{{Name: "A"}}
			},
		},
		{
			crd.StatusSubresourceRemoved, "Destructive: v1: the status subresource is removed, so any write can overwrite the status",
			func(def *apiextensionsv1.CustomResourceDefinition) { def.Spec.Versions[0].Subresources = nil },
		},
	})
}

func TestCompare_SubresourceAndSelectableFieldKinds(t *testing.T) {
	minimal := buildVersion[fooSpec]("v1")
	minimal.Spec.Versions[0].Subresources = nil
	full := buildVersion[fooSpec]("v1")
	full.Spec.Versions[0].SelectableFields = []apiextensionsv1.SelectableField{{JSONPath: ".spec.name"}}
	full.Spec.Versions[0].Subresources.Scale = &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.replicas"}
	rescaled := full.DeepCopy()
	rescaled.Spec.Versions[0].Subresources.Scale.SpecReplicasPath = ".spec.other"

	assert.Equal(t, listChangeKinds(crd.Compare(minimal, full)),
		[]crd.ChangeKind{crd.SelectableFieldAdded, crd.StatusSubresourceAdded, crd.ScaleSubresourceAdded})
	assert.Equal(t, listChangeKinds(crd.Compare(full, minimal)),
		[]crd.ChangeKind{crd.SelectableFieldRemoved, crd.StatusSubresourceRemoved, crd.ScaleSubresourceRemoved})
	assert.Equal(t, listChangeKinds(crd.Compare(full, rescaled)), []crd.ChangeKind{crd.ScaleSubresourceChanged})
}

func TestCompare_AddedVersionIsSafeOnlyIfLossless(t *testing.T) {
	original := buildVersion[fooSpec]("v1")
	merged := crd.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1"}, original, buildVersion[fooSpec]("v2")))
	assert.Equal(t, crd.Compare(original, merged),
		[]crd.Change{{Kind: crd.VersionAdded, Severity: crd.Safe, Version: "v2", Message: "the version is added"}})

	merged.Spec.Versions[0].Schema = buildVersion[valueSpec[int]]("v2").Spec.Versions[0].Schema
	assert.Contains(t, fmt.Sprint(crd.Compare(original, merged)), "Breaking: v2: the version is added with no conversion webhook")
}

func TestCompare_ServingLossyVersionIsDestructive(t *testing.T) {
	type extendedSpec struct {
		Value string `json:"value"`
		Zone  string `json:"zone,omitempty"`
	}
	mergeWithoutWebhook := func(defs ...*apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
		return crd.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1", LikeControllerGen: true}, defs...))
	}
	original := buildVersion[extendedSpec]("v1")
	lossy := mergeWithoutWebhook(original, buildVersion[valueSpec[string]]("v2"))
	unserved, converted, legacy := lossy.DeepCopy(), lossy.DeepCopy(), lossy.DeepCopy()
	unserved.Spec.Versions[1].Served = false
	converted.Spec.Conversion = buildTwoVersions().Spec.Conversion
	legacy.Spec.PreserveUnknownFields = true

	changes := crd.Compare(original, lossy)
	assert.Equal(t, listChangeKinds(changes), []crd.ChangeKind{crd.VersionAdded, crd.LossyVersionServed})
	assert.Contains(t, fmt.Sprint(changes), "Destructive: v2: ", "spec.zone: the field is removed")
	assert.Equal(t, listChangeKinds(crd.Compare(unserved, lossy)), []crd.ChangeKind{crd.ServedChanged, crd.LossyVersionServed})
	assert.Equal(t, crd.Compare(lossy, lossy), nil)
	assert.Equal(t, getMaxSeverity(crd.Compare(original, unserved)), crd.Safe)
	assert.Equal(t, getMaxSeverity(crd.Compare(original, converted)), crd.Breaking)
	assert.Equal(t, getMaxSeverity(crd.Compare(original, legacy)), crd.Breaking)

	// A version with an additional field loses nothing that is stored.
	narrow := buildVersion[valueSpec[string]]("v1")
	assert.Equal(t, getMaxSeverity(crd.Compare(narrow, mergeWithoutWebhook(narrow, buildVersion[extendedSpec]("v2")))), crd.Breaking)
}

// This is the server behaviour on which LossyVersionServed relies.
func TestAPIServer_PrunesStoredFieldOnWriteThroughLossyVersion(t *testing.T) {
	type otherSpec struct {
		Other string `json:"other,omitempty"`
	}
	v1, v2 := buildVersion[valueSpec[string]]("v1"), buildVersion[otherSpec]("v2")
	v1.Spec.Group, v2.Spec.Group = "lossy.example.com", "lossy.example.com"
	def := crd.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1", LikeControllerGen: true}, v1, v2))
	cluster := testcluster.GetShared(t)
	assert.Must(cluster.NewCRDClient().Create(t.Context(), def, metav1.CreateOptions{}))(t)
	testcluster.WaitUntilPublished(t, cluster.Config, "/openapi/v3/apis/lossy.example.com/v2", "com.example.lossy.v2.Widget")

	v1Client, v2Client := cluster.NewObjectClient(def, "v1"), cluster.NewObjectClient(def, "v2")
	object := &unstructured.Unstructured{Object: jsonObject{
		"apiVersion": "lossy.example.com/v1", "kind": "Widget", "metadata": jsonObject{"name": "a"}, "spec": jsonObject{"value": "a"},
	}}
	assert.Must(v1Client.Create(t.Context(), object, metav1.CreateOptions{}))(t)
	labelPatch := []byte(`{"metadata": {"labels": {"a": "b"}}}`)
	assert.Must(v2Client.Patch(t.Context(), "a", types.MergePatchType, labelPatch, metav1.PatchOptions{}))(t)
	actual := assert.Must(v1Client.Get(t.Context(), "a", metav1.GetOptions{}))(t)
	assert.MatchesYAML(t, actual.Object["spec"], "{}")
}
