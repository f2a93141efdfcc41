package writeback_test

import (
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type (
	retryPolicy struct {
		Limit *int `json:"limit,omitempty" jsonschema:"default=3"`
	}
	// poolSize is valid only after defaulting.
	poolSize struct {
		Workers int `json:"workers" jsonschema:"default=4,minimum=1"`
	}
	clientConfig struct {
		Retry retryPolicy `json:"retry,omitzero"`
		Pool  poolSize    `json:"pool"`
	}
)

func TestClose_DefaultsOmittedStructs(t *testing.T) {
	type rejectsDefaults struct {
		Rule struct{} `json:"-" cel:"self.limit > 5"`
		retryPolicy
	}
	type testsPresence struct {
		Rule  struct{}    `json:"-" cel:"!(has(self.retry) && has(self.name))"`
		Retry retryPolicy `json:"retry,omitzero"`
		Name  string      `json:"name,omitempty"`
	}
	type ancestorTestsPresence struct {
		Rule   struct{}     `json:"-" cel:"!has(self.client.retry)"`
		Client clientConfig `json:"client"`
	}
	type union struct {
		Rule  struct{}    `json:"-" jsonschema:"atMostOneOf=retry;name"`
		Retry retryPolicy `json:"retry,omitzero"`
		Name  string      `json:"name,omitempty"`
	}
	for name, c := range map[string]struct {
		specType reflect.Type
		expected string
	}{
		"omitempty":          {newSpecType[retryPolicy](",omitempty", ""), "{f: {limit: 3}}"},
		"omitzero":           {newSpecType[retryPolicy](",omitzero", ""), "{f: {limit: 3}}"},
		"no option":          {newSpecType[retryPolicy]("", ""), "{f: {limit: 3}}"},
		"nested":             {newSpecType[clientConfig](",omitzero", ""), "{f: {retry: {limit: 3}, pool: {workers: 4}}}"},
		"pointer":            {newSpecType[*retryPolicy](",omitempty", ""), "{}"},
		"no inner default":   {newSpecType[optionalFields](",omitzero", ""), "{}"},
		"required field":     {newSpecType[partlyDefaulted](",omitzero", ""), "{}"},
		"rule rejects {}":    {newSpecType[rejectsDefaults](",omitzero", ""), "{}"},
		"rule tests has":     {reflect.TypeFor[testsPresence](), "{}"},
		"ancestor tests has": {reflect.TypeFor[ancestorTestsPresence](), "{client: {pool: {workers: 4}}}"},
		"union member":       {reflect.TypeFor[union](), "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.MatchesYAML(t, deriveKind(t, newRootType(c.specType)).checkWriteBack(t, "{}"), c.expected)
		})
	}
}

func TestClose_DoesNotDefaultRequiredStructOrStatus(t *testing.T) {
	type spec struct {
		Retry retryPolicy `json:"retry" jsonschema:"required"`
		Pool  poolSize    `json:"pool,omitzero"`
	}
	rootRule := apiextensionsv1.ValidationRule{Rule: "!has(self.spec.pool) || self.spec.pool.workers < 9"}
	def := assert.Must(crd.For[spec, clientConfig](testGVK, crd.Options{XValidations: []apiextensionsv1.ValidationRule{rootRule}}))(t)
	for _, path := range []string{"spec", "spec.retry", "spec.pool", "status"} {
		assert.Equal(t, crdtest.Node(t, def, path).Default, nil)
	}
	assert.MatchesYAML(t, crdtest.Node(t, def, "status.retry").Default, "{}")
}

func TestClose_DefaultsWithoutCELInPackageSchema(t *testing.T) {
	actual := assert.Must(schema.For[clientConfig](schema.Options{}))(t)
	assert.MatchesYAML(t, actual.Properties["retry"].Default, "{}")
	assert.MatchesYAML(t, actual.Properties["pool"].Default, "{workers: 4}")
}

func TestClose_ReportsNestedDefaultThatWouldReplaceZero(t *testing.T) {
	type tuning struct {
		Workers int `json:"workers" jsonschema:"default=4"`
	}
	checkErrors(t, map[string]errorCase{
		"omitzero": newOptionCase[tuning](",omitzero", "", "", "remove omitzero", "{workers: 0}"),
	})
}

func TestClose_DoesNotReportItsOwnNestedDefault(t *testing.T) {
	// The field is required, so the nested default has to spell it out.
	type scaling struct {
		Replicas int32 `json:"replicas" jsonschema:"default=5"`
	}
	kind := deriveKind(t, newRootType(newSpecType[scaling](",omitempty", "")))
	assert.MatchesYAML(t, kind.checkWriteBack(t, `{}`), `{f: {replicas: 5}}`)
	assert.MatchesYAML(t, kind.checkWriteBack(t, `{f: {replicas: 0}}`), `{f: {replicas: 0}}`)
}
