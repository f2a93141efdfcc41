package crd_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// StatusRoot is the compiled type of statusRootSource.
type StatusRoot struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Status            struct{} `json:"status"`
}

const statusRootSource = "// +groupName=example.com\npackage crd_test\n" +
	"import metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n// %s\n" +
	"type StatusRoot struct {\nmetav1.TypeMeta\nmetav1.ObjectMeta `json:\"metadata\"`\nStatus struct{} `json:\"status\"`\n}\n"

func buildStatusRoot(comment string, gvk crd.GVK, opts crd.Options) (*apiextensionsv1.CustomResourceDefinition, error) {
	fsys := fstest.MapFS{"types.go": {Data: fmt.Appendf(nil, statusRootSource, comment)}}
	opts.Schema.Sources = []schema.Source{schema.Embedded[StatusRoot](fsys)}
	return crd.ForObject[StatusRoot](gvk, opts)
}

func TestForObject_RejectsAmbiguousStatusSubresource(t *testing.T) {
	for _, comment := range []string{
		"+kubebuilder:object:root=true",
		"+kubebuilder:resource:shortName=sr",
		"+k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object",
	} {
		_, err := buildStatusRoot(comment, crd.GVK{Version: "v1"}, crd.Options{})
		assert.ErrorContains(t, err, "types.go:5: crd_test.StatusRoot", "+kubebuilder:subresource:status", "NoStatusSubresource")
	}
}

func TestForObject_ResolvesStatusSubresource(t *testing.T) {
	const rootMarker, statusMarker = "+kubebuilder:object:root=true", "+kubebuilder:subresource:status"
	for _, testCase := range []struct {
		comment  string
		opts     crd.Options
		expected bool
	}{
		{"No markers.", crd.Options{}, true},
		{statusMarker, crd.Options{}, true},
		{"No markers.", crd.Options{NoStatusSubresource: true}, false},
		{rootMarker, crd.Options{NoStatusSubresource: true}, false},
		{statusMarker, crd.Options{NoStatusSubresource: true}, false},
		{rootMarker, crd.Options{Schema: schema.Options{LikeControllerGen: true}}, false},
	} {
		def := assert.Must(buildStatusRoot(testCase.comment, crd.GVK{Version: "v1"}, testCase.opts))(t)
		if actual := def.Spec.Versions[0].Subresources != nil; actual != testCase.expected {
			t.Errorf("%+v: the subresource is enabled: %t", testCase, actual)
		}
	}
}

func TestForObject_RejectsPackageNameThatIsNoVersion(t *testing.T) {
	_, err := buildStatusRoot("No markers.", crd.GVK{}, crd.Options{})
	assert.ErrorContains(t, err, "the name crd_test of package", "+versionName")
	assert.Equal(t, len(schema.ListErrors(err)), 1)
}
