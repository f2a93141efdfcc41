package install_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestBuildPolicyRules_MergesOnlyWithinGroup(t *testing.T) {
	widgets := crd.Must(crd.For[release1, crd.None](crd.GVK{Group: "a.example.com", Version: "v1", Kind: "Widget"}, crd.Options{}))
	gadgets := crd.Must(crd.For[release1, crd.None](crd.GVK{Group: "a.example.com", Version: "v1", Kind: "Gadget"}, crd.Options{}))
	tools := crd.Must(crd.For[release1, crd.None](crd.GVK{Group: "b.example.com", Version: "v1", Kind: "Tool"}, crd.Options{}))
	assert.MatchesYAML(t, install.BuildPolicyRules(install.RuleOptions{}, widgets, tools, nil, gadgets, widgets), `
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [gadgets.a.example.com, tools.b.example.com, widgets.a.example.com]
  verbs: [get, create, patch]
- {apiGroups: [a.example.com], resources: [gadgets, widgets], verbs: [list]}
- {apiGroups: [b.example.com], resources: [tools], verbs: [list]}
`)
	assert.Equal(t, install.BuildPolicyRules(install.RuleOptions{Migrate: true}), nil)
}
