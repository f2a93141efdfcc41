package conversion_test

import (
	"fmt"
	"log"
	"math"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
)

type AlphaSpec struct {
	Host  string  `json:"host,omitempty"`
	Cores float64 `json:"cores,omitempty"`
	Debug bool    `json:"debug,omitempty"`
}

type Spec struct {
	Endpoint   *Endpoint `json:"endpoint,omitempty"`
	Millicores int64     `json:"millicores,omitempty"`
	Tier       string    `json:"tier"`
}

type Endpoint struct {
	Host string `json:"host,omitempty"`
}

func Example() {
	v1alpha1 := crd.Must(crd.For[AlphaSpec, crd.None](crd.GVK{Group: "example.com", Version: "v1alpha1", Kind: "Meter"}, crd.Options{}))
	v1 := crd.Must(crd.For[Spec, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: "Meter"}, crd.Options{}))
	converter, err := conversion.New(v1, conversion.Spoke{Definition: v1alpha1, Rules: []conversion.Rule{
		conversion.RenameField("spec.host", "spec.endpoint.host"),
		conversion.RemoveField("spec.debug"),
		conversion.AddField("spec.tier", "basic"),
		conversion.ConvertField("spec.cores", "spec.millicores",
			func(cores float64) (int64, error) { return int64(math.Round(cores * 1000)), nil },
			func(millicores int64) (float64, error) { return float64(millicores) / 1000, nil }),
	}})
	if err != nil {
		log.Fatal(err)
	}

	converted, err := converter.ConvertObject(&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1alpha1", "kind": "Meter",
		"spec": map[string]any{"host": "node-1", "cores": 1.23456, "debug": true},
	}}, "v1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(converted.Object["spec"])
	fmt.Println(converted.GetAnnotations()[conversion.Annotation])
	// Output:
	// map[endpoint:map[host:node-1] millicores:1235 tier:basic]
	// {"format":1,"values":[{"version":"v1alpha1","path":"spec.cores","value":1.23456},{"version":"v1alpha1","path":"spec.debug","unpaired":true,"value":true}]}
}
