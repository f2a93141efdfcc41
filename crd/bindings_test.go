package crd_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestTagBindings_SetColumnsAndSelectableFields(t *testing.T) {
	type spec struct {
		Since  *metav1.Time `json:"since,omitempty" jsonschema:"column=Since"`
		Dotted bool         `json:"a.b" jsonschema:"column=Dotted"`
		Ports  []struct {
			Port int `json:"port" jsonschema:"column=Port"`
		} `json:"ports"`
		Pools map[string]struct {
			Load float64 `json:"load" jsonschema:"column=Load"`
		} `json:"pools"`
		Zone string `json:"zone" jsonschema:"selectable"`
	}
	opts := crd.Options{SelectableFields: []apiextensionsv1.SelectableField{{JSONPath: ".spec.zone"}}}
	version := buildCRD[spec](t, opts).Spec.Versions[0]
	assert.MatchesYAML(t, version.AdditionalPrinterColumns, `
- {name: Since, type: date, jsonPath: .spec.since}
- {name: Dotted, type: boolean, jsonPath: '.spec.a\.b'}
- {name: Port, type: integer, jsonPath: '.spec.ports[*].port'}
- {name: Load, type: number, jsonPath: '.spec.pools.*.load'}
- {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
`)
	assert.MatchesYAML(t, version.SelectableFields, `[{jsonPath: .spec.zone}]`)
	assert.Equal(t, version.Subresources, nil)
}

func TestTagBindings_ReportsEveryInvalidTag(t *testing.T) {
	type spec struct {
		A int `json:"a" jsonschema:"scale=spec,column=X"`
		B int `json:"b" jsonschema:"scale=spec,column=X"`
		C []struct {
			D string `json:"d" jsonschema:"selectable"`
		} `json:"c"`
	}
	assert.ErrorContains(t, getBuildError[spec](crd.Options{}),
		"(spec.b): column=X is already set on spec.a",
		"(spec.b): scale=spec is already set on spec.a",
		"(spec.c[*].d): selectable requires a field outside lists",
		"(spec.a): the scale subresource requires both scale=spec and scale=status")
}

func TestOptionsSelectableFields_RejectsUnknownField(t *testing.T) {
	opts := crd.Options{SelectableFields: []apiextensionsv1.SelectableField{{JSONPath: ".spec.zone"}}}
	assert.ErrorContains(t, getBuildError[fooSpec](opts), `Options.SelectableFields[0]: path .spec.zone selects the unknown field "zone"`)
}
