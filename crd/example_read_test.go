package crd_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/crdreflect/crdreflect/crd"
)

func ExampleRead() {
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}
	def := crd.Must(crd.For[crd.None, crd.None](gvk, crd.Options{}))

	var buffer bytes.Buffer
	if err := crd.Write(&buffer, def); err != nil {
		log.Fatal(err)
	}
	defs, err := crd.Read(&buffer)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(defs[0].Name)
	// Output: widgets.example.com
}
