package guard_test

import (
	"encoding/json"
	"net/netip"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestCheckDecodable_AgreesWithGoDecoder(t *testing.T) {
	type fields struct {
		Int8        int8
		Int16       int16
		Int32       int32
		Int64       int64
		Uint8       uint8
		Uint16      uint16
		Uint32      uint32
		Float32     float32
		Float64     float64
		Bool        bool
		String      string
		Bytes       []byte
		Duration    metav1.Duration
		Time        metav1.Time
		Quantity    resource.Quantity
		IntOrString intstr.IntOrString
		Addr        netip.Addr
		Keys        map[int8]string
		List        []bool
		Quoted      int8   `json:",string"`
		AtLeastZero int32  `jsonschema:"minimum=0"`
		AtLeastOne  uint8  `jsonschema:"minimum=1"`
		AtMostTen   int64  `jsonschema:"maximum=10"`
		Percent     int32  `jsonschema:"minimum=0,maximum=100"`
		Letters     string `jsonschema:"pattern=^[a-z]$"`
	}
	root := assert.Must(schema.For[fields](schema.Options{}))(t)
	for field := range reflect.TypeFor[fields]().Fields() {
		for _, text := range []string{
			`0`, `-1`, `128`, `-129`, `300`, `40000`, `70000`, `2147483648`, `4294967296`, `1.5`, `1e39`, `true`,
			`{}`, `{"1": "a"}`, `{"300": "a"}`,
			`"?"`, `"1"`, `"300"`, `"1h"`, `"YQ=="`, `"2026-01-02T03:04:05Z"`, `"2026-13-02T03:04:05Z"`, `"10.0.0.1"`,
		} {
			var value any
			assert.NoError(t, utiljson.Unmarshal([]byte(text), &value))
			expected := json.Unmarshal([]byte(`{"`+field.Name+`": `+text+`}`), &fields{})
			actual := guard.CheckDecodable(new(root.Properties[field.Name]), value)
			if (actual == nil) != (expected == nil) {
				t.Errorf("%s with %s: the error is %v, and that of the Go decoder is %v", field.Name, text, actual, expected)
			}
		}
	}
}

func TestCheckHiddenLimits_RejectsWhatGoCannotDecode(t *testing.T) {
	type fields struct {
		Int8    int8    `jsonschema:"minimum=0,maximum=100"`
		Uint8   uint8   `jsonschema:"maximum=100"`
		Int16   int16   `jsonschema:"minimum=-5,maximum=1000"`
		Uint16  uint16  `jsonschema:"minimum=1,maximum=40000"`
		Uint32  uint32  `jsonschema:"maximum=100"`
		Uint64  uint64  `jsonschema:"minimum=0"`
		Float32 float32 `jsonschema:"minimum=0,maximum=1"`
	}
	root := assert.Must(schema.For[fields](schema.Options{}))(t)
	for field := range reflect.TypeFor[fields]().Fields() {
		for _, text := range []string{`-1`, `128`, `-129`, `300`, `40000`, `70000`, `2147483648`, `4294967296`, `1e39`} {
			var value any
			assert.NoError(t, utiljson.Unmarshal([]byte(text), &value))
			isDecodable := json.Unmarshal([]byte(`{"`+field.Name+`": `+text+`}`), &fields{}) == nil
			if !isDecodable && guard.CheckHiddenLimits(new(root.Properties[field.Name]), value) == nil {
				t.Errorf("%s with %s: expected an error, since Go cannot decode it", field.Name, text)
			}
		}
	}
}

func TestCheckHiddenLimits_AcceptsWhatEveryMatchingTypeDecodes(t *testing.T) {
	type fields struct {
		Percent   uint8   `jsonschema:"maximum=100"`
		AtMostTen int64   `jsonschema:"maximum=10"`
		Count     int32   `jsonschema:"maximum=10"`
		Ratio     float64 `jsonschema:"maximum=1"`
	}
	root := assert.Must(schema.For[fields](schema.Options{}))(t)
	for name, value := range map[string]any{"Percent": int64(127), "AtMostTen": int64(1 << 40), "Count": int64(70000), "Ratio": 1e39} {
		assert.NoError(t, guard.CheckHiddenLimits(new(root.Properties[name]), value))
	}
}
