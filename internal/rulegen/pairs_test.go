package rulegen_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"uuid"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var typeCount = flag.Int("types", 60, "the number of generated types")

// shape is a generated Go type, with a generator of JSON for it.
type shape struct {
	goType   reflect.Type
	isQuoted bool
	// keywords limit the sizes of collections.
	keywords []string
	generate func(*choices) string
}

// choices replays recorded random choices, so that a second value can differ in only one.
type choices struct {
	random   *rand.Rand
	recorded []int
	position int
}

func (c *choices) chooseIndex(count int) int {
	if c.position == len(c.recorded) {
		c.recorded = append(c.recorded, c.random.Int())
	}
	c.position++
	return c.recorded[c.position-1] % count
}

func (c *choices) mutateChoice() *choices {
	mutated := &choices{random: c.random, recorded: slices.Clone(c.recorded)}
	mutated.recorded[c.random.IntN(len(c.recorded))] = c.random.Int()
	return mutated
}

// newLeaf takes JSON values that are separated by spaces.
func newLeaf[T any](values string) shape {
	texts := strings.Fields(values)
	return shape{goType: reflect.TypeFor[T](), generate: func(c *choices) string { return texts[c.chooseIndex(len(texts))] }}
}

func newQuotedLeaf[T any](values string) shape {
	leaf := newLeaf[T](values)
	leaf.isQuoted = true
	return leaf
}

// Each leaf has its zero value, several spellings of one value, and values that barely differ.
var leaves = []shape{
	newLeaf[string](`"" "a" "A"`),
	newLeaf[bool](`false true`),
	newLeaf[int32](`0 1 -1`),
	newLeaf[float64](`0 1 1.5 0.1 0.10000000000000002`),
	newLeaf[float32](`0 1e-50 1e-45 1.4e-45 3e-45 1e-39 0.1 0.100000001 0.10000001 16777216 16777217 16777218 16777219 -3.4028235e38`),
	newLeaf[[]byte](`"" "QQ==" "QR==" "Qg==" "+/+/" "+/8="`),
	newLeaf[metav1.Duration](`"0" "0s" "0h" "24h" "1440m" "24h0m0s" "24h1ns" "-1.5h" "1us"`),
	newLeaf[resource.Quantity](`0 "0" "0Gi" 1 "1000m" "1024Mi" "1Gi" "1G" "1e9" "1.5" "1001m" "0.1n" "2n" "1Ei"`),
	newLeaf[metav1.Time](`"2020-01-01T00:00:00Z" "2020-01-01T00:00:00.9Z" "2020-01-01T01:00:00+01:00" "2020-01-01T00:00:01Z"
		"1960-01-01T00:00:00.9Z" "1960-01-01T00:00:01Z"`),
	newLeaf[metav1.MicroTime](`"2020-01-01T00:00:00.000001Z" "2020-01-01T01:00:00.000001+01:00" "2020-01-01T00:00:00.000002Z"`),
	newLeaf[time.Time](`"0001-01-01T00:00:00Z" "2020-01-01T00:00:00.10Z" "2020-01-01T00:00:00.1+00:00" "2020-01-01T00:00:00.100000001Z"`),
	newLeaf[intstr.IntOrString](`0 "" "0" 1 "1"`),
	newLeaf[net.IP](`"" "1.2.3.4" "::ffff:1.2.3.4" "::FFFF:102:304" "0:0:0:0:0:ffff:1::" "::1" "0:0::1" "A::" "a::" "1::ffff:1.2.3.4"`),
	newLeaf[netip.Addr](`"" "1.2.3.4" "::ffff:1.2.3.4" "0::ffff:1.2.3.4" "FE80::01%a" "fe80::1%a" "fe80::1%A" "fe80::1" "::ffff:1.2.3.4%a"`),
	newLeaf[netip.Prefix](`"" "1.2.3.4/8" "1.0.0.0/8" "A::01/64" "a::1/64" "a::1/65" "::ffff:1.2.3.4/100" "::ffff:0:0/96"`),
	newLeaf[netip.AddrPort](`"" "1.2.3.4:80" "1.2.3.4:81" "[0::1]:80" "[::1]:80" "[::1]:81" "[::01%a]:80" "[::ffff:1.2.3.4]:80"`),
	newLeaf[uuid.UUID](`"00000000-0000-0000-0000-000000000000" "A0000000-0000-0000-0000-000000000000" "a0000000-0000-0000-0000-000000000000"`),
	newLeaf[metav1.GroupVersion](`"" "v1" "/v1" "a/v1"`),
	newLeaf[any](`0 "" [] {} {"a":1} {"b":1} {"a":null}`),
	newLeaf[map[string]any](`{} {"a":1} {"b":1} {"a":null} {"a":{"b":1}} {"a":{"c":1}}`),
	newLeaf[runtime.RawExtension](`{} {"a":1} {"b":1}`),
	newQuotedLeaf[int8](`"0" "-0" "1"`),
	newQuotedLeaf[uint64](`"0" "18446744073709551615" "18446744073709551614"`),
	newQuotedLeaf[bool](`"false" "true"`),
	newQuotedLeaf[float64](`"0" "0.0" "1" "1e0" "1.50" "1.5"`),
	newQuotedLeaf[float32](`"0" "1e-60" "0.1" "0.100000001" "0.10000001"`),
	newQuotedLeaf[string](`"\"\"" "\"a\"" "\"\\u0061\"" "\"\\u003c\"" "\"<\"" "\"\\n\"" "\"\\u000b\"" "\"é\""`),
}

