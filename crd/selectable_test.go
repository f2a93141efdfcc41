package crd_test

import (
	"fmt"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func buildSelectableVersion(
	t *testing.T, group, version, description string, jsonPaths []string,
) *apiextensionsv1.CustomResourceDefinition {
	opts := crd.Options{Description: description}
	for _, jsonPath := range jsonPaths {
		opts.SelectableFields = append(opts.SelectableFields, apiextensionsv1.SelectableField{JSONPath: jsonPath})
	}
	return assert.Must(crd.For[fooSpec, crd.None](crd.GVK{Group: group, Version: version, Kind: "Widget"}, opts))(t)
}

func TestMerge_KeepsSelectableFieldsUsable(t *testing.T) {
	onePath, twoPaths := []string{".spec.name"}, []string{".spec.name", ".spec.info"}
	for i, c := range []struct {
		name, v1Description string
		v1Paths, v2Paths    []string
	}{
		{"same schema, same field", "", onePath, onePath},
		{"same schema, different fields", "", onePath, twoPaths},
		{"different schemas, same field", "Old.", onePath, onePath},
		{"different schemas, same fields", "Old.", twoPaths, twoPaths},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			group := fmt.Sprintf("selectable%d.example.com", i)
			v1 := buildSelectableVersion(t, group, "v1", c.v1Description, c.v1Paths)
			original := v1.DeepCopy()
			merged := assert.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v2"}, v1, buildSelectableVersion(t, group, "v2", "", c.v2Paths)))(t)
			assert.Equal(t, v1, original)

			cluster := testcluster.GetShared(t)
			createAndWait(t, cluster, merged)
			for _, name := range []string{"a", "b"} {
				object := &unstructured.Unstructured{Object: jsonObject{
					"apiVersion": group + "/v1", "kind": "Widget", "metadata": jsonObject{"name": name}, "spec": jsonObject{"name": name},
				}}
				assert.Must(cluster.NewObjectClient(merged, "v1").Create(t.Context(), object, metav1.CreateOptions{}))(t)
			}
			for _, version := range []string{"v1", "v2"} {
				list := assert.Must(cluster.NewObjectClient(merged, version).List(t.Context(), metav1.ListOptions{FieldSelector: "spec.name=a"}))(t)
				assert.Equal(t, len(list.Items), 1)
			}
		})
	}
}

func TestValidate_ExplainsMismatchedSelectableFields(t *testing.T) {
	for _, c := range []struct {
		description string
		jsonPaths   []string
	}{{"", nil}, {"Old.", []string{".spec.name"}}} {
		def := buildSelectableVersion(t, "example.com", "v2", "", []string{".spec.name"})
		other := buildSelectableVersion(t, "example.com", "v1", c.description, c.jsonPaths).Spec.Versions[0]
		other.Storage = false
		def.Spec.Versions = append(def.Spec.Versions, other)
		assert.ErrorContains(t, crd.Validate(def), "combine the versions with crd.Merge")
	}
}
