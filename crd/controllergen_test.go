package crd_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestLikeControllerGen_ChangesConventions(t *testing.T) {
	opts := newFullOptions()
	opts.Plural = ""
	opts.Schema.LikeControllerGen = true
	def := assert.Must(crd.For[fooSpec, fooStatus](newGVK("Person"), opts))(t)
	assert.Equal(t, def.Spec.Names.Plural, "people")
	assert.MatchesYAML(t, def.Spec.Versions[0].AdditionalPrinterColumns, `[{name: Info, type: string, jsonPath: .spec.info}]`)
	assert.Equal(t, def.Spec.Versions[0].Subresources.Status != nil, true)
}

func TestLikeControllerGen_RequiresMarkerForStatusSubresource(t *testing.T) {
	type root struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata,omitempty"`
		Status            fooStatus `json:"status"`
	}
	for _, compat := range []bool{false, true} {
		opts := crd.Options{Schema: schema.Options{LikeControllerGen: compat}}
		def := assert.Must(crd.ForObject[root](newGVK("Widget"), opts))(t)
		assert.Equal(t, def.Spec.Versions[0].Subresources == nil, compat)
	}
}
