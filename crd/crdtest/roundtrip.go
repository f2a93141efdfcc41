package crdtest

import (
	"reflect"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd/crdtest/internal/roundtrip"
)

// RoundTripOptions configure [RoundTrip].
type RoundTripOptions struct {
	// Seed selects the values. The same seed gives the same result.
	Seed uint64
	// Samples is the number of objects that are generated from the schema, and also the number
	// that are generated from the Go type. It is 100 unless set. With fewer than about 70,
	// some boundary values of some fields are not tried.
	Samples int
	// Ignore has the paths, such as spec.ports[*].name, at and under which a
	// disagreement is known and accepted.
	Ignore []string
}

// RoundTrip fails the test for each field on which the schema and the Go type disagree, with
// a small object that shows it. Object is the type of the whole object, such as
// object.Of[Spec, Status].
//
// It generates whole objects that the schema accepts, and treats each as a controller does:
// it decodes the stored object into an Object, adds a finalizer, encodes it, and sends an
// update and a status update. It reports a field if
//
//   - Go cannot decode or encode its value, or drops it;
//   - the server rejects an update, or prunes the field;
//   - its Go value afterwards differs. Another spelling, such as 1Gi for 1024Mi, is no difference.
//
// It also generates Go values, and reports a field that the server prunes, or rejects for its
// type or for being null, or whose default a zero value with omitempty does not receive.
//
// Values that satisfy unions and CEL rules are found by search. If the search finds no accepted
// object, the test fails; an optional field that was in no object is logged. In both cases,
// declare an example for the field.
func RoundTrip[Object any](t testing.TB, def *apiextensionsv1.CustomResourceDefinition, opts RoundTripOptions) {
	t.Helper()
	report, err := roundtrip.Check(def, reflect.TypeFor[Object](), roundtrip.Options(opts))
	for _, finding := range report.Findings {
		t.Error(finding)
	}
	if err != nil {
		t.Fatalf("crdtest.RoundTrip: %v", err)
	}
	if len(report.UncoveredPaths) > 0 {
		t.Logf("crdtest.RoundTrip: no generated object has %s; declare an example to have a field checked",
			strings.Join(report.UncoveredPaths, ", "))
	}
}
