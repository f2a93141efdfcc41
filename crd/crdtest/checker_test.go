package crdtest_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestChecker_EndsTestOnInvalidArguments(t *testing.T) {
	checker := crdtest.New(t, newTwoVersionCRD())
	const alphaObject = `{apiVersion: example.com/v1alpha1, spec: {name: a}}`
	for expected, call := range map[string]func(testing.TB){
		"cannot parse the object":   func(t testing.TB) { checker.Create(t, `spec: [`) },
		"2 documents":               func(t testing.TB) { checker.Create(t, "a: 1\n---\nb: 2") },
		"7 is not a JSON object":    func(t testing.TB) { checker.Create(t, 7) },
		"has no status subresource": func(t testing.TB) { checker.UpdateStatus(t, alphaObject, alphaObject) },
		"is nil":                    func(t testing.TB) { crdtest.New(t, nil) },
	} {
		assert.Contains(t, assert.CaptureFailures(t, call), expected)
	}
}

func TestChecker_AcceptsEveryFormOfObject(t *testing.T) {
	checker := crdtest.New(t, newWidgetCRD())
	expected := checker.Accepts(t, object.Of[widgetSpec, widgetStatus]{Spec: widgetSpec{Image: "ab"}}).Object
	assert.MatchesYAML(t, expected, `
apiVersion: example.com/v1
kind: Widget
metadata: {name: test, namespace: default, generation: 1}
spec: {image: ab, replicas: 1}`)
	assert.Equal(t, checker.Accepts(t, *expected).Object, expected)
	for _, text := range []string{"# A widget.\n---\nspec:\n  image: ab\n---\n", `{"spec": {"image": "ab"}}`} {
		for _, saved := range assert.ListSavedForms(text) {
			assert.Equal(t, checker.Accepts(t, []byte(saved)).Object, expected)
		}
	}
}

func TestChecker_SelectsSchemaByAPIVersion(t *testing.T) {
	checker := crdtest.New(t, newTwoVersionCRD())
	checker.Accepts(t, `{apiVersion: example.com/v1alpha1, spec: {name: a}}`)
	checker.Rejects(t, `{apiVersion: example.com/v9, spec: {image: ab}}`, "must be example.com/v1")
}

func TestChecker_RatchetsUnchangedValues(t *testing.T) {
	checker := crdtest.New(t, newWidgetCRD())
	checker.Update(t, `spec: {image: a}`, `spec: {image: a, replicas: 2}`).Accepted(t)
	checker.Update(t, `spec: {image: a}`, `spec: {image: b}`).Rejected(t, "spec.image")
}

func TestNewWithOptions_ValidatesAsKubernetesVersion(t *testing.T) {
	type spec struct {
		Name string `json:"name" jsonschema:"format=k8s-short-name"`
	}
	def := crd.Must(crd.For[spec, crd.None](widgetGVK, crd.Options{}))
	crdtest.NewWithOptions(t, def, crd.ValidationOptions{KubernetesVersion: "1.34"}).Accepts(t, "spec: {name: A_}")
	crdtest.NewWithOptions(t, def, crd.ValidationOptions{KubernetesVersion: "1.35"}).Rejects(t, "spec: {name: A_}", "k8s-short-name")
}
