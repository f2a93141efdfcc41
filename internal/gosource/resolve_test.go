package gosource

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const constantsSource = `
import "time"
type (Color string; Level int; Delay int64; Empty string)
const (Red Color = "red"; RedDark = Color("red dark"); Blue Color = "blue"; Untyped = "x")
const (High Level = 2 - iota; _; Low)
const (Ratio = 1.0 / 4; Enabled = !false; Second = Delay(time.Second))
`

// resolveValues returns the values of the keywords that one marker on typeName yields.
// An empty typeName puts the marker on a field.
func resolveValues(t *testing.T, text, typeName string, controllerGenCompat bool) ([]string, *diagnostic.Error) {
	t.Helper()
	target := marker.Type
	if typeName == "" {
		target = marker.Field
	}
	parse := marker.Parse
	if controllerGenCompat {
		parse = marker.ParseLikeControllerGen
	}
	set := parse(target, []marker.Comment{{Text: text, Position: "a.go:1"}})
	findPackage := func(importPath string) *Package {
		if importPath != "example.com/other" {
			return nil
		}
		return loadSource(t, "const Red = 7")
	}
	uses, err := loadSource(t, constantsSource).ResolveKeywords(set, typeName, findPackage)
	var values []string
	for _, use := range uses {
		for _, value := range use.Values {
			values = append(values, value.Text)
		}
	}
	return values, err
}

func TestResolveKeywords_EvaluatesConstants(t *testing.T) {
	for _, testCase := range []struct {
		text, typeName             string
		expected, expectedInCompat []string
	}{
		{"+enum", "Color", []string{`"blue"`, `"red"`, `"red dark"`}, nil},
		{"+k8s:enum", "Level", []string{"2", "0"}, []string{"2", "0"}},
		{"+default=ref(Red)", "", []string{`"red"`}, nil},
		{"+default=ref(Ratio)", "", []string{"0.25"}, nil},
		{"+default=ref(Enabled)", "", []string{"true"}, nil},
		{"+default=ref(example.com/other.Red)", "", []string{"7"}, nil},
	} {
		t.Run(testCase.text, func(t *testing.T) {
			for controllerGenCompat, expected := range map[bool][]string{false: testCase.expected, true: testCase.expectedInCompat} {
				actual, err := resolveValues(t, testCase.text, testCase.typeName, controllerGenCompat)
				assert.Equal(t, err, nil)
				assert.Equal(t, actual, expected)
			}
		})
	}
}

func TestResolveKeywords_ReportsUnknownValues(t *testing.T) {
	for _, testCase := range []struct{ text, typeName, expected string }{
		{"+enum", "Empty", "type Empty is marked as an enum, but its package declares no constant of it"},
		{"+enum", "Delay", "the value of constant Second depends on another package"},
		{"+default=ref(Second)", "", "cannot resolve the value of constant Second"},
		{"+default=ref(Missing)", "", "cannot resolve the value of constant Missing"},
		{"+default=ref(example.com/missing.Red)", "", "cannot resolve the value of constant example.com/missing.Red"},
	} {
		_, err := resolveValues(t, testCase.text, testCase.typeName, false)
		if err == nil {
			t.Fatalf("%s on %q: expected an error", testCase.text, testCase.typeName)
		}
		assert.ErrorContains(t, err, "a.go:1: "+testCase.expected)
	}
}
