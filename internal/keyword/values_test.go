package keyword_test

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type color string

func TestEnum_IntersectsWithThatOfTheType(t *testing.T) {
	opts := newTypeOverride[color]("enum=red;green")
	checkSchemaWith[color](t, opts, "enum=green;blue", `{type: string, enum: [green]}`)
	_, err := deriveField[color](opts, formatTag("enum=blue"))
	assert.ErrorContains(t, err, `enum=blue shares no value with the type's enum "red", "green"`)
}

func TestEnum_AddsTheFormThatGoWrites(t *testing.T) {
	actual := assert.Must(deriveField[metav1.Duration](schema.Options{}, formatTag("enum=5m;1s")))(t)
	assert.MatchesYAML(t, actual.Enum, `[5m, 5m0s, 1s]`)
}

func TestDefault_IsParsedAsTheGoType(t *testing.T) {
	checkDefault[string](t, "default=1", `"1"`)
	checkDefault[string](t, "default=a;b", `"a;b"`)
	checkDefault[*int](t, "default=1", `1`)
	checkDefault[*float64](t, "default=1.50", `1.5`)
	checkDefault[*time.Duration](t, "default=1us", `1000`)
	checkDefault[*intstr.IntOrString](t, "default=1", `1`)
	checkDefault[*intstr.IntOrString](t, "default='1'", `"1"`)
	checkDefault[resource.Quantity](t, "default=0", `"0"`)
	checkDefault[[]int](t, "default=1,default=2", `[1,2]`)
	checkDefault[*pair](t, `default={ "a": "x" }`, `{"a":"x"}`)
}

func checkDefault[T any](t *testing.T, keywords, expectedJSON string) {
	t.Helper()
	actual := assert.Must(deriveField[T](schema.Options{}, formatTag(keywords)))(t)
	assert.Equal(t, string(actual.Default.Raw), expectedJSON)
}

type panickingCodec struct{}

func (panickingCodec) MarshalText() ([]byte, error) { return nil, nil }
func (*panickingCodec) UnmarshalText([]byte) error  { panic("invalid state") }

func TestDefault_RejectsInvalidValues(t *testing.T) {
	checkError[*int](t, "default=a", "the default value a is not an integer")
	checkError[*int8](t, "default=300", "int8 cannot hold the default value 300")
	checkError[metav1.Duration](t, "default=3d", "cannot hold the default value 3d")
	checkError[panickingCodec](t, "default=a", "its codec panicked: invalid state")
	checkError[pair](t, "default=a", "write it as JSON")
	checkError[[]string](t, "default=a;b", "default=a;b may be one item or several")
	checkError[string](t, "default=a,default=b", "default is declared 2 times")
}

func TestValues_AreQuotedAsGoWritesThem(t *testing.T) {
	properties := assert.Must(schema.For[struct {
		Text  string   `json:"text,string" jsonschema:"enum=ab;'';'\"cd\"',default=ab"`
		Ratio *float64 `json:"ratio,string" jsonschema:"enum=1.50;2"`
	}](schema.Options{}))(t).Properties
	assert.MatchesYAML(t, properties["text"].Enum, `['"ab"', '""', '"cd"']`)
	assert.MatchesYAML(t, properties["text"].Default, `'"ab"'`)
	assert.MatchesYAML(t, properties["ratio"].Enum, `["1.5", "2"]`)

	checkError[struct {
		Count *int `json:"count,string" jsonschema:"default=a"`
	}](t, "", "cannot hold the default value a")
}
