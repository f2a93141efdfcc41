package linkerflags_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/component-base/version"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var gitVersion = flag.String("git-version", "v0.0.0-master", "the prefix of the version that the binary is expected to have")

type spec struct {
	Class   string `json:"class" jsonschema:"maxLength=20,immutable,default=a"`
	Version string `json:"version,omitempty" jsonschema:"maxLength=20" cel:"isSemver(self)"`
	Name    string `json:"name,omitempty" jsonschema:"format=k8s-short-name"`
}

func buildCRD(opts crd.Options) (*apiextensionsv1.CustomResourceDefinition, error) {
	return crd.For[spec, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}, opts)
}

func TestValidation_UsesLinkedVersion(t *testing.T) {
	assert.Contains(t, version.Get().GitVersion, *gitVersion)
	processVersion := environment.DefaultCompatibilityVersion().String()

	def := assert.Must(buildCRD(crd.Options{}))(t)
	assert.NoError(t, crd.Validate(def))
	checker := crdtest.New(t, def)
	checker.Accepts(t, "spec: {version: 1.2.3, name: a}")
	checker.Rejects(t, "spec: {version: one}", "isSemver")
	checker.Rejects(t, "spec: {name: A_}", "k8s-short-name")
	checker.Update(t, "spec: {class: a}", "spec: {class: b}").Rejected(t, "immutable")

	_, err := buildCRD(crd.Options{KubernetesVersion: "1.33"})
	assert.ErrorContains(t, err, "needs Kubernetes 1.34")

	// Version 1.37 of the libraries has this function, but does not accept it in a new rule.
	_, err = buildCRD(crd.Options{KubernetesVersion: "1.37", XValidations: []apiextensionsv1.ValidationRule{{Rule: "[1].includes(1)"}}})
	assert.ErrorContains(t, err, "includes")

	assert.Equal(t, environment.DefaultCompatibilityVersion().String(), processVersion)
}

// This test links the test above with each version, and runs it.
func TestValidation_IgnoresComponentBaseLinkerFlags(t *testing.T) {
	for _, flagVersion := range []string{"v0.0.0", "v1.4.0", "v2.0.0"} {
		t.Run(flagVersion, func(t *testing.T) {
			binary := filepath.Join(t.TempDir(), "linkerflags.test")
			flags := "-s -w -X k8s.io/component-base/version.gitVersion=" + flagVersion
			for _, args := range [][]string{
				{"go", "test", "-c", "-vet=off", "-ldflags", flags, "-o", binary, "."},
				{binary, "-test.run", "UsesLinkedVersion", "-git-version", flagVersion},
			} {
				output, err := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput()
				if err != nil {
					t.Fatalf("%v: %v\n%s", args, err, output)
				}
			}
		})
	}
}
