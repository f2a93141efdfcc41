package keyword_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/crd"
)

// These types and the examples' output are snippets of docs/tags.md.

type PoolSpec struct {
	Zone     string `json:"zone" jsonschema:"column=Zone,selectable"`
	Replicas int32  `json:"replicas" jsonschema:"scale=spec"`
}

type PoolStatus struct {
	Replicas int32  `json:"replicas" jsonschema:"scale=status"`
	Selector string `json:"selector" jsonschema:"scale=selector"`

	Conditions []metav1.Condition `json:"conditions,omitempty" jsonschema:"conditionColumn=Ready"`
}

func Example_versionKeywords() {
	def, err := crd.For[PoolSpec, PoolStatus](crd.GVK{Group: "example.com", Version: "v1", Kind: "Pool"}, crd.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	version := def.Spec.Versions[0]
	version.Schema = nil
	text, err := yaml.Marshal(version)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(string(text))
	// Output:
	// additionalPrinterColumns:
	// - jsonPath: .spec.zone
	//   name: Zone
	//   type: string
	// - jsonPath: .status.conditions[?(@.type=="Ready")].status
	//   name: Ready
	//   type: string
	// - jsonPath: .metadata.creationTimestamp
	//   name: Age
	//   type: date
	// name: v1
	// selectableFields:
	// - jsonPath: .spec.zone
	// served: true
	// storage: true
	// subresources:
	//   scale:
	//     labelSelectorPath: .status.selector
	//     specReplicasPath: .spec.replicas
	//     statusReplicasPath: .status.replicas
	//   status: {}
}

// printErrors prints the API server's errors for a spec in YAML.
func printErrors[Spec any](spec string) {
	def, err := crd.For[Spec, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: "Database"}, crd.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	validator, err := crd.NewValidator(def, "v1")
	if err != nil {
		fmt.Println(err)
		return
	}
	var object unstructured.Unstructured
	text := "{apiVersion: example.com/v1, kind: Database, metadata: {name: a}, spec: " + spec + "}"
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		fmt.Println(err)
		return
	}
	var messages []string
	for _, err := range validator.ValidateCreate(context.Background(), &object).Errors {
		messages = append(messages, err.Error())
	}
	slices.Sort(messages)
	fmt.Println(strings.Join(messages, "\n"))
}

func Example_durationsAndQuantities() {
	type Spec struct {
		Interval metav1.Duration   `json:"interval" jsonschema:"minimum=1m,maximum=24h"`
		Size     resource.Quantity `json:"size" jsonschema:"minimum=1Gi"`
	}
	printErrors[Spec](`{interval: 30s, size: 1G}`)
	// Output:
	// spec.interval: Invalid value: "30s": must be a duration of at least 1m and at most 24h, in the units h, m, s, ms, us or ns
	// spec.size: Invalid value: "1G": must be a quantity of at least 1Gi
}

func Example_discriminatedUnion() {
	type Postgres struct{}
	type MySQL struct{}
	type Spec struct {
		Backend  string    `json:"backend" jsonschema:"discriminator"`
		Postgres *Postgres `json:"postgres,omitempty" jsonschema:"unionMember=Postgres"`
		MySQL    *MySQL    `json:"mysql,omitempty" jsonschema:"optionalUnionMember=MySQL"`
	}
	printErrors[Spec](`{backend: Postgres, mysql: {}}`)
	// Output:
	// spec.mysql: Forbidden: may be set only when backend is MySQL
	// spec.postgres: Required value: must be set when backend is Postgres
}
