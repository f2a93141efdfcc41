package rulegen_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type exactFields struct {
	Name    string  `json:"name"`
	Alias   string  `json:"alias,omitempty" jsonschema:"minLength=1"`
	Comment *string `json:"comment,omitempty" jsonschema:"nullable=false"`
}

func TestImmutable_KeepsPlainComparisonWhereItIsRight(t *testing.T) {
	for _, specType := range []reflect.Type{
		newSpecType[string]("", "immutable"),
		newSpecType[*float64](",omitempty", "immutable"),
		newSpecType[[]byte]("", "immutable"),
		newSpecType[time.Time]("", "immutable"),
		newSpecType[map[string][]string]("", "immutable"),
		newSpecType[[]exactFields]("", "immutable"),
	} {
		derived := assert.Must(schema.ForType(specType, schema.Options{}))(t)
		assert.MatchesYAML(t, derived.Properties["f"].XValidations, `[{rule: self == oldSelf, message: field is immutable}]`)
	}
}

func TestImmutable_KeepsControllerGenSpelling(t *testing.T) {
	specType := newStruct(newSpecType[metav1.Duration](",omitzero", "immutable"), `json:"inner,omitempty"`)
	assert.MatchesYAML(t, assert.Must(schema.ForType(specType, schema.Options{LikeControllerGen: true}))(t), `
type: object
properties:
  inner:
    type: object
    x-kubernetes-validations: [{rule: "!has(oldSelf.f) || has(self.f)", message: field f is immutable once set}]
    properties:
      f: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: field is immutable}]}`)
}

type namespacedItem struct {
	Namespace string `json:"namespace"`
}

type volume struct {
	Name    string                `json:"name"`
	Size    resource.Quantity     `json:"size,omitzero" jsonschema:"immutable"`
	Timeout *metav1.Duration      `json:"timeout,omitempty" jsonschema:"immutable"`
	Config  *runtime.RawExtension `json:"config,omitempty" jsonschema:"immutable"`
}

type unknownFields struct {
	Name string `json:"name"`
}

func TestImmutable_AcceptsWriteBackAndRejectsChange(t *testing.T) {
	const volumeList = "maxItems=1000,listType=map,listMapKey=name"
	for name, c := range map[string]struct {
		specType        reflect.Type
		stored, changed string
	}{
		"duration":   {newSpecType[metav1.Duration]("", "immutable"), `24h`, `25h`},
		"quantity":   {newSpecType[resource.Quantity]("", "immutable"), `1024Mi`, `1G`},
		"false":      {newSpecType[bool](",omitempty", "immutable"), `false`, `true`},
		"zero array": {newSpecType[[2]int](",omitzero", "immutable"), `[0, 0]`, `[0, 1]`},
		"mount": {
			newSpecType[corev1.VolumeMount]("", "immutable"),
			`{name: a, mountPath: /, readOnly: false}`, `{name: a, mountPath: /, readOnly: true}`,
		},
		"selector without limits": {
			newSpecType[*metav1.LabelSelector](",omitempty", "immutable"),
			`{matchLabels: {}, matchExpressions: [{key: a, operator: Exists, values: []}]}`, `{matchExpressions: [{key: b, operator: Exists}]}`,
		},
		"1000 durations":   {newSpecType[[]metav1.Duration]("", "immutable,maxItems=1000"), `[1h, 2h]`, `[2h, 1h]`},
		"1000 quantities":  {newSpecType[[]resource.Quantity]("", "immutable,maxItems=1000"), `[1, 1024Mi]`, `[1, 1G]`},
		"map values":       {newSpecType[map[string]metav1.Duration]("", "values.immutable,maxProperties=1000"), `{a: 1h}`, `{a: 2h}`},
		"quantity in item": {newSpecType[[]volume]("", volumeList), `[{name: a, size: 1024Mi}]`, `[{name: a, size: 2Gi}]`},
		"duration in item": {newSpecType[[]volume]("", volumeList), `[{name: a, timeout: 1h}]`, `[{name: a}]`},
		"object in item":   {newSpecType[[]volume]("", volumeList), `[{name: a, config: {a: 1}}]`, `[{name: a, config: {b: 1}}]`},
		"set of structs": {
			newSpecType[[]namespacedItem]("", "immutable,listType=set,maxItems=8"), `[{namespace: a}]`, `[{namespace: b}]`,
		},
		"escaped list key": {
			newSpecType[[]namespacedItem]("", "immutable,listType=map,listMapKey=namespace,maxItems=8"),
			`[{namespace: a}, {namespace: b}]`, `[{namespace: a}, {namespace: c}]`,
		},
		"null that becomes zero": {newSpecType[[]int]("", "immutable,items.nullable,maxItems=8"), `[null]`, `[1]`},
		"unknown field":          {newSpecType[unknownFields]("", "immutable,preserveUnknownFields"), `{name: a, b: 1}`, `{name: b, b: 1}`},
		"null in free-form list": {newSpecType[[][]any]("", "immutable"), `[null]`, `[[1]]`},
		"free-form map":          {newSpecType[map[string]any]("", "immutable"), `{a: null}`, `{b: null}`},
		"json.Number":            {newSpecType[json.Number](",omitempty", "immutable"), `0`, `null`},
		"format byte":            {newSpecType[string](",omitempty", "immutable,format=byte"), `+/+/`, `+/8=`},
		"explicit null":          {newSpecType[*string]("", "immutable,required,nullable"), `a`, `null`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kind := newTestKind(t, c.specType, crd.Options{})
			kind.checkWriteBack(t, "{f: "+c.stored+"}")
			assert.ErrorContains(t, kind.updateObject(t, "{f: "+c.stored+"}", "{f: "+c.changed+"}"), "immutable")
		})
	}
}

