package writeback_test

import (
	"encoding/json"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	"uuid"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// hostList is omitted by omitzero even if it is empty and not nil.
type hostList []string

func (l hostList) IsZero() bool { return len(l) == 0 }

type optionalFields struct {
	Name    string `json:"name,omitempty"`
	Enabled bool   `json:"enabled,omitempty"`
	Count   *int   `json:"count,omitempty"`
}

func newGuardCase[T any](jsonOptions, keywords, accepted string, rejected ...string) specCase {
	c := specCase{specType: newSpecType[T](jsonOptions, keywords), accepted: []string{"{f: " + accepted + "}"}}
	for _, value := range rejected {
		c.rejected = append(c.rejected, "{f: "+value+"}")
	}
	return c
}

func TestClose_RejectsZeroThatMeansUnset(t *testing.T) {
	type port struct {
		Name string `json:"name,omitempty" jsonschema:"required"`
	}
	type union struct {
		Rule struct{} `json:"-" jsonschema:"exactlyOneOf=name;enabled;count"`
		optionalFields
	}
	checkSpecs(t, map[string]specCase{
		"string":            newGuardCase[string](",omitempty", "required", "a", `""`),
		"bool":              newGuardCase[bool](",omitzero", "required", "true", "false"),
		"integer":           newGuardCase[int](",omitempty", "required", "-1", "0"),
		"float32":           newGuardCase[float32](",omitempty", "required", "1.0e-45", "0", "1.0e-60"),
		"list":              newGuardCase[[]int](",omitempty", "required", "[0]", "[]"),
		"IsZero list":       newGuardCase[hostList](",omitzero", "required", "[a]", "[]"),
		"map":               newGuardCase[map[string]int](",omitempty", "required", "{a: 0}", "{}"),
		"quoted int":        newGuardCase[int](",omitempty,string", "required", `"10"`, `"0"`, `"-0"`),
		"quoted float":      newGuardCase[float64](",omitempty,string", "required", `"0.5"`, `"0.0"`, `"0e3"`, `"2e-324"`, `"9E-0999"`),
		"tiny quoted float": newGuardCase[float32](",omitempty,string", "required", `"1e-45"`, `"6e-46"`, `"0.01e-44"`),
		"quoted bool":       newGuardCase[bool](",omitempty,string", "required", `"true"`, `"false"`),
		"quoted string":     newGuardCase[string](",omitempty,string", "required", `'"a"'`, `'""'`),
		"address":           newGuardCase[netip.Addr](",omitzero", "required", "10.0.0.1", `""`),
		"time":              newGuardCase[*time.Time](",omitzero", "", `"2024-01-01T00:00:00Z"`, `"0001-01-01T00:00:00Z"`),
		"default":           newGuardCase[string](",omitempty", "default=a", "b", `""`),
		"list map key":      newGuardCase[[]port]("", "listType=map,listMapKey=name", "[{name: a}]", `[{name: ""}]`),
		"upstream key":      newGuardCase[corev1.ContainerPort]("", "", "{containerPort: 1}", `{containerPort: 1, protocol: ""}`),
		"minProperties": newGuardCase[optionalFields](",omitzero", "required,minProperties=1", `{count: 0, name: "", enabled: false}`,
			`{name: ""}`, "{enabled: false}", "{count: null}", `{name: "", enabled: false, count: null}`),
		"minProperties with metadata": newGuardCase[struct {
			Name     string            `json:"name,omitempty"`
			Metadata map[string]string `json:"metadata,omitempty"`
		}]("", "minProperties=1", `{metadata: {a: b}, name: ""}`, "{metadata: {}}", `{name: ""}`),
		"minProperties above 1": newGuardCase[optionalFields]("", "minProperties=2", "{count: 0, name: a}",
			`{count: 0, name: ""}`, "{count: null, name: a}"),
		"union": newGuardCase[union]("", "", "{name: a, count: null}", `{name: ""}`, "{enabled: false}"),
	})
}

func TestClose_KeepsZeroThatSurvives(t *testing.T) {
	checkSpecs(t, map[string]specCase{
		"optional":      newGuardCase[string](",omitempty", "", `""`),
		"zero default":  newGuardCase[bool](",omitempty", "default=false", "false"),
		"omitzero list": newGuardCase[[]int](",omitzero", "default=[1]", "[]"),
		"pointer":       newGuardCase[*int](",omitzero", "required", "0"),
		"number":        newGuardCase[json.Number](",omitempty", "required", "0"),
		"quoted number": newGuardCase[json.Number](",string", "", `"1.50"`, "1", `"one"`),
		"ruled out":     newGuardCase[int](",omitempty", "default=3,minimum=1", "1", "0"),
	})
}

func TestFloats_AreNotRoundedOutOfTheirConstraints(t *testing.T) {
	checkSpecs(t, map[string]specCase{
		"exclusive bound":  newGuardCase[float32]("", "exclusiveMaximum=1", "0.9999999", "0.999999999"),
		"whole multiple":   newGuardCase[float32]("", "multipleOf=3", "16777215", "2147483649"),
		"decimal multiple": newGuardCase[float32]("", "multipleOf=0.25", "9999.75", "1234567.25"),
		"float64 multiple": newGuardCase[float64]("", "multipleOf=3", "2147483649", "9007199254741005"),
	})
}

func TestQuantity_RejectsValuesWhoseMagnitudeGoDrops(t *testing.T) {
	checkSpecs(t, map[string]specCase{
		"string":  newGuardCase[resource.Quantity]("", "", "1001E", "1000E", "20000000.0P", `"1`+strings.Repeat("0", 21)+`"`),
		"integer": newGuardCase[resource.Quantity]("", "", "1000"),
	})
}

func TestMapKeys_AcceptOnlyWhatGoWrites(t *testing.T) {
	const id = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"
	checkSpecs(t, map[string]specCase{
		"address": newGuardCase[map[netip.Addr]int]("", "", `{10.0.0.1: 1, "::1": 2}`, "{a: 1}", `{"::01": 1}`),
		"prefix":  newGuardCase[map[netip.Prefix]int]("", "", `{10.0.0.1/8: 1, "fd00::/8": 2}`, "{10.0.0.1: 1}", `{"FD00::/8": 1}`),
		"UUID":    newGuardCase[map[uuid.UUID]int]("", "", "{"+id+": 1}", "{a: 1}", "{"+strings.ToUpper(id)+": 1}"),
	})
}

func newPointerCase[T any](jsonOptions, keywords, value string) errorCase {
	return errorCase{newSpecType[T](jsonOptions, keywords), newSpecType[*T](",omitempty", keywords), "pointer", "{f: " + value + "}"}
}

func newOptionCase[T any](jsonOptions, fixedOptions, keywords, expectedFix, value string) errorCase {
	return errorCase{newSpecType[T](jsonOptions, keywords), newSpecType[T](fixedOptions, keywords), expectedFix, "{f: " + value + "}"}
}

func TestClose_ReportsZeroThatGoOmits(t *testing.T) {
	const useOmitZero = "replace omitempty with omitzero"
	type counted[T any] struct {
		Rule  struct{} `json:"-" jsonschema:"minProperties=1"`
		Delay T        `json:"f,omitzero"`
	}
	checkErrors(t, map[string]errorCase{
		"bool default": newPointerCase[bool](",omitempty", "default=true", "false"),
		"quoted default": {
			newSpecType[int](",omitempty,string", "default=3"), newSpecType[*int](",omitempty,string", "default=3"), "pointer", `{f: "0"}`,
		},
		"enum default":     newPointerCase[string](",omitempty", "enum=a;'',default=a", `""`),
		"duration default": newPointerCase[metav1.Duration](",omitzero", "default=45s", "0h"),
		"quantity default": {
			newSpecType[resource.Quantity](",omitzero", "default=1"), newSpecType[*resource.Quantity](",omitempty", "default=1"),
			"make the field a pointer, and replace omitzero with omitempty", "{f: 0}",
		},
		"int-or-string":   newPointerCase[intstr.IntOrString](",omitzero", "default=25%", "0"),
		"struct default":  newPointerCase[optionalFields](",omitzero", `default={\"name\":\"a\"}`, "{}"),
		"list default":    newOptionCase[[]int](",omitempty", ",omitzero", "default=[1]", useOmitZero, "[]"),
		"map default":     newOptionCase[map[string]int](",omitempty", ",omitzero", `default={\"a\":1}`, useOmitZero, "{}"),
		"required enum":   newOptionCase[int](",omitempty", "", "required,enum=0;1", "remove omitempty", "0"),
		"required struct": newOptionCase[optionalFields](",omitzero", "", "required", "remove omitzero", "{}"),
		"struct with a quantity": newOptionCase[struct {
			Size resource.Quantity `json:"size,omitempty"`
		}](",omitzero", "", "required", "remove omitzero", "{}"),
		"required quantity":   newOptionCase[resource.Quantity](",omitzero", "", "required", "remove omitzero", "0Gi"),
		"required null":       newOptionCase[*int](",omitempty", "", "required,nullable", "remove omitempty", "null"),
		"pointer with IsZero": newOptionCase[*resource.Quantity](",omitzero", ",omitempty", "", "replace omitzero with omitempty", "0"),
		"nullable default": {
			newSpecType[*int](",omitempty", "default=1,nullable"), newSpecType[*int](",omitempty", "default=1"),
			"remove nullable", "{f: null}",
		},
		"minProperties": {reflect.TypeFor[counted[metav1.Duration]](), reflect.TypeFor[counted[*metav1.Duration]](), "pointer", "{f: 0s}"},
	})
}

func TestClose_WarnsAboutMarkerWhoseFixChangesGoType(t *testing.T) {
	type marked struct {
		// +kubebuilder:default=true
		Enabled bool `json:"enabled,omitempty"`
	}
	var warning error
	_, err := crd.For[marked, crd.None](testGVK, crd.Options{Schema: schema.Options{
		Sources: []schema.Source{schema.GoPackages()},
		Warn:    func(err error) { warning = err },
	}})
	assert.NoError(t, err)
	assert.ErrorContains(t, warning, "marked.Enabled (spec.enabled)", "make the field a pointer")
}
