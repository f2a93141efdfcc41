package crdtest_test

import (
	"fmt"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/object"
)

type ServerSpec struct {
	Image    string `json:"image" jsonschema:"minLength=1,immutable"`
	Replicas *int32 `json:"replicas,omitempty" jsonschema:"minimum=0,default=1"`
}

var serverGVK = crd.GVK{Group: "example.com", Version: "v1", Kind: "Server"}

func Example() {
	t := new(testing.T) // In a test, use its own t.

	def := crd.Must(crd.For[ServerSpec, crd.None](serverGVK, crd.Options{}))
	checker := crdtest.New(t, def)

	checker.Rejects(t, `spec: {image: nginx, replicas: -1}`, "spec.replicas")
	checker.Update(t, `spec: {image: a}`, `spec: {image: b}`).Rejected(t, "immutable")

	stored := checker.Accepts(t, `spec: {image: nginx}`).Object
	fmt.Println(stored.Object["spec"]) // map[image:nginx replicas:1]

	fmt.Println("failed:", t.Failed())
	// Output:
	// map[image:nginx replicas:1]
	// failed: false
}

func ExampleNode() {
	t := new(testing.T) // In a test, use its own t.
	def := crd.Must(crd.For[ServerSpec, crd.None](serverGVK, crd.Options{}))

	replicas := crdtest.Node(t, def, "spec.replicas")
	fmt.Println(replicas.Type, *replicas.Minimum)
	// Output: integer 0
}

func ExampleGolden() {
	t := new(testing.T) // In a test, use its own t.
	def := crd.Must(crd.For[ServerSpec, crd.None](serverGVK, crd.Options{}))

	crdtest.Golden(t, "testdata/servers.yaml", def)
}

func ExampleRoundTrip() {
	t := new(testing.T) // In a test, use its own t.
	def := crd.Must(crd.For[ServerSpec, crd.None](serverGVK, crd.Options{}))

	crdtest.RoundTrip[object.Of[ServerSpec, crd.None]](t, def, crdtest.RoundTripOptions{})
	fmt.Println("failed:", t.Failed())
	// Output: failed: false
}