func TestImmutable_RejectsDateTimeThatCELCannotParse(t *testing.T) {
	t.Parallel()
	kind := newTestKind(t, newSpecType[string]("", "immutable,format=date-time"), crd.Options{})
	kind.checkWriteBack(t, `{f: "2024-01-01T00:00:00.5+01:00"}`)
	kind.checkCreateRejected(t, `{f: "2024-01-01t00:00:00z"}`, "should match")
}

func TestImmutable_IgnoresPlaceholderOfOmittedField(t *testing.T) {
	t.Parallel()
	overrides := []schema.Override{schema.OmitField[corev1.VolumeMount]("MountPath")}
	kind := newTestKind(t, newSpecType[corev1.VolumeMount]("", "immutable"), crd.Options{Schema: schema.Options{Overrides: overrides}})
	kind.checkWriteBack(t, `{f: {name: a}}`)
	assert.ErrorContains(t, kind.updateObject(t, `{f: {name: a}}`, `{f: {name: b}}`), "immutable")
}

type storage struct {
	Class string `json:"class,omitempty" jsonschema:"immutable"`
	Note  string `json:"note,omitempty"`
}

type counter struct {
	Start int `json:"start" jsonschema:"immutable"`
}

type nestedImmutables struct {
	Outer *struct {
		Storage *storage `json:"storage"`
	} `json:"outer,omitempty"`
	ByValue counter  `json:"byValue,omitzero"`
	Pointer *counter `json:"pointer,omitempty"`
	Volumes []volume `json:"volumes,omitempty" jsonschema:"maxItems=8,listType=map,listMapKey=name"`
}

func TestImmutable_CannotBeRemovedWithAnAncestor(t *testing.T) {
	t.Parallel()
	kind := newTestKind(t, reflect.TypeFor[nestedImmutables](), crd.Options{})
	const stored = `{outer: {storage: {class: a}}}`
	for removed, expected := range map[string]string{
		`{outer: {storage: {}}}`:   "field class is immutable once set",
		`{outer: {storage: null}}`: "field storage cannot be removed once the immutable storage.class is set",
		`{outer: {}}`:              "field storage cannot be removed",
		`{outer: null}`:            "field outer cannot be removed once the immutable outer.storage.class is set",
		`{}`:                       "field outer cannot be removed",
		`null`:                     "field spec cannot be removed",
		``:                         "field spec cannot be removed",
	} {
		assert.ErrorContains(t, kind.updateObject(t, stored, removed), expected)
	}
	assert.ErrorContains(t, kind.updateObject(t, `{pointer: {start: 0}}`, `{}`), "field pointer cannot be removed")
	assert.ErrorContains(t, kind.updateObject(t, `{byValue: {start: 1}}`, `{}`), "field byValue cannot be removed")

	kind.checkWriteBack(t, `{byValue: {start: 0}, outer: {storage: {class: ""}}}`)
	assert.NoError(t, kind.updateObject(t, ``, stored))
	assert.NoError(t, kind.updateObject(t, `{outer: {storage: {note: a}}}`, ``))
	assert.NoError(t, kind.updateObject(t, `{volumes: [{name: a, size: 1}]}`, `{}`))
}

