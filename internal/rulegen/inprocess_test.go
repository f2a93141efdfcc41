//go:build !cluster

package rulegen_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type validatorBackend struct{ validator *crd.Validator }

func newBackend(t *testing.T, def *apiextensionsv1.CustomResourceDefinition) backend {
	t.Helper()
	return validatorBackend{assert.Must(crd.NewValidator(def, ""))(t)}
}

func (b validatorBackend) validateObject(
	t *testing.T, oldObject, newObject *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	created := b.validator.ValidateCreate(t.Context(), oldObject)
	if len(created.Errors) > 0 {
		return nil, created.Errors.ToAggregate()
	}
	if newObject == nil {
		return created.Object, nil
	}
	created.Object.SetResourceVersion("1")
	newObject.SetResourceVersion("1")
	return created.Object, b.validator.ValidateUpdate(t.Context(), created.Object, newObject).Errors.ToAggregate()
}
