package keyword_test

import (
	"testing"
	"time"
)

type count int64

func TestBounds_TightenThoseOfTheType(t *testing.T) {
	opts := newTypeOverride[count]("minimum=0,maximum=10,multipleOf=4")
	checkSchemaWith[count](t, opts, "minimum=-5,maximum=8,multipleOf=6",
		`{type: integer, format: int64, minimum: 0, maximum: 8, multipleOf: 12}`)
	checkSchemaWith[count](t, opts, "exclusiveMaximum=true",
		`{type: integer, format: int64, minimum: 0, maximum: 10, exclusiveMaximum: true, multipleOf: 4}`)
}

func TestBounds_ParseDurations(t *testing.T) {
	checkSchema[time.Duration](t, "minimum=1us", `{type: integer, format: int64, minimum: 1000}`)
}

func TestBounds_RejectInvalidValues(t *testing.T) {
	checkError[int](t, "minimum=5,maximum=2", "minimum 5 and maximum 2")
	checkError[int](t, "exclusiveMinimum=1,exclusiveMaximum=2", "minimum 1 (exclusive) and maximum 2 (exclusive)")
	checkError[float64](t, "minimum=1,exclusiveMaximum=1", "no value satisfies")
	checkError[uint8](t, "minimum=256", "widen the Go type")
	checkError[int](t, "exclusiveMinimum=true", "requires a minimum")
	checkError[int](t, "minimum=0.5", "has a fraction")
	checkError[float64](t, "maximum=Inf", `maximum must be a finite number, got "Inf"`)
	checkError[int](t, "multipleOf=0", "multipleOf must be greater than 0, got 0")
}
