package diagnostic

import (
	"log"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestPolicy_GetSeverity(t *testing.T) {
	compat := Policy{ControllerGenCompat: true}
	// The columns: first-party, third-party, and first-party with ControllerGenCompat.
	for origin, expected := range map[Origin][3]Severity{
		FromUpstream: {SeverityIgnore, SeverityIgnore, SeverityIgnore},
		FromMarker:   {SeverityError, SeverityWarning, SeverityWarning},
		FromTag:      {SeverityError, SeverityWarning, SeverityWarning},
		FromMethod:   {SeverityError, SeverityError, SeverityError},
		FromOption:   {SeverityError, SeverityError, SeverityError},
	} {
		actual := [3]Severity{Policy{}.GetSeverity(origin, true), Policy{}.GetSeverity(origin, false), compat.GetSeverity(origin, true)}
		assert.Equal(t, actual, expected)
	}
}

func TestPolicy_ReportRoutesBySeverity(t *testing.T) {
	var warnings []string
	policy := Policy{Warn: func(err error) { warnings = append(warnings, err.Error()) }}
	errs := policy.Report(nil, SeverityIgnore, New("ignored", ""))
	errs = policy.Report(errs, SeverityWarning, New("warning", ""))
	errs = policy.Report(errs, SeverityError, New("error", ""))
	assert.Equal(t, warnings, []string{"warning"})
	assert.Equal(t, Join(errs).Error(), "error")
}

func TestPolicy_ReportLogsWarningsByDefault(t *testing.T) {
	defer log.SetOutput(log.Writer())
	var output strings.Builder
	log.SetOutput(&output)
	Policy{}.Report(nil, SeverityWarning, New("unknown marker", ""))
	assert.Contains(t, output.String(), "crdreflect: warning: unknown marker")
}

func TestPolicy_ReportNeverRaisesAWarning(t *testing.T) {
	warningCount := 0
	policy := Policy{Warn: func(error) { warningCount++ }}
	for _, severity := range []Severity{SeverityIgnore, SeverityWarning, SeverityError} {
		assert.Equal(t, policy.Report(nil, severity, NewWarning("no effect", "")), nil)
	}
	assert.Equal(t, warningCount, 2)
}
