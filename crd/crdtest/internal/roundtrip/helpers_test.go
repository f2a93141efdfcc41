package roundtrip

import (
	"reflect"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var widgetGVK = crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

// checkTypes checks the Go type of Spec and Status against the schema of SchemaSpec and
// Status. It returns the findings, a line or two for each.
func checkTypes[SchemaSpec, Spec, Status any](t *testing.T, crdOpts crd.Options, opts Options) string {
	t.Helper()
	def := assert.Must(crd.For[SchemaSpec, Status](widgetGVK, crdOpts))(t)
	report := assert.Must(Check(def, reflect.TypeFor[object.Of[Spec, Status]](), opts))(t)
	var lines []string
	for _, finding := range report.Findings {
		lines = append(lines, finding.String())
	}
	return strings.Join(lines, "\n")
}

func checkSpec[Spec any](t *testing.T) string {
	t.Helper()
	return checkTypes[Spec, Spec, crd.None](t, crd.Options{}, Options{})
}
