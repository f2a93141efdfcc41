package schema_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
	"github.com/crdreflect/crdreflect/schema/internal/fixture/generated"
	"github.com/crdreflect/crdreflect/schema/internal/fixture/marked"
	"github.com/crdreflect/crdreflect/schema/internal/fixture/other"
	"github.com/crdreflect/crdreflect/schema/internal/fixture/shared"
)

func newSourceOptions(sources ...schema.Source) schema.Options {
	return schema.Options{Sources: sources}
}

var (
	markedSource   = schema.Embedded[marked.Spec](marked.Source)
	fixtureOptions = newSourceOptions(markedSource, schema.Embedded[shared.Options](shared.Source))
)

func TestFor_AppliesCommentsAndMarkers(t *testing.T) {
	assert.MatchesYAML(t, mustDerive[marked.Spec](t, fixtureOptions), `
type: object
description: "Spec is the spec.\n\nSecond paragraph."
required: [name]
properties:
  name:
    type: string
    description: Name has a tighter limit than its type.
    maxLength: 12
    pattern: ^a
    allOf: [{pattern: "^[a-z]{1,12}$"}]
  mode: {type: string, enum: [Fast, Slow], default: Fast}
  zone: {type: string, description: Label is an alias with a marker., minLength: 1, maxLength: 63, default: zone-a}
  replicas: {type: integer, format: int64, minimum: 1, maximum: 7, nullable: true}
  tags: {type: array, x-kubernetes-list-type: set, default: [a, b], items: {type: string, minLength: 1}}
  ports:
    type: object
    description: Range is generic.
    required: [high, low]
    x-kubernetes-validations: [{rule: self.low <= self.high, message: out of order}]
    properties:
      low: {type: integer, format: int64, maximum: 65535, description: Low is the lower bound.}
      high: {type: integer, format: int64, maximum: 65535, description: Port is an alias.}
  sizes:
    type: object
    description: Range is generic.
    required: [high, low]
    x-kubernetes-validations: [{rule: self.low <= self.high, message: out of order}]
    properties:
      low: {type: integer, format: int64, description: Low is the lower bound.}
      high: {type: integer, format: int64}
  inner:
    type: object
    required: [deep]
    properties: {deep: {type: boolean, description: "Deep is in a block\ncomment."}}
  redefined:
    type: object
    description: Redefined is defined from a type of another package.
    required: [level]
    properties: {level: {type: integer, format: int64, maximum: 9, description: Level is the log verbosity.}}
  choice:
    type: object
    description: Choice is a union.
    x-kubernetes-validations:
    - rule: "(has(self.a)?1:0)+(has(self.__namespace__)?1:0) == 1"
      message: "exactly one of the fields in [a namespace] must be set"
    properties: {a: {type: string, nullable: true}, namespace: {type: string, nullable: true}}
`)
}

func TestFor_PrefersDescriptionTagUnlessLikeControllerGen(t *testing.T) {
	opts := fixtureOptions
	assert.Equal(t, mustDerive[marked.Described](t, opts).Properties["text"].Description, "From a tag.")
	opts.LikeControllerGen = true
	assert.Equal(t, mustDerive[marked.Described](t, opts).Properties["text"].Description, "From a comment.")
}

func TestForObject_AppliesRootMarkers(t *testing.T) {
	def := assert.Must(crd.ForObject[marked.Thing](crd.GVK{}, crd.Options{Schema: fixtureOptions}))(t)
	assert.Equal(t, def.Spec.Versions[0].Schema.OpenAPIV3Schema.Description, "Thing is a kind.")
	def.Spec.Versions[0].Schema = nil
	assert.MatchesYAML(t, def.ObjectMeta, `{name: thingies.marked.example.com, labels: {team: a}, annotations: {note: b=c}}`)
	assert.MatchesYAML(t, def.Spec, `
group: marked.example.com
scope: Cluster
names: {kind: Thing, listKind: ThingList, plural: thingies, singular: thing, shortNames: [th, tg], categories: [all]}
versions:
- name: v2
  served: true
  storage: true
  deprecated: true
  deprecationWarning: use v3
  selectableFields: [{jsonPath: .spec.mode}]
  subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
  additionalPrinterColumns:
  - {name: Mode, type: string, jsonPath: .spec.mode, priority: 1}
  - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
`)
}

func TestForObject_ReadsRootMarkersFromAliasNamedAsKind(t *testing.T) {
	opts := crd.Options{Schema: fixtureOptions}
	def := assert.Must(crd.For[marked.Spec, marked.Status](crd.GVK{Kind: "Gadget"}, opts))(t)
	root := def.Spec.Versions[0].Schema.OpenAPIV3Schema
	assert.Equal(t, def.Spec.Names.ShortNames, []string{"gd"})
	assert.Equal(t, root.Description, "Gadget is a kind with no struct of its own.")
	assert.MatchesYAML(t, root.XValidations, `[{rule: "self.metadata.name != 'x'"}]`)

	_, err := crd.ForObject[marked.Gadget](crd.GVK{Kind: "Other"}, opts)
	assert.ErrorContains(t, err, "markers of", "Gadget", `"Other"`)
}

