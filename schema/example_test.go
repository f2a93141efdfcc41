package schema_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/schema"
)

func ExampleFor() {
	type Spec struct {
		Name string  `json:"name" jsonschema:"minLength=1" description:"What to call it."`
		Info *string `json:"info,omitempty"`
	}
	s, err := schema.For[Spec](schema.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	text, _ := yaml.Marshal(s)
	fmt.Print(string(text))
	// Output:
	// properties:
	//   info:
	//     nullable: true
	//     type: string
	//   name:
	//     description: What to call it.
	//     minLength: 1
	//     type: string
	// required:
	// - name
	// type: object
}

func ExampleOverrideField() {
	s, err := schema.For[corev1.Container](schema.Options{Overrides: []schema.Override{
		schema.OverrideField[corev1.Container]("Image", `jsonschema:"required"`),
	}})
	fmt.Println(s.Required, err)
	// Output: [image name] <nil>
}

func ExampleGoPackages() {
	type Queue struct {
		// Depth is how many jobs may wait.
		// +kubebuilder:validation:Maximum=100
		Depth int32 `json:"depth"`
	}
	s, err := schema.For[Queue](schema.Options{Sources: []schema.Source{schema.GoPackages()}})
	fmt.Println(s.Properties["depth"].Description, *s.Properties["depth"].Maximum, err)
	// Output: Depth is how many jobs may wait. 100 <nil>
}
