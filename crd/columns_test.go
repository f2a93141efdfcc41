package crd_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type columnSpec struct {
	Name   string             `json:"name" jsonschema:"column=Name"`
	Counts map[string]int     `json:"counts"`
	Loads  []float64          `json:"loads"`
	Config map[string]any     `json:"config"`
	Checks []metav1.Condition `json:"checks"`
}

func newColumnOptions(name, columnType, jsonPath string) crd.Options {
	column := apiextensionsv1.CustomResourceColumnDefinition{Name: name, Type: columnType, JSONPath: jsonPath}
	return crd.Options{AdditionalPrinterColumns: []apiextensionsv1.CustomResourceColumnDefinition{column}}
}

func TestOptionColumn_InfersTypeAndReplacesTagColumn(t *testing.T) {
	for jsonPath, expectedType := range map[string]string{
		".spec.counts.anyKey":  "integer",
		".spec.loads[0]":       "number",
		".spec.config.a.b[1]":  "string",
		".metadata.generation": "integer",
		`.spec.checks[?(@.type=="Ready")].lastTransitionTime`: "date",
	} {
		columns := buildCRD[columnSpec](t, newColumnOptions("Name", "", jsonPath)).Spec.Versions[0].AdditionalPrinterColumns
		assert.Equal(t, columns[0], apiextensionsv1.CustomResourceColumnDefinition{Name: "Name", Type: expectedType, JSONPath: jsonPath})
		assert.Equal(t, len(columns), 2)
	}
}

func TestOptionColumn_RejectsInvalidPathOrType(t *testing.T) {
	for jsonPath, expected := range map[string]string{
		".spec.nme":     `column "A": path .spec.nme selects the unknown field "nme"; did you mean "name"?`,
		".metadata.nam": `unknown field "nam"`,
		".spec.loads.x": `unknown field "x"; use JSON names`,
		".spec.name[0]": "indexes a value of type string, which is not a list",
		"spec[":         `column "A": "spec[" is not a JSONPath`,
		".spec.name":    `column "A" has type integer but .spec.name has type string, so the column would be blank; use type string`,
	} {
		assert.ErrorContains(t, getBuildError[columnSpec](newColumnOptions("A", "integer", jsonPath)), expected)
	}
}
