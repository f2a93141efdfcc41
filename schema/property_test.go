package schema_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func pickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// generateStruct uses few names, so that fields collide and shadow each other.
func generateStruct(random *rand.Rand, depth int) reflect.Type {
	var fields []reflect.StructField
	for _, letter := range random.Perm(5)[:1+random.IntN(4)] {
		field := reflect.StructField{
			Name: string(rune('A' + letter)),
			Type: pickRandom(random, reflect.TypeFor[int](), reflect.TypeFor[*string](), reflect.TypeFor[bool]()),
		}
		if depth > 0 && random.IntN(2) == 0 {
			nested := generateStruct(random, depth-1)
			field.Type = pickRandom(random, nested, nested, reflect.PointerTo(nested))
			field.Anonymous = random.IntN(4) > 0
		} else if random.IntN(8) == 0 {
			field.Name = string(rune('a' + letter))
			field.PkgPath = "generated"
		}
		if random.IntN(3) > 0 {
			name := pickRandom(random, "", "", "A", "B", "a", "x y", "-", "é")
			options := pickRandom(random, "", ",", ",omitempty", ",omitzero", ",string")
			field.Tag = reflect.StructTag(fmt.Sprintf(`json:"%s%s"`, name, options))
		}
		fields = append(fields, field)
	}
	return reflect.StructOf(fields)
}

// fillValue sets every exported scalar in value to a non-zero value.
func fillValue(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillValue(value.Elem())
	case reflect.Struct:
		for _, field := range value.Fields() {
			if field.CanSet() {
				fillValue(field)
			}
		}
	case reflect.Int:
		value.SetInt(1)
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.SetString("s")
	}
}

// hasZeroStruct reports whether value contains a zero struct, which omitzero omits.
func hasZeroStruct(value reflect.Value) bool {
	value = reflect.Indirect(value)
	if value.Kind() != reflect.Struct {
		return false
	}
	for _, field := range value.Fields() {
		if hasZeroStruct(field) {
			return true
		}
	}
	return value.IsZero()
}

var schemaTypesByKind = map[reflect.Kind]string{
	reflect.Map: "object", reflect.String: "string", reflect.Bool: "boolean", reflect.Float64: "integer",
}

// describesValue reports whether s has the type and the keys of the JSON value encoded.
func describesValue(s apiextensionsv1.JSONSchemaProps, encoded any, allowsOmittedKeys bool) bool {
	members, _ := encoded.(map[string]any)
	hasEqualKeys := slices.Equal(slices.Sorted(maps.Keys(members)), slices.Sorted(maps.Keys(s.Properties)))
	if s.Type != schemaTypesByKind[reflect.TypeOf(encoded).Kind()] || !hasEqualKeys && !allowsOmittedKeys {
		return false
	}
	for name, member := range members {
		if !describesValue(s.Properties[name], member, allowsOmittedKeys) {
			return false
		}
	}
	return true
}

func TestFor_PropertiesMatchEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		goType := generateStruct(random, 3)
		value := reflect.New(goType)
		fillValue(value.Elem())
		encoded := assert.ToJSONValue(t, value.Interface())
		actual := assert.Must(schema.ForType(goType, schema.Options{}))(t)
		if !describesValue(*actual, encoded, hasZeroStruct(value)) {
			t.Fatalf("%s: encoding/json encodes %v, and the schema is %+v", goType, encoded, actual)
		}
	}
}
