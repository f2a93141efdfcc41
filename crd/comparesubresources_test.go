package crd_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestCompare_AddedStatusSubresourceIsDestructiveIfStatusExists(t *testing.T) {
	withSubresource := buildVersion[fooSpec]("v1")
	withStatus := withSubresource.DeepCopy()
	withStatus.Spec.Versions[0].Subresources = nil
	withoutStatus := withStatus.DeepCopy()
	delete(withoutStatus.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties, "status")

	assert.Equal(t, getMaxSeverity(crd.Compare(withStatus, withSubresource)), crd.Destructive)
	assert.Equal(t, getMaxSeverity(crd.Compare(withoutStatus, withSubresource)), crd.Safe)
}

func TestCompare_RemovedStatusSubresourceIsDestructiveOnlyIfStatusExists(t *testing.T) {
	withSubresource := buildVersion[fooSpec]("v1")
	delete(withSubresource.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties, "status")
	withoutSubresource := withSubresource.DeepCopy()
	withoutSubresource.Spec.Versions[0].Subresources = nil
	assert.Equal(t, getMaxSeverity(crd.Compare(withSubresource, withoutSubresource)), crd.Breaking)
}

func copyWithScale(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	scaled := def.DeepCopy()
	scaled.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{
		Scale: &apiextensionsv1.CustomResourceSubresourceScale{SpecReplicasPath: ".spec.replicas", StatusReplicasPath: ".status.replicas"},
	}
	return scaled
}

func TestCompare_NullableFieldIsBreakingAtScalePath(t *testing.T) {
	for name, expected := range map[string]crd.Severity{"replicas": crd.Breaking, "other": crd.Safe} {
		serveWithScale := func(isNullable bool) *servedSchema {
			served := serveSchema(t, jsonObject{"type": "object", "properties": jsonObject{
				name: jsonObject{"type": "integer", "nullable": isNullable},
			}})
			served.def = copyWithScale(served.def)
			served.validator = assert.Must(crd.NewValidator(served.def, ""))(t)
			served.addObjects(t, []any{jsonObject{name: nil}})
			return served
		}
		changes := newSoundnessChecker(t).checkChange(serveWithScale(false), serveWithScale(true))
		assert.Equal(t, getMaxSeverity(changes), expected)
	}
}

func TestCompare_AddedScaleSubresourceIsSafeOnlyIfObjectsStayValid(t *testing.T) {
	for _, replicas := range parseJSONList(`[
		{"type": "integer", "minimum": 0, "maximum": 100},
		{"type": "integer", "minimum": 0, "format": "int32"},
		{"type": "integer", "minimum": 0, "maximum": 100, "nullable": true},
		{"type": "integer", "minimum": 0},
		{"type": "integer", "format": "int32"},
		{"x-kubernetes-int-or-string": true, "minimum": 0, "maximum": 100}]`) {
		from := serveSchema(t, jsonObject{"type": "object", "properties": jsonObject{"replicas": replicas}})
		// Older servers do not enforce the format int32.
		oldest := crd.ValidationOptions{KubernetesVersion: "1.31"}
		from.validator = assert.Must(crd.NewValidatorWithOptions(from.def, "", oldest))(t)
		for _, value := range listSpecs(nil, replicas.(jsonObject), 0) {
			from.addObjects(t, []any{jsonObject{"replicas": value}})
		}
		scaled := copyWithScale(from.def)
		validator := assert.Must(crd.NewValidatorWithOptions(scaled, "", oldest))(t)
		expected := crd.Safe
		for _, object := range from.objects {
			if len(validator.ValidateStored(t.Context(), object).Errors) > 0 {
				expected = crd.Breaking
			}
		}
		if actual := crd.Compare(from.def, scaled); getMaxSeverity(actual) != expected {
			t.Errorf("%v: expected %s, got %v", replicas, expected, actual)
		}
	}
}
