// Package testkind has the kind on which this project tests OpenAPI documents and
// the clients that are generated from them.
package testkind

import (
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/crd"
)

type spec struct {
	Doc struct{} `json:"-" description:"What is asked for." cel:"!has(self.replicas) || self.replicas < 100"`

	Image    string                     `json:"image" jsonschema:"minLength=1,selectable" description:"Image to run."`
	Replicas *int32                     `json:"replicas,omitempty" jsonschema:"minimum=0,default=1,scale=spec"`
	Mode     string                     `json:"mode,omitempty" jsonschema:"enum=merge;Merge;a:b"`
	Ratio    *float64                   `json:"ratio,omitempty" jsonschema:"exclusiveMinimum=0,maximum=1"`
	Timeout  *metav1.Duration           `json:"timeout,omitempty"`
	Limit    *limit                     `json:"limit,omitempty" description:"An optional limit."`
	Ports    []intstr.IntOrString       `json:"ports,omitempty"`
	Tags     []string                   `json:"tags,omitempty" jsonschema:"uniqueItems"`
	Zones    map[string]limit           `json:"zones,omitempty"`
	Extra    map[string]any             `json:"extra,omitempty"`
	Manifest *unstructured.Unstructured `json:"manifest,omitempty"`
	Template *corev1.PodTemplateSpec    `json:"template,omitempty"`
}

type limit struct {
	Max   int32               `json:"max"`
	Surge *intstr.IntOrString `json:"surge,omitempty"`
}

type status struct {
	Replicas   int32              `json:"replicas,omitempty" jsonschema:"scale=status"`
	Conditions []metav1.Condition `json:"conditions,omitempty" jsonschema:"listType=map,listMapKey=type"`
}

// NewGadgetCRD returns the CRD of that kind in example.com, at one version.
func NewGadgetCRD(version string) *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(
		crd.For[spec, status](
			crd.GVK{Group: "example.com", Version: version, Kind: "Gadget"},
			crd.Options{Description: "Gadget is for tests."},
		),
	)
}
