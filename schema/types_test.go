package schema_test

import (
	"encoding/json"
	"encoding/json/jsontext"
	"io"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
	"github.com/crdreflect/crdreflect/schema/internal/fixture/other"
	"github.com/crdreflect/crdreflect/schema/internal/fixture/shared"
)

const (
	omitEmptyTag   = `json:"f,omitempty" `
	freeFormSchema = `{x-kubernetes-preserve-unknown-fields: true}`
)

func TestFor_MapsGoTypesToSchemas(t *testing.T) {
	checkSchemas(t, schema.Options{},
		newFieldCase[string]("", `{type: string}`),
		newFieldCase[*string](omitEmptyTag, `{type: string, nullable: true}`),
		newFieldCase[bool]("", `{type: boolean}`),
		newFieldCase[int]("", `{type: integer, format: int64}`),
		newFieldCase[int8]("", `{type: integer, format: int32, minimum: -128, maximum: 127}`),
		newFieldCase[uint32]("", `{type: integer, format: int64, minimum: 0, maximum: 4294967295}`),
		newFieldCase[uint64]("", `{type: integer, format: int64, minimum: 0}`),
		newFieldCase[float64]("", `{type: number}`),
		newFieldCase[time.Duration](`jsonschema:"minimum=1s"`, `{type: integer, format: int64, minimum: 1000000000}`),
		newFieldCase[json.Number]("", `{type: number}`),
		newFieldCase[bool](`json:"f,string"`, `{type: string, pattern: '^(true|false)$'}`),
		newFieldCase[[]string]("", `{type: array, nullable: true, items: {type: string}}`),
		newFieldCase[[]string](omitEmptyTag, `{type: array, items: {type: string}}`),
		newFieldCase[[]*string](omitEmptyTag, `{type: array, items: {type: string, nullable: true}}`),
		newFieldCase[[2]bool]("", `{type: array, minItems: 2, maxItems: 2, items: {type: boolean}}`),
		newFieldCase[map[string][]bool](omitEmptyTag,
			`{type: object, additionalProperties: {type: array, nullable: true, items: {type: boolean}}}`),
		newFieldCase[map[netip.AddrPort]string](omitEmptyTag, `{type: object, additionalProperties: {type: string}}`),
		newFieldCase[any](omitEmptyTag, freeFormSchema),
		newFieldCase[json.RawMessage](omitEmptyTag, freeFormSchema),
		newFieldCase[runtime.RawExtension](`json:"f,omitzero"`, freeFormSchema),
		newFieldCase[apiextensionsv1.JSON](`json:"f,omitzero"`, freeFormSchema),
		newFieldCase[map[string]any](omitEmptyTag, `{type: object, x-kubernetes-preserve-unknown-fields: true}`),
		newFieldCase[unstructured.Unstructured]("",
			`{type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}`),
		newFieldCase[intstr.IntOrString]("",
			`{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], minimum: -2147483648, maximum: 2147483647}`),
	)
}

