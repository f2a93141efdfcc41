package schema_test

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
	"github.com/crdreflect/crdreflect/schema/internal/fixture/marked"
)

// embeddedTestSource covers the types that the test files declare.
var embeddedTestSource = schema.Embedded[sample](sourceFiles)

// collectWarnings derives T, and returns the joined warnings.
func collectWarnings[T any](t *testing.T, opts schema.Options) error {
	t.Helper()
	var warnings []error
	opts.Warn = func(err error) { warnings = append(warnings, err) }
	mustDerive[T](t, opts)
	return errors.Join(warnings...)
}

func TestFor_IgnoresMarkersAboveCommentedOutField(t *testing.T) {
	const commentedOut = "// +optional\n// +kubebuilder:validation:MaxLength=3\n// Old string `json:\"old\"`\n"
	for name, comments := range map[string]sampleComments{
		"before a field":     {aboveField: commentedOut},
		"before a doc":       {aboveField: commentedOut + "\n// +kubebuilder:validation:Type=string"},
		"two comments above": {aboveField: commentedOut + "\n// Another comment.\n"},
		"after the last":     {afterField: "\n\n" + commentedOut},
		"before a type":      {aboveType: "// +kubebuilder:validation:MaxLength=3\n// type Old string\n"},
	} {
		t.Run(name, func(t *testing.T) {
			opts := newSampleOptions(map[string]string{"a.go": comments.formatSource()})
			assert.NoError(t, collectWarnings[sample](t, opts))
			assert.MatchesYAML(t, mustDerive[sample](t, opts), `{type: object, required: [name], properties: {name: {type: string}}}`)
		})
	}
}

func TestFor_AppliesMarkerAboveEarlierFormOfField(t *testing.T) {
	source := sampleComments{aboveField: "// +optional\n// Name *string `json:\"name\"`"}.formatSource()
	assert.Equal(t, mustDerive[sample](t, newSampleOptions(map[string]string{"a.go": source})).Required, nil)
}

// +kubebuilder:validation:Enum=cpu;memory
type markedKey string

type unmarkedKey string

// +kubebuilder:validation:MaxLength=3
type markedAlias = string

type (
	indirectKey           markedKey
	aliasKeyedMap         map[markedAlias]string
	genericMap[K ~string] map[K]string
)

func TestFor_WarnsOfMarkersBehindMapKeys(t *testing.T) {
	type keyedSpec struct {
		Alias    map[markedAlias]string  `json:"alias"`
		Named    aliasKeyedMap           `json:"named"`
		Generic  genericMap[markedAlias] `json:"generic"`
		Indirect map[indirectKey]any     `json:"indirect"`
		Plain    map[string]string       `json:"plain"`
	}
	warnings := collectWarnings[keyedSpec](t, newSourceOptions(embeddedTestSource))
	assert.ErrorContains(t, warnings, "keyedSpec.Alias", "keyedSpec.Named", "keyedSpec.Generic", "keyedSpec.Indirect",
		"markedAlias are not applied", "markedKey are not applied")
	assert.Equal(t, strings.Count(warnings.Error(), "\n"), 3)
}

func TestFor_WarnsOfMarkersOnMapKeys(t *testing.T) {
	type keyedSpec struct {
		Direct map[markedKey]string   `json:"direct"`
		Nested []map[markedKey]string `json:"nested"`
		// +kubebuilder:validation:XValidation:rule="self.all(k, k in ['cpu', 'memory'])"
		Validated map[markedKey]string      `json:"validated"`
		Unmarked  map[unmarkedKey]markedKey `json:"unmarked"`
	}
	warnings := collectWarnings[keyedSpec](t, newSourceOptions(embeddedTestSource))
	assert.ErrorContains(t, warnings, "keyedSpec.Direct", "keyedSpec.Nested", "markedKey are not applied to the keys")
	assert.Equal(t, strings.Count(warnings.Error(), "\n"), 1)
}

type (
	definedCondition metav1.Condition
	definedMount     corev1.VolumeMount
)

func TestFor_DescribesTypeDefinedFromMetaType(t *testing.T) {
	expected := mustDerive[metav1.Condition](t, schema.Options{})
	assert.Contains(t, expected.Properties["reason"].Description, "programmatic identifier")
	assert.Equal(t, mustDerive[definedCondition](t, schema.Options{}), expected)
	assert.Equal(t, mustDerive[definedCondition](t, newSourceOptions(embeddedTestSource)), expected)
	assert.Equal(t, mustDerive[definedCondition](t, newSourceOptions(schema.GoPackages())), expected)
}