func generateShape(random *rand.Rand, depth int) shape {
	switch choice := random.IntN(7); {
	case depth == 0 || choice == 0:
		return leaves[random.IntN(len(leaves))]
	case choice <= 2:
		return generateCollection(random, generateShape(random, depth-1), choice == 1)
	}
	return generateStruct(random, depth)
}

func generateCollection(random *rand.Rand, element shape, isList bool) shape {
	if element.isQuoted {
		return element
	}
	if random.IntN(3) == 0 {
		element.goType = reflect.PointerTo(element.goType)
	}
	result := shape{goType: reflect.MapOf(reflect.TypeFor[string](), element.goType), keywords: []string{"maxProperties=2"}}
	prefix, format := "values.", "{%s}"
	if isList {
		result = shape{goType: reflect.SliceOf(element.goType), keywords: []string{"maxItems=2"}}
		prefix, format = "items.", "[%s]"
	}
	for _, keyword := range element.keywords {
		result.keywords = append(result.keywords, prefix+keyword)
	}
	result.generate = func(c *choices) string {
		var entries []string
		for i := range 2 {
			entry := generateOptional(c, element)
			key := fmt.Sprintf(`"k%d":`, 2*i+c.chooseIndex(2))
			if entry != "" && isList {
				entries = append(entries, entry)
			} else if entry != "" {
				entries = append(entries, key+entry)
			}
		}
		return fmt.Sprintf(format, strings.Join(entries, ","))
	}
	return result
}

// generateOptional returns a value, null, or "" for an absent value.
func generateOptional(c *choices, s shape) string {
	value := s.generate(c)
	switch c.chooseIndex(8) {
	case 0:
		return "null"
	case 1, 2:
		return ""
	}
	return value
}

func generateField(random *rand.Rand, name string, s shape, keywords ...string) reflect.StructField {
	options := []string{"", ",omitempty", ",omitempty", ",omitzero"}[random.IntN(4)]
	if s.isQuoted {
		options += ",string"
	}
	if random.IntN(3) == 0 {
		s.goType = reflect.PointerTo(s.goType)
	}
	if options == "" && random.IntN(2) == 0 {
		keywords = append(keywords, "optional")
	}
	tag := fmt.Sprintf(`json:"%s%s" jsonschema:"%s"`, name, options, strings.Join(append(keywords, s.keywords...), ","))
	return reflect.StructField{Name: strings.ToUpper(name[:1]), Type: s.goType, Tag: reflect.StructTag(tag)}
}

