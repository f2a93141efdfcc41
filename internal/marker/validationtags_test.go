package marker

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// splitDiagnostics reports set.Errors as for a first-party package.
func splitDiagnostics(set *Set) (errs, warnings error) {
	var reportedErrors, reportedWarnings []*diagnostic.Error
	policy := diagnostic.Policy{Warn: func(err error) { reportedWarnings = append(reportedWarnings, &diagnostic.Error{Cause: err}) }}
	for _, err := range set.Errors {
		reportedErrors = policy.Report(reportedErrors, diagnostic.SeverityError, err)
	}
	return diagnostic.Join(reportedErrors), diagnostic.Join(reportedWarnings)
}

func TestParse_ReadsWrappedAndCommentedTags(t *testing.T) {
	for tag, expected := range map[string][]string{
		"+k8s:optional":                 {"optional"},
		"+k8s:required":                 {"nonEmpty", "required"},
		"+k8s:immutable":                {"immutable"},
		"+k8s:maxLength=5":              {"maxLength=5"},
		"+k8s:minimum=-1":               {"minimum=-1"},
		"+k8s:listType=map":             {"listType=map"},
		`+k8s:listMapKey="a#b"`:         {"listMapKey=a#b"},
		`+k8s:format="k8s-short-name"`:  {"kubernetesFormat=k8s-short-name"},
		"+k8s:eachVal=+k8s:maxLength=5": {"maxLength=5"},
	} {
		for _, wrapper := range []string{"", "+k8s:alpha=", `+k8s:beta(since: "1.37")=`} {
			for _, comment := range []string{"", " # why", "# a=b (c)"} {
				t.Run(wrapper+tag+comment, func(t *testing.T) {
					set := parseLines(Field, wrapper+tag+comment)
					assert.NoError(t, diagnostic.Join(set.Errors))
					assert.Equal(t, formatUses(set), expected)
				})
			}
		}
	}
}

func TestParse_RejectsMalformedTags(t *testing.T) {
	for text, expected := range map[string]string{
		"+k8s:beta":                   "expected a +k8s: tag",
		"+k8s:beta=+optional":         "expected a +k8s: tag",
		"+k8s:beta=+k8s:requird":      "did you mean +k8s:required?",
		"+k8s:beta=+k8s:enum":         "applies to a type, not to a field",
		"+k8s:eachVal=+k8s:enum":      "move it to the element type",
		"+k8s:eachVal=+k8s:maxLenght": "did you mean +k8s:maxLength?",
		"+k8s:maxLength(5)":           "expected no arguments",
		"+k8s:maxLength = 5":          "unexpected character",
		"+k8s:required because":       "unexpected character",
		"+k8s:format":                 "expected a string value",
		"+k8s:subfield=+k8s:required": "expected the JSON name of a field",
		"+k8s:update=NoChange":        "unknown constraint",
		"+k8s:neq":                    "expected a value",
		"+k8s:unique=list":            "expected set or map",
		"+k8s:enumExclude":            "applies to a constant, not to a field",
		strings.Repeat("+k8s:beta=", maxWrapperDepth+1) + "+k8s:optional": "nested more than 8 deep",
	} {
		t.Run(text, func(t *testing.T) {
			errs, _ := splitDiagnostics(parseLines(Field, text))
			assert.ErrorContains(t, errs, "a.go:1: ", expected)
		})
	}
}

func TestParse_WarnsOfUnsupportedTags(t *testing.T) {
	for name, fix := range unsupportedTags {
		for _, target := range []Target{Field, Type, Detached} {
			set := parseLines(target, "+"+name+"(Argument)=+k8s:maxLength=5")
			errs, warnings := splitDiagnostics(set)
			assert.NoError(t, errs)
			assert.ErrorContains(t, warnings, "+"+name+" is not applied", fix)
			assert.Equal(t, set.Uses, nil)
		}
	}
}

func TestParse_WarnsOfUpdateConstraintsBesidesImmutable(t *testing.T) {
	set := parseLines(Field, "+k8s:update=NoUnset", "+k8s:update=NoSet", "+k8s:update=NoModify")
	_, warnings := splitDiagnostics(set)
	assert.ErrorContains(t, warnings, "+k8s:update=NoSet is not applied")
	assert.Equal(t, len(set.Errors), 1)
	assert.Equal(t, formatUses(set), []string{"immutable"})

	set = parseLines(Field, "+k8s:update=NoModify")
	_, warnings = splitDiagnostics(set)
	assert.ErrorContains(t, warnings, "+k8s:update=NoModify is not applied")
	assert.Equal(t, set.Uses, nil)
}

func TestParse_DropsKeysOfUniqueTag(t *testing.T) {
	set := parseLines(Field, "+k8s:listType=atomic", "+k8s:unique=map", "+k8s:listMapKey=name")
	errs, warnings := splitDiagnostics(set)
	assert.NoError(t, errs)
	assert.ErrorContains(t, warnings, "+k8s:unique is not applied", "+k8s:listType=map")
	assert.Equal(t, formatUses(set), []string{"listType=atomic"})

	set = parseLines(Field, "+listType=map", "+k8s:unique=map", "+k8s:listMapKey=name")
	assert.Equal(t, formatUses(set), []string{"listType=map", "listMapKey=name"})
}
