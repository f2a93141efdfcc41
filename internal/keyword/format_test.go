package keyword

import (
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestServerFormats_AreRecognizedByTheServer(t *testing.T) {
	for _, format := range serverFormats {
		property := spec.StringProperty().Typed("string", format)
		if unknown := validation.GetUnrecognizedFormats(property, version.MajorMinor(1, 37)); len(unknown) > 0 {
			t.Errorf("the server does not recognize the formats %v", unknown)
		}
	}
}

func TestApplyStringFormat_SuggestsFix(t *testing.T) {
	for _, test := range []struct{ format, typeFormat, expectedFix string }{
		{"datetme", "", `did you mean "date-time"?`},
		{"hostnme", "", `did you mean "hostname"?`},
		{"url", "", `to validate the value, use a pattern or the format "uri"`},
		{"date", "date-time", "remove it, or use a pattern"},
	} {
		err := applyStringFormat(&target{Node: &node.Node{Format: test.typeFormat}}, test.format)
		if err == nil || err.Fix != test.expectedFix {
			t.Errorf("format %q: expected the fix %q, got %v", test.format, test.expectedFix, err)
		}
	}
}

func TestFormat_WarnsOfUnenforcedFormatsAndRejectsTypos(t *testing.T) {
	for expectedSeverity, formats := range map[diagnostic.Severity][]string{
		diagnostic.SeverityIgnore:  {"uri", "date-time", "k8s-short-name"},
		diagnostic.SeverityWarning: {"ulid", "url", "urn", "guid", "ip", "iban", "uuid7", "ksuid", "uri-reference", "semver"},
		diagnostic.SeverityError:   {"UUID", "emial", "date-tim", "hostnmae"},
	} {
		for _, format := range formats {
			t.Run(format, func(t *testing.T) {
				n, diagnostics := Apply(node.New(nil, node.String), nil, []Use{NewUse(diagnostic.FromTag, "format", format)}, false)
				actualSeverity := diagnostic.SeverityIgnore
				policy := diagnostic.Policy{Warn: func(error) { actualSeverity = diagnostic.SeverityWarning }}
				for _, reported := range diagnostics {
					assert.ErrorContains(t, reported.Error, "does not enforce", format)
					if errs := policy.Report(nil, diagnostic.SeverityError, reported.Error); len(errs) > 0 {
						actualSeverity = diagnostic.SeverityError
					}
				}
				assert.Equal(t, actualSeverity, expectedSeverity)
				assert.Equal(t, n.Format == format, expectedSeverity != diagnostic.SeverityError)
			})
		}
	}
}
