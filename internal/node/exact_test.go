package node_test

import (
	"encoding/json"
	"math"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// checkAcceptance validates value with the library that the API server uses.
func checkAcceptance(t *testing.T, n *node.Node, value any, expected bool) {
	t.Helper()
	emitted := node.Emit(n, node.EmitOptions{Exact: true})
	err := validate.AgainstSchema(convertSchema(t, emitted), value, strfmt.Default)
	if (err == nil) != expected {
		t.Errorf("%v, value %v: expected acceptance to be %v, got error %v", assert.ToJSONValue(t, emitted), value, expected, err)
	}
}

func convertSchema(t *testing.T, emitted *apiextensionsv1.JSONSchemaProps) *spec.Schema {
	var converted spec.Schema
	assert.NoError(t, converted.UnmarshalJSON(assert.Must(json.Marshal(emitted))(t)))
	return &converted
}

func TestEmit_ExactKeywordsMatchArithmetic(t *testing.T) {
	for quarters := -12; quarters <= 12; quarters++ {
		number := float64(quarters) / 4
		var value any = number
		if quarters%4 == 0 {
			value = int64(number) // The server decodes a whole number as an integer.
		}
		for _, limit := range []float64{-1.5, -1, -0.5, 0.5, 1, 1.5} {
			for _, isExclusive := range []bool{false, true} {
				bound := node.Bound{Value: limit, Set: true, Exclusive: isExclusive}
				meetsLimit := number == limit && !isExclusive
				checkAcceptance(t, &node.Node{Type: node.Number, Minimum: bound}, value, number > limit || meetsLimit)
				checkAcceptance(t, &node.Node{Type: node.Number, Maximum: bound}, value, number < limit || meetsLimit)
			}
		}
		for _, factor := range []float64{0.5, 1.5, 2.5} {
			checkAcceptance(t, &node.Node{Type: node.Number, MultipleOf: factor}, value, math.Mod(number, factor) == 0)
		}
	}
}

func TestEmit_ExactMaximumMayExceedInt64(t *testing.T) {
	maximum := node.NewInclusiveBound(1e19)
	checkAcceptance(t, &node.Node{Type: node.Integer, Maximum: maximum}, int64(7), true)
	checkAcceptance(t, &node.Node{Type: node.Number, Maximum: maximum}, int64(7), true)
	checkAcceptance(t, &node.Node{Type: node.Number, Maximum: maximum}, 2e19, false)
}

func TestEmit_ExactFormatRejectsList(t *testing.T) {
	date := &node.Node{Type: node.String, Format: "date"}
	checkAcceptance(t, date, "2024-01-02", true)
	checkAcceptance(t, date, []any{int64(1)}, false)
}
