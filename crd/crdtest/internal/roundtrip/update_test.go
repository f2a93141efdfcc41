package roundtrip

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestCheck_NamesFieldThatBreaksEnclosingTransitionRule(t *testing.T) {
	type mount struct {
		Path     string `json:"path" jsonschema:"maxLength=64"`
		ReadOnly bool   `json:"readOnly,omitempty"`
	}
	type spec struct {
		Mounts []mount `json:"mounts" jsonschema:"maxItems=4" cel:"self == oldSelf" celMessage:"mounts are frozen"`
	}
	assert.Contains(t, checkSpec[spec](t),
		"spec.mounts[*].readOnly: Go omits the stored value false, and the server rejects the update: spec.mounts: ",
		"mounts are frozen\n\tobject: "+`{"spec":{"mounts":[{"path":"","readOnly":false}]}}`)
}

func TestCheck_ReportsRejectedStatusUpdate(t *testing.T) {
	type status struct {
		Capacity resource.Quantity `json:"capacity" cel:"self == oldSelf"`
	}
	assert.Contains(t, checkTypes[crd.None, crd.None, status](t, crd.Options{}, Options{}),
		`status.capacity: Go rewrites 0 as "0", and the server rejects the update`)
}

func TestCheck_ReportsZeroValueThatSchemaRejects(t *testing.T) {
	type tls struct {
		Secret string `json:"secret" jsonschema:"minLength=1"`
	}
	type schemaSpec struct {
		TLS *tls `json:"tls,omitempty" jsonschema:"nullable=false"`
	}
	type spec struct {
		TLS tls `json:"tls,omitempty"`
	}
	assert.Contains(t, checkTypes[schemaSpec, spec, crd.None](t, crd.Options{}, Options{}),
		`spec.tls: Go writes {"secret":""} for the absent field, and the server rejects the update: spec.tls.secret`,
		`object: {"spec":{}}`)
}

func TestCheck_PassesForRuleOnTwoRespelledFields(t *testing.T) {
	type spec struct {
		Sizes struct {
			Request resource.Quantity `json:"request"`
			Limit   resource.Quantity `json:"limit"`
		} `json:"sizes" cel:"self.request == self.limit"`
	}
	assert.Equal(t, checkSpec[spec](t), "")
}

func TestCheck_PassesIfZeroStatusIsOmitted(t *testing.T) {
	type state struct {
		Ready bool `json:"ready"`
	}
	assert.Equal(t, checkTypes[state, state, state](t, crd.Options{}, Options{}), "")
}

func TestCheck_ReportsRuleThatRejectsUnchangedValue(t *testing.T) {
	type spec struct {
		Revisions map[string]struct {
			Number int32 `json:"number" cel:"self > oldSelf"`
		} `json:"revisions" jsonschema:"maxProperties=4"`
	}
	assert.Contains(t, checkSpec[spec](t), "spec.revisions[*].number: the server rejects an update that only adds a finalizer")
}
