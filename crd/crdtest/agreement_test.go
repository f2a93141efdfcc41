package crdtest_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"testing"
	"time"
	"uuid"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/objectgen/regexpgen"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

var caseCount = flag.Int("cases", 500, "number of cases for each type and direction in TestGuards_AgreeWithGoCodecs")

type (
	plainSpec[T any] struct {
		Value T `json:"value"`
	}
	quotedSpec[T any] struct {
		Value T `json:"value,string"` //nolint:staticcheck // T is always a scalar.
	}
)

func newObjectWithValue(valueJSON string) json.RawMessage {
	return json.RawMessage(`{"spec": {"value": ` + valueJSON + `}}`)
}

// checkDecodeAndEncode checks that Go decodes a stored object, and encodes an accepted one.
func checkDecodeAndEncode[Spec any](t *testing.T, checker *crdtest.Checker, stored *unstructured.Unstructured) {
	t.Helper()
	data := assert.Must(json.Marshal(stored.Object))(t)
	var typed object.Of[Spec, crd.None]
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &typed); err != nil {
		t.Fatalf("%s is accepted, but Go cannot decode it: %v", data, err)
	}
	if result := checker.Create(t, typed); len(result.Errors)+len(result.Pruned) > 0 {
		t.Fatalf("%s is accepted, but not after Go has decoded and encoded it: %v %v", data, result.Errors, result.Pruned)
	}
}

// checkBoundaryValues validates JSON values against the schema of Spec, offline and on a server.
func checkBoundaryValues[Spec any](t *testing.T, kind string, rejected, accepted []string) {
	t.Run(kind, func(t *testing.T) {
		t.Parallel()
		gvk := crd.GVK{Group: "agreement.example.com", Version: "v1", Kind: kind}
		def := assert.Must(crd.For[Spec, crd.None](gvk, crd.Options{}))(t)
		checker := crdtest.New(t, def)
		cluster := testcluster.GetShared(t)
		assert.Must(install.Apply(t.Context(), cluster.Config, install.Options{}, def))(t)
		client := cluster.NewObjectClient(def, "v1")

		for i, value := range slices.Concat(rejected, accepted) {
			sent := &unstructured.Unstructured{}
			assert.NoError(t, kjson.UnmarshalCaseSensitivePreserveInts(newObjectWithValue(value), &sent.Object))
			sent.SetGroupVersionKind(gvk)
			sent.SetName(fmt.Sprint("value-", i))
			stored, err := client.Create(t.Context(), sent, metav1.CreateOptions{FieldValidation: "Strict"})
			offline := checker.Create(t, newObjectWithValue(value))

			expected := i >= len(rejected)
			if (err == nil) != expected || (len(offline.Errors) == 0) != expected {
				t.Errorf("%s: expected accepted=%v; the server returns %v, and crdtest %v", value, expected, err, offline.Errors)
			} else if expected {
				checkDecodeAndEncode[Spec](t, checker, stored)
			}
		}
	})
}

