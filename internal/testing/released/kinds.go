// Package released tests that the CRDs of the first release upgrade to today's with no loss.
//
// testdata/first-release.yaml is what that release wrote for [DeriveCRDs]. This file must
// therefore use only its API, and its types must not change.
package released

import (
	"encoding/json"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/schema"
)

type spec struct {
	_ struct{} `jsonschema:"exactlyOneOf=git;image"`

	Git   string `json:"git,omitempty"`
	Image string `json:"image,omitempty"`

	Mode     string      `json:"mode,omitempty" jsonschema:"default=fast"`
	Name     string      `json:"name,omitempty" jsonschema:"required,pattern=^[a-z]+$"`
	Count    int         `json:"count,omitempty,string" jsonschema:"required"`
	Label    string      `json:"label,string"`
	Number   json.Number `json:"number,omitempty"`
	Ratio    float32     `json:"ratio" jsonschema:"exclusiveMinimum=0,exclusiveMaximum=1"`
	Step     float32     `json:"step" jsonschema:"multipleOf=3"`
	Deadline *time.Time  `json:"deadline,omitzero"`

	Retry    retry    `json:"retry,omitempty"`
	Fallback *retry   `json:"fallback,omitempty"`
	Selector selector `json:"selector,omitzero" jsonschema:"minProperties=1,maxProperties=1"`
	Storage  *storage `json:"storage,omitempty"`

	Key       []byte                  `json:"key" cel:"size(self) > 0"`
	Checksum  []byte                  `json:"checksum,omitempty"`
	Routes    map[netip.Prefix]string `json:"routes,omitempty"`
	Shards    map[int32]string        `json:"shards,omitempty"`
	Port      intstr.IntOrString      `json:"port,omitzero"`
	Extension runtime.RawExtension    `json:"extension,omitempty"`

	Tree     *tree          `json:"tree,omitempty" jsonschema:"schemaless"`
	Forest   []tree         `json:"forest,omitempty" jsonschema:"schemaless"`
	Settings map[string]int `json:"settings,omitempty" jsonschema:"schemaless"`
	Size     int8           `json:"size,omitempty" jsonschema:"schemaless"`

	Ports       []corev1.ContainerPort               `json:"ports,omitempty"`
	Claim       corev1.PersistentVolumeClaimTemplate `json:"claim,omitempty"`
	Tolerations []corev1.Toleration                  `json:"tolerations,omitempty"`
}

type retry struct {
	Limit *int32 `json:"limit,omitempty" jsonschema:"default=3"`
}

type selector struct {
	Name  string  `json:"name,omitempty"`
	Index *int    `json:"index,omitempty"`
	Label *string `json:"label"`
}

type storage struct {
	Class    string             `json:"class,omitempty" jsonschema:"immutable,maxLength=63"`
	Shared   bool               `json:"shared,omitempty" jsonschema:"immutable"`
	Size     resource.Quantity  `json:"size" jsonschema:"immutable"`
	Interval *metav1.Duration   `json:"interval,omitempty" jsonschema:"immutable"`
	Mount    corev1.VolumeMount `json:"mount,omitzero"`
}

type tree struct {
	Children []tree `json:"children,omitempty"`
}

type status struct {
	Phase      string             `json:"phase" jsonschema:"enum=Pending;Ready"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type scaffolded struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec struct {
		Image string `json:"image" jsonschema:"minLength=1"`
	} `json:"spec,omitempty"`
	Status status `json:"status,omitempty"`
}

// DeriveCRDs returns CRDs that use the constructs whose schemas have changed since the first release.
func DeriveCRDs() []*apiextensionsv1.CustomResourceDefinition {
	opts := crd.Options{Schema: schema.Options{MaxDescriptionLength: schema.NoDescriptions}}
	return []*apiextensionsv1.CustomResourceDefinition{
		crd.Must(crd.For[spec, status](crd.GVK{Group: "example.com", Version: "v1", Kind: "Generic"}, opts)),
		crd.Must(crd.ForObject[scaffolded](crd.GVK{Group: "example.com", Version: "v1", Kind: "Scaffolded"}, opts)),
	}
}
