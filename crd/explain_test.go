package crd_test

import (
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestFor_ServerErrorsNameGoFields(t *testing.T) {
	type spec struct {
		Hosts []string `json:"hosts" cel:"self.all(h, h.matches('^[a-z.]+$'))"`
		Typo  int      `json:"typo" cel:"slef > 0"`
		Low   *int     `json:"low" jsonschema:"minimum=5,default=1"`
		Tag   int      `json:"tag" jsonschema:"minimun=1"`
		Items []struct {
			ID int `json:"id" cel:"self == oldSelf"`
		} `json:"items" jsonschema:"maxItems=3"`
	}
	err := getBuildError[spec](crd.Options{})
	assert.ErrorContains(t, err,
		`crd_test.spec.Tag (spec.tag): unknown keyword "minimun"`,
		"crd_test.spec.Hosts (spec.hosts): the API server rejects the rule `self.all(h, h.matches('^[a-z.]+$'))`: estimated rule cost",
		"; add maxItems to spec.hosts, maxLength to spec.hosts[*]",
		"crd_test.spec.Typo (spec.typo): the API server rejects the rule `slef > 0`: compilation failed",
		"crd_test.spec.Low (spec.low): the API server rejects default 1: should be greater than or equal to 5; make the default",
		"(spec.items[*].id): the API server rejects the rule `self == oldSelf`",
		"give each enclosing list listType=map")
	_, wrapsSchemaError := errors.AsType[*schema.Error](err)
	assert.Equal(t, wrapsSchemaError, true)
	_, wrapsFieldError := errors.AsType[*field.Error](err)
	assert.Equal(t, wrapsFieldError, true)
}

func TestFor_SuggestsUncheckedKeysForCostlyKeyGuard(t *testing.T) {
	type guarded struct {
		List []map[int32]string `json:"list"`
	}
	type unchecked struct {
		List []map[int32]string `json:"list" jsonschema:"items.uncheckedKeys"`
		Map  map[int32]string   `json:"map"`
	}
	assert.ErrorContains(t, getBuildError[guarded](crd.Options{}), "maxProperties to spec.list[*]", "uncheckedKeys")
	assert.NoError(t, getBuildError[unchecked](crd.Options{}))
}
