package jsonfield_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// generateStruct returns a struct with colliding keys that embeds some of embeddable.
// Each of its other fields is an array whose length, taken from nextLength, identifies it.
func generateStruct(random *rand.Rand, embeddable []reflect.Type, nextLength *int) reflect.Type {
	tags := []reflect.StructTag{``, ``, `json:"A"`, `json:"B"`, `json:"a"`, `json:"-"`, `json:"-,"`, `json:",omitempty"`}
	var fields []reflect.StructField
	for _, name := range []string{"A", "B", "C"} {
		if random.IntN(2) == 0 {
			*nextLength++
			fieldType := reflect.ArrayOf(*nextLength, reflect.TypeFor[bool]())
			fields = append(fields, reflect.StructField{Name: name, Type: fieldType, Tag: tags[random.IntN(len(tags))]})
		}
	}
	for _, name := range []string{"X", "Y", "Z"} {
		if len(embeddable) == 0 || random.IntN(3) == 0 {
			continue
		}
		field := reflect.StructField{Name: name, Type: embeddable[random.IntN(len(embeddable))], Anonymous: true}
		if random.IntN(4) == 0 {
			field.Tag = tags[random.IntN(len(tags))]
		}
		fields = append(fields, field)
	}
	return reflect.StructOf(fields)
}

func encodeZeroValue(t *testing.T, valueType reflect.Type) string {
	return string(assert.Must(json.Marshal(reflect.Zero(valueType).Interface()))(t))
}

func TestResolve_MatchesEncodingJSON(t *testing.T) {
	shadowedCount := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var structTypes []reflect.Type
		nextLength := 0
		for range 5 {
			structType := generateStruct(random, structTypes, &nextLength)
			structTypes = append(structTypes, structType)

			var expected map[string]json.RawMessage
			assert.NoError(t, json.Unmarshal([]byte(encodeZeroValue(t, structType)), &expected))
			layout := jsonfield.Resolve(structType, false)
			actual := map[string]json.RawMessage{}
			for _, field := range layout.Written {
				actual[field.Name] = json.RawMessage(encodeZeroValue(t, field.Type))
			}
			if len(layout.Written) != len(expected) || !reflect.DeepEqual(actual, expected) {
				t.Fatalf("seed %d, %v:\nexpected %s\ngot      %s", seed, structType, expected, actual)
			}
			shadowedCount += len(layout.Shadowed)
		}
	}
	if shadowedCount == 0 {
		t.Error("no generated struct has a name conflict")
	}
}

type inner struct {
	Name, Port string
	*outer
}

type outer struct {
	*inner
	Name       string
	Options    struct{ Debug bool } `json:",inline"`
	Ignored    string               `json:"-"`
	unexported string
}

func listGoNames(fields []jsonfield.Field) []string {
	var names []string
	for _, field := range fields {
		names = append(names, field.GoName)
	}
	return names
}

func TestResolve_ClassifiesFieldsOfRecursiveStruct(t *testing.T) {
	layout := jsonfield.Resolve(reflect.TypeOf(outer{unexported: ""}), false)
	assert.Equal(t, listGoNames(layout.Written), []string{"Name", "Options", "Port"})
	assert.Equal(t, listGoNames(layout.Embedded), []string{"inner", "outer"})
	assert.Equal(t, listGoNames(layout.Shadowed), []string{"Name"})
	assert.Equal(t, listGoNames(layout.Skipped), []string{"Ignored", "unexported"})

	port, _ := layout.FindField("Port")
	if !port.ViaPointer || port.Index != 1 || port.DeclaringType != reflect.TypeFor[inner]() {
		t.Errorf("expected field 1 of inner, promoted through a pointer, got %+v", port)
	}
	if _, found := layout.FindField("Ignored"); found {
		t.Error("FindField returned a skipped field")
	}
}

func TestResolve_InlinesNamedField(t *testing.T) {
	layout := jsonfield.Resolve(reflect.TypeFor[outer](), true)
	assert.Equal(t, listGoNames(layout.Written), []string{"Name", "Port", "Debug"})
}
