package keyword_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// customJSON has a codec that declares no schema.
type customJSON struct{ raw json.RawMessage }

func (c customJSON) MarshalJSON() ([]byte, error)     { return json.Marshal(c.raw) }
func (c *customJSON) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &c.raw) }

// port has a required field and an optional one.
type port struct {
	Name     string `json:"name"`
	Protocol string `json:"protocol,omitempty"`
}

// pair has two optional fields.
type pair struct {
	A string `json:"a,omitempty"`
	B string `json:"b,omitempty"`
}

// deriveField returns the schema of an optional field of type T with the given struct tag.
func deriveField[T any](opts schema.Options, tag string) (apiextensionsv1.JSONSchemaProps, error) {
	field := reflect.StructField{Name: "F", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(`json:"f,omitzero" ` + tag)}
	derived, err := schema.ForType(reflect.StructOf([]reflect.StructField{field}), opts)
	if err != nil {
		return apiextensionsv1.JSONSchemaProps{}, err
	}
	return derived.Properties["f"], nil
}

// formatTag returns a jsonschema tag with the given keywords.
func formatTag(keywords string) string { return "jsonschema:" + strconv.Quote(keywords) }

// checkSchema checks the schema that keywords give a field of type T.
func checkSchema[T any](t *testing.T, keywords, expectedYAML string) {
	t.Helper()
	checkSchemaWith[T](t, schema.Options{}, keywords, expectedYAML)
}

func checkSchemaWith[T any](t *testing.T, opts schema.Options, keywords, expectedYAML string) {
	t.Helper()
	t.Run(keywords, func(t *testing.T) {
		assert.MatchesYAML(t, assert.Must(deriveField[T](opts, formatTag(keywords)))(t), expectedYAML)
	})
}

// checkError checks the error that keywords cause on a field of type T.
func checkError[T any](t *testing.T, keywords string, substrings ...string) {
	t.Helper()
	checkTagError[T](t, formatTag(keywords), substrings...)
}

func checkTagError[T any](t *testing.T, tag string, substrings ...string) {
	t.Helper()
	t.Run(fmt.Sprintf("%.80s", tag), func(t *testing.T) {
		_, err := deriveField[T](schema.Options{}, tag)
		assert.ErrorContains(t, err, substrings...)
	})
}

// newTypeOverride returns options that apply keywords to T, as a layer below the field's tag.
func newTypeOverride[T any](keywords string) schema.Options {
	return schema.Options{Overrides: []schema.Override{schema.OverrideType[T](formatTag(keywords))}}
}

// mustApply applies valid uses to n and returns the emitted schema.
func mustApply(t *testing.T, n *node.Node, property *node.Property, compat bool, uses ...keyword.Use) *apiextensionsv1.JSONSchemaProps {
	t.Helper()
	result, diagnostics := keyword.Apply(n, property, uses, compat)
	for _, reported := range diagnostics {
		t.Error(reported.Error)
	}
	return node.Emit(result, node.EmitOptions{})
}

// applyNonEmpty applies the keyword of +k8s:required to n, as the value of a field of type T.
func applyNonEmpty[T any](t *testing.T, n *node.Node, compat bool) *apiextensionsv1.JSONSchemaProps {
	t.Helper()
	property := &node.Property{DeclaringType: reflect.TypeFor[struct{ F T }](), GoName: "F"}
	return mustApply(t, n, property, compat, keyword.NewUse(diagnostic.FromMarker, keyword.NonEmpty))
}

func newStringNode() *node.Node { return node.New(reflect.TypeFor[string](), node.String) }
