package typegen

import (
	"encoding/json"
	"net/netip"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// leafType is a Go type with keywords that suit it. Every default satisfies every enum and bound.
type leafType struct {
	goType   reflect.Type
	defaults []string
	// zeroDefault is used only without an enum and a bound.
	zeroDefault   string
	enums, bounds []string
	isQuotable    bool
}

func newNumberLeaf[T any]() leafType {
	return leafType{
		goType: reflect.TypeFor[T](), defaults: []string{"3"}, zeroDefault: "0", isQuotable: true,
		enums:  []string{"0;3", "3;7"},
		bounds: []string{"minimum=0", "minimum=1", "maximum=9", "exclusiveMinimum=0", "multipleOf=3"},
	}
}

var scalarLeaves = []leafType{
	{goType: reflect.TypeFor[bool](), defaults: []string{"true"}, zeroDefault: "false", isQuotable: true},
	{
		goType: reflect.TypeFor[string](), defaults: []string{"ab"}, zeroDefault: "''", isQuotable: true,
		enums:  []string{"ab;cd", "'';ab"},
		bounds: []string{"minLength=1", "maxLength=8", "pattern=^[a-z]+$", "pattern=^[a-z]*$"},
	},
	newNumberLeaf[int32](),
	newNumberLeaf[int64](),
	newNumberLeaf[uint8](),
	newNumberLeaf[float32](),
	newNumberLeaf[float64](),
}

var wellKnownLeaves = []leafType{
	{
		goType: reflect.TypeFor[metav1.Duration](), defaults: []string{"45s", "24h"}, zeroDefault: "0s",
		bounds: []string{"minimum=30s", "maximum=24h", "exclusiveMinimum=0"},
	},
	{
		goType: reflect.TypeFor[resource.Quantity](), defaults: []string{"1Gi", "1024Mi"},
		bounds: []string{"minimum=1", "maximum=1Gi", "exclusiveMinimum=0"},
	},
	{goType: reflect.TypeFor[intstr.IntOrString](), defaults: []string{"3", "50%"}, zeroDefault: "0"},
	{goType: reflect.TypeFor[metav1.Time](), defaults: []string{"2024-02-29T12:00:00Z"}},
	{goType: reflect.TypeFor[metav1.MicroTime]()},
	{goType: reflect.TypeFor[time.Time](), defaults: []string{"2024-02-29T12:00:00Z"}},
	{goType: reflect.TypeFor[[]byte](), defaults: []string{"YQ=="}},
	{goType: reflect.TypeFor[json.Number](), defaults: []string{"3"}, bounds: []string{"minimum=1"}, isQuotable: true},
	{goType: reflect.TypeFor[netip.Addr](), defaults: []string{"10.0.0.1"}},
	{goType: reflect.TypeFor[netip.Prefix](), defaults: []string{"10.0.0.0/8"}},
	{goType: reflect.TypeFor[runtime.RawExtension]()},
	{goType: reflect.TypeFor[any]()},
}

var thirdPartyLeaves = []leafType{
	{goType: reflect.TypeFor[corev1.VolumeMount]()},
	{goType: reflect.TypeFor[corev1.ContainerPort]()},
	{goType: reflect.TypeFor[corev1.SecretKeySelector]()},
	{goType: reflect.TypeFor[corev1.ResourceRequirements]()},
	{goType: reflect.TypeFor[corev1.HTTPGetAction]()},
	{goType: reflect.TypeFor[metav1.Condition]()},
	{goType: reflect.TypeFor[metav1.LabelSelector]()},
}
