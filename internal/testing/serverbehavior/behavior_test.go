package serverbehavior

import (
	"fmt"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) { testcluster.RunTests(m) }

func formatCRD(group, metadata, spec string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: samples.%s, %s}
spec:
  group: %[1]s
  scope: Cluster
  names: {kind: Sample, plural: samples}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, %[3]s}}}}`, group, metadata, spec)
}

// installCRD installs a CRD with the given spec schema, and returns
// a function that writes an object with the given spec.
func installCRD(t *testing.T, group, spec string) func(verb, spec string) (*unstructured.Unstructured, error) {
	t.Helper()
	cluster := testcluster.GetShared(t)
	def := assert.ParseYAML[*apiextensionsv1.CustomResourceDefinition](t, formatCRD(group, "", spec))
	assert.Must(install.Apply(t.Context(), cluster.Config, install.Options{}, def))(t)
	return func(verb, spec string) (*unstructured.Unstructured, error) {
		manifest := fmt.Sprintf(`{apiVersion: %s/v1, kind: Sample, metadata: {name: a}, spec: {%s}}`, group, spec)
		u := assert.ParseYAML[*unstructured.Unstructured](t, manifest)
		if verb == "apply" {
			return cluster.NewObjectClient(def, "v1").Apply(t.Context(), "a", u, metav1.ApplyOptions{FieldManager: "test"})
		}
		return cluster.NewObjectClient(def, "v1").Create(t.Context(), u, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	}
}

func TestServer_AcceptsAndRejectsValues(t *testing.T) {
	write := installCRD(t, "values.example.com", `properties: {
  plain: {type: string},
  list: {type: array, items: {type: string}},
  nullableWithDefault: {type: string, nullable: true, default: a},
  nullableEnum: {type: string, nullable: true, enum: [a, null]},
  intOrString: {x-kubernetes-int-or-string: true, maximum: 5},
  duration: {type: string, format: duration},
  time: {type: string, format: date-time},
  bytes: {type: string, format: byte}}`)
	stored := assert.Must(write("create", "plain: null, nullableWithDefault: null"))(t)
	assert.MatchesYAML(t, stored.Object["spec"], `nullableWithDefault: null`)
	for _, accepted := range []string{
		`intOrString: "9"`, `duration: 1d`, `time: "2024-01-01t00:00:00z"`, `time: "2024-01-01T00:00:00+99:00"`, `time: [1]`, `bytes: [1]`,
	} {
		if _, err := write("create", accepted); err != nil {
			t.Errorf("%s: %v", accepted, err)
		}
	}
	for _, rejected := range []string{`list: [null]`, `nullableEnum: null`, `intOrString: 9`, `bytes: ""`} {
		if _, err := write("create", rejected); !apierrors.IsInvalid(err) {
			t.Errorf("%s is not rejected: %v", rejected, err)
		}
	}
	_, err := write("apply", "plain: null")
	assert.ErrorContains(t, err, "spec.plain")
}

func TestServer_NullBypassesTransitionRule(t *testing.T) {
	write := installCRD(t, "rules.example.com",
		`properties: {fixed: {type: string, nullable: true, x-kubernetes-validations: [{rule: self == oldSelf}]}}`)
	assert.Must(write("apply", "fixed: a"))(t)
	_, err := write("apply", "fixed: b")
	assert.ErrorContains(t, err, "self == oldSelf")
	assert.Must(write("apply", "fixed: null"))(t)
	assert.Must(write("apply", "fixed: b"))(t)
}

func applyCRD(t *testing.T, group, metadata, spec string) error {
	t.Helper()
	client := testcluster.GetShared(t).NewCRDClient()
	body := []byte(formatCRD(group, metadata, spec))
	_, err := client.Patch(t.Context(), "samples."+group, types.ApplyPatchType, body, metav1.PatchOptions{FieldManager: "test"})
	return err
}

func TestServer_RejectsUnsupportedKeywords(t *testing.T) {
	for spec, expected := range map[string]string{
		`x-kubernetes-group-version-kind: [{kind: Sample}]`:                                                  "x-kubernetes-group-version-kind",
		`properties: {a: {type: array, uniqueItems: true, items: {type: string}}}`:                           "uniqueItems",
		`properties: {a: {type: array, x-kubernetes-list-type: set, items: {type: string, nullable: true}}}`: "nullable",
	} {
		assert.ErrorContains(t, applyCRD(t, "rejected.example.com", "", spec), expected)
	}
}

func TestServer_ResourceVersionIsPreconditionOnlyForExistingCRD(t *testing.T) {
	const group = "precondition.example.com"
	assert.ErrorContains(t, applyCRD(t, group, `resourceVersion: "1", uid: gone`, ""), "uid")
	assert.NoError(t, applyCRD(t, group, `resourceVersion: "1"`, ""))
	if err := applyCRD(t, group, `resourceVersion: "1"`, ""); !apierrors.IsConflict(err) {
		t.Errorf("expected a conflict, got %v", err)
	}
}
