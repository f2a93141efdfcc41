package crd_test

import (
	"fmt"
	"math"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func newCounterCRD(t *testing.T) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	return assert.ParseYAML[*apiextensionsv1.CustomResourceDefinition](t, `
metadata: {name: counters.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Counter, plural: counters}
  versions:
  - name: v1
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              step: {type: integer, default: 1, maximum: 9, x-kubernetes-validations: [{rule: self != 7, message: must not be 7}]}
              count:
                type: integer
                x-kubernetes-validations:
                - {rule: self >= oldSelf, message: must not decrease}
                - {rule: oldSelf.hasValue() || self == 0, optionalOldSelf: true, message: must start at 0}
          status:
            type: object
            properties:
              phase: {type: string, enum: [Ready]}
`)
}

func parseCounter(t *testing.T, body string) *unstructured.Unstructured {
	t.Helper()
	data := assert.Must(yaml.YAMLToJSON([]byte("apiVersion: example.com/v1\nkind: Counter\nmetadata: {name: a}\n" + body)))(t)
	obj := &unstructured.Unstructured{}
	assert.NoError(t, kjson.UnmarshalCaseSensitivePreserveInts(data, &obj.Object))
	return obj
}

func TestValidator_PrunesAndDefaultsACopy(t *testing.T) {
	const body = "spec: {typo: 1}\nstatus: {phase: Ready}"
	validator := assert.Must(crd.NewValidator(newCounterCRD(t), ""))(t)
	obj := parseCounter(t, body)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for _, result := range []crd.ValidationResult{
				validator.PruneAndDefault(obj),
				validator.ValidateCreate(t.Context(), obj),
				validator.ValidateUpdate(t.Context(), obj, obj),
				validator.ValidateStatusUpdate(t.Context(), obj, obj),
				validator.ValidateStored(t.Context(), obj),
			} {
				assert.Equal(t, result.Pruned, []string{"spec.typo"})
				assert.Equal[any](t, result.Object.Object["spec"], map[string]any{"step": int64(1)})
			}
		})
	}
	group.Wait()
	assert.Equal(t, obj, parseCounter(t, body))
}

func TestValidator_AppliesTheRulesOfEachOperation(t *testing.T) {
	validator := assert.Must(crd.NewValidator(newCounterCRD(t), "v1"))(t)
	// Each expected value is a part of the error, or empty if the object is valid.
	for _, test := range []struct{ old, body, create, update, status, stored string }{
		{old: "spec: {count: 1}", body: "spec: {count: 2}", create: "must start at 0"},
		{old: "spec: {count: 1}", body: "spec: {count: 0}", update: "must not decrease"},
		{old: "spec: {step: 10}", body: "spec: {step: 10}", create: "spec.step", stored: "spec.step"},
		{old: "spec: {}", body: "spec: {step: 7}", create: "must not be 7", update: "must not be 7", stored: "must not be 7"},
		{old: "spec: {}", body: "status: {phase: Other}", status: "status.phase", stored: "status.phase"},
	} {
		t.Run(test.body, func(t *testing.T) {
			old, obj := parseCounter(t, test.old), parseCounter(t, test.body)
			checkResult := func(operation string, actual crd.ValidationResult, expected string) {
				t.Helper()
				if isValid := expected == ""; isValid != (len(actual.Errors) == 0) || isValid != (actual.Object != nil) {
					t.Errorf("%s: expected error %q, actual %+v", operation, expected, actual)
				}
				assert.Contains(t, fmt.Sprint(actual.Errors), expected)
			}
			checkResult("create", validator.ValidateCreate(t.Context(), obj), test.create)
			checkResult("update", validator.ValidateUpdate(t.Context(), old, obj), test.update)
			checkResult("status update", validator.ValidateStatusUpdate(t.Context(), old, obj), test.status)
			checkResult("stored", validator.ValidateStored(t.Context(), obj), test.stored)
		})
	}
}

func TestValidator_ReportsMalformedObjects(t *testing.T) {
	def := newCounterCRD(t)
	def.Spec.Versions[0].Subresources = nil
	validator := assert.Must(crd.NewValidator(def, ""))(t)
	for expected, obj := range map[string]*unstructured.Unstructured{
		"the object is nil":       nil,
		"must be Counter":         {},
		"cannot encode":           {Object: map[string]any{"spec": math.NaN()}},
		"metadata: Invalid value": {Object: map[string]any{"metadata": map[string]any{"labels": 3}}},
		"metadata.name: Required": {Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Counter"}},
	} {
		assert.ErrorContains(t, validator.ValidateCreate(t.Context(), obj).Errors.ToAggregate(), expected)
	}
	obj := parseCounter(t, "")
	assert.ErrorContains(t, validator.ValidateStatusUpdate(t.Context(), obj, obj).Errors.ToAggregate(), "no status subresource")
}

func TestNewValidator_RejectsInvalidArguments(t *testing.T) {
	_, err := crd.NewValidator(nil, "")
	assert.ErrorContains(t, err, "def is nil")

	def := newCounterCRD(t)
	_, err = crd.NewValidator(def, "v9")
	assert.ErrorContains(t, err, "v9")

	def.Spec.Versions[0].Schema.OpenAPIV3Schema.Type = ""
	_, err = crd.NewValidator(def, "")
	assert.ErrorContains(t, err, "not structural")
}
