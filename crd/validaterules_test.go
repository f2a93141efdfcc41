package crd_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
	"github.com/crdreflect/crdreflect/schema"
)

// createAndWait creates def, and waits until the server serves its objects.
func createAndWait(t *testing.T, cluster *testcluster.Cluster, def *apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	assert.Must(cluster.NewCRDClient().Create(t.Context(), def, metav1.CreateOptions{}))(t)
	client := cluster.NewObjectClient(def, def.Spec.Versions[0].Name)
	waitUntilSucceeds(t, func(ctx context.Context) error {
		_, err := client.List(ctx, metav1.ListOptions{})
		return err
	})
}

func waitUntilSucceeds(t *testing.T, request func(context.Context) error) {
	t.Helper()
	var lastErr error
	err := wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		lastErr = request(ctx)
		return lastErr == nil, nil
	})
	if err != nil {
		t.Fatalf("%v; the last error was: %v", err, lastErr)
	}
}

func TestFor_NamesKubernetesVersionThatRuleNeeds(t *testing.T) {
	type item struct {
		Version string `json:"version" jsonschema:"maxLength=20" cel:"isSemver(self)"`
	}
	type spec struct {
		Items []item `json:"items" jsonschema:"maxItems=5"`
	}
	assert.ErrorContains(t, getBuildError[spec](crd.Options{KubernetesVersion: "1.31"}),
		"item.Version", "spec.items[*].version", "isSemver", "the rule needs Kubernetes 1.34, and the CRD is validated for 1.31")
	assert.Equal(t, buildCRD[spec](t, crd.Options{KubernetesVersion: "v1.34.3-eks-1"}), buildCRD[spec](t, crd.Options{}))
}

func TestFor_WarnsOfFormatThatKubernetesVersionIgnores(t *testing.T) {
	type spec struct {
		Name string `json:"name" jsonschema:"format=k8s-short-name"`
		Mail string `json:"mail" jsonschema:"format=email"`
	}
	for kubernetesVersion, expectedCount := range map[string]int{"1.34": 1, "1.35": 0, "": 0} {
		var warnings []error
		warn := func(err error) { warnings = append(warnings, err) }
		buildCRD[spec](t, crd.Options{KubernetesVersion: kubernetesVersion, Schema: schema.Options{Warn: warn}})
		assert.Equal(t, len(warnings), expectedCount)
		for _, warning := range warnings {
			assert.ErrorContains(t, warning, "spec.name", "Kubernetes 1.34 does not enforce the format k8s-short-name")
		}
	}
}

func TestKubernetesVersion_RejectsInvalidValue(t *testing.T) {
	def, opts := buildCRD[fooSpec](t, crd.Options{}), crd.ValidationOptions{KubernetesVersion: "latest"}
	const expected = `Options.KubernetesVersion must be a Kubernetes version such as "1.31", got "latest"`
	assert.ErrorContains(t, getBuildError[fooSpec](crd.Options{KubernetesVersion: "latest"}), expected)
	assert.ErrorContains(t, crd.ValidateWithOptions(def, opts), expected)
	_, err := crd.NewValidatorWithOptions(def, "", opts)
	assert.ErrorContains(t, err, expected)
}

// Validation for another version must skip none of the server's other checks.
func TestValidateWithOptions_AgreesWithValidateOnVersionIndependentCRDs(t *testing.T) {
	// The server gives the type of self a new name in each compilation.
	selfTypeName := regexp.MustCompile(`selfType\d+`)
	formatError := func(err error) string { return selfTypeName.ReplaceAllString(fmt.Sprint(err), "") }
	previous := crd.ValidationOptions{KubernetesVersion: (kubeversion.GetLinked() - 1).String()}
	specs := parseJSONList(`[
		{"type": "array", "items": {"type": "string"}, "x-kubernetes-validations": [{"rule": "self.all(a, self.all(b, a == b))"}]},
		{"type": "string", "x-kubernetes-validations": [{"rule": "true", "messageExpression": "1"}]},
		{"type": "list"}]`)
	for seed := range uint64(300) {
		specs = append(specs, (&generator{random: rand.New(rand.NewPCG(seed, 2))}).generateSchema(2))
	}
	rejectedCount := 0
	for i, spec := range specs {
		def := newCRDWithSpec(t, spec.(jsonObject))
		if i%20 == 19 {
			def.Name = "mismatched"
		}
		expected := crd.Validate(def)
		assert.Equal(t, formatError(crd.ValidateWithOptions(def, previous)), formatError(expected))
		if expected != nil {
			rejectedCount++
		}
	}
	if rejectedCount < len(specs)/10 {
		t.Errorf("only %d of %d CRDs are invalid", rejectedCount, len(specs))
	}
}