func TestGuards_ValidateBoundaryValues(t *testing.T) {
	type (
		values           = []string
		fractionalBounds struct {
			Value float64 `json:"value" jsonschema:"minimum=0.01,exclusiveMaximum=2.5"`
		}
		fractionalMultiple struct {
			Value float64 `json:"value" jsonschema:"multipleOf=1.5"`
		}
		maxInt64Bound struct {
			Value int64 `json:"value" jsonschema:"maximum=9223372036854775807"`
		}
		requiredOmitEmpty struct {
			Value int `json:"value,omitempty" jsonschema:"required"`
		}
	)
	checkBoundaryValues[plainSpec[metav1.Duration]](t, "Duration",
		values{`"5xs"`, `"3d"`, `"2w"`, `"3000000h"`, `""`, `null`}, values{`"90s"`, `"120m"`, `"1.5h"`, `"0s"`, `"-5m"`, `"20µs"`})
	checkBoundaryValues[plainSpec[resource.Quantity]](t, "Quantity",
		values{`"2e1.5"`, `""`, `"1e2000000000"`, `1.5`}, values{`"500m"`, `"2Gi"`, `"1e3"`, `4`})
	checkBoundaryValues[plainSpec[metav1.Time]](t, "Time",
		values{`"2024-01-01t00:00:00z"`, `"2024-01-01T00:00:00+99:00"`, `"2023-02-29T00:00:00Z"`, `[1]`},
		values{`"2024-02-29T23:59:59.5+05:30"`, `null`})
	checkBoundaryValues[plainSpec[metav1.MicroTime]](t, "MicroTime",
		values{`"2024-01-01T00:00:00Z"`}, values{`"2024-01-01T00:00:00.000001Z"`, `null`})
	checkBoundaryValues[plainSpec[int32]](t, "Int", values{`5000000000`, `1.5`}, values{`-2147483648`, `2147483647`})
	checkBoundaryValues[plainSpec[intstr.IntOrString]](t, "IntOrString",
		values{`5000000000`, `true`}, values{`-2147483648`, `2147483647`, `"50%"`})
	checkBoundaryValues[plainSpec[uint32]](t, "Uint", values{`-1`, `4294967296`}, values{`4000000000`})
	checkBoundaryValues[plainSpec[float32]](t, "Float",
		values{`1e39`, `-1e39`}, values{`0`, `7`, `-7`, `1.5`, `3.4028235e38`, `-3.4028235e38`})
	checkBoundaryValues[plainSpec[map[int32]string]](t, "Map",
		values{`{"abc": "x"}`, `{"2147483648": "x"}`}, values{`{"-7": "x"}`, `null`})
	checkBoundaryValues[plainSpec[[]string]](t, "Peers", values{`[null]`}, values{`null`, `[]`})
	checkBoundaryValues[plainSpec[[]byte]](t, "Bytes", values{`"!"`, `[1]`}, values{`""`, `"YQ=="`, `null`})
	checkBoundaryValues[plainSpec[corev1.PodTemplateSpec]](t, "Template",
		nil, values{`{"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c"}]}}`})
	checkBoundaryValues[fractionalBounds](t, "Fraction", values{`0`, `0.005`, `2.5`, `3`}, values{`0.01`, `1`, `2`, `2.4`})
	checkBoundaryValues[fractionalMultiple](t, "Multiple", values{`1`, `2`, `2.5`}, values{`0`, `1.5`, `3`})
	checkBoundaryValues[maxInt64Bound](t, "MaxInt", nil, values{`0`, `9223372036854775807`})
	checkBoundaryValues[requiredOmitEmpty](t, "Omitted", values{`0`}, values{`1`, `-1`})
}

// mutateText inserts or replaces one character.
func mutateText(random *rand.Rand, text string) string {
	const alphabet = "0123456789+-.:/eEhmsZTi% \n"
	index := random.IntN(len(text) + 1)
	return text[:index] + string(alphabet[random.IntN(len(alphabet))]) + text[min(len(text), index+random.IntN(2)):]
}

// checkBothDirections checks that the schema of Spec accepts what Go encodes, and that Go
// decodes what the schema accepts. The candidates for the latter are Go's encodings, strings
// that match the schema's pattern, and mutations of both.
func checkBothDirections[Spec any](t *testing.T, name string, generateSpec func(*rand.Rand) Spec) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		def := assert.Must(crd.For[Spec, crd.None](widgetGVK, crd.Options{}))(t)
		checker := crdtest.New(t, def)
		random := rand.New(rand.NewPCG(4, 2))
		pattern := crdtest.Node(t, def, "spec.value").Pattern
		patternGenerator := assert.Must(regexpgen.New(pattern))(t)

		acceptedCount := 0
		for range *caseCount {
			spec := generateSpec(random)
			checker.Accepts(t, object.Of[Spec, crd.None]{Spec: spec})

			var encoded plainSpec[json.RawMessage]
			assert.NoError(t, json.Unmarshal(assert.Must(json.Marshal(spec))(t), &encoded))
			candidate := string(encoded.Value)
			if pattern != "" && random.IntN(3) > 0 {
				candidate = string(assert.Must(json.Marshal(patternGenerator.GenerateString(random)))(t))
			}
			mutated := mutateText(random, candidate)
			if random.IntN(2) == 0 && kjson.UnmarshalCaseSensitivePreserveInts([]byte(mutated), new(any)) == nil {
				candidate = mutated
			}
			if result := checker.Create(t, newObjectWithValue(candidate)); result.Object != nil {
				checkDecodeAndEncode[Spec](t, checker, result.Object)
				acceptedCount++
			}
		}
		t.Logf("the schema accepts %d of %d candidates", acceptedCount, *caseCount)
		if acceptedCount < *caseCount/10 {
			t.Error("expected at least 10% of the candidates to be accepted")
		}
	})
}

func checkPlainField[T any](t *testing.T, generateValue func(*rand.Rand) T) {
	t.Helper()
	checkBothDirections(t, reflect.TypeFor[T]().String(), func(random *rand.Rand) plainSpec[T] {
		return plainSpec[T]{generateValue(random)}
	})
}

