package conversion_test

import (
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func assertFieldSet(t *testing.T, converter *conversion.Converter, from, to, input, expected string) {
	t.Helper()
	fields := &fieldpath.Set{}
	assert.NoError(t, fields.FromJSON(strings.NewReader(input)))
	actual := assert.Must(converter.ConvertFieldSet(fields, from, to))(t)
	assert.Equal(t, string(assert.Must(actual.ToJSON())(t)), expected)
}

func TestConvertFieldSet_MovesPaths(t *testing.T) {
	converter := newMeterConverter(t)
	for _, test := range []struct{ name, spoke, hub string }{
		{"metadata", `{"f:metadata":{"f:labels":{".":{},"f:a":{}}}}`, `{"f:metadata":{"f:labels":{".":{},"f:a":{}}}}`},
		{"moved", `{"f:spec":{".":{},"f:host":{}}}`, `{"f:spec":{".":{},"f:endpoint":{"f:host":{}}}}`},
		{"converted", `{"f:status":{"f:cores":{}}}`, `{"f:status":{"f:millicores":{}}}`},
		{"in a map", `{"f:spec":{"f:zones":{"f:a":{"f:size":{}}}}}`, `{"f:spec":{"f:zones":{"f:a":{"f:replicas":{}}}}}`},
		{"atomic list", `{"f:spec":{"f:steps":{}}}`, `{"f:spec":{"f:steps":{}}}`},
		{
			"renamed key", `{"f:spec":{"f:ports":{"k:{\"id\":\"a\"}":{".":{},"f:id":{},"f:number":{}}}}}`,
			`{"f:spec":{"f:listeners":{"k:{\"name\":\"a\"}":{".":{},"f:name":{},"f:number":{}}}}}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			assertFieldSet(t, converter, "v1", "example.com/v2", test.spoke, test.hub)
			assertFieldSet(t, converter, "v2", "v1", test.hub, test.spoke)
		})
	}
	assertFieldSet(t, converter, "v1", "v2", `{"f:spec":{"f:legacy":{}}}`, `{}`)
	assertFieldSet(t, converter, "v1", "v1alpha1", `{"f:spec":{"f:host":{},"f:ports":{"k:{\"id\":\"a\"}":{"f:id":{}}}}}`,
		`{"f:spec":{"f:address":{},"f:listeners":{}}}`)
	_, err := converter.ConvertFieldSet(fieldpath.NewSet(), "v0", "v2")
	assert.ErrorContains(t, err, `"v0"`)
}

func TestConvertFieldSet_ConvertsKeyValues(t *testing.T) {
	formatInt := func(number int) (string, error) { return strconv.Itoa(number), nil }
	const schema = `
set: {type: array, x-kubernetes-list-type: set, items: {type: TYPE}}
list: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id],
  items: {type: object, required: [id], properties: {id: {type: TYPE}}}}`
	converter := newConverter(t, strings.ReplaceAll(schema, "TYPE", "string"), strings.ReplaceAll(schema, "TYPE", "integer"),
		conversion.ConvertField("set[*]", "set[*]", strconv.Atoi, formatInt),
		conversion.ConvertField("list[*].id", "list[*].id", strconv.Atoi, formatInt))
	assertFieldSet(t, converter, "v1", "v2", `{"f:list":{"k:{\"id\":\"1\"}":{"f:id":{}},"k:{\"id\":\"a\"}":{}},"f:set":{"v:\"2\"":{}}}`,
		`{"f:list":{"k:{\"id\":1}":{"f:id":{}}},"f:set":{"v:2":{}}}`)
}