func writeFixtureSnapshot(t *testing.T) string {
	t.Helper()
	var output strings.Builder
	assert.NoError(t, schema.WriteSnapshot(&output, schema.Options{}, reflect.TypeFor[marked.Thing]()))
	return output.String()
}

func TestWriteSnapshot_IsDeterministic(t *testing.T) {
	assert.Equal(t, writeFixtureSnapshot(t), writeFixtureSnapshot(t))
}

func TestSources_YieldTheSameCRD(t *testing.T) {
	expected := crd.Must(crd.ForObject[marked.Thing](crd.GVK{}, crd.Options{Schema: fixtureOptions}))
	for name, source := range map[string]schema.Source{
		"GoPackages": schema.GoPackages(),
		"Snapshot":   schema.Snapshot([]byte(writeFixtureSnapshot(t))),
	} {
		t.Run(name, func(t *testing.T) {
			actual := assert.Must(crd.ForObject[marked.Thing](crd.GVK{}, crd.Options{Schema: newSourceOptions(source)}))(t)
			assert.Equal(t, actual, expected)
		})
	}
}

func TestSnapshot_RejectsStaleOrTruncatedData(t *testing.T) {
	snapshot := writeFixtureSnapshot(t)
	disableGoCommand(t)
	for expected, data := range map[string]string{
		"does not match the compiled type": strings.Replace(snapshot, `"name": "Tags"`, `"name": "Labels"`, 1),
		"does not declare":                 strings.Replace(snapshot, `"Choice": [`, `"Removed": [`, 1),
		"cannot decode the snapshot":       snapshot[:len(snapshot)/2],
	} {
		err := getSchemaError[marked.Spec](newSourceOptions(schema.Snapshot([]byte(data))))
		assert.ErrorContains(t, err, expected, "write the snapshot again")
	}
}

func TestSnapshot_DerivesSchemaFromFormat1(t *testing.T) {
	disableGoCommand(t)
	snapshot := fmt.Appendf(nil, `{"crdreflectSnapshot": 1, "packages": [{
		"path": %q,
		"types": {"Options": [{"doc": "Stored.", "position": "other.go:5", "is": {"kind": "struct", "fields": [{
			"name": "Verbose", "tag": "json:\"verbose\"", "type": {"name": "bool"},
			"markers": [{"text": "+default=ref(On)", "position": "other.go:6"}]
		}]}}]},
		"constants": [{"name": "On", "json": "true"}]
	}]}`, reflect.TypeFor[other.Options]().PkgPath())
	assert.MatchesYAML(t, mustDerive[other.Options](t, newSourceOptions(schema.Snapshot(snapshot))),
		`{type: object, description: Stored., required: [verbose], properties: {verbose: {type: boolean, default: true}}}`)
}

func TestFor_RejectsPackageThatNoSourceCovers(t *testing.T) {
	err := getSchemaError[marked.Redefined](newSourceOptions(markedSource))
	assert.ErrorContains(t, err, "covers package", "fixture/shared", "TagsOnly")
}

func TestFor_RequiresSourceForControllerGenPackage(t *testing.T) {
	err := getSchemaError[generated.Spec](schema.Options{})
	assert.ErrorContains(t, err, "DeepCopyInto", "Sources", "schema.TagsOnly[generated.Spec]()")
	assert.NoError(t, getSchemaError[generated.Spec](newSourceOptions(schema.TagsOnly[generated.Spec]())))
}

func TestFor_RejectsInvalidSource(t *testing.T) {
	for expected, source := range map[string]schema.Source{
		"found no Go file of package other": schema.Embedded[other.Options](fstest.MapFS{}),
		"is int, which no package declares": schema.Embedded[int](nil),
		"schema.Options.Sources[0] is nil":  nil,
	} {
		assert.ErrorContains(t, getSchemaError[other.Options](newSourceOptions(source)), expected)
	}
}

func TestGoPackages_ReadsLocalTypesInTestFiles(t *testing.T) {
	// localSpec is declared in a function.
	type localSpec struct {
		// +kubebuilder:validation:MinLength=2
		Name string `json:"name"`
	}
	assert.MatchesYAML(t, mustDerive[localSpec](t, newSourceOptions(schema.GoPackages())), `
type: object
description: localSpec is declared in a function.
required: [name]
properties: {name: {type: string, minLength: 2}}
`)
}

// sample is the compiled type of the source that sampleComments.formatSource returns.
type sample struct {
	Name string `json:"name"`
}

