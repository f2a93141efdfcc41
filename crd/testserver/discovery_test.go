package testserver

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestBuildGroupList_ListsServedVersionsOfEstablishedCRDs(t *testing.T) {
	defs := assert.ParseYAML[[]*apiextensionsv1.CustomResourceDefinition](t, `
- spec: {group: example.com, versions: [{name: v1beta1, served: true}, {name: v1, served: true}, {name: v2}]}
  status: {conditions: [{type: Established, status: "True"}]}
- spec: {group: example.com, versions: [{name: v1, served: true}]}
  status: {conditions: [{type: Established, status: "True"}]}
- spec: {group: pending.example.com, versions: [{name: v1, served: true}]}`)

	assert.MatchesYAML(t, buildGroupList(defs).Groups, `
- name: apiextensions.k8s.io
  versions: [{groupVersion: apiextensions.k8s.io/v1, version: v1}]
  preferredVersion: {groupVersion: apiextensions.k8s.io/v1, version: v1}
- name: example.com
  versions: [{groupVersion: example.com/v1, version: v1}, {groupVersion: example.com/v1beta1, version: v1beta1}]
  preferredVersion: {groupVersion: example.com/v1, version: v1}`)
}

func TestGetVersionInfo_HasSemanticGitVersion(t *testing.T) {
	info := getVersionInfo()
	assert.Equal(t, info.GitVersion, "v1."+info.Minor+".0")
}
