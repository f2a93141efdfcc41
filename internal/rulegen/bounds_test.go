package rulegen_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// placement is a position of a bounded value in a spec.
type placement struct {
	newSpecType func(valueType reflect.Type, keywords string) reflect.Type
	specFormat  string
}

func newPrefixedField(fieldType reflect.Type, limit, prefix, keywords string) reflect.Type {
	return newStruct(fieldType, fmt.Sprintf(`json:"f" jsonschema:"%s%s"`, limit, strings.ReplaceAll(","+keywords, ",", ","+prefix)))
}

var placements = map[string]placement{
	"field": {func(t reflect.Type, keywords string) reflect.Type {
		return newPrefixedField(t, "required", "", keywords)
	}, `{f: %s}`},
	"field in 1000 items": {func(t reflect.Type, keywords string) reflect.Type {
		item := newStruct(reflect.PointerTo(t), `json:"a.b,omitempty" jsonschema:"`+keywords+`"`)
		return newStruct(reflect.SliceOf(item), `json:"f" jsonschema:"maxItems=1000"`)
	}, `{f: [{}, {a.b: null}, {a.b: %s}]}`},
	"1000 items": {func(t reflect.Type, keywords string) reflect.Type {
		return newPrefixedField(reflect.SliceOf(reflect.PointerTo(t)), "maxItems=1000", "items.", keywords)
	}, `{f: [null, %s]}`},
	"1000 values": {func(t reflect.Type, keywords string) reflect.Type {
		return newPrefixedField(reflect.MapOf(reflect.TypeFor[string](), t), "maxProperties=1000", "values.", keywords)
	}, `{f: {a: %s}}`},
}

func TestBounds_CompareByValue(t *testing.T) {
	duration, quantity := reflect.TypeFor[metav1.Duration](), reflect.TypeFor[resource.Quantity]()
	for _, c := range []struct {
		valueType                             reflect.Type
		keywords, accepted, rejected, message string
	}{
		{duration, "minimum=1m,maximum=24h", "60s 1440m 0.5h", "59.9s 24h1ns -1h 7d", "must be a duration of at least 1m and at most 24h"},
		{duration, "exclusiveMinimum=0,exclusiveMaximum=1h", "1ns 1us 59m", "0s 60m", "must be a duration of more than 0 and less than 1h"},
		{
			quantity, "minimum=1Gi,maximum=10Gi", "1024Mi 2G 2000000000 10Gi", "1G 1 10241Mi 1Ei 10GB",
			"must be a quantity of at least 1Gi and at most 10Gi",
		},
		{quantity, "exclusiveMinimum=0,maximum=1", "1n 1 1000m", `0 0Gi 1001m "1e-999999999"`, "must be a quantity of more than 0 and at most 1"},
	} {
		for name, p := range placements {
			t.Run(c.keywords+"/"+name, func(t *testing.T) {
				t.Parallel()
				kind := newTestKind(t, p.newSpecType(c.valueType, c.keywords), crd.Options{})
				for value := range strings.FieldsSeq(c.accepted) {
					kind.checkWriteBack(t, fmt.Sprintf(p.specFormat, value))
				}
				for value := range strings.FieldsSeq(c.rejected) {
					kind.checkCreateRejected(t, fmt.Sprintf(p.specFormat, value), "spec.f")
				}
				firstRejected, _, _ := strings.Cut(c.rejected, " ")
				kind.checkCreateRejected(t, fmt.Sprintf(p.specFormat, firstRejected), c.message)
			})
		}
	}
}

func TestDuration_HasSyntaxRuleWithinCostBudget(t *testing.T) {
	t.Parallel()
	type timeouts struct {
		Interval  *metav1.Duration  `json:"interval,omitempty"`
		Bounded   []metav1.Duration `json:"bounded,omitempty" jsonschema:"maxItems=1000"`
		Unbounded []metav1.Duration `json:"unbounded,omitempty"`
	}
	kind := newTestKind(t, reflect.TypeFor[timeouts](), crd.Options{})
	const message = "must be a duration such as 90s or 1h30m, in the units h, m, s, ms, us or ns"
	kind.checkCreateRejected(t, `{interval: 7d}`, "spec.interval", message)
	kind.checkCreateRejected(t, `{bounded: [1d12h]}`, "spec.bounded[0]", message)
	kind.checkCreateRejected(t, `{unbounded: [7d]}`, "should match")
	kind.checkWriteBack(t, `{bounded: ["-0", 1500ns, 1.5μs, +1h1m1s1ms1us1ns]}`)
}

func TestBounds_AreClosedUnderWriteBack(t *testing.T) {
	t.Parallel()
	assert.ErrorContains(t, getBuildError(newSpecType[metav1.Duration](",omitempty", "minimum=1m")), "omitzero")

	// The user cannot change a third-party field, whose zero value Go writes.
	override := schema.OverrideField[corev1.ResourceFieldSelector]("Divisor", `jsonschema:"minimum=1m"`)
	opts := crd.Options{Schema: schema.Options{Overrides: []schema.Override{override}}}
	kind := newTestKind(t, reflect.TypeFor[corev1.ResourceFieldSelector](), opts)
	kind.checkWriteBack(t, `{resource: a}`)
	kind.checkCreateRejected(t, `{resource: a, divisor: 1n}`, "at least 1m")
}

func TestBounds_NameTheMissingLimit(t *testing.T) {
	assert.ErrorContains(t, getBuildError(newSpecType[[]resource.Quantity]("", "items.maximum=1Ti")), "; add maxItems to spec.f")
	assert.ErrorContains(t, getBuildError(newSpecType[map[string]resource.Quantity]("", "values.maximum=1Ti")),
		"; add maxProperties to spec.f")
}