func TestFor_WarnsOfTypeDefinedFromAPITypeWithoutSource(t *testing.T) {
	type definedSelector corev1.SecretKeySelector
	const expected = "markers and descriptions are lost"
	assert.ErrorContains(t, collectWarnings[definedMount](t, schema.Options{}), "definedMount", expected)
	assert.ErrorContains(t, collectWarnings[definedSelector](t, newSourceOptions(schema.TagsOnly[sample]())), expected)

	type copiedStatus struct {
		Conditions []metav1.Condition `json:"conditions,omitempty" protobuf:"bytes,1,rep,name=conditions"`
	}
	type embeddingMount struct{ corev1.VolumeMount }
	assert.NoError(t, collectWarnings[copiedStatus](t, schema.Options{}))
	assert.NoError(t, collectWarnings[embeddingMount](t, schema.Options{}))
	assert.NoError(t, collectWarnings[definedCondition](t, schema.Options{}))
}

func TestFor_DescribesTypeDefinedFromAPITypeGivenItsSource(t *testing.T) {
	assert.ErrorContains(t, collectWarnings[definedMount](t, newSourceOptions(embeddedTestSource)), "descriptions are lost", "Snapshot")

	var snapshot strings.Builder
	assert.NoError(t, schema.WriteSnapshot(&snapshot, schema.Options{}, reflect.TypeFor[definedMount]()))
	opts := newSourceOptions(embeddedTestSource, schema.Snapshot([]byte(snapshot.String())))
	assert.NoError(t, collectWarnings[definedMount](t, opts))
	assert.Contains(t, mustDerive[definedMount](t, opts).Properties["mountPath"].Description, "Path within the container")
}

// disableGoCommand makes a snapshot the only source, as in production.
func disableGoCommand(t testing.TB) {
	t.Helper()
	t.Setenv("PATH", "")
}

func checkSnapshotYieldsSchemaOrError(t *testing.T, data []byte) {
	t.Helper()
	actual, err := schema.For[marked.Thing](schema.Options{Sources: []schema.Source{schema.Snapshot(data)}, Warn: func(error) {}})
	if (actual == nil) == (err == nil) {
		t.Fatalf("expected either a schema or an error, got %v and %v for:\n%s", actual, err, data)
	}
}

// visitValues calls visit for every value below parent, with a function that replaces it.
func visitValues(parent any, visit func(original any, replace func(any))) {
	switch parent := parent.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(parent)) {
			visit(parent[key], func(value any) { parent[key] = value })
			visitValues(parent[key], visit)
		}
	case []any:
		for i := range parent {
			visit(parent[i], func(value any) { parent[i] = value })
			visitValues(parent[i], visit)
		}
	}
}

func TestSnapshot_SurvivesDamageToEveryValue(t *testing.T) {
	var document any
	assert.NoError(t, json.Unmarshal([]byte(writeFixtureSnapshot(t)), &document))
	disableGoCommand(t)
	cyclicReference := map[string]any{"package": reflect.TypeFor[marked.Spec]().PkgPath(), "name": "Label"}
	replacementsByKind := map[reflect.Kind][]any{
		reflect.Map:     {nil, map[string]any{}, cyclicReference},
		reflect.Slice:   {[]any{}},
		reflect.String:  {"", "string"},
		reflect.Float64: {-1, 99},
		reflect.Bool:    {false},
	}
	damageCount := 0
	visitValues(document, func(original any, replace func(any)) {
		for _, replacement := range replacementsByKind[reflect.TypeOf(original).Kind()] {
			replace(replacement)
			checkSnapshotYieldsSchemaOrError(t, assert.Must(json.Marshal(document))(t))
			damageCount++
		}
		replace(original)
	})
	if damageCount < 500 {
		t.Errorf("expected at least 500 damaged snapshots, got %d", damageCount)
	}
}

func FuzzSnapshot(f *testing.F) {
	var snapshot strings.Builder
	assert.NoError(f, schema.WriteSnapshot(&snapshot, schema.Options{}, reflect.TypeFor[marked.Thing]()))
	f.Add([]byte(strings.NewReplacer("\t", "", "\n", "").Replace(snapshot.String())))
	f.Fuzz(func(t *testing.T, data []byte) {
		disableGoCommand(t)
		checkSnapshotYieldsSchemaOrError(t, data)
	})
}
