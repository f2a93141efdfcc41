package crd

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// The cases run the linked server's validation, so they fail if its wording changes.
func TestClassifyServerError_MatchesLinkedServer(t *testing.T) {
	const costlyList = `{type: array, items: {type: string}, x-kubernetes-validations: [%s]}`
	for name, testCase := range map[string]struct {
		group, version, specSchema string
		expected                   []serverErrorKind
	}{
		"default": {specSchema: `{type: integer, minimum: 5, default: 1}`, expected: []serverErrorKind{invalidDefault}},
		"rule cost": {
			specSchema: fmt.Sprintf(costlyList, `{rule: "self.all(a, self.all(b, a == b))"}`),
			expected:   []serverErrorKind{ruleCostExceeded, schemaCostExceeded},
		},
		"message expression cost": {
			specSchema: fmt.Sprintf(costlyList, `{rule: "true", messageExpression: "self.all(a, self.all(b, a == b)) ? 'a' : 'b'"}`),
			expected:   []serverErrorKind{ruleCostExceeded, schemaCostExceeded},
		},
		"oldSelf in an atomic list": {
			specSchema: `{type: array, maxItems: 1, items: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}`,
			expected:   []serverErrorKind{uncorrelatableRule},
		},
		"compilation error that quotes the server's wording": {
			specSchema: `{type: integer, x-kubernetes-validations: [{rule: "cost == 'for entire OpenAPIv3 schema'"}]}`,
			expected:   []serverErrorKind{otherServerError},
		},
		"group":   {group: "nodot", expected: []serverErrorKind{invalidGroupOrPlural, invalidMetadataName}},
		"version": {version: "V1", expected: []serverErrorKind{otherServerError, invalidComputedField}},
	} {
		t.Run(name, func(t *testing.T) {
			def := assert.ParseYAML[*apiextensionsv1.CustomResourceDefinition](t, fmt.Sprintf(`
metadata: {name: widgets.example.com}
spec:
  group: %s
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions: [{name: %s, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}]
`, cmp.Or(testCase.group, "example.com"), cmp.Or(testCase.version, "v1"), cmp.Or(testCase.specSchema, "{type: object}")))
			var actual []serverErrorKind
			for _, err := range assert.Must(runServerValidation(def, kubeversion.GetLinked()))(t) {
				actual = append(actual, err.kind)
			}
			slices.Sort(actual)
			assert.Equal(t, slices.Compact(actual), testCase.expected)
		})
	}
}
