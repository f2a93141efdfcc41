package crd_test

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestCompare_BoundSeverities(t *testing.T) {
	checkSeverities(t, []severityCase{
		{"minimum: 1", "minimum: 1, exclusiveMinimum: true", crd.Breaking, crd.Safe},
		{"maxLength: 5", "", crd.Safe, crd.Breaking},
		{"", "minItems: 0", crd.Safe, crd.Safe},
		{"maximum: 1", "maximum: 1, exclusiveMaximum: true", crd.Breaking, crd.Safe},
		{"minimum: 1, exclusiveMinimum: true", "minimum: 2", crd.Breaking, crd.Safe},
		{"", "minimum: 0", crd.Breaking, crd.Safe},
		{"", "maxItems: 0", crd.Breaking, crd.Safe},
		{"", "exclusiveMinimum: true", noChange, noChange},
		{"type: integer, maximum: 100", "type: integer, maximum: 9223372036854775807", crd.Breaking, crd.Breaking},
		{"type: integer, format: int32, maximum: 100", "type: integer, format: int32, maximum: 3000000000", crd.Breaking, crd.Breaking},
		{"type: number, minimum: 1.5", "type: number, minimum: 1.2, exclusiveMinimum: true", crd.Breaking, crd.Breaking},
	})
}

func TestCompare_BoundKinds(t *testing.T) {
	for _, keyword := range []string{"minimum", "minLength", "minItems", "minProperties"} {
		checkChangeKinds(t, []changeKindCase{{keyword + ": 1", keyword + ": 2", crd.BoundTightened, crd.BoundLoosened}})
	}
	for _, keyword := range []string{"maximum", "maxLength", "maxItems", "maxProperties"} {
		checkChangeKinds(t, []changeKindCase{{keyword + ": 2", keyword + ": 1", crd.BoundTightened, crd.BoundLoosened}})
	}
}

func TestCompare_NarrowerGoTypeMayNotDecode(t *testing.T) {
	for _, changes := range [][]crd.Change{
		crd.Compare(buildVersion[valueSpec[int16]]("v1"), buildVersion[valueSpec[uint16]]("v1")),
		crd.Compare(buildVersion[valueSpec[string]]("v1"), buildVersion[valueSpec[metav1.Duration]]("v1")),
	} {
		assert.Equal(t, getMaxSeverity(changes), crd.Breaking)
		assert.Contains(t, fmt.Sprint(changes), "v1 spec.value: ", "stored values may no longer decode")
	}
}
