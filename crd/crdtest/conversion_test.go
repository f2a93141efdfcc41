package crdtest_test

import (
	"errors"
	"math"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func buildMeterCRD[Spec any](version string) *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(crd.For[Spec, crd.None](crd.GVK{Group: "example.com", Version: version, Kind: "Meter"}, crd.Options{}))
}

func newMeterConverter[Spoke, Hub any](t *testing.T, rules ...conversion.Rule) *conversion.Converter {
	return assert.Must(conversion.New(buildMeterCRD[Hub]("v2"), conversion.Spoke{Definition: buildMeterCRD[Spoke]("v1"), Rules: rules}))(t)
}

func convertToMillicores(cores float64) (int64, error) {
	if math.Abs(cores) > 1e12 {
		return 0, errors.New("cores is out of range")
	}
	return int64(math.Round(cores * 1000)), nil
}

func convertToCores(millicores int64) (float64, error) { return float64(millicores) / 1000, nil }

func TestCheckConversion_AcceptsCorrectConverter(t *testing.T) {
	type spokePort struct {
		ID   string `json:"id"`
		Note string `json:"note,omitempty"`
	}
	type hubPort struct {
		Name   string `json:"name"`
		Weight *uint8 `json:"weight,omitempty" jsonschema:"default=1"`
	}
	type spoke struct {
		Host     string              `json:"host"`
		Legacy   bool                `json:"legacy"`
		Cores    float64             `json:"cores"`
		Limit    int32               `json:"limit"`
		Seconds  *int32              `json:"seconds,omitempty"`
		Ports    []spokePort         `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=id"`
		Sizes    map[string]int64    `json:"sizes,omitempty"`
		Policies []corev1.Toleration `json:"policies,omitempty"`
	}
	type hub struct {
		Endpoint struct {
			Host string `json:"host"`
			Path string `json:"path,omitempty"`
		} `json:"endpoint"`
		Tier       string              `json:"tier" jsonschema:"enum=basic;premium"`
		Millicores int64               `json:"millicores"`
		Limit      int64               `json:"limit"`
		Interval   *metav1.Duration    `json:"interval,omitempty"`
		Ports      []hubPort           `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=name"`
		Sizes      map[string]uint16   `json:"sizes,omitempty"`
		Policies   []corev1.Toleration `json:"policies,omitempty"`
	}
	crdtest.CheckConversion(t, newMeterConverter[spoke, hub](t,
		conversion.RenameField("spec.host", "spec.endpoint.host"),
		conversion.RenameField("spec.ports[*].id", "spec.ports[*].name"),
		conversion.RemoveField("spec.legacy"),
		conversion.RemoveField("spec.ports[*].note"),
		conversion.AddField("spec.tier", "basic"),
		conversion.ConvertField("spec.cores", "spec.millicores", convertToMillicores, convertToCores),
		conversion.ConvertField("spec.seconds", "spec.interval",
			func(seconds int32) (metav1.Duration, error) {
				return metav1.Duration{Duration: time.Duration(seconds) * time.Second}, nil
			},
			func(interval metav1.Duration) (int32, error) { return int32(interval.Duration / time.Second), nil })))
}

func TestCheckConversion_ReportsProblems(t *testing.T) {
	type cores struct {
		Usage float64 `json:"usage,omitempty"`
	}
	type millicores struct {
		Usage int64 `json:"usage,omitempty"`
	}
	type requiredName struct {
		Name string `json:"name" jsonschema:"minLength=1"`
	}
	type bounds struct {
		Low  int32 `json:"low"`
		High int32 `json:"high"`
	}
	type orderedBounds struct {
		IsOrdered struct{} `json:"-" cel:"self.low <= self.high" celMessage:"low exceeds high"`
		Low       int32    `json:"low"`
		High      int32    `json:"high"`
	}
	newUsageConverter := func(toCores func(int64) (float64, error)) *conversion.Converter {
		return newMeterConverter[cores, millicores](t, conversion.ConvertField("spec.usage", "spec.usage", convertToMillicores, toCores))
	}
	for expected, converter := range map[string]*conversion.Converter{
		"converter is nil":                    nil,
		"ConvertField functions are inverses": newUsageConverter(func(usage int64) (float64, error) { return float64(usage) / 100, nil }),
		"panicked: runtime error":             newUsageConverter(func(usage int64) (float64, error) { return float64(1000 / usage), nil }),
		"v2 to v1: the result is invalid: spec.name: Required value; make the field optional": newMeterConverter[requiredName, struct{}](t,
			conversion.RemoveField("spec.name")),
		"low exceeds high": newMeterConverter[bounds, orderedBounds](t),
	} {
		t.Run(expected, func(t *testing.T) {
			failures := assert.CaptureFailures(t, func(t testing.TB) { crdtest.CheckConversion(t, converter) })
			assert.Contains(t, failures, expected)
		})
	}
}
