package dump_test

import (
	"fmt"
	"os"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/dump"
)

func ExampleSet_Run() {
	type WidgetSpec struct {
		Image string `json:"image"`
	}
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

	var set dump.Set
	set.Add(crd.For[WidgetSpec, crd.None](gvk, crd.Options{}))
	exitCode := set.Run([]string{"-out", "crds", "-check"}, os.Stdout, os.Stdout)
	fmt.Println("exit code:", exitCode)
	// Output:
	// crds/example.com_widgets.yaml is missing
	// crds is out of date; rerun without -check, and delete any file reported as obsolete
	// exit code: 1
}

func ExampleSet_AllowLoss() {
	type WidgetSpec struct {
		Image string `json:"image"`
	}
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

	// The operator passes the same slice as install.Options.AllowLoss.
	losses := []crd.Loss{{CRD: "widgets.example.com", Path: "spec.zone"}}

	var set dump.Set
	set.Add(crd.For[WidgetSpec, crd.None](gvk, crd.Options{}))
	set.AllowLoss(losses...)
	set.Run([]string{"-compat", "testdata/released"}, os.Stdout, os.Stdout)
	// Output:
	// widgets.example.com: Destructive: v1 spec.zone: the field is removed (declared loss)
}

func ExampleSet_Run_validate() {
	type WidgetSpec struct {
		Image string `json:"image" jsonschema:"maxLength=64" cel:"!self.endsWith(':latest')" celMessage:"pin a version"`
	}
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

	var set dump.Set
	set.Add(crd.For[WidgetSpec, crd.None](gvk, crd.Options{}))
	set.Run([]string{"-validate", "testdata/samples"}, os.Stdout, os.Stdout)
	// Output:
	// testdata/samples/widget.yaml:6: Widget sample: spec.image: Invalid value: "nginx:latest": pin a version
	// testdata/samples/widget.yaml:7: Widget sample: spec.zone: unknown field
	// invalid objects: 1 of 1
}
