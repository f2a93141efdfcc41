package crdtest_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func installWidgetCRD(t testing.TB) dynamic.ResourceInterface {
	t.Helper()
	cluster := testcluster.GetShared(t)
	def := newWidgetCRD()
	assert.Must(install.Apply(t.Context(), cluster.Config, install.Options{}, def))(t)
	return cluster.NewObjectClient(def, "v1")
}

// generateWidget returns an object that may be invalid or have unknown fields.
func generateWidget(t *testing.T, random *rand.Rand, name string) *unstructured.Unstructured {
	t.Helper()
	// The first choice is valid, and is the most probable.
	pickChoice := func(choices ...string) string {
		if random.IntN(4) > 0 {
			return choices[0]
		}
		return choices[random.IntN(len(choices))]
	}
	specFields := []string{
		pickChoice("image: ab,", "image: cd,", "image: a,", "", "image: null,"),
		pickChoice("", "class: a,", "class: b,", "class: null,"),
		pickChoice("", "replicas: 2,", "replicas: null,", "replicas: -1,", "replicas: two,"),
		pickChoice("", "ratio: 1.5,", "ratio: null,", "ratio: 2,"),
		pickChoice("ports: [{name: a, number: 2}],", "ports: [{name: a, number: 1}, {name: b, x: 1}],",
			"ports: [{name: a}, {name: a}],", "ports: [null],"),
		pickChoice("", "extra: {a: {b: null}},", "extra: [],", "typo: 1,"),
		pickChoice("", "embedded: {apiVersion: v1, kind: Pod, metadata: {name: a, x: 1}, spec: {}},", "embedded: {spec: {}},"),
	}
	text := fmt.Sprintf("apiVersion: example.com/v1\nkind: Widget\n%s\nmetadata: {name: %s, %s}\nstatus: {%s}\nspec: {%s}",
		pickChoice("", "other: 1"),
		name,
		pickChoice("", "labels: {a: b},", "labels: {a: '!'},", "labels: 3,", "unknown: 1,"),
		pickChoice("", "replicas: 3", "replicas: 10", "replicas: -1", "phase: null, other: 1"),
		strings.Join(specFields, " "))
	widget := &unstructured.Unstructured{}
	assert.NoError(t, widget.UnmarshalJSON(assert.ParseYAML[json.RawMessage](t, text)))
	return widget
}

func copyWithoutServerMetadata(original *unstructured.Unstructured) *unstructured.Unstructured {
	copied := original.DeepCopy()
	for _, name := range []string{"uid", "resourceVersion", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(copied.Object, "metadata", name)
	}
	return copied
}

func TestChecker_MatchesAPIServer(t *testing.T) {
	client := installWidgetCRD(t)
	checker := crdtest.New(t, newWidgetCRD())
	random := rand.New(rand.NewPCG(7, 7))
	outcomeCounts := map[string]int{}
	compareResults := func(verb string, sent, stored *unstructured.Unstructured, err error, offline crdtest.Result) {
		t.Helper()
		isAccepted := err == nil
		outcomeCounts[fmt.Sprint(verb, " accepted=", isAccepted)]++
		if isAccepted != (offline.Object != nil) {
			t.Fatalf("%s of %v: the server returns %v, and crdtest %v", verb, sent, err, offline.Errors)
		}
		if isAccepted {
			assert.Equal(t, copyWithoutServerMetadata(offline.Object), copyWithoutServerMetadata(stored))
		}
	}
	for i := range 300 {
		name := fmt.Sprint("generated-", i)
		sent := generateWidget(t, random, name)
		stored, err := client.Create(t.Context(), sent, metav1.CreateOptions{})
		compareResults("create", sent, stored, err, checker.Create(t, sent))
		if err != nil {
			continue
		}
		sent = generateWidget(t, random, name)
		sent.SetResourceVersion(stored.GetResourceVersion())
		updated, err := client.Update(t.Context(), sent, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
		compareResults("update", sent, updated, err, checker.Update(t, stored, sent))
		updated, err = client.UpdateStatus(t.Context(), sent, metav1.UpdateOptions{})
		compareResults("status update", sent, updated, err, checker.UpdateStatus(t, stored, sent))
	}
	if len(outcomeCounts) != 6 {
		t.Errorf("expected each of the 3 verbs to be both accepted and rejected, got %v", outcomeCounts)
	}
}

func BenchmarkCreate(b *testing.B) {
	widget := &unstructured.Unstructured{Object: assert.ParseYAML[map[string]any](b,
		`{apiVersion: example.com/v1, kind: Widget, metadata: {generateName: b-}, spec: {image: ab, ports: [{name: a}]}}`)}
	b.Run("crdtest", func(b *testing.B) {
		checker := crdtest.New(b, newWidgetCRD())
		for b.Loop() {
			checker.Accepts(b, widget)
		}
	})
	b.Run("server", func(b *testing.B) {
		client := installWidgetCRD(b)
		// The server delays the first create after a CRD is established.
		assert.Must(client.Create(b.Context(), widget, metav1.CreateOptions{}))(b)
		for b.Loop() {
			assert.Must(client.Create(b.Context(), widget, metav1.CreateOptions{}))(b)
		}
	})
}
