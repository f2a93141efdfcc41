// Package typegen generates random Go types for a kind, and applies to them the fixes that
// derivation errors suggest.
package typegen

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Kind describes the root struct of a kind.
type Kind struct {
	// root has the field spec, and may have the field status.
	root *valueType
	// overrides has the keywords that fixes have added to third-party fields.
	overrides map[overrideKey][]string
}

// valueType describes a leaf, a struct, or a pointer, slice, array or map with an element.
type valueType struct {
	kind    reflect.Kind
	leaf    reflect.Type
	element *valueType
	fields  []*structField
	// keywords are entries of the jsonschema tag that apply to this value. A pointer has none.
	keywords []string
}

type structField struct {
	// name is the JSON name. The Go name is the same in upper case.
	name  string
	value *valueType
	// options are those of the json tag, and keywords those that apply to the field and not to its value.
	options, keywords []string
	// isEmbedded is set for a struct, or a pointer to one, whose fields are promoted.
	isEmbedded bool
}

const arrayLength = 2

// BuildType returns the Go type of a whole object.
func (k *Kind) BuildType() reflect.Type {
	// reflect.StructOf cannot embed two types that have methods.
	identityFields := []reflect.StructField{
		{Name: "APIVersion", Type: reflect.TypeFor[string](), Tag: `json:"apiVersion,omitempty"`},
		{Name: "Kind", Type: reflect.TypeFor[string](), Tag: `json:"kind,omitempty"`},
		{Name: "Metadata", Type: reflect.TypeFor[metav1.ObjectMeta](), Tag: `json:"metadata"`},
	}
	return reflect.StructOf(slices.Concat(identityFields, k.root.buildFields()))
}

func (v *valueType) buildType() reflect.Type {
	switch v.kind {
	case reflect.Struct:
		return reflect.StructOf(v.buildFields())
	case reflect.Pointer:
		return reflect.PointerTo(v.element.buildType())
	case reflect.Slice:
		return reflect.SliceOf(v.element.buildType())
	case reflect.Array:
		return reflect.ArrayOf(arrayLength, v.element.buildType())
	case reflect.Map:
		return reflect.MapOf(reflect.TypeFor[string](), v.element.buildType())
	}
	return v.leaf
}

func (v *valueType) buildFields() []reflect.StructField {
	var fields []reflect.StructField
	for _, field := range v.fields {
		fields = append(fields, reflect.StructField{
			Name: strings.ToUpper(field.name), Type: field.value.buildType(), Tag: field.buildTag(), Anonymous: field.isEmbedded,
		})
	}
	return fields
}

func (f *structField) buildTag() reflect.StructTag {
	if f.isEmbedded {
		return `json:",inline"`
	}
	tag := "json:" + strconv.Quote(strings.Join(slices.Concat([]string{f.name}, f.options), ","))
	keywords := slices.Clone(f.keywords)
	prefix := ""
	for value := f.value; value != nil; value = value.element {
		for _, keyword := range value.keywords {
			keywords = append(keywords, prefix+keyword)
		}
		switch value.kind {
		case reflect.Slice, reflect.Array:
			prefix += "items."
		case reflect.Map:
			prefix += "values."
		}
	}
	if len(keywords) > 0 {
		tag += " jsonschema:" + strconv.Quote(strings.Join(keywords, ","))
	}
	return reflect.StructTag(tag)
}

// String returns the spec and the status as Go source.
func (k *Kind) String() string { return k.root.formatSource("") + k.formatOverrides() }

func (v *valueType) formatSource(indent string) string {
	switch v.kind {
	case reflect.Struct:
		var fields strings.Builder
		for _, field := range v.fields {
			fieldType := field.value.formatSource(indent + "\t")
			fmt.Fprintf(&fields, "%s\t%s %s `%s`\n", indent, strings.ToUpper(field.name), fieldType, field.buildTag())
		}
		return "struct {\n" + fields.String() + indent + "}"
	case reflect.Pointer:
		return "*" + v.element.formatSource(indent)
	case reflect.Slice:
		return "[]" + v.element.formatSource(indent)
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", arrayLength, v.element.formatSource(indent))
	case reflect.Map:
		return "map[string]" + v.element.formatSource(indent)
	}
	return v.leaf.String()
}

func (v *valueType) cloneTree() *valueType {
	if v == nil {
		return nil
	}
	cloned := &valueType{kind: v.kind, leaf: v.leaf, element: v.element.cloneTree(), keywords: slices.Clone(v.keywords)}
	for _, field := range v.fields {
		cloned.fields = append(cloned.fields, &structField{
			name: field.name, value: field.value.cloneTree(), options: slices.Clone(field.options), keywords: slices.Clone(field.keywords),
			isEmbedded: field.isEmbedded,
		})
	}
	return cloned
}

// dereferencePointer returns the type that a pointer points to, and any other type unchanged.
func (v *valueType) dereferencePointer() *valueType {
	if v.kind == reflect.Pointer {
		return v.element
	}
	return v
}

// visitValues calls visit for v and its descendants in pre-order.
func (v *valueType) visitValues(visit func(*valueType)) {
	visit(v)
	if v.element != nil {
		v.element.visitValues(visit)
	}
	for _, field := range v.fields {
		field.value.visitValues(visit)
	}
}

// listPromotedFields returns the fields of a struct that have a JSON key, promoted ones included.
func (v *valueType) listPromotedFields() []*structField {
	var fields []*structField
	for _, field := range v.fields {
		if field.isEmbedded {
			fields = append(fields, field.value.dereferencePointer().listPromotedFields()...)
		} else {
			fields = append(fields, field)
		}
	}
	return fields
}
