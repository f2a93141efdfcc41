package crdtest_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestResult_ReportsFailedAssertions(t *testing.T) {
	checker := crdtest.New(t, newWidgetCRD())
	for expected, assertion := range map[string]func(testing.TB){
		"rejected:\n\tspec.image: Required value": func(t testing.TB) { checker.Accepts(t, `spec: {}`) },
		"the server prunes spec.typo":             func(t testing.TB) { checker.Accepts(t, `spec: {image: ab, typo: 1}`) },
		"the object is accepted":                  func(t testing.TB) { checker.Rejects(t, `spec: {image: ab}`) },
		`no error contains "spec.replicas"`:       func(t testing.TB) { checker.Rejects(t, `spec: {}`, "spec.replicas") },
	} {
		assert.Contains(t, assert.CaptureFailures(t, assertion), expected)
	}
}