func generateStruct(random *rand.Rand, depth int) shape {
	names := []string{"a", "namespace", "c-d"}[:1+random.IntN(3)]
	var fields []reflect.StructField
	var shapes []shape
	for _, name := range names {
		s := generateShape(random, random.IntN(depth))
		shapes = append(shapes, s)
		fields = append(fields, generateField(random, name, s))
	}
	return shape{goType: reflect.StructOf(fields), generate: func(c *choices) string {
		var entries []string
		for i, s := range shapes {
			if value := generateOptional(c, s); value != "" {
				entries = append(entries, fmt.Sprintf("%q:%s", names[i], value))
			}
		}
		return "{" + strings.Join(entries, ",") + "}"
	}}
}

// isSameInGo compares two specs without the generated rules, after Go has encoded each once.
func (k *testKind) isSameInGo(t *testing.T, leftJSON, rightJSON string) bool {
	left, right := k.decodeSpec(t, k.rewriteSpec(t, leftJSON)), k.decodeSpec(t, k.rewriteSpec(t, rightJSON))
	return cmp.Equal(left, right, cmpopts.EquateComparable(netip.Addr{}, netip.Prefix{}, netip.AddrPort{}),
		cmp.FilterValues(func(left, right any) bool { return isEmptyCollection(left) && isEmptyCollection(right) }, cmp.Ignore()),
		cmp.Comparer(func(left, right metav1.Time) bool { return left.Equal(&right) }),
		cmp.Comparer(func(left, right metav1.MicroTime) bool { return left.Equal(&right) }))
}

func isEmptyCollection(value any) bool {
	reflected := reflect.ValueOf(value)
	return (reflected.Kind() == reflect.Slice || reflected.Kind() == reflect.Map) && reflected.Len() == 0
}

// checkPairs checks generated values of the immutable field f: each survives a write-back,
// and each change that Go sees is rejected. It returns the number of such changes.
func checkPairs(t *testing.T, random *rand.Rand, s shape, pairCount int) (changeCount int) {
	specType := reflect.StructOf([]reflect.StructField{generateField(random, "f", s, "immutable")})
	def, err := buildDefinition(specType, crd.Options{})
	if err != nil {
		// Some generated structs cannot be written back for other reasons.
		if strings.Contains(err.Error(), "immutable") || strings.Contains(err.Error(), "API server rejects") {
			t.Errorf("%v: %v", specType, err)
		}
		return 0
	}
	kind := &testKind{specType: specType, def: def, backend: newBackend(t, def)}
	for range pairCount {
		first := &choices{random: random}
		oldSpec, oldErr := kind.createObject(t, `{"f":`+s.generate(first)+`}`)
		changed := `{}`
		if value := generateOptional(first.mutateChoice(), s); value != "" {
			changed = `{"f":` + value + `}`
		}
		newSpec, newErr := kind.createObject(t, changed)
		if oldErr != nil {
			continue
		}
		kind.checkWriteBack(t, oldSpec)
		if newErr == nil && oldSpec != `{}` && !kind.isSameInGo(t, oldSpec, newSpec) {
			changeCount++
			if err := kind.updateObject(t, oldSpec, newSpec); err == nil || !strings.Contains(err.Error(), "immutable") {
				t.Errorf("expected the change from %s to %s to be rejected as immutable, got %v", oldSpec, newSpec, err)
			}
		}
		if t.Failed() {
			t.Fatalf("the type is %v, and the schema is %s", specType, assert.Must(json.Marshal(kind.getSpecSchema()))(t))
		}
	}
	return changeCount
}

func TestImmutable_ComparesGeneratedPairsAsGoDoes(t *testing.T) {
	var changeCount atomic.Int64
	t.Run("seed", func(t *testing.T) {
		for seed := range *typeCount + len(leaves) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(uint64(seed), 1))
				s := generateShape(random, 4)
				if seed < len(leaves) {
					s = leaves[seed]
				}
				changeCount.Add(int64(checkPairs(t, random, s, 25)))
			})
		}
	})
	t.Logf("%d changes were rejected", changeCount.Load())
	if minimum := int64(2 * *typeCount); changeCount.Load() < minimum {
		t.Errorf("expected at least %d generated changes, got %d", minimum, changeCount.Load())
	}
}
