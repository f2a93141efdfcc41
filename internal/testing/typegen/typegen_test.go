package typegen

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var widgetGVK = crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

func newKindWithField(field *structField) *Kind {
	spec := &valueType{kind: reflect.Struct, fields: []*structField{field}}
	return &Kind{root: &valueType{kind: reflect.Struct, fields: []*structField{{name: "spec", value: spec}}}}
}

func formatKinds(features []Feature) string {
	var text strings.Builder
	for seed := range uint64(100) {
		text.WriteString(GenerateKind(seed, features).String())
	}
	return text.String()
}

func TestGenerateKind_UsesEachFeatureOnlyIfEnabled(t *testing.T) {
	withAllFeatures := formatKinds(AllFeatures)
	assert.Equal(t, formatKinds(AllFeatures), withAllFeatures)
	for i, feature := range AllFeatures {
		if formatKinds(slices.Concat(AllFeatures[:i], AllFeatures[i+1:])) == withAllFeatures {
			t.Errorf("the feature %s has no effect", feature)
		}
	}
	if text := formatKinds(nil); strings.Contains(text, "jsonschema") {
		t.Errorf("expected no keywords without features, got:\n%.500s", text)
	}
}

func TestDeriveWithFixes_EditsCopyOfKind(t *testing.T) {
	kind := newKindWithField(&structField{
		name: "f1", options: []string{"omitempty"}, value: &valueType{leaf: reflect.TypeFor[bool](), keywords: []string{"default=true"}},
	})
	_, fixed, fixErr := kind.DeriveWithFixes(widgetGVK)
	if fixErr != nil {
		t.Fatal(fixErr)
	}
	assert.Contains(t, fixed.String(), "F1 *bool")
	assert.Contains(t, kind.String(), "F1 bool")
}

func TestDeriveWithFixes_AddsOverrideForThirdPartyField(t *testing.T) {
	selector := &valueType{leaf: reflect.TypeFor[metav1.LabelSelector]()}
	selectors := &valueType{kind: reflect.Slice, element: selector, keywords: []string{"immutable"}}
	_, fixed, fixErr := newKindWithField(&structField{name: "f1", value: selectors}).DeriveWithFixes(widgetGVK)
	if fixErr != nil {
		t.Fatal(fixErr)
	}
	assert.Contains(t, fixed.String(), "v1.LabelSelector.MatchExpressions has the override [maxItems=3")
}

func TestDeriveWithFixes_LimitsCollectionOfBoundedQuantities(t *testing.T) {
	quantity := &valueType{leaf: reflect.TypeFor[resource.Quantity](), keywords: []string{"maximum=1Gi"}}
	for kind, expected := range map[reflect.Kind]string{reflect.Slice: "maxItems=3", reflect.Map: "maxProperties=3"} {
		field := &structField{name: "f1", value: &valueType{kind: kind, element: quantity}}
		_, fixed, fixErr := newKindWithField(field).DeriveWithFixes(widgetGVK)
		if fixErr != nil {
			t.Fatal(fixErr)
		}
		assert.Contains(t, fixed.String(), expected)
	}
}

func TestDeriveWithFixes_ReportsUnknownFix(t *testing.T) {
	kind := newKindWithField(&structField{name: "f1", value: &valueType{leaf: reflect.TypeFor[int32](), keywords: []string{"minimun=1"}}})
	_, _, fixErr := kind.DeriveWithFixes(widgetGVK)
	if fixErr == nil {
		t.Fatal("expected an error for a misspelled keyword")
	}
	assert.Contains(t, fixErr.Error(), "the fix is missing, unknown or without effect", "minimun")
}

func TestShrink_KeepsOnlyFailingField(t *testing.T) {
	isFailing := func(kind *Kind) bool { return strings.Contains(kind.String(), "immutable") }
	shrunkCount := 0
	for seed := range uint64(30) {
		kind := GenerateKind(seed, AllFeatures)
		if !isFailing(kind) {
			continue
		}
		shrunkCount++
		if text := kind.Shrink(isFailing).String(); strings.Count(text, "json:") > 2 || strings.Count(text, "jsonschema:") != 1 {
			t.Errorf("seed %d: expected at most one field in the spec, and one keyword, got %s", seed, text)
		}
	}
	if shrunkCount == 0 {
		t.Error("no generated kind has an immutable field")
	}
}
