package typegen

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/schemapath"
	"github.com/crdreflect/crdreflect/schema"
)

// overridableType is a third-party struct that a generated type can contain.
type overridableType struct {
	goType        reflect.Type
	overrideField func(field, tag string) schema.Override
}

func newOverridableType[T any]() overridableType {
	return overridableType{goType: reflect.TypeFor[T](), overrideField: schema.OverrideField[T]}
}

var overridableTypes = []overridableType{
	newOverridableType[corev1.VolumeMount](),
	newOverridableType[corev1.ContainerPort](),
	newOverridableType[corev1.SecretKeySelector](),
	newOverridableType[corev1.LocalObjectReference](),
	newOverridableType[corev1.ResourceRequirements](),
	newOverridableType[corev1.ResourceClaim](),
	newOverridableType[corev1.HTTPGetAction](),
	newOverridableType[corev1.HTTPHeader](),
	newOverridableType[metav1.Condition](),
	newOverridableType[metav1.LabelSelector](),
	newOverridableType[metav1.LabelSelectorRequirement](),
}

// overrideKey identifies a field of overridableTypes[typeIndex].
type overrideKey struct {
	typeIndex int
	fieldName string
}

// addOverride adds keyword to a field of a third-party type. path leads to the field, or to its elements.
func (k *Kind) addOverride(typeName, fieldName, path, keyword string) {
	typeIndex := slices.IndexFunc(overridableTypes, func(candidate overridableType) bool { return candidate.goType.String() == typeName })
	if typeIndex < 0 {
		return
	}
	field, found := overridableTypes[typeIndex].goType.FieldByName(fieldName)
	switch {
	case !found:
		return
	case !strings.HasSuffix(path, schemapath.ElementStep):
	case field.Type.Kind() == reflect.Map:
		keyword = "values." + keyword
	default:
		keyword = "items." + keyword
	}
	if k.overrides == nil {
		k.overrides = map[overrideKey][]string{}
	}
	key := overrideKey{typeIndex: typeIndex, fieldName: fieldName}
	k.overrides[key] = addEntry(slices.Clip(k.overrides[key]), keyword)
}

func (k *Kind) buildOverrides() []schema.Override {
	var overrides []schema.Override
	for key, keywords := range k.overrides {
		tag := fmt.Sprintf("jsonschema:%q", strings.Join(keywords, ","))
		overrides = append(overrides, overridableTypes[key.typeIndex].overrideField(key.fieldName, tag))
	}
	return overrides
}

func (k *Kind) formatOverrides() string {
	var lines []string
	for key, keywords := range k.overrides {
		lines = append(lines, fmt.Sprintf("\n// %s.%s has the override %v", overridableTypes[key.typeIndex].goType, key.fieldName, keywords))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func (k *Kind) cloneTree() *Kind {
	return &Kind{root: k.root.cloneTree(), overrides: maps.Clone(k.overrides)}
}
