package schema_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// The test of each keyword is in internal/keyword. These tests cover how tags combine
// with Go types, and compatibility with invopop/jsonschema.

type keyed struct {
	Name *string `json:"name" jsonschema:"required"`
}

func TestTags_CombineWithTheGoType(t *testing.T) {
	type vlanID int32
	checkSchemas(t, schema.Options{},
		newFieldCase[vlanID](`jsonschema:"minimum=0,maximum=4094"`, `{type: integer, format: int32, minimum: 0, maximum: 4094}`),
		newFieldCase[uint8](`jsonschema:"type=integer,maximum=1000"`, `{type: integer, format: int32, minimum: 0, maximum: 255}`),
		newFieldCase[float64](`jsonschema:"minimum=0.01,maximum=0.99"`, `{type: number, minimum: 0.01, maximum: 0.99, not: {maximum: 0}}`),
		newFieldCase[corev1.ServiceType](`jsonschema:"enum=ClusterIP;LoadBalancer"`, `{type: string, enum: [ClusterIP, LoadBalancer]}`),
		newFieldCase[*bool](`json:"f,omitempty" jsonschema:"default=true"`, `{type: boolean, default: true}`),
		newFieldCase[[]string](`json:"f,omitzero" jsonschema:"uniqueItems,items.maxLength=3,default=[\"a\",\"b\"]"`,
			`{type: array, x-kubernetes-list-type: set, default: [a, b], items: {type: string, maxLength: 3}}`),
		newFieldCase[[]*keyed](`json:"f,omitempty" jsonschema_extras:"x-kubernetes-list-type=map,x-kubernetes-list-map-keys=name"`,
			`{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], `+
				`items: {type: object, required: [name], properties: {name: {type: string}}}}`),
	)
}

func TestTags_RejectConflictsWithTheJSONTag(t *testing.T) {
	checkErrors(t,
		newFieldCase[bool](`json:"audit,omitempty" jsonschema:"default=true"`, "make the field a pointer"),
		newFieldCase[string](`json:"f, omitempty"`, `" omitempty"; did you mean "omitempty"?`),
	)
}

type invalidTags struct {
	A int    `json:"a" jsonschema:"minimun=1"`
	B int    `json:"b" jsonschema:"minLength=1"`
	C int    `json:"c" jsonschema:"minimum=5,maximum=2"`
	D string `json:"d" jsonschema:"pattern=^(a"`
}

func TestFor_ReportsEveryInvalidTag(t *testing.T) {
	err := getSchemaError[struct {
		List []invalidTags `json:"list"`
	}](schema.Options{})
	first, found := errors.AsType[*schema.Error](err)
	if !found || first.Type != reflect.TypeFor[invalidTags]() || first.Field != "A" || first.Path != "list[*].a" {
		t.Fatalf("expected the first error at invalidTags.A, got %#v", first)
	}
	assert.Equal(t, strings.Split(err.Error(), "\n"), []string{
		`schema_test.invalidTags.A (list[*].a): unknown keyword "minimun"; did you mean "minimum"?`,
		"schema_test.invalidTags.B (list[*].b): minLength applies to a string, but the value is an integer; " +
			"remove it, or change the field's type",
		"schema_test.invalidTags.C (list[*].c): no value satisfies both minimum 5 and maximum 2; fix the bounds, or widen the Go type",
		"schema_test.invalidTags.D (list[*].d): pattern `^(a`: error parsing regexp: missing closing ): `^(a`; " +
			"use Go's regexp syntax, as the server does",
	})
}

func TestTags_EscapeFieldNamesInGeneratedRules(t *testing.T) {
	derived := mustDerive[struct {
		AtMostOne struct{} `json:"-" jsonschema:"atMostOneOf=a-b;namespace"`
		Rule      struct{} `json:"-" cel:"true"`
		A         *string  `json:"a-b,omitempty" jsonschema:"immutable"`
		B         *string  `json:"namespace,omitempty"`
	}](t, schema.Options{})
	var actual []string
	for _, rule := range derived.XValidations {
		actual = append(actual, rule.Rule)
	}
	assert.Equal(t, actual, []string{
		"!has(oldSelf.a__dash__b) || has(self.a__dash__b)",
		"true",
		"(has(self.a__dash__b)?1:0)+(has(self.__namespace__)?1:0) <= 1",
	})
}

// reflectWithInvopop returns the schema that invopop/jsonschema gives the field.
func reflectWithInvopop(field fieldCase) *jsonschema.Schema {
	reflector := jsonschema.Reflector{DoNotReference: true}
	return reflector.ReflectFromType(newStructWithField(field.goType, field.tag)).Properties.Value("f")
}

