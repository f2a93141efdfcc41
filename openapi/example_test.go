package openapi_test

import (
	"encoding/json"
	"fmt"
	"log"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/openapi"
)

func buildWidgetCRD() *apiextensionsv1.CustomResourceDefinition {
	type Limit struct {
		Max int `json:"max"`
	}
	type WidgetSpec struct {
		Limit *Limit `json:"limit,omitempty"`
	}
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}
	return crd.Must(crd.For[WidgetSpec, crd.None](gvk, crd.Options{}))
}

func ExampleV3() {
	def := buildWidgetCRD()
	document, err := openapi.V3(openapi.Options{Title: "Widgets", Version: "1.0.0"}, def)
	if err != nil {
		log.Fatal(err)
	}
	limit := document.Components.Schemas["com.example.v1.WidgetSpec"].Properties["limit"]
	fmt.Println(limit.Ref.String())
	// Output: #/components/schemas/com.example.v1.WidgetSpecLimit
}

func ExampleSchema() {
	def := buildWidgetCRD()
	schema, err := openapi.Schema(def, "v1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(schema.Extensions["x-kubernetes-group-version-kind"])
	// Output: [map[group:example.com kind:Widget version:v1]]
}

func ExampleJSONSchema() {
	def := buildWidgetCRD()
	schema, err := openapi.JSONSchema(def, "v1")
	if err != nil {
		log.Fatal(err)
	}
	limit, err := json.Marshal(schema.Properties.Value("spec").Properties.Value("limit"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(limit))
	// Output:
	// {"properties":{"max":{"type":"integer"}},"additionalProperties":false,"required":["max"],"type":["object","null"]}
}

func ExampleJSONSchemaFile() {
	path, err := openapi.JSONSchemaFile(buildWidgetCRD(), "v1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
	// Output: example.com/widget_v1.json
}
