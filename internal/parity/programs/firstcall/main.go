// Command firstcall prints the nanoseconds that the first schema of a process takes.
// Its arguments are crdreflect or invopop, and small or pod.
package main

import (
	"fmt"
	"log"
	"os"
	"reflect"
	"time"

	"github.com/invopop/jsonschema"

	"github.com/crdreflect/crdreflect/internal/parity/specs"
	"github.com/crdreflect/crdreflect/schema"
)

func main() {
	t := reflect.TypeFor[specs.Small]()
	if os.Args[2] == "pod" {
		t = reflect.TypeFor[specs.WithPod]()
	}
	start := time.Now()
	if os.Args[1] == "invopop" {
		(&jsonschema.Reflector{DoNotReference: true}).ReflectFromType(t)
	} else if _, err := schema.ForType(t, schema.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Print(time.Since(start).Nanoseconds())
}
