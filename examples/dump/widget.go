package main

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/crd"
)

var (
	widgetKind    = crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}
	widgetOptions = crd.Options{ShortNames: []string{"wg"}, Description: "Widget runs replicas of an image."}
)

// WidgetSpec is what the user asks for.
type WidgetSpec struct {
	Doc struct{} `json:"-" description:"The desired state."`

	Image    string           `json:"image" jsonschema:"minLength=1,column=Image" description:"Image to run."`
	Replicas *int32           `json:"replicas,omitempty" jsonschema:"minimum=0,default=1,scale=spec,column=Replicas" description:"Number of replicas."`
	Tier     Tier             `json:"tier,omitempty" jsonschema:"default=Standard,selectable" description:"Class of service."`
	Timeout  *metav1.Duration `json:"timeout,omitempty" jsonschema:"maximum=1h" description:"How long a replica may take to start."`
	Ports    []Port           `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=name,maxItems=16" description:"Ports to expose."`
	Storage  *Storage         `json:"storage,omitempty" description:"Where a replica keeps its data."`
}

// Tier is a class of service.
type Tier string

// Enum lists the tiers.
func (Tier) Enum() []Tier { return []Tier{"Standard", "Premium"} }

// Port is one exposed port.
type Port struct {
	Name   string              `json:"name" jsonschema:"maxLength=15,pattern=^[a-z][a-z0-9-]*$"`
	Port   uint16              `json:"port" jsonschema:"minimum=1"`
	Target *intstr.IntOrString `json:"target,omitempty" description:"Number or name of the container's port."`
}

// Storage is a new volume or an existing claim.
type Storage struct {
	ExactlyOne struct{} `json:"-" jsonschema:"exactlyOneOf=size;claim"`

	Size  *resource.Quantity           `json:"size,omitempty" description:"Size of a new volume."`
	Claim *corev1.LocalObjectReference `json:"claim,omitempty" jsonschema:"immutable" description:"An existing claim."`
}

// WidgetStatus is what the operator sees.
type WidgetStatus struct {
	Doc struct{} `json:"-" description:"The observed state."`

	Replicas   int32              `json:"replicas,omitempty" jsonschema:"scale=status,column=Ready" description:"Number of ready replicas."`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
