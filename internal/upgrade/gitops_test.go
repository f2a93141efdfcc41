package upgrade

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestMergeArgoOptions(t *testing.T) {
	for _, test := range []struct{ desired, live, expected string }{
		{"", "", "Prune=false,Delete=false"},
		{"", "ServerSideApply=true, PruneLast=true,", "ServerSideApply=true,PruneLast=true,Prune=false,Delete=false"},
		{"", "Prune=confirm,Delete=false", "Prune=false,Delete=false"},
		{"", "Delete=false, Prune=false", "Delete=false, Prune=false"},
		{"Replace=true", "Replace=false,Validate=false", "Replace=true,Validate=false,Prune=false,Delete=false"},
	} {
		assert.Equal(t, mergeArgoOptions(test.desired, test.live), test.expected)
		assert.Equal(t, mergeArgoOptions(test.desired, test.expected), test.expected)
	}
}

func TestFindHelmManager(t *testing.T) {
	const ownsRelease = `fieldsV1: {"f:metadata": {"f:annotations": {"f:meta.helm.sh/release-name": {}}}}`
	for entries, expected := range map[string]string{
		`{manager: terraform-provider, operation: Apply, ` + ownsRelease + `}`: "terraform-provider",
		`{manager: helm-controller, operation: Update, ` + ownsRelease + `}`:   "helm-controller",
		`{manager: kubectl-annotate, operation: Update, ` + ownsRelease + `}`:  "helm",
		`{manager: other, operation: Apply}`:                                   "helm",
	} {
		live := assert.ParseYAML[*apiextensionsv1.CustomResourceDefinition](t,
			`metadata: {annotations: {meta.helm.sh/release-name: a}, managedFields: [`+entries+`]}`)
		assert.Equal(t, FindHelmManager(live), expected)
		live.Annotations = nil
		assert.Equal(t, FindHelmManager(live), "")
	}
}
