package assert

import (
	"io"
	"strings"
	"testing"
)

func TestAssertions_FailOnMismatch(t *testing.T) {
	for expected, check := range map[string]func(testing.TB){
		"EOF":               func(t testing.TB) { Must(0, io.EOF)(t) },
		"got nil":           func(t testing.TB) { ErrorContains(t, nil, "EOF") },
		`"other" is not in`: func(t testing.TB) { ErrorContains(t, io.EOF, "EOF", "other") },
		"-expected +actual": func(t testing.TB) { MatchesYAML(t, []int{1}, "[2]") },
	} {
		if actual := CaptureFailures(t, check); !strings.Contains(actual, expected) {
			t.Errorf("expected a failure that contains %q, got %q", expected, actual)
		}
	}
}

func TestCaptureFailures_StopsAtFatal(t *testing.T) {
	actual := CaptureFailures(t, func(t testing.TB) {
		t.Error("first")
		NoError(t, io.EOF)
		t.Error("unreachable")
	})
	Equal(t, actual, "first\nEOF\n")
}
