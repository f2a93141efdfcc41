package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestFor_LocatesEachUseOfAnInvalidTag(t *testing.T) {
	type first struct {
		A string `json:"a" jsonschema:"minLenght=1"`
	}
	type second struct {
		B string `json:"a" jsonschema:"minLenght=1"`
	}
	_, firstError := schema.For[first](schema.Options{})
	_, secondError := schema.For[second](schema.Options{})
	assert.ErrorContains(t, firstError, "first.A")
	assert.ErrorContains(t, secondError, "second.B")
}

func TestFor_SharesNoMemoryWithParsedTags(t *testing.T) {
	type spec struct {
		Tier  string `json:"tier" jsonschema:"enum=a;b,default=a" cel:"self != ''" celReason:"FieldValueForbidden"`
		Plain string `json:"plain"`
	}
	modified := assert.Must(schema.For[spec](schema.Options{}))(t)
	expected := assert.Must(json.Marshal(modified))(t)
	tier := modified.Properties["tier"]
	tier.Enum[0].Raw[1] = 'x'
	tier.Default.Raw[1] = 'x'
	*tier.XValidations[0].Reason = "x"

	actual := assert.Must(schema.For[spec](schema.Options{}))(t)
	assert.Equal(t, string(assert.Must(json.Marshal(actual))(t)), string(expected))
	assert.Equal(t, len(actual.Properties["plain"].Enum), 0)
}
