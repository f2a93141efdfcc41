package crdtest

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Result is the API server's response to a write.
type Result struct {
	// Object is the stored object, or nil if there are errors. It has no
	// server-generated uid, resourceVersion, creationTimestamp or managedFields.
	Object *unstructured.Unstructured
	// Pruned has the paths of the unknown fields that were dropped.
	Pruned []string
	// Errors are the validation errors.
	Errors field.ErrorList
}

// Accepted ends the test unless the object was stored with nothing pruned.
func (r Result) Accepted(t testing.TB) Result {
	t.Helper()
	if len(r.Errors) > 0 {
		t.Fatalf("the object is rejected:%s", r.formatErrors())
	}
	if len(r.Pruned) > 0 {
		t.Fatalf("the server prunes %s", strings.Join(r.Pruned, ", "))
	}
	return r
}

// Rejected fails the test unless the object was rejected. Each reason, such as a
// path or a rule's message, must be a substring of some error.
func (r Result) Rejected(t testing.TB, reasons ...string) Result {
	t.Helper()
	if len(r.Errors) == 0 {
		t.Errorf("the object is accepted, with %d pruned fields %v", len(r.Pruned), r.Pruned)
		return r
	}
	messages := r.formatErrors()
	for _, reason := range reasons {
		if !strings.Contains(messages, reason) {
			t.Errorf("the object is rejected, but no error contains %q:%s", reason, messages)
		}
	}
	return r
}

func (r Result) formatErrors() string {
	var text strings.Builder
	for _, err := range r.Errors {
		text.WriteString("\n\t" + err.Error())
	}
	return text.String()
}
