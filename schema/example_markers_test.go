package schema_test

import (
	"bytes"
	"embed"
	"fmt"
	"log"
	"reflect"

	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/schema"
	"github.com/crdreflect/crdreflect/schema/internal/fixture/shared"
)

//go:embed *.go
var sourceFiles embed.FS

type WorkerSpec struct {
	// Replicas is the number of workers.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	// +kubebuilder:default=3
	Replicas int32 `json:"replicas,omitempty"`
}

func ExampleEmbedded() {
	opts := schema.Options{Sources: []schema.Source{schema.Embedded[WorkerSpec](sourceFiles)}}
	specSchema, err := schema.For[WorkerSpec](opts)
	if err != nil {
		log.Fatal(err)
	}
	text, err := yaml.Marshal(specSchema)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// properties:
	//   replicas:
	//     default: 3
	//     description: Replicas is the number of workers.
	//     format: int32
	//     maximum: 10
	//     minimum: 1
	//     type: integer
	// type: object
}

type LoggerSpec struct {
	Options shared.Options `json:"options"`
}

func ExampleWriteSnapshot() {
	// In a program that go generate runs, with a file as the output:
	var output bytes.Buffer
	err := schema.WriteSnapshot(&output, schema.Options{}, reflect.TypeFor[shared.Options]())
	if err != nil {
		log.Fatal(err)
	}
	snapshot := output.Bytes()

	// In the operator, with that file embedded as snapshot:
	sources := []schema.Source{schema.Embedded[LoggerSpec](sourceFiles), schema.Snapshot(snapshot)}
	specSchema, err := schema.For[LoggerSpec](schema.Options{Sources: sources})
	if err != nil {
		log.Fatal(err)
	}
	level := specSchema.Properties["options"].Properties["level"]
	fmt.Println(level.Description, *level.Maximum)
	// Output: Level is the log verbosity. 9
}
