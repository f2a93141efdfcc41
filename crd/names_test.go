package crd_test

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestFor_PluralizesKind(t *testing.T) {
	for kind, expected := range map[string]string{
		"ChartRepo": "chartrepos", "EdgeGateway": "edgegateways", "NetPolicy": "netpolicies", "Mailbox": "mailboxes",
		"Mesh": "meshes", "Batch": "batches", "Class": "classes", "Quiz": "quizes", "Person": "persons", "Y": "ys",
	} {
		def := assert.Must(crd.For[crd.None, crd.None](newGVK(kind), crd.Options{}))(t)
		assert.Equal(t, def.Spec.Names.Plural, expected)
	}
}

func TestFor_NamesTheOptionOfAnInvalidName(t *testing.T) {
	err := getBuildError[fooSpec](crd.Options{Plural: "Bad", ShortNames: []string{"Bad"}})
	assert.ErrorContains(t, err, "see Options.Plural", "see Options.ShortNames")
	if strings.Contains(err.Error(), "metadata.name") {
		t.Errorf("the error repeats the invalid plural for metadata.name: %v", err)
	}
}
