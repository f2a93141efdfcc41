package guard

import (
	"regexp"
	"testing"
)

func TestFindStringFormat_ExampleMatchesPattern(t *testing.T) {
	for pattern, format := range getStringFormats() {
		if !regexp.MustCompile(pattern).MatchString(format.Example) {
			t.Errorf("the %s pattern rejects its example %q", format.Name, format.Example)
		}
	}
}

func TestFindStringFormat_CoversWellKnownPatterns(t *testing.T) {
	for _, pattern := range stringPatterns {
		if _, isGuard := FindStringFormat(pattern); !isGuard {
			t.Errorf("the pattern %s has no name", pattern)
		}
	}
}
