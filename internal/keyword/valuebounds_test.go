package keyword_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestValueBounds_TightenThoseOfTheType(t *testing.T) {
	opts := newTypeOverride[resource.Quantity]("minimum=1Gi,maximum=10Gi")
	for keywords, expected := range map[string]string{
		"minimum=1G,maximum=10G":                  "of at least 1Gi and at most 10G",
		"exclusiveMinimum=1024Mi,maximum=10240Mi": "of more than 1024Mi and at most 10Gi",
		"exclusiveMaximum=true":                   "of at least 1Gi and less than 10Gi",
		"minimum=2Gi,exclusiveMinimum=true":       "of more than 2Gi and at most 10Gi",
	} {
		rules := assert.Must(deriveField[*resource.Quantity](opts, formatTag(keywords)))(t).XValidations
		assert.Equal(t, len(rules), 1)
		assert.Equal(t, rules[0].Message, "must be a quantity "+expected)
	}
}

func TestValueBounds_RejectInvalidValues(t *testing.T) {
	checkError[metav1.Duration](t, "minimum=7d", `minimum must be a duration such as 90s or 24h, in the units h, m, s, ms, us or ns, got "7d"`)
	checkError[resource.Quantity](t, "maximum=10GB", `maximum must be a quantity such as 500m or 10Gi, got "10GB"`)
	checkError[resource.Quantity](t, "maximum=1e999999999", "must be a quantity")
	checkError[metav1.Duration](t, "minimum=2h,maximum=90m", "no value satisfies both minimum 2h and maximum 90m")
	checkError[metav1.Duration](t, "minimum=1h,exclusiveMaximum=60m", "no value satisfies")
	checkError[metav1.Duration](t, "exclusiveMinimum=true", "requires a minimum")
	checkError[*resource.Quantity](t, "minimum=1Gi,default=1G", "the default 1G violates the minimum or the maximum")
	checkError[resource.Quantity](t, "multipleOf=2", "has no effect on a quantity")
}
