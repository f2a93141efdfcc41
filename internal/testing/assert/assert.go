// Package assert has the assertions and inputs that the tests of several packages share.
package assert

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

// Must ends the test on an error, and otherwise returns value: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		NoError(t, err)
		return value
	}
}

// NoError ends the test if err is not nil.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ErrorContains checks that err is not nil and that its message has each substring.
func ErrorContains(t testing.TB, err error, substrings ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("expected an error that contains %q, got nil", substrings)
	}
	Contains(t, err.Error(), substrings...)
}

// Contains checks that text has each substring.
func Contains(t testing.TB, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			t.Errorf("%q is not in:\n%.3000s", substring, text)
		}
	}
}

// Equal checks that two values are deeply equal.
func Equal[T any](t testing.TB, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}

// MatchesYAML checks that actual, encoded as JSON, is the value in expectedYAML.
func MatchesYAML[T any](t testing.TB, actual T, expectedYAML string) {
	t.Helper()
	Equal(t, ToJSONValue(t, actual), ParseYAML[any](t, expectedYAML))
}

// ToJSONValue encodes value as JSON, and decodes that into maps, slices and scalars.
func ToJSONValue[T any](t testing.TB, value T) any {
	t.Helper()
	return ParseYAML[any](t, string(Must(json.Marshal(value))(t)))
}

// ParseYAML decodes YAML or JSON.
func ParseYAML[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	NoError(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

// ListSavedForms returns text in each form in which editors save it, by the form's name.
func ListSavedForms(text string) map[string]string {
	const byteOrderMark = "\uFEFF"
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]string{
		"clean":              text,
		"CRLF":               crlf,
		"BOM":                byteOrderMark + text,
		"BOM and CRLF":       byteOrderMark + crlf,
		"no final newline":   strings.TrimSuffix(text, "\n"),
		"blank lines around": "\n\n" + text + "\n\n",
	}
}
