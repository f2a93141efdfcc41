package derive_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type definedCondition metav1.Condition

type conditionLists struct {
	Plain    []metav1.Condition  `json:"plain,omitempty"`
	Pointers []*metav1.Condition `json:"pointers,omitempty"`
	Defined  []definedCondition  `json:"defined,omitempty"`
	Atomic   []metav1.Condition  `json:"atomic,omitempty" jsonschema:"listType=atomic"`
}

func TestConditions_AreKeyedByType(t *testing.T) {
	properties := assert.Must(schema.For[conditionLists](schema.Options{}))(t).Properties
	for _, name := range []string{"plain", "pointers", "defined"} {
		assert.Equal(t, properties[name].XListType, new("map"))
		assert.Equal(t, properties[name].XListMapKeys, []string{"type"})
		assert.Equal(t, properties[name].Items.Schema.Nullable, false)
	}
	assert.Equal(t, properties["atomic"].XListType, new("atomic"))
	assert.Equal(t, properties["atomic"].XListMapKeys, nil)

	compatible := assert.Must(schema.For[conditionLists](schema.Options{LikeControllerGen: true}))(t)
	assert.Equal(t, compatible.Properties["plain"].XListType, nil)
}
