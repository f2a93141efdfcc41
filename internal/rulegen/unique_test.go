package rulegen_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// checkUniquePairs checks lists of two generated items: an accepted one survives a write-back, and
// one whose items are valid and differ for Go is accepted. It returns the number of rejected lists.
func checkUniquePairs(t *testing.T, random *rand.Rand, item shape, keywords string) (rejectedCount int) {
	for _, keyword := range item.keywords {
		keywords += ",items." + keyword
	}
	specType := newStruct(reflect.SliceOf(item.goType), `json:"f" jsonschema:"maxItems=8,`+keywords+`"`)
	def, err := buildDefinition(specType, crd.Options{})
	if err != nil {
		// Some generated structs cannot be written back for other reasons.
		if strings.Contains(err.Error(), "listType") {
			t.Errorf("%v: %v", specType, err)
		}
		return 0
	}
	kind := &testKind{specType: specType, def: def, backend: newBackend(t, def)}
	for range 40 {
		first := &choices{random: random}
		left, right := item.generate(first), item.generate(first.mutateChoice())
		leftSpec, leftErr := kind.createObject(t, `{"f":[`+left+`]}`)
		rightSpec, rightErr := kind.createObject(t, `{"f":[`+right+`]}`)
		if leftErr != nil || rightErr != nil {
			continue
		}
		spec := `{"f":[` + left + `,` + right + `]}`
		if _, err := kind.createObject(t, spec); err == nil {
			kind.checkWriteBack(t, spec)
			continue
		}
		rejectedCount++
		if !kind.isSameInGo(t, leftSpec, rightSpec) {
			t.Errorf("expected %s to be accepted for %v", spec, specType)
		}
	}
	return rejectedCount
}

func TestUniqueItems_AreComparedAsGoDoes(t *testing.T) {
	for i, leaf := range leaves {
		t.Run(fmt.Sprint("leaf ", i), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(i), 2))
			options := ""
			if leaf.isQuoted {
				options = ",string"
			}
			item := shape{
				goType:   newStruct(leaf.goType, `json:"key`+options+`" jsonschema:"required"`),
				generate: func(c *choices) string { return `{"key":` + leaf.generate(c) + `}` },
			}
			if checkUniquePairs(t, random, item, "listType=set") == 0 {
				t.Error("expected a generated list with duplicates")
			}
			if assert.Must(schema.ForType(leaf.goType, schema.Options{}))(t).XPreserveUnknownFields == nil {
				checkUniquePairs(t, random, item, "listType=map,listMapKey=key")
			}
			if !leaf.isQuoted {
				checkUniquePairs(t, random, leaf, "listType=set")
			}
		})
	}
	for seed := range *typeCount / 2 {
		t.Run(fmt.Sprint("struct ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 3))
			checkUniquePairs(t, random, generateStruct(random, 2), "listType=set")
		})
	}
}

func TestUniqueItems_FitTheBudgetAtTheLimit(t *testing.T) {
	const keywords = "listType=set,maxItems=64"
	for format, specType := range map[string]reflect.Type{
		`"%dm"`:                      newSpecType[[]metav1.Duration]("", keywords),
		`"%d000Mi"`:                  newSpecType[[]resource.Quantity]("", keywords),
		`%d.1`:                       newSpecType[[]float32]("", keywords),
		`"2001:db8:1:2:3:4:5:%d"`:    newSpecType[[]net.IP]("", keywords),
		`"2001:db8:1:2:3:4:5:%d/64"`: newSpecType[[]netip.Prefix]("", keywords),
		`{"key":"k%d","operator":"Equal","value":"a","effect":"NoExecute","tolerationSeconds":1}`: newSpecType[[]corev1.Toleration]("", keywords),
	} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			items := make([]string, 64)
			for i := range items {
				items[i] = fmt.Sprintf(format, i)
			}
			newTestKind(t, specType, crd.Options{}).checkWriteBack(t, `{"f":[`+strings.Join(items, ",")+`]}`)
		})
	}
}

func TestUniqueItems_NeedMaxItemsOnlyForARule(t *testing.T) {
	for _, keywords := range []string{"listType=set", "uniqueItems,maxItems=65"} {
		assert.ErrorContains(t, getBuildError(newSpecType[[]metav1.Duration]("", keywords)), "spec.f", "set maxItems to at most 64")
	}
	for _, specType := range []reflect.Type{
		newSpecType[[]metav1.Duration]("", "listType=atomic"),
		newSpecType[[]string]("", "listType=set"),
		newSpecType[[][]byte]("", "listType=set"),
		newSpecType[[]namespacedItem]("", "listType=set"),
		newSpecType[[]corev1.LocalObjectReference]("", "listType=set"),
		newSpecType[[]corev1.Container]("", "listType=map,listMapKey=name"),
	} {
		assert.Equal(t, newTestKind(t, specType, crd.Options{}).getSpecSchema().Properties["f"].XValidations, nil)
	}
}

func TestUniqueItems_WarnInThirdPartyField(t *testing.T) {
	var warnings []error
	_, err := schema.For[corev1.PodSpec](schema.Options{
		Overrides: []schema.Override{schema.OverrideField[corev1.PodSpec]("Tolerations", `jsonschema:"listType=set"`)},
		Warn:      func(warning error) { warnings = append(warnings, warning) },
	})
	assert.NoError(t, err)
	assert.Equal(t, len(warnings), 1)
	assert.ErrorContains(t, warnings[0], `schema.OverrideField[v1.PodSpec]("Tolerations"`, "listType=atomic")
}

func TestUniqueItems_OverrideMakesMapListAtomic(t *testing.T) {
	type window struct {
		Length metav1.Duration `json:"length"`
	}
	type windows struct {
		Items []window `json:"items" jsonschema:"listType=map,listMapKey=length"`
	}
	_, err := schema.For[windows](schema.Options{})
	assert.ErrorContains(t, err, "listType=map accepts items that differ only in spelling")
	overrides := []schema.Override{schema.OverrideField[windows]("Items", `jsonschema:"listType=atomic"`)}
	assert.Must(schema.For[windows](schema.Options{Overrides: overrides}))(t)
}
