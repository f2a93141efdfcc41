package object_test

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/crd/object"
)

type WidgetSpec struct {
	Tags []string `json:"tags,omitempty"`
}

type WidgetStatus struct {
	Ready bool `json:"ready,omitempty"`
}

// Widget is a custom resource.
// +kubebuilder:resource:shortName=wg
type Widget = object.Of[WidgetSpec, WidgetStatus]

type WidgetList = object.List[WidgetSpec, WidgetStatus]

func Example() {
	scheme := runtime.NewScheme()
	gvk := schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}
	if err := object.AddToScheme[WidgetSpec, WidgetStatus](scheme, gvk); err != nil {
		panic(err)
	}
	fmt.Println(scheme.ObjectKinds(&WidgetList{}))

	original := &Widget{Spec: WidgetSpec{Tags: []string{"a"}}}
	copied := original.DeepCopy()
	copied.Spec.Tags[0] = "b"
	fmt.Println(original.Spec.Tags, copied.Spec.Tags)
	// Output:
	// [example.com/v1, Kind=WidgetList] false <nil>
	// [a] [b]
}

func ExampleNewApplyConfiguration() {
	scheme := runtime.NewScheme()
	if err := appsv1.AddToScheme(scheme); err != nil {
		panic(err)
	}
	deployment := &appsv1.Deployment{Namespace: "default", Name: "web"}
	deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: "server", Image: "nginx:2", WorkingDir: "/"}}
	container := &deployment.Spec.Template.Spec.Containers[0]

	configuration, err := object.NewApplyConfiguration(scheme, deployment, &deployment.Spec.Paused, &container.Image)
	if err != nil {
		panic(err)
	}
	request, err := yaml.Marshal(configuration)
	if err != nil {
		panic(err)
	}
	fmt.Print(string(request))
	// Output:
	// apiVersion: apps/v1
	// kind: Deployment
	// metadata:
	//   name: web
	//   namespace: default
	// spec:
	//   paused: false
	//   template:
	//     spec:
	//       containers:
	//       - image: nginx:2
	//         name: server
}

type Gadget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WidgetSpec   `json:"spec"`
	Status WidgetStatus `json:"status,omitzero"`
}

type GadgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Gadget `json:"items"`
}

func (g *Gadget) DeepCopy() *Gadget { return object.DeepCopy(g) }

func (g *Gadget) DeepCopyObject() runtime.Object { return object.DeepCopy(g) }

func (l *GadgetList) DeepCopyObject() runtime.Object { return object.DeepCopy(l) }

func (g *Gadget) IsReady() bool { return g.Status.Ready }

func ExampleDeepCopy() {
	original := &Gadget{Spec: WidgetSpec{Tags: []string{"a"}}}
	copied := original.DeepCopyObject().(*Gadget)
	copied.Spec.Tags[0] = "b"
	fmt.Println(original.Spec.Tags, copied.Spec.Tags)
	// Output: [a] [b]
}
