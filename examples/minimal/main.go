// Command minimal is the program in the README. It prints the CRD of a Widget.
package main

import (
	"log"
	"os"

	"github.com/crdreflect/crdreflect/crd"
)

// WidgetSpec is the desired state of a Widget.
type WidgetSpec struct {
	Image string `json:"image" jsonschema:"minLength=1" description:"Image to run."`
	Tier  string `json:"tier,omitempty" jsonschema:"enum=Basic;Premium,default=Basic"`
}

func main() {
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}
	def := crd.Must(crd.For[WidgetSpec, crd.None](gvk, crd.Options{}))
	if err := crd.Write(os.Stdout, def); err != nil {
		log.Fatal(err)
	}
}
