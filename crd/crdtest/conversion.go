package crdtest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/objectgen"
)

const (
	conversionSampleCount = 100
	maxShownObjectLength  = 600
)

// CheckConversion generates valid objects of every version from a fixed seed, and converts each to
// every other version. It fails the test, with a small object that shows the problem, if
//
//   - a conversion fails, or a ConvertField function panics;
//   - a converted object is invalid in its version;
//   - the object comes back changed, or an edit in the other version is lost on a round trip;
//   - a value keeps changing on round trips without the annotation, which means that the two
//     functions of a ConvertField rule are not inverses.
//
// It only logs a required field that stays unset because its value cannot be converted.
func CheckConversion(t testing.TB, converter *conversion.Converter) {
	t.Helper()
	if converter == nil {
		t.Fatal("crdtest.CheckConversion: converter is nil")
	}
	check := conversionCheck{t: t, converter: converter, reportedKeys: map[string]bool{}}
	var versions []*sampledVersion
	for _, def := range converter.ListDefinitions() {
		version, err := newSampledVersion(def)
		if err != nil {
			t.Fatalf("crdtest.CheckConversion: version %s: %v", def.Spec.Versions[0].Name, err)
		}
		if paths := version.generator.ListUncoveredPaths(); len(paths) > 0 {
			t.Logf("crdtest.CheckConversion: no generated object of %s has %s; declare an example to have a field checked",
				version.name, strings.Join(paths, ", "))
		}
		versions = append(versions, version)
	}
	for _, source := range versions {
		for _, target := range versions {
			if source != target {
				check.checkVersions(source, target)
			}
		}
	}
}

type sampledVersion struct {
	name      string
	validator *crd.Validator
	generator *objectgen.Generator
	samples   []*unstructured.Unstructured
}

func newSampledVersion(def *apiextensionsv1.CustomResourceDefinition) (*sampledVersion, error) {
	validator, err := crd.NewValidator(def, "")
	if err != nil {
		return nil, err
	}
	generator, err := objectgen.New(def, "", 0)
	if err != nil {
		return nil, err
	}
	version := &sampledVersion{name: def.Spec.Versions[0].Name, validator: validator, generator: generator}
	for range conversionSampleCount {
		sample, err := generator.GenerateObject()
		if err != nil {
			return nil, err
		}
		version.samples = append(version.samples, sample)
	}
	return version, nil
}

type conversionCheck struct {
	t            testing.TB
	converter    *conversion.Converter
	reportedKeys map[string]bool
	errorCount   int
}

// conversionProblem is one finding for one object.
type conversionProblem struct {
	// key is the same for other objects that have the same problem.
	key, message string
	isLogOnly    bool
}

var listIndexPattern = regexp.MustCompile(`\[\d+\]`)

func newProblem(category, path, format string, args ...any) conversionProblem {
	return conversionProblem{key: category + " " + listIndexPattern.ReplaceAllString(path, "[*]"), message: fmt.Sprintf(format, args...)}
}

func (c *conversionCheck) checkVersions(source, target *sampledVersion) {
	c.t.Helper()
	// Problems in a map have a key for each map key, so their number needs a limit.
	const maxReportCount = 20
	for i, sample := range source.samples {
		listProblems := func(object *unstructured.Unstructured) []conversionProblem {
			return c.listProblems(object, source, target, uint64(i))
		}
		for _, problem := range listProblems(sample) {
			versionedKey := fmt.Sprint(source.name, target.name, problem.key, problem.isLogOnly)
			if c.reportedKeys[versionedKey] || c.errorCount == maxReportCount {
				continue
			}
			c.reportedKeys[versionedKey] = true
			if problem.isLogOnly {
				c.t.Logf("crdtest.CheckConversion: %s to %s: %s", source.name, target.name, problem.message)
				continue
			}
			isSameProblem := func(other conversionProblem) bool { return other.key == problem.key && !other.isLogOnly }
			_, shrunk := source.generator.Shrink(sample, func(candidate *unstructured.Unstructured) bool {
				return slices.ContainsFunc(listProblems(candidate), isSameProblem)
			})
			shrunkProblems := listProblems(shrunk)
			if index := slices.IndexFunc(shrunkProblems, isSameProblem); index >= 0 {
				problem = shrunkProblems[index]
			}
			c.errorCount++
			c.t.Errorf("%s to %s: %s\n  object: %s", source.name, target.name, problem.message, formatValue(extractContent(shrunk)))
		}
	}
}

