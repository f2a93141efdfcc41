package object_test

import (
	"bytes"
	"encoding/json"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"
)

var followingValues = []string{
	`null`, `1`, `"a"`, `"YQ=="`, `[]`, `[null]`, `[1]`, `[{"b":3}]`, `{}`, `{"a":null}`, `{"a":"null"}`, `{"a":2}`, `{"a":{"b":3}}`,
}

// checkValues decodes each of values as a spec of type Spec. It then decodes each of
// followingValues over the result, both as a client decodes a response and as a duplicate name.
func checkValues[Spec any](t *testing.T, values []string) {
	t.Helper()
	for _, first := range values {
		firstData := []byte(`{"spec":` + first + `}`)
		checkDecodingMatchesKubernetes[Spec](t, firstData)
		if kjson.UnmarshalCaseSensitivePreserveInts(firstData, new(handWritten[Spec])) != nil {
			continue
		}
		for _, second := range followingValues {
			checkDecodingMatchesKubernetes[Spec](t, firstData, []byte(`{"spec":`+second+`}`))
			checkDecodingMatchesKubernetes[Spec](t, []byte(`{"spec":`+first+`,"spec":`+second+`}`))
		}
	}
}

type upperText string

func (u *upperText) UnmarshalText(text []byte) error {
	*u = upperText(bytes.ToUpper(text))
	return nil
}

type quoted[T any] struct {
	A T `json:"a,string"` //nolint:staticcheck // The option applies to every T that is used.
}

// A fuzzer that mutates bytes seldom produces a valid value of another JSON type, so this test lists them.
func TestOf_DecodesEveryKindOfValueAsKubernetesDoes(t *testing.T) {
	scalars := []string{
		`null`, `true`, `0`, `-0`, `1`, `-1`, `1.0`, `1.5`, `1e2`, `256`, `9223372036854775808`, `3.5e38`, `1e999`,
		`""`, `"a"`, `"1"`, `"+1"`, `"01"`, `" 1"`, `"1.5"`, `"0x1p2"`, `"1_0"`, `"NaN"`, `"Inf"`, `"true"`, `"null"`, `"\"a\""`, `"\ud800"`,
		`"YQ=="`, `"YQ"`, `"Y\nQ=="`, `"10.0.0.1"`, `"1Gi"`, `"1h"`, `"2030-01-01T00:00:00Z"`, `"2030-01-01T0:00:00,5+24:00"`,
	}
	values := slices.Concat(scalars, []string{`[]`, `{}`, `[1,2,3]`, `{"A":1}`, `[{"a":1},{"b":2}]`, `{"a":{"a":1}}`})
	for _, scalar := range scalars {
		values = append(values, `[`+scalar+`]`, `{"a":`+scalar+`}`)
		if scalar[0] == '"' {
			values = append(values, `{`+scalar+`:1}`)
		}
	}
	type pair struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	type named any
	type Embedded struct {
		A any `json:"a"`
	}
	for _, check := range []func(*testing.T, []string){
		checkValues[bool], checkValues[uint8], checkValues[*int64],
		checkValues[float32], checkValues[string], checkValues[json.Number],
		checkValues[[]byte], checkValues[[1]byte], checkValues[[2]pair],
		checkValues[[]pair], checkValues[*pair], checkValues[map[string]pair],
		checkValues[map[int8]int], checkValues[map[uint8]int],
		checkValues[map[netip.Addr]int], checkValues[netip.Addr], checkValues[net.IP],
		checkValues[any], checkValues[*any], checkValues[named],
		checkValues[[]any], checkValues[map[string]any], checkValues[struct{ *Embedded }],
		checkValues[json.RawMessage], checkValues[runtime.RawExtension],
		checkValues[time.Time], checkValues[time.Duration], checkValues[metav1.Time],
		checkValues[resource.Quantity], checkValues[map[upperText]upperText],
		checkValues[map[string]*string], checkValues[[]*pair], checkValues[struct{ *pair }],
		checkValues[quoted[bool]], checkValues[quoted[int]], checkValues[quoted[*uint]],
		checkValues[quoted[float64]], checkValues[quoted[string]],
		checkValues[quoted[json.Number]],
	} {
		check(t, values)
	}
}