func TestFor_TimesAreNullableStrings(t *testing.T) {
	for name, s := range mustDerive[struct {
		Micro    *metav1.MicroTime
		Optional metav1.Time `json:",omitempty"`
		Wrapped  struct{ metav1.Time }
	}](t, schema.Options{}).Properties {
		if s.Type != "string" || s.Format != "date-time" || !s.Nullable {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func TestFor_PointerIsNotNullableIfNullBypassesAKeyword(t *testing.T) {
	tags := []string{
		`jsonschema:"required"`, `jsonschema:"default=a"`, `jsonschema:"enum=a"`, `jsonschema:"minLength=1"`,
		`jsonschema:"immutable"`, `cel:"self != ''"`,
	}
	for _, tag := range tags {
		if assert.Must(schema.ForType(newStructWithField(reflect.TypeFor[*string](), tag), schema.Options{}))(t).Properties["f"].Nullable {
			t.Errorf("%s is nullable", tag)
		}
	}
}

func TestFor_InfersRequiredFields(t *testing.T) {
	type Promoted struct{ Via string }
	assert.Equal(t, mustDerive[struct {
		*Promoted
		Z, A     string
		Pointer  *string
		Empty    string  `json:",omitempty"`
		Zero     string  `json:",omitzero"`
		Optional string  `jsonschema:"optional"`
		Forced   *string `jsonschema:"required"`
	}](t, schema.Options{}).Required, []string{"A", "Forced", "Z"})
}

type (
	undeclaredMarshaler  struct{ X int }
	textMarshalerOnly    struct{}
	pointerTextMarshaler struct{}
	unexportedStruct     struct{ X int }
	recursivePointer     *recursivePointer
	recursiveList        []recursiveList
)

func (undeclaredMarshaler) MarshalJSON() ([]byte, error)   { return []byte(`"x"`), nil }
func (textMarshalerOnly) MarshalText() ([]byte, error)     { return nil, nil }
func (*pointerTextMarshaler) MarshalText() ([]byte, error) { return nil, nil }
func (*pointerTextMarshaler) UnmarshalText([]byte) error   { return nil }

type (
	streamMarshaler struct{ A int }
	textAppender    struct{ A int }
)

func (streamMarshaler) MarshalJSONTo(e *jsontext.Encoder) error { return e.WriteToken(jsontext.True) }
func (textAppender) AppendText(b []byte) ([]byte, error)        { return b, nil }
func (*textAppender) UnmarshalText([]byte) error                { return nil }

func TestFor_RejectsTypesWithoutSchema(t *testing.T) {
	checkErrors(t,
		newFieldCase[chan int]("", `struct{…}.F (f): JSON cannot encode a value of type chan int; omit the field with json:"-"`),
		newFieldCase[[]func()]("", "(f[*]): JSON cannot encode a value of type func()"),
		newFieldCase[complex128]("", "JSON cannot encode"),
		newFieldCase[io.Reader]("", "cannot decode into the interface io.Reader"),
		newFieldCase[undeclaredMarshaler]("", "schema_test.undeclaredMarshaler has a MarshalJSON method and declares no schema"),
		newFieldCase[struct{ undeclaredMarshaler }]("", "has a MarshalJSON method"),
		newFieldCase[textMarshalerOnly]("", "has MarshalText and no UnmarshalText"),
		newFieldCase[map[string]pointerTextMarshaler]("", "make the map hold pointers"),
		newFieldCase[map[float64]string]("", "map keys of type float64"),
		newFieldCase[struct{ *unexportedStruct }]("", "embedded pointer to an unexported struct"),
		newFieldCase[unexportedStruct](`json:",inline"`, `the option "inline" on a named field has no effect`),
		newFieldCase[unexportedStruct](`json:",embed"`, `Kubernetes' JSON decoder does not support "embed" in the json tag`),
		newFieldCase[[]int](`json:"f,format:emitempty"`, `does not support "format:emitempty"`),
		newFieldCase[int](`json:"a€"`, `does not support "a€"`),
		newFieldCase[streamMarshaler]("", "has MarshalJSONTo and no UnmarshalJSON"),
		newFieldCase[recursivePointer]("", "recursive"),
		newFieldCase[recursiveList]("", "recursive"),
		newFieldCase[metav1.Duration](`jsonschema:"nullable"`, "nullable accepts null, which v1.Duration cannot decode"),
	)
	checkSchemas(t, schema.Options{},
		newFieldCase[undeclaredMarshaler](`jsonschema:"type=string"`, `{type: string}`),
		newFieldCase[undeclaredMarshaler](`json:"f,omitzero" jsonschema:"schemaless"`, freeFormSchema),
		newFieldCase[pointerTextMarshaler]("", `{type: string}`),
		newFieldCase[textAppender]("", `{type: string}`),
	)
	_, err := schema.ForType(nil, schema.Options{})
	assert.ErrorContains(t, err, "the type is nil")
}

type recursiveStep struct {
	Name string          `json:"name"`
	Then []recursiveStep `json:"then,omitempty"`
}

func TestFor_LimitsRecursionToMaxDepth(t *testing.T) {
	assert.Equal(t, getSchemaError[recursiveStep](schema.Options{}).Error(),
		`schema_test.recursiveStep.Then (then[*]): a CRD cannot express the recursive type `+
			`schema_test.recursiveStep → schema_test.recursiveStep; set MaxDepth, `+
			`or make the field free-form with jsonschema:"schemaless"`)
	second := mustDerive[recursiveStep](t, schema.Options{MaxDepth: 2}).Properties["then"].Items.Schema
	if third := second.Properties["then"].Items.Schema; second.Not != nil || third.Not == nil {
		t.Errorf("expected the second level to be accepted and the third rejected, got %+v", second)
	}
	assert.ErrorContains(t, getSchemaError[recursiveStep](schema.Options{MaxDepth: 1 << 30}), "nests more than 250 levels")
}

type Range[T any] struct{ Min, Max T }

func TestFor_DistinguishesTypesWithEqualNames(t *testing.T) {
	s := mustDerive[struct {
		A shared.Options
		B other.Options
		C Range[int32]
		D Range[string]
	}](t, schema.Options{}).Properties
	assert.Equal(t, [][]string{s["A"].Required, s["B"].Required}, [][]string{{"level"}, {"verbose"}})
	assert.Equal(t, s["C"].Properties["Min"].Type+" "+s["D"].Properties["Min"].Type, "integer string")
}

func TestFor_UpstreamTypesNeedNoSource(t *testing.T) {
	template := mustDerive[corev1.PodTemplateSpec](t, schema.Options{})
	containers := template.Properties["spec"].Properties["containers"]
	container := containers.Items.Schema.Properties
	grpc := container["livenessProbe"].Properties["grpc"]
	assert.Equal(t, *containers.XListType, "map")
	assert.Equal(t, containers.XListMapKeys, []string{"name"})
	assert.Equal(t, container["ports"].XListMapKeys, []string{"containerPort", "protocol"})
	assert.Equal(t, string(container["ports"].Items.Schema.Properties["protocol"].Default.Raw), `"TCP"`)
	assert.Equal(t, grpc.Required, []string{"port"})
	assert.Contains(t, strings.ToLower(container["image"].Description), "container image name")
	if container["imagePullPolicy"].Enum != nil || containers.Nullable || container["livenessProbe"].Nullable {
		t.Error("an upstream field has an enum or is nullable")
	}
	metadata := template.Properties["metadata"].Properties
	if metadata["labels"].AdditionalProperties == nil || metadata["finalizers"].Items == nil {
		t.Errorf("nested metadata lacks fields: %+v", metadata)
	}

	condition := mustDerive[[]metav1.Condition](t, schema.Options{}).Items.Schema
	assert.MatchesYAML(t, condition.Properties["status"].Enum, `["True", "False", "Unknown"]`)
	assert.Equal(t, *condition.Properties["message"].MaxLength, 32768)
	assert.Contains(t, condition.Properties["reason"].Pattern, "^[A-Za-z]")
	assert.Equal(t, condition.Required, []string{"lastTransitionTime", "message", "reason", "status", "type"})
}

func TestFor_TruncatesDescriptions(t *testing.T) {
	type spec struct {
		Name  string `description:"First sentence. Second sentence, which is längér."`
		Probe corev1.Probe
	}
	truncate := func(length int) string {
		return mustDerive[spec](t, schema.Options{MaxDescriptionLength: length}).Properties["Name"].Description
	}
	assert.Equal(t, []string{truncate(30), truncate(10), truncate(schema.NoDescriptions)}, []string{"First sentence.", "First...", ""})
	s := mustDerive[spec](t, schema.Options{MaxImportedDescriptionLength: schema.NoDescriptions})
	text := string(assert.Must(json.Marshal(s))(t))
	if strings.Count(text, `"description"`) != 1 || !strings.Contains(text, "längér") {
		t.Errorf("expected only the first-party description, got %s", text)
	}
}

func TestFor_ResultHasNoSharedMemory(t *testing.T) {
	type limited struct {
		Name string `jsonschema:"maxLength=5,enum=a"`
	}
	s := mustDerive[struct{ A, B limited }](t, schema.Options{})
	name := s.Properties["A"].Properties["Name"]
	*name.MaxLength = 9
	name.Enum[0].Raw[1] = 'z'
	s.Properties["A"].Required[0] = "changed"
	assert.MatchesYAML(t, s.Properties["B"],
		`{type: object, required: [Name], properties: {Name: {type: string, maxLength: 5, enum: [a]}}}`)
}