func TestTags_MatchInvopop(t *testing.T) {
	for _, field := range []fieldCase{
		newFieldCase[string](`jsonschema:"minLength=1,maxLength=9,pattern=^a+$,title=T,description=D,default=aa"`, ""),
		newFieldCase[string](`jsonschema:"enum=a,enum=b" jsonschema_description:"Text, with a comma."`, ""),
		newFieldCase[string](`jsonschema:"description=a\\,b"`, ""),
		newFieldCase[int](`jsonschema:"minimum=1,maximum=10,multipleOf=2,default=4"`, ""),
		newFieldCase[int](`jsonschema:"enum=1,enum=2"`, ""),
		newFieldCase[float64](`jsonschema:"minimum=-1.5,maximum=2.5,default=0.5"`, ""),
		newFieldCase[bool](`jsonschema:"default=true"`, ""),
		newFieldCase[[]string](`jsonschema:"minItems=1,maxItems=3,enum=a,enum=b,default=a"`, ""),
		newFieldCase[[]string](`json:"f,omitempty" jsonschema:"pattern=^a,minLength=2"`, ""),
	} {
		actual := assert.Must(schema.ForType(newStructWithField(field.goType, field.tag), schema.Options{}))(t).Properties["f"]
		actual.Format = "" // invopop emits no integer formats.
		assert.Equal(t, assert.ToJSONValue(t, actual), assert.ToJSONValue(t, reflectWithInvopop(field)))
	}
}

func TestTags_DifferFromInvopopAsDocumented(t *testing.T) {
	for _, test := range []struct {
		// invopop has the field, and the schema expected from invopop/jsonschema.
		invopop fieldCase
		// expectedPart is a substring of the schema or the error of this package.
		expectedPart string
	}{
		{newFieldCase[string](`jsonschema:"pattern=^a{1,3}$"`, `{type: string, pattern: "^a{1"}`), `^a{1,3}$`},
		{newFieldCase[string](`jsonschema:"enum=x,y"`, `{type: string, enum: [x]}`), "enum=x;y"},
		{newFieldCase[string](`jsonschema:"minLenth=1"`, `{type: string}`), `did you mean "minLength"?`},
		{newFieldCase[*string](`jsonschema:"nullable"`, `{oneOf: [{type: string}, {type: "null"}]}`), `"nullable":true`},
		{newFieldCase[int](`jsonschema:"exclusiveMaximum=3"`, `{type: integer, exclusiveMaximum: 3}`), `"maximum":3,"exclusiveMaximum":true`},
		{newFieldCase[metav1.Duration]("",
			`{type: object, additionalProperties: false, required: [Duration], properties: {Duration: {type: integer}}}`), `"type":"string"`},
	} {
		assert.MatchesYAML(t, reflectWithInvopop(test.invopop), test.invopop.expected)
		actual, err := schema.ForType(newStructWithField(test.invopop.goType, test.invopop.tag), schema.Options{})
		if err != nil {
			assert.ErrorContains(t, err, test.expectedPart)
			continue
		}
		assert.Contains(t, string(assert.Must(json.Marshal(actual))(t)), test.expectedPart)
	}
}

func FuzzForType_ReturnsJSONOrTypedErrorForAnyTag(f *testing.F) {
	f.Add(`jsonschema:"pattern=^[a,b]{1,3}$,enum='a,b';c\\,d,default={\"a\":[1]}"`)
	f.Add(`cel:"a" celMessage:"b"`)
	f.Add(`jsonschema:"items.values.minimum=1e3,multipleOf=0.1"`)
	f.Add(`jsonschema_extras:"x-kubernetes-validations=[{\"rule\":\"a\"}]"`)
	f.Add(`jsonschema:"listType=map,listMapKey=name,exactlyOneOf=a;b,type=array,schemaless"`)
	fieldTypes := []reflect.Type{
		reflect.TypeFor[string](), reflect.TypeFor[*float32](), reflect.TypeFor[[]keyed](),
		reflect.TypeFor[map[int8][]any](), reflect.TypeFor[customJSON](), reflect.TypeFor[any](),
	}
	f.Fuzz(func(t *testing.T, tag string) {
		for _, fieldType := range fieldTypes {
			derived, err := schema.ForType(newStructWithField(fieldType, tag), schema.Options{})
			if _, isTyped := errors.AsType[*schema.Error](err); err != nil && !isTyped {
				t.Fatalf("expected a *schema.Error, got %v", err)
			}
			if _, err := json.Marshal(derived); err != nil {
				t.Fatalf("the schema cannot be encoded as JSON: %v", err)
			}
		}
	})
}
