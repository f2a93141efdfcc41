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

func TestMerge_SortsVersionsAndSetsStorage(t *testing.T) {
	first := buildVersion[fooSpec]("v1alpha1")
	merged := assert.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v2"},
		first, buildVersion[fooSpec]("v2"), buildVersion[fooSpec]("v1beta1"), buildVersion[fooSpec]("v10")))(t)
	var actual []string
	for _, version := range merged.Spec.Versions {
		actual = append(actual, fmt.Sprint(version.Name, ":", version.Storage))
	}
	assert.Equal(t, actual, []string{"v10:false", "v2:true", "v1beta1:false", "v1alpha1:false"})
	assert.Equal(t, first, buildVersion[fooSpec]("v1alpha1"))
}

func TestMerge_CombinesSettingsOfAllVersions(t *testing.T) {
	v1, v2 := buildVersion[fooSpec]("v1"), buildVersion[fooSpec]("v2")
	v1.Labels = map[string]string{"a": "1"}
	v2.Labels = map[string]string{"b": "2"}
	v2.Spec.Names.ShortNames = []string{"w"}
	merged := assert.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1"}, v1, v2))(t)
	assert.Equal(t, merged.Labels, map[string]string{"a": "1", "b": "2"})
	assert.Equal(t, merged.Spec.Names.ShortNames, []string{"w"})
	assert.Equal(t, merged.Spec.Conversion, nil)
}

func TestMerge_AcceptsDifferentSchemasWithWebhook(t *testing.T) {
	opts := crd.MergeOptions{StorageVersion: "v1", Webhook: newServiceWebhook()}
	merged := assert.Must(crd.Merge(opts, buildVersion[valueSpec[int]]("v1"), buildVersion[fooSpec]("v2")))(t)
	assert.Equal(t, merged.Spec.Conversion.Webhook.ConversionReviewVersions, []string{"v1"})
	assert.Equal(t, opts.Webhook, newServiceWebhook())
}

func TestMerge_RejectsInvalidInput(t *testing.T) {
	v1, v2 := buildVersion[valueSpec[int]]("v1"), buildVersion[valueSpec[int]]("v2")
	v1.Labels = map[string]string{"a": "1"}
	clusterScoped, relabeled := v2.DeepCopy(), v2.DeepCopy()
	clusterScoped.Spec.Scope = apiextensionsv1.ClusterScoped
	relabeled.Labels = map[string]string{"a": "2"}
	for _, c := range []struct {
		storageVersion string
		other          *apiextensionsv1.CustomResourceDefinition
		expected       string
	}{
		{"v1", v1, "defs contains the version v1 more than once"},
		{"v1", clusterScoped, "conflicting values for spec.scope: Namespaced and Cluster"},
		{"v1", relabeled, `conflicting values for metadata.labels["a"]: "1" and "2"`},
		{"", v2, "MergeOptions.StorageVersion is empty"},
		{"v3", v2, `MergeOptions.StorageVersion "v3" is not in defs`},
		{"v1", buildVersion[valueSpec[float64]]("v2"), "spec.value: the type changes from number to integer; set MergeOptions.Webhook"},
		{"v1", buildVersion[fooSpec]("v2"), "from v1 to v2, spec.value: the field is removed"},
		{"v1", nil, "crd.Merge: defs[1] is nil"},
	} {
		_, err := crd.Merge(crd.MergeOptions{StorageVersion: c.storageVersion}, v1, c.other)
		assert.ErrorContains(t, err, c.expected)
	}
	_, err := crd.Merge(crd.MergeOptions{})
	assert.ErrorContains(t, err, "defs is empty")
}

func TestMerge_DoesNotTakeStoredVersionsOfLiveCRDForMarker(t *testing.T) {
	v1, v2 := buildVersion[fooSpec]("v1"), buildVersion[fooSpec]("v2")
	v1.Name = "widgets.live.example.com"
	v1.Spec.Group = "live.example.com"
	v2.Spec.Group = v1.Spec.Group
	live := assert.Must(testcluster.GetShared(t).NewCRDClient().Create(t.Context(), v1, metav1.CreateOptions{}))(t)
	_, err := crd.Merge(crd.MergeOptions{}, live, v2)
	assert.ErrorContains(t, err, "MergeOptions.StorageVersion is empty")

	v2.Status.StoredVersions = []string{"v2"} // This is how For records the marker.
	merged := assert.Must(crd.Merge(crd.MergeOptions{}, live, v2))(t)
	assert.Equal(t, merged.Spec.Versions[0].Storage, true)
}
