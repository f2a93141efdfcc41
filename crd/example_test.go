package crd_test

import (
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/schema"
)

func ExampleFor() {
	type WidgetSpec struct {
		Image    string `json:"image" jsonschema:"minLength=1,immutable" description:"Image to run."`
		Replicas *int32 `json:"replicas,omitempty" jsonschema:"minimum=0,default=1,column=Replicas"`
	}
	type WidgetStatus struct {
		Ready bool `json:"ready,omitempty"`
	}
	def, err := crd.For[WidgetSpec, WidgetStatus](
		crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"},
		crd.Options{ShortNames: []string{"wg"}},
	)
	fmt.Println(def.Name, err)
	// Output: widgets.example.com <nil>
}

func ExampleFor_errors() {
	type Spec struct {
		Size int  `json:"size" jsonschema:"minimun=1"`
		Port *int `json:"port" jsonschema:"maximum=65535,default=80000"`
	}
	_, err := crd.For[Spec, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}, crd.Options{})
	fmt.Println(err)
	// Output:
	// crd_test.Spec.Size (spec.size): unknown keyword "minimun"; did you mean "minimum"?
	// crd_test.Spec.Port (spec.port): the API server rejects default 80000: should be less than or equal to 65535; make the default satisfy the field's own constraints
}

func ExampleFor_kubernetesVersion() {
	type Spec struct {
		Version string `json:"version" jsonschema:"maxLength=32" cel:"isSemver(self)"`
	}
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}
	_, err := crd.For[Spec, crd.None](gvk, crd.Options{KubernetesVersion: "1.31"})
	fmt.Println(schema.ListErrors(err)[0].Fix)
	// Output: the rule needs Kubernetes 1.34, and the CRD is validated for 1.31; rewrite it, or raise KubernetesVersion
}

func ExampleForType() {
	type Widget struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata,omitempty"`

		Size int `json:"size"`
	}
	// The kind defaults to the name of the type.
	def, err := crd.ForType(reflect.TypeFor[Widget](), crd.GVK{Group: "example.com", Version: "v1"}, crd.Options{})
	fmt.Println(def.Name, err)
	// Output: widgets.example.com <nil>
}

func ExampleCompare() {
	type Before struct {
		Size int    `json:"size" jsonschema:"maximum=10"`
		Zone string `json:"zone,omitempty"`
	}
	type After struct {
		Size int `json:"size" jsonschema:"maximum=20"`
	}
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}
	before := crd.Must(crd.For[Before, crd.None](gvk, crd.Options{}))
	after := crd.Must(crd.For[After, crd.None](gvk, crd.Options{}))
	for _, change := range crd.Compare(before, after) {
		fmt.Println(change)
	}
	// Output:
	// Safe: v1 spec.size: maximum loosens from 10 to 20
	// Destructive: v1 spec.zone: the field is removed
}

func ExampleMerge() {
	type Spec struct {
		Size int `json:"size"`
	}
	v1beta1 := crd.GVK{Group: "example.com", Version: "v1beta1", Kind: "Widget"}
	v1 := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}
	def, err := crd.Merge(crd.MergeOptions{StorageVersion: "v1"},
		crd.Must(crd.For[Spec, crd.None](v1beta1, crd.Options{Deprecated: true})),
		crd.Must(crd.For[Spec, crd.None](v1, crd.Options{})),
	)
	fmt.Println(def.Spec.Versions[0].Name, def.Spec.Versions[1].Name, err)
	// Output: v1 v1beta1 <nil>
}
