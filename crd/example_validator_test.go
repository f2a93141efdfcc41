package crd_test

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
)

func ExampleNewValidator() {
	type QueueSpec struct {
		Workers int32 `json:"workers" jsonschema:"minimum=1"`
	}
	def := crd.Must(crd.For[QueueSpec, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: "Queue"}, crd.Options{}))
	ctx := context.Background()

	validator, err := crd.NewValidator(def, "v1")
	if err != nil {
		panic(err)
	}
	result := validator.ValidateCreate(ctx, &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1",
		"kind":       "Queue",
		"metadata":   map[string]any{"name": "mail"},
		"spec":       map[string]any{"workers": 0, "typo": true},
	}})
	fmt.Println(result.Pruned)
	fmt.Println(result.Errors.ToAggregate())
	// Output:
	// [spec.typo]
	// spec.workers: Invalid value: 0: spec.workers in body should be greater than or equal to 1
}
