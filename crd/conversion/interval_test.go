package conversion

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestValidInterval_ContainsOnlyValidNumbers(t *testing.T) {
	values := []any{"1", true, 0.5, 1e-300, 1e39, -1e39}
	for _, number := range []int64{0, 1, 2, 3, 9, 10, 11, 1 << 31, 1 << 53, 1<<53 + 1, 1<<63 - 1} {
		values = append(values, number, -number, float64(number), float64(number)+0.5)
	}
	for constraints, isExpected := range map[string]bool{
		``: true, `minimum: 0`: true, `minimum: 1, maximum: 10`: true, `format: int64, maximum: 10`: true,
		`minimum: 0.5`: false, `minimum: 0, exclusiveMinimum: true`: false, `maximum: 10, exclusiveMaximum: true`: false,
		`minimum: 0, maximum: 10, multipleOf: 2`: false, `minimum: 0, maximum: 10, enum: [0, 10]`: false,
		`not: {enum: [3]}`: false, `x-kubernetes-validations: [{rule: "int(self) != 3"}]`: false, `minimum: 3, maximum: 1`: false,
	} {
		for _, schemaType := range []string{"integer", "number"} {
			text := "{type: " + schemaType + ", " + constraints + "}"
			v := newValidator(new(assert.ParseYAML[apiextensionsv1.JSONSchemaProps](t, text)), false)
			if v.interval.exists != isExpected {
				t.Errorf("%s: exists is %t, expected %t", text, v.interval.exists, isExpected)
			}
			for _, decoded := range values {
				if errs := v.listErrors(decoded); v.interval.containsValue(decoded) && len(errs) > 0 {
					t.Errorf("%s: the interval contains %v, which is invalid: %v", text, decoded, errs)
				}
			}
		}
	}
}
