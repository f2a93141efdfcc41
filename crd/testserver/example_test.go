package testserver_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/testserver"
)

var widgetGVK = crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

func ExampleNew() {
	t := new(testing.T) // In a test, use its own t.
	def := crd.Must(crd.For[crd.None, crd.None](widgetGVK, crd.Options{}))

	server := testserver.New(t)
	if _, err := install.Apply(t.Context(), server.Config, install.Options{}, def); err != nil {
		t.Fatal(err)
	}
}

func ExampleStart() {
	server, err := testserver.Start()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer func() { _ = server.Stop() }()

	def := crd.Must(crd.For[crd.None, crd.None](widgetGVK, crd.Options{}))
	results, err := install.Apply(context.Background(), server.Config, install.Options{}, def)
	fmt.Println(results[0].Name, results[0].Action, err)
	// Output: widgets.example.com created <nil>
}