func (c *conversionCheck) listProblems(object *unstructured.Unstructured, source, target *sampledVersion, seed uint64) []conversionProblem {
	trip := conversionTrip{ctx: c.t.Context(), converter: c.converter}
	converted := trip.convertAndValidate(object, target)
	trip.compareContent("a round trip", object, trip.convertObject(converted, source))

	// In a required field that is unset, conversion cannot tell an edit to zero from what a Go client writes.
	if len(trip.problems) == 0 {
		edited := editObject(trip.ctx, converted, target, seed)
		returned := trip.convertObject(trip.convertObject(edited, source), target)
		trip.compareContent("an edit in "+target.name+" and a round trip", edited, returned)
	}

	// The first round trip may round.
	first := trip.convertLossily(trip.convertLossily(trip.convertLossily(object, target), source), target)
	second := trip.convertLossily(trip.convertLossily(first, source), target)
	trip.compareContent("each round trip without the annotation; check that its ConvertField functions are inverses", first, second)
	return trip.problems
}

// editObject returns a valid copy of object with one value from a sample, or nil if it finds none.
func editObject(ctx context.Context, object *unstructured.Unstructured, version *sampledVersion, seed uint64) *unstructured.Unstructured {
	// An edit that shortens a list rightly reveals an item that exceeded its maxItems.
	if object == nil || strings.Contains(object.GetAnnotations()[conversion.Annotation], `"hidden":true`) {
		return nil
	}
	random := rand.New(rand.NewPCG(seed, 0))
	differences := jsonvalue.ListDifferences(extractContent(object), extractContent(version.samples[random.IntN(len(version.samples))]))
	if len(differences) == 0 {
		return nil
	}
	difference := differences[random.IntN(len(differences))]
	if difference.After == jsonvalue.Absent && isZeroValue(difference.Before) {
		return nil // Go clients omit empty and zero values, so conversion does not take that for an edit.
	}
	edited := difference.Location.Replace(object.Object, difference.After).(map[string]any)
	return version.validator.ValidateStored(ctx, &unstructured.Unstructured{Object: edited}).Object
}

// isZeroValue reports whether value has no scalar other than what Go writes for a zero value.
func isZeroValue(value any) bool {
	switch value {
	case nil, "", "0s", false, int64(0), float64(0):
		return true
	}
	switch value.(type) {
	case map[string]any, []any:
		for _, child := range jsonvalue.IterateChildren(value) {
			if !isZeroValue(child) {
				return false
			}
		}
		return true
	}
	return false
}

// conversionTrip collects the problems of one object. Its methods pass on nil, which stands for a failed conversion.
type conversionTrip struct {
	ctx       context.Context
	converter *conversion.Converter
	problems  []conversionProblem
}

// convertObject returns the object as the API server reads it after storing it in version.
func (c *conversionTrip) convertObject(object *unstructured.Unstructured, version *sampledVersion) *unstructured.Unstructured {
	if object == nil {
		return nil
	}
	converted, err := c.converter.ConvertObject(object, version.name)
	if err != nil {
		c.problems = append(c.problems, newProblem("error", "", "%v", err))
		return nil
	}
	return cmp.Or(version.validator.PruneAndDefault(converted).Object, converted)
}

func (c *conversionTrip) convertLossily(object *unstructured.Unstructured, version *sampledVersion) *unstructured.Unstructured {
	converted := c.convertObject(object, version)
	if converted != nil {
		converted.SetAnnotations(nil)
	}
	return converted
}

func (c *conversionTrip) convertAndValidate(object *unstructured.Unstructured, version *sampledVersion) *unstructured.Unstructured {
	converted := c.convertObject(object, version)
	if converted == nil {
		return nil
	}
	errs := version.validator.ValidateStored(c.ctx, converted).Errors
	for _, err := range errs {
		// The API server adds an error with no field to say that other errors kept it from checking the CEL rules.
		if len(errs) > 1 && err.Field == (*field.Path)(nil).String() && err.BadValue == nil {
			continue
		}
		problem := newProblem(string(err.Type), err.Field, "the result is invalid: %v", err)
		if err.Type == field.ErrorTypeRequired {
			problem.message += "; make the field optional or give it a default"
			problem.isLogOnly = converted.GetAnnotations()[conversion.Annotation] != ""
		}
		c.problems = append(c.problems, problem)
	}
	return converted
}

func (c *conversionTrip) compareContent(cause string, expected, actual *unstructured.Unstructured) {
	if expected == nil || actual == nil {
		return
	}
	for _, difference := range jsonvalue.ListDifferences(extractContent(expected), extractContent(actual)) {
		path, before, after := difference.Location.String(), formatValue(difference.Before), formatValue(difference.After)
		c.problems = append(c.problems, newProblem(cause, path, "%s changes from %s to %s on %s", path, before, after, cause))
	}
}

// extractContent returns the top-level fields that conversion translates.
func extractContent(object *unstructured.Unstructured) map[string]any {
	content := maps.Clone(object.Object)
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		delete(content, name)
	}
	return content
}

func formatValue(value any) string {
	if value == jsonvalue.Absent {
		return "absent"
	}
	return jsonvalue.Format(value, maxShownObjectLength)
}