func checkQuotedField[T any](t *testing.T, generateValue func(*rand.Rand) T) {
	t.Helper()
	checkBothDirections(t, reflect.TypeFor[T]().String()+",string", func(random *rand.Rand) quotedSpec[T] {
		return quotedSpec[T]{generateValue(random)}
	})
}

// generateInteger returns an integer whose bit length is uniformly distributed.
func generateInteger[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64](random *rand.Rand) T {
	return T(int64(random.Uint64()) >> random.IntN(64))
}

// generateFloat returns a finite number of any magnitude.
func generateFloat[T float32 | float64](random *rand.Rand) T {
	for {
		exponent := float64(random.IntN(620)-310) / float64(1+random.IntN(9))
		value := T(random.NormFloat64() * math.Pow(10, exponent))
		if !math.IsInf(float64(value), 0) {
			return value
		}
	}
}

func generateTime(random *rand.Rand) time.Time {
	zone := time.FixedZone("", 900*(random.IntN(96)-48))
	return time.Unix(random.Int64N(250e9)-6e10, random.Int64N(1e9)).In(zone)
}

// generateAddress returns an IPv4 or IPv6 address in which most bytes are zero.
func generateAddress(random *rand.Rand) netip.Addr {
	octets := make([]byte, []int{4, 16}[random.IntN(2)])
	for i := range octets {
		if random.IntN(5) >= 3 {
			octets[i] = byte(random.IntN(256))
		}
	}
	address, _ := netip.AddrFromSlice(octets) // The length is valid.
	return address
}

func TestGuards_AgreeWithGoCodecs(t *testing.T) {
	checkPlainField(t, generateInteger[int8])
	checkPlainField(t, generateInteger[uint8])
	checkPlainField(t, generateInteger[int16])
	checkPlainField(t, generateInteger[uint16])
	checkPlainField(t, generateInteger[int32])
	checkPlainField(t, generateInteger[uint32])
	checkPlainField(t, generateInteger[int64])
	checkPlainField(t, func(random *rand.Rand) uint64 { return generateInteger[uint64](random) >> 1 })
	checkPlainField(t, generateFloat[float32])
	checkPlainField(t, generateFloat[float64])
	checkQuotedField(t, generateInteger[int8])
	checkQuotedField(t, generateInteger[int64])
	checkQuotedField(t, generateInteger[uint64])
	checkQuotedField(t, generateFloat[float32])
	checkQuotedField(t, generateFloat[float64])
	checkQuotedField(t, func(random *rand.Rand) string { return mutateText(random, `a"\é`) })
	checkPlainField(t, func(random *rand.Rand) metav1.Duration {
		return metav1.Duration{Duration: time.Duration(generateInteger[int64](random)) % (999_999 * time.Hour)}
	})
	checkPlainField(t, func(random *rand.Rand) resource.Quantity {
		quantity := resource.NewScaledQuantity(generateInteger[int64](random), resource.Scale(random.IntN(19)-9))
		quantity.Format = []resource.Format{resource.DecimalSI, resource.BinarySI, resource.DecimalExponent}[random.IntN(3)]
		return *quantity
	})
	checkPlainField(t, func(random *rand.Rand) intstr.IntOrString { return intstr.FromInt32(generateInteger[int32](random)) })
	checkPlainField(t, generateTime)
	checkPlainField(t, func(random *rand.Rand) metav1.Time { return metav1.NewTime(generateTime(random)) })
	checkPlainField(t, func(random *rand.Rand) metav1.MicroTime { return metav1.NewMicroTime(generateTime(random)) })
	checkPlainField(t, generateAddress)
	checkPlainField(t, func(random *rand.Rand) net.IP { return generateAddress(random).AsSlice() })
	checkPlainField(t, func(random *rand.Rand) uuid.UUID { return uuid.UUID(generateAddress(random).As16()) })
	checkPlainField(t, func(random *rand.Rand) netip.Prefix {
		return netip.PrefixFrom(generateAddress(random), random.IntN(33))
	})
	checkPlainField(t, func(random *rand.Rand) netip.AddrPort {
		return netip.AddrPortFrom(generateAddress(random), generateInteger[uint16](random))
	})
	checkPlainField(t, func(random *rand.Rand) []byte { return generateAddress(random).AsSlice()[:random.IntN(5)] })
	checkPlainField(t, func(random *rand.Rand) [2]int8 { return [2]int8{generateInteger[int8](random)} })
	checkPlainField(t, func(random *rand.Rand) map[int16]bool { return map[int16]bool{generateInteger[int16](random): true} })
	checkPlainField(t, func(random *rand.Rand) map[uint64]bool { return map[uint64]bool{generateInteger[uint64](random): true} })
}
