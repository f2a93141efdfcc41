package keyword_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"
)

func TestType_DeclaresOrNarrowsTheType(t *testing.T) {
	checkSchema[customJSON](t, "type=object", `{type: object, x-kubernetes-preserve-unknown-fields: true}`)
	checkSchema[customJSON](t, "type=array", `{type: array, items: {nullable: true, x-kubernetes-preserve-unknown-fields: true}}`)
	checkSchema[intstr.IntOrString](t, "type=string", `{type: string}`)
	checkSchema[float64](t, "type=integer", `{type: integer}`)
}

func TestType_RejectsContradictions(t *testing.T) {
	checkError[string](t, "type=integer", "type=integer contradicts the Go type, which is encoded as a string")
	checkError[any](t, "type=strng", `did you mean "string"?`)
	checkError[string](t, "intOrString", "use intstr.IntOrString")
	checkError[any](t, "oneof_type=string;boolean", "a CRD cannot express oneof_type=string;boolean")
	checkError[any](t, "preserveUnknownFields=false", "prune the whole value")
	checkError[string](t, "enum=a,nullable", "nullable contradicts enum")
}