// sampleComments go on lines 3, 5 and 6 of the source.
type sampleComments struct {
	aboveType, aboveField, afterField string
}

func (c sampleComments) formatSource() string {
	const template = "package schema_test\n\n%s\ntype sample struct {\n%s\n\tName string `json:\"name\"` %s\n}\n"
	return fmt.Sprintf(template, c.aboveType, c.aboveField, c.afterField)
}

func newSampleOptions(contentByName map[string]string) schema.Options {
	fsys := fstest.MapFS{}
	for name, content := range contentByName {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return newSourceOptions(schema.Embedded[sample](fsys))
}

func TestFor_ReportsInvalidMarkerAsErrorOrWarning(t *testing.T) {
	const (
		atType  = "a.go:3: schema_test.sample: "
		atField = "a.go:5: schema_test.sample.Name (name): "
	)
	for comments, expected := range map[sampleComments]string{
		{aboveType: "// +kubebuilder:resource:foo=bar"}:                 atType + "cannot parse marker +kubebuilder:resource",
		{aboveType: "// +optional"}:                                     atType + "marker +optional applies to a field, not to a type",
		{aboveType: "// +kubebuilder:subresource:status"}:               "root type",
		{aboveType: "// +kubebuilder:validation:Enum=a\nconst c = 1\n"}: "not attached to a declaration",
		{aboveField: "// +kubebuilder:validation:maxItems=5"}:           atField + "unknown marker +kubebuilder:validation:maxItems",
		{aboveField: "// +kubebuilder:validation:Minimum=1"}:            atField + "minimum applies to",
		{aboveField: "// +k8s:requird"}:                                 atField + "unknown marker +k8s:requird; did you mean +k8s:required?",
		{aboveField: "// kubebuilder:validation:MaxLength=8"}:           "so it is not a marker; write +kubebuilder:validation:MaxLength=8",
		{aboveType: "// +groupname=example.com\nconst c = 1\n"}:         "did you mean +groupName?",
		{aboveField: "// +optinal"}:                                     atField + "unknown marker +optinal; did you mean +optional?",
		{aboveField: "/* +kubebuilder:validation:MinLength=1 */"}:       "not attached to a declaration",
		{afterField: "// +optional"}:                                    "a.go:6: schema_test.sample: marker +optional is not attached",
	} {
		t.Run(fmt.Sprint(comments), func(t *testing.T) {
			opts := newSampleOptions(map[string]string{"a.go": comments.formatSource()})
			assert.ErrorContains(t, getSchemaError[sample](opts), expected)

			var warnings []error
			opts.LikeControllerGen = true
			opts.Warn = func(err error) { warnings = append(warnings, err) }
			assert.NoError(t, getSchemaError[sample](opts))
			if len(warnings) != 1 {
				t.Errorf("expected one warning with LikeControllerGen, got %v", warnings)
			}
		})
	}
}

func TestFor_ReportsUnresolvedConstant(t *testing.T) {
	source := sampleComments{aboveField: "// +default=ref(Missing)"}.formatSource()
	err := getSchemaError[sample](newSampleOptions(map[string]string{"a.go": source}))
	assert.ErrorContains(t, err, "a.go:5: ", "cannot resolve the value of constant Missing")
}

func TestEmbedded_AcceptsCRLFAndBOM(t *testing.T) {
	comments := sampleComments{aboveType: "// One.\n// Two.", aboveField: "// +kubebuilder:validation:Pattern=^a*$\n// +optional"}
	for form, source := range assert.ListSavedForms("//go:build !never\n\n" + comments.formatSource()) {
		t.Run(form, func(t *testing.T) {
			actual := mustDerive[sample](t, newSampleOptions(map[string]string{"schema_test/a.go": source}))
			assert.MatchesYAML(t, actual, `{type: object, description: "One.\nTwo.", properties: {name: {type: string, pattern: ^a*$}}}`)
		})
	}
}

func FuzzSource(f *testing.F) {
	f.Add("// +kubebuilder:printcolumn:name=a,type=b,JSONPath=c\n// +enum",
		"// +kubebuilder:default={a: {b,c}}\n// +kubebuilder:validation:Enum=a;1")
	f.Add("/* a */\n\n// +groupName=",
		"// +kubebuilder:validation:XValidation:rule=\"'”'\",reason=x\n// +default=ref(a.B)")
	f.Fuzz(func(t *testing.T, aboveType, aboveField string) {
		source := sampleComments{aboveType: aboveType, aboveField: aboveField}.formatSource()
		actual, err := schema.For[sample](newSampleOptions(map[string]string{"a.go": source}))
		if (actual == nil) == (err == nil) {
			t.Fatalf("expected either a schema or an error, got %v and %v", actual, err)
		}
	})
}
