package marker_test

import (
	_ "embed"
	"errors"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

const (
	validationPrefix = "kubebuilder:validation:"
	itemsPrefix      = validationPrefix + "items:"
)

//go:embed fixture_test.go
var fixtureSource string

// schemaCase is a marker on a field of WidgetSpec, on that field's type or on the package.
type schemaCase struct {
	field string
	// arguments follow the marker's name. Further lines are other markers that it needs.
	arguments string
	// expected is a YAML subset of the field's schema, in which null means absent.
	expected string
	// expectedRequired, if set, is the YAML of the spec's required list.
	expectedRequired string
}

// validationCases are keyed by the name after validationPrefix. They also test the items: forms.
var validationCases = map[string]schemaCase{
	"Minimum":    {field: "Number", arguments: "=1", expected: "{minimum: 1}"},
	"Maximum":    {field: "Number", arguments: "=9", expected: "{maximum: 9}"},
	"MultipleOf": {field: "Number", arguments: "=5", expected: "{multipleOf: 5}"},
	"ExclusiveMinimum": {
		field: "Number", arguments: "=true\n+kubebuilder:validation:Minimum=1", expected: "{minimum: 1, exclusiveMinimum: true}",
	},
	"ExclusiveMaximum": {
		field: "Number", arguments: "=true\n+kubebuilder:validation:Maximum=9", expected: "{maximum: 9, exclusiveMaximum: true}",
	},
	"MinLength":              {field: "Text", arguments: "=2", expected: "{minLength: 2}"},
	"MaxLength":              {field: "Text", arguments: "=8", expected: "{maxLength: 8}"},
	"Pattern":                {field: "Text", arguments: "=`^a{1,3}$`", expected: `{pattern: "^a{1,3}$"}`},
	"Format":                 {field: "Text", arguments: "=uuid", expected: "{format: uuid}"},
	"Enum":                   {field: "Text", arguments: `=a;"b:c"`, expected: `{enum: [a, "b:c"]}`},
	"Type":                   {field: "Any", arguments: "=string", expected: "{type: string}"},
	"MinItems":               {field: "Strings", arguments: "=1", expected: "{minItems: 1}"},
	"MaxItems":               {field: "Strings", arguments: "=4", expected: "{maxItems: 4}"},
	"UniqueItems":            {field: "Strings", arguments: "=true", expected: "{x-kubernetes-list-type: set, uniqueItems: null}"},
	"MinProperties":          {field: "Map", arguments: "=1", expected: "{minProperties: 1}"},
	"MaxProperties":          {field: "Map", arguments: "=4", expected: "{maxProperties: 4}"},
	"XPreserveUnknownFields": {field: "Object", expected: "{x-kubernetes-preserve-unknown-fields: true}"},
	"XEmbeddedResource":      {field: "Object", expected: "{x-kubernetes-embedded-resource: true}"},
	"XIntOrString":           {field: "Any", expected: "{x-kubernetes-int-or-string: true}"},
	"XValidation": {
		field:     "Number",
		arguments: `:rule="self > 0",message="too low",reason=FieldValueForbidden`,
		expected:  "{x-kubernetes-validations: [{rule: self > 0, message: too low, reason: FieldValueForbidden}]}",
	},
	"EmbeddedResource": {field: "Object", expected: "{x-kubernetes-embedded-resource: true}"},
	"Schemaless":       {field: "Object", expected: "{properties: null, x-kubernetes-preserve-unknown-fields: true}"},
	"Optional":         {field: "Mandatory", expectedRequired: "null"},
	"Required":         {field: "Text", expectedRequired: "[Mandatory, Text]"},
	"ExactlyOneOf":     newUnionCase("(has(self.left)?1:0)+(has(self.right)?1:0) == 1"),
	"AtMostOneOf":      newUnionCase("(has(self.left)?1:0)+(has(self.right)?1:0) <= 1"),
	"AtLeastOneOf":     newUnionCase("has(self.left)||has(self.right)"),
}

func newUnionCase(rule string) schemaCase {
	return schemaCase{field: "Object", arguments: "=left;right", expected: `{x-kubernetes-validations: [{rule: "` + rule + `"}]}`}
}

var otherSchemaCases = map[string]schemaCase{
	"optional":          {field: "Mandatory", expectedRequired: "null"},
	"k8s:optional":      {field: "Mandatory", expectedRequired: "null"},
	"required":          {field: "Text", expectedRequired: "[Mandatory, Text]"},
	"k8s:required":      {field: "Text", expected: "{minLength: 1}", expectedRequired: "[Mandatory, Text]"},
	"nullable":          {field: "Text", expected: "{nullable: true}"},
	"k8s:minLength":     {field: "Text", arguments: "=2", expected: "{minLength: 2}"},
	"k8s:maxLength":     {field: "Text", arguments: "=5", expected: "{maxLength: 5}"},
	"k8s:minItems":      {field: "Strings", arguments: "=1", expected: "{minItems: 1}"},
	"k8s:minProperties": {field: "Map", arguments: "=1", expected: "{minProperties: 1}"},
	"k8s:maxProperties": {field: "Map", arguments: "=4", expected: "{maxProperties: 4}"},
	"k8s:maxBytes": {
		field: "Text", arguments: "=5", expected: "{maxLength: 5, x-kubernetes-validations: [{rule: size(bytes(self)) <= 5}]}",
	},
	"k8s:format": {
		field: "Text", arguments: "=k8s-short-name", expected: `{maxLength: 63, pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"}`,
	},
	"k8s:neq":       {field: "Text", arguments: `="a"`, expected: `{x-kubernetes-validations: [{rule: self != "a"}]}`},
	"k8s:monotonic": {field: "Counter", expected: "{x-kubernetes-validations: [{rule: self >= oldSelf}]}"},
	"k8s:alpha":     {field: "Text", arguments: "=+k8s:maxLength=5", expected: "{maxLength: 5}"},
	"k8s:beta": {
		field: "Map", arguments: `(since: "1.37")=+k8s:eachVal=+k8s:maxLength=5`, expected: "{additionalProperties: {maxLength: 5}}",
	},
	"k8s:eachVal": {
		field: "StringsList", arguments: "=+k8s:eachVal=+k8s:maxLength=5", expected: "{items: {items: {maxLength: 5}}}",
	},
	"k8s:subfield": {
		field: "Object", arguments: "(left)=+k8s:required\n+k8s:subfield(key)=+k8s:maxLength=5\n+k8s:subfield(left)=+k8s:maxLength=3",
		expected: "{required: [key, left], properties: {key: {maxLength: 5}, left: {maxLength: 3}}}",
	},
	"k8s:update": {
		field: "Counter", arguments: "=NoModify\n+k8s:update=NoUnset", expected: "{x-kubernetes-validations: [{rule: self == oldSelf}]}",
	},
	"k8s:immutable":       {field: "Counter", expected: "{x-kubernetes-validations: [{rule: self == oldSelf}]}"},
	"k8s:minimum":         {field: "Number", arguments: "=1 # a comment", expected: "{minimum: 1}"},
	"k8s:maximum":         {field: "Number", arguments: "=9", expected: "{maximum: 9}"},
	"k8s:maxItems":        {field: "Strings", arguments: "=4", expected: "{maxItems: 4}"},
	"enum":                {field: "Text", expected: "{enum: [Fast, Slow]}"},
	"k8s:enum":            {field: "Text", expected: "{enum: [Fast, Slow]}"},
	"default":             {field: "Strings", arguments: `=["a", "b"]`, expected: "{default: [a, b]}"},
	"kubebuilder:default": {field: "Map", arguments: "={a: b}", expected: "{default: {a: b}}"},
	"kubebuilder:example": {field: "Number", arguments: "=3", expected: "{example: 3}"},
	"kubebuilder:title":   {field: "Text", arguments: `="A title"`, expected: "{title: A title}"},
	"listType":            {field: "Strings", arguments: "=set", expected: "{x-kubernetes-list-type: set}"},
	"k8s:listType":        {field: "Strings", arguments: "=set", expected: "{x-kubernetes-list-type: set}"},
	"listMapKey":          {field: "ObjectList", arguments: "=key\n+listType=map", expected: "{x-kubernetes-list-map-keys: [key]}"},
	"k8s:listMapKey":      {field: "ObjectList", arguments: "=key\n+listType=map", expected: "{x-kubernetes-list-map-keys: [key]}"},
	"mapType":             {field: "Map", arguments: "=atomic", expected: "{x-kubernetes-map-type: atomic}"},
	"structType":          {field: "Object", arguments: "=atomic", expected: "{x-kubernetes-map-type: atomic}"},
	"kubebuilder:externalDocs": {
		field:     "Text",
		arguments: `:url="https://example.com/a",description=More`,
		expected:  `{externalDocs: {url: "https://example.com/a", description: More}}`,
	},
	"kubebuilder:pruning:PreserveUnknownFields": {field: "Object", expected: "{x-kubernetes-preserve-unknown-fields: true}"},
}

// kindCase is a marker on the root type or on the package.
type kindCase struct {
	arguments string
	// expected is a YAML subset of the CRD, and expectedVersion one of its only version.
	expected, expectedVersion string
	expectedError             string
}

var kindCases = map[string]kindCase{
	"groupName":                      {arguments: "=other.example.com", expected: "{spec: {group: other.example.com}}"},
	"versionName":                    {arguments: "=v2", expectedVersion: "{name: v2}"},
	"kubebuilder:skip":               {expectedError: "+kubebuilder:skip "},
	"kubebuilder:skipversion":        {expectedError: "+kubebuilder:skipversion "},
	"kubebuilder:unservedversion":    {expectedVersion: "{served: false}"},
	"kubebuilder:storageversion":     {expectedVersion: "{storage: true}"},
	"kubebuilder:subresource:status": {expectedVersion: "{subresources: {status: {}}}"},
	"kubebuilder:deprecatedversion":  {arguments: `:warning="use v2"`, expectedVersion: "{deprecated: true, deprecationWarning: use v2}"},
	"kubebuilder:selectablefield":    {arguments: ":JSONPath=.spec.Text", expectedVersion: "{selectableFields: [{jsonPath: .spec.Text}]}"},
	"kubebuilder:resource": {
		arguments: ":path=gadgets,singular=gadget,shortName=g;gd,categories=all,scope=Cluster",
		expected:  "{spec: {scope: Cluster, names: {plural: gadgets, singular: gadget, shortNames: [g, gd], categories: [all]}}}",
	},
	"kubebuilder:printcolumn": {
		arguments: ":name=Size,type=integer,JSONPath=.spec.Number,description=Bytes,format=int64,priority=1",
		expectedVersion: `{additionalPrinterColumns: [
			{name: Size, type: integer, jsonPath: .spec.Number, description: Bytes, format: int64, priority: 1}]}`,
	},
	"kubebuilder:subresource:scale": {
		arguments: ":specpath=.spec.Number,statuspath=.status.replicas,selectorpath=.status.selector",
		expectedVersion: `{subresources: {scale: {
			specReplicasPath: .spec.Number, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}}}`,
	},
	"kubebuilder:metadata": {
		arguments: `:labels="team=a",annotations="note=b=c"`,
		expected:  "{metadata: {labels: {team: a}, annotations: {note: b=c}}}",
	},
}

func TestMarkers_ChangeTheCRD(t *testing.T) {
	targetsByName := marker.ListTargets()
	for _, name := range slices.Sorted(maps.Keys(targetsByName)) {
		t.Run(name, func(t *testing.T) {
			if testCase, found := kindCases[name]; found {
				checkKindCase(t, name, targetsByName[name], testCase)
				return
			}
			if strings.Contains(name, "union") || name == "k8s:zeroOrOneOfMember" {
				// A union needs markers on several fields, so union_test.go has a fixture of its own.
				if !regexp.MustCompile(`\+` + name + `[\r\n]`).MatchString(unionFixtureSource) {
					t.Errorf("marker +%s is not in unionfixture_test.go", name)
				}
				return
			}
			if marker.IsReportedOnly(name) {
				checkWarning(t, name)
				return
			}
			if targetsByName[name] == marker.Constant {
				// The fixture has it, and the cases of the enum markers expect its effect.
				assert.Contains(t, fixtureSource, "// +"+name+"\n")
				return
			}
			testCase, found := findSchemaCase(name)
			if !found {
				t.Fatalf("marker +%s has no test case", name)
			}
			for _, target := range []marker.Target{marker.Field, marker.Type} {
				if targetsByName[name]&target != 0 {
					checkSchemaCase(t, name, target, testCase)
				}
			}
		})
	}
}

func TestMarkers_SetPresenceForAPackage(t *testing.T) {
	for name, expected := range map[string]string{"Optional": "{required: null}", "Required": "{required: [Mandatory]}"} {
		def := assert.Must(buildCRD(t, "package ", "+"+validationPrefix+name, false))(t)
		checkSubset(t, getSpecSchema(def), expected)
	}
}

func TestSubfield_ChangesOnlyItsOwnField(t *testing.T) {
	spec := getSpecSchema(assert.Must(buildCRD(t, "\tObject ", "+k8s:subfield(left)=+k8s:required", false))(t))
	checkSubset(t, spec, "{properties: {Object: {required: [key, left]}, ObjectList: {items: {required: [key]}}}}")

	spec = getSpecSchema(assert.Must(buildCRD(t, "\tObjectList ", "+k8s:eachVal=+k8s:subfield(key)=+k8s:maxLength=5", false))(t))
	checkSubset(t, spec, "{properties: {ObjectList: {items: {properties: {key: {maxLength: 5}}}}}}")
	assert.Equal(t, spec.Properties["Object"].Properties["key"].MaxLength, nil)
}

func TestSubfield_ReportsMissingField(t *testing.T) {
	_, err := buildCRD(t, "\tObject ", "+k8s:subfield(kye)=+k8s:maxLength=5", false)
	assert.ErrorContains(t, err, `+k8s:subfield names "kye"`)

	var warnings []error
	opts := newOptions(t, "\tmetav1.ObjectMeta ", "+k8s:subfield(name)=+k8s:format=k8s-long-name")
	opts.Schema.Warn = func(err error) { warnings = append(warnings, err) }
	assert.Must(crd.ForObject[Widget](crd.GVK{}, opts))(t)
	assert.ErrorContains(t, errors.Join(warnings...), "+k8s:subfield(name) is not applied")
}

func TestMarkers_AreDocumented(t *testing.T) {
	manual := string(assert.Must(os.ReadFile("../../docs/markers.md"))(t))
	assert.Contains(t, manual, "`+"+itemsPrefix)
	for name := range marker.ListTargets() {
		documentedName := strings.Replace(name, itemsPrefix, validationPrefix, 1)
		tableRow := regexp.MustCompile(`(?m)^\|[^|]*` + regexp.QuoteMeta("`+"+documentedName) + "[`=:(]")
		if !tableRow.MatchString(manual) {
			t.Errorf("docs/markers.md has no table row for +%s", documentedName)
		}
	}
}

func findSchemaCase(name string) (schemaCase, bool) {
	if suffix, isItemsMarker := strings.CutPrefix(name, itemsPrefix); isItemsMarker {
		testCase, found := validationCases[suffix]
		testCase.field += "List"
		testCase.arguments = strings.ReplaceAll(testCase.arguments, validationPrefix, itemsPrefix)
		testCase.expected = "{items: " + testCase.expected + "}"
		return testCase, found
	}
	if suffix, isValidationMarker := strings.CutPrefix(name, validationPrefix); isValidationMarker {
		testCase, found := validationCases[suffix]
		return testCase, found
	}
	testCase, found := otherSchemaCases[name]
	return testCase, found
}

func checkSchemaCase(t *testing.T, name string, target marker.Target, testCase schemaCase) {
	t.Helper()
	linePrefix := "\t" + testCase.field + " "
	if target == marker.Type {
		linePrefix = "type " + testCase.field + " "
	}
	var members []string
	if testCase.expected != "" {
		members = append(members, "properties: {"+testCase.field+": "+testCase.expected+"}")
	}
	if testCase.expectedRequired != "" {
		members = append(members, "required: "+testCase.expectedRequired)
	}
	expected := "{" + strings.Join(members, ", ") + "}"

	marked := assert.Must(buildCRD(t, linePrefix, "+"+name+testCase.arguments, false))(t)
	checkSubset(t, getSpecSchema(marked), expected)
	unmarked := assert.Must(buildCRD(t, linePrefix, "", false))(t)
	if containsYAML(t, getSpecSchema(unmarked), expected) {
		t.Errorf("%s also holds without the marker", expected)
	}
}

func checkWarning(t *testing.T, name string) {
	t.Helper()
	var warnings []error
	opts := newOptions(t, "\tStrings ", "+"+name+"=set")
	opts.Schema.Warn = func(err error) { warnings = append(warnings, err) }
	assert.Must(crd.ForObject[Widget](crd.GVK{}, opts))(t)
	assert.ErrorContains(t, errors.Join(warnings...), "WidgetSpec.Strings", "+"+name+" is not applied")
}

func checkKindCase(t *testing.T, name string, target marker.Target, testCase kindCase) {
	t.Helper()
	linePrefix := "type Widget "
	if target == marker.Package {
		linePrefix = "package "
	}
	// By default the status subresource and the Age column need no marker, which would hide the effect.
	const controllerGenCompat = true
	marked, err := buildCRD(t, linePrefix, "+"+name+testCase.arguments, controllerGenCompat)
	if testCase.expectedError != "" {
		assert.ErrorContains(t, err, testCase.expectedError)
		return
	}
	assert.NoError(t, err)
	unmarked := assert.Must(buildCRD(t, linePrefix, "", controllerGenCompat))(t)
	if name == "kubebuilder:storageversion" {
		marked, unmarked = mergeWithNewerVersion(t, marked, unmarked), mergeWithNewerVersion(t, unmarked, marked)
	}

	expected := testCase.expected
	if testCase.expectedVersion != "" {
		expected = "{spec: {versions: [" + testCase.expectedVersion + "]}}"
	}
	checkSubset(t, marked, expected)
	if containsYAML(t, unmarked, expected) {
		t.Errorf("%s also holds without the marker", expected)
	}
}

// mergeWithNewerVersion merges def with other as v2, and returns the result with def's version only.
func mergeWithNewerVersion(t *testing.T, def, other *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	newer := other.DeepCopy()
	newer.Spec.Versions[0].Name = "v2"
	if len(newer.Status.StoredVersions) > 0 {
		newer.Status.StoredVersions = []string{"v2"}
	}
	merged := assert.Must(crd.Merge(crd.MergeOptions{}, def, newer))(t)
	merged.Spec.Versions = slices.DeleteFunc(merged.Spec.Versions, func(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return version.Name == "v2"
	})
	return merged
}

// buildCRD derives Widget with the lines of markers above the fixture's line that starts with linePrefix.
func buildCRD(t *testing.T, linePrefix, markers string, controllerGenCompat bool) (*apiextensionsv1.CustomResourceDefinition, error) {
	t.Helper()
	opts := newOptions(t, linePrefix, markers)
	opts.Schema.LikeControllerGen = controllerGenCompat
	return crd.ForObject[Widget](crd.GVK{}, opts)
}

func newOptions(t *testing.T, linePrefix, markers string) crd.Options {
	t.Helper()
	header := "\n"
	for name, value := range map[string]string{"+groupName=": "example.com", "+versionName=": "v1"} {
		if !strings.HasPrefix(markers, name) {
			header += "// " + name + value + "\n"
		}
	}
	before, after, found := strings.Cut(header+fixtureSource, "\n"+linePrefix)
	if !found {
		t.Fatalf("no line of fixture_test.go starts with %q", linePrefix)
	}
	source := before + "\n// " + strings.ReplaceAll(markers, "\n", "\n// ") + "\n" + linePrefix + after
	return crd.Options{Schema: schema.Options{
		Sources: []schema.Source{schema.Embedded[Widget](fstest.MapFS{"types.go": {Data: []byte(source)}})},
		Warn:    func(err error) { t.Errorf("unexpected warning: %v", err) },
	}}
}

func getSpecSchema(def *apiextensionsv1.CustomResourceDefinition) apiextensionsv1.JSONSchemaProps {
	return def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
}

func checkSubset[T any](t *testing.T, actual T, expectedYAML string) {
	t.Helper()
	if !containsYAML(t, actual, expectedYAML) {
		t.Errorf("expected %s in:\n%v", expectedYAML, assert.ToJSONValue(t, actual))
	}
}

func containsYAML[T any](t *testing.T, actual T, expectedYAML string) bool {
	t.Helper()
	return containsJSON(assert.ToJSONValue(t, actual), assert.ParseYAML[any](t, strings.ReplaceAll(expectedYAML, "\t", " ")))
}

// containsJSON is deep equality, except that an object in actual may have more members.
func containsJSON(actual, expected any) bool {
	switch expected := expected.(type) {
	case map[string]any:
		object, isObject := actual.(map[string]any)
		for key, value := range expected {
			if !containsJSON(object[key], value) {
				return false
			}
		}
		return isObject
	case []any:
		list, isList := actual.([]any)
		return isList && slices.EqualFunc(list, expected, containsJSON)
	}
	return reflect.DeepEqual(actual, expected)
}