type claims struct {
	Limits map[string]resource.Quantity `json:"limits,omitempty"`
}

func TestImmutable_NamesTheMissingLimits(t *testing.T) {
	assert.ErrorContains(t, getBuildError(newSpecType[[]metav1.Duration]("", "immutable")),
		"the API server rejects the rule of immutable", "; add maxItems to spec.f")
	assert.ErrorContains(t, getBuildError(newSpecType[[]claims]("", "immutable")),
		"add maxItems to spec.f, maxProperties to spec.f[*].limits")
	assert.ErrorContains(t, getBuildError(newSpecType[[]volume]("", "listType=map,listMapKey=name")), "add maxItems to spec.f")

	specType := newSpecType[corev1.VolumeResourceRequirements]("", "immutable")
	assert.ErrorContains(t, getBuildError(specType),
		`maxProperties to spec.f.limits (with schema.OverrideField[v1.VolumeResourceRequirements]("Limits", …))`)
	kind := newTestKind(t, specType, crd.Options{Schema: schema.Options{Overrides: []schema.Override{
		schema.OverrideField[corev1.VolumeResourceRequirements]("Limits", `jsonschema:"maxProperties=8"`),
		schema.OverrideField[corev1.VolumeResourceRequirements]("Requests", `jsonschema:"maxProperties=8"`),
	}}})
	kind.checkWriteBack(t, `{f: {limits: {}, requests: {storage: 1024Mi}}}`)
}

func TestImmutable_ReportsWhatCELCannotExpress(t *testing.T) {
	unnamed := newStruct(reflect.TypeFor[bool](), `json:"1a,omitempty"`)
	assert.ErrorContains(t, getBuildError(newStruct(unnamed, `json:"f" jsonschema:"immutable"`)), `CEL cannot refer to a property named "1a"`)
	assert.ErrorContains(t, getBuildError(newSpecType[map[string]runtime.RawExtension]("", "values.immutable")),
		"put immutable on an enclosing field")
	assert.ErrorContains(t, getBuildError(newSpecType[[]claims]("", "immutable,maxItems=1000000000")), "exceeds CEL's limit")
}

func TestImmutable_FitsTheRuntimeBudgetWith1000Items(t *testing.T) {
	t.Parallel()
	items := make([]string, 1000)
	for i := range items {
		items[i] = fmt.Sprintf(`{"name":"v%d","size":"1024Mi","timeout":"1h","config":{"a":1}}`, i)
	}
	for _, keywords := range []string{"maxItems=1000,listType=map,listMapKey=name", "maxItems=1000,listType=map,listMapKey=name,immutable"} {
		newTestKind(t, newSpecType[[]volume]("", keywords), crd.Options{}).checkWriteBack(t, `{"f":[`+strings.Join(items, ",")+`]}`)
	}
}

func TestImmutable_IsNoDestructiveChange(t *testing.T) {
	for _, leaf := range leaves {
		buildKind := func(keywords string) *apiextensionsv1.CustomResourceDefinition {
			specType := newStruct(reflect.PointerTo(leaf.goType), `json:"f,omitempty" jsonschema:"`+keywords+`"`)
			return assert.Must(buildDefinition(specType, crd.Options{}))(t)
		}
		before := buildKind("immutable=false")
		after := before.DeepCopy()
		after.Spec.Versions = buildKind("immutable").Spec.Versions
		for _, change := range crd.Compare(before, after) {
			if change.Severity == crd.Destructive {
				t.Errorf("%v: %v", leaf.goType, change)
			}
		}
	}
}
