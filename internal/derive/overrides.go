package derive

import (
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
)

// Override changes the schema of a type or of one field.
type Override struct {
	target overrideTarget
	tag    string
	// schema is nil unless it replaces the schema of the type.
	schema     *apiextensionsv1.JSONSchemaProps
	omitsField bool
}

// overrideTarget is a type or, if fieldName is set, one of its fields.
type overrideTarget struct {
	goType    reflect.Type
	fieldName string
}

// NewTagOverride adds a struct tag to t or, if fieldName is set, to that field of t.
func NewTagOverride(t reflect.Type, fieldName, tag string) Override {
	return Override{target: overrideTarget{goType: t, fieldName: fieldName}, tag: tag}
}

// NewSchemaOverride declares the schema of t.
func NewSchemaOverride(t reflect.Type, schema *apiextensionsv1.JSONSchemaProps) Override {
	return Override{target: overrideTarget{goType: t}, schema: schema.DeepCopy()}
}

// addOverride validates and stores Options.Overrides[index].
func (w *walker) addOverride(index int, override Override) {
	target := override.target
	if target.goType == nil {
		w.reportError(nil, "", diagnostic.New(
			fmt.Sprintf("schema.Options.Overrides[%d] is the zero value", index),
			"create it with OverrideType, OverrideField, OmitField or ReplaceType"))
		return
	}
	target.goType = dereferenceType(target.goType)
	if override.schema != nil {
		w.schemaOverrides[target.goType] = override.schema
		return
	}
	if override.omitsField {
		w.addOmitOverride(target)
		return
	}
	if err := target.validateFieldName(); err != nil {
		w.reportError(target.goType, "", err)
		return
	}
	uses, errs := keyword.ParseTag(override.tag, diagnostic.FromOption)
	if len(uses) == 0 && len(errs) == 0 {
		w.reportError(target.goType, target.fieldName, diagnostic.New(
			fmt.Sprintf("the override %#q has no crdreflect tags", override.tag),
			"write it as a struct tag, such as `jsonschema:\"minimum=1\"`"))
	}
	w.reportKeywordErrors(target.goType, target.fieldName, errs)
	w.tagOverrides[target] = keyword.MergeUses(w.tagOverrides[target], uses)
}

// getOverrideKeywords returns the keywords of the tag overrides of t or, if fieldName is
// set, of that field of t.
func (w *walker) getOverrideKeywords(t reflect.Type, fieldName string) []keyword.Use {
	return w.tagOverrides[overrideTarget{goType: t, fieldName: fieldName}]
}

func (target overrideTarget) validateFieldName() *diagnostic.Error {
	if target.fieldName == "" {
		return nil
	}
	names := listExportedFieldNames(target.goType)
	if slices.Contains(names, target.fieldName) {
		return nil
	}
	return diagnostic.New(
		fmt.Sprintf("an override names the field %q, which the type does not have", target.fieldName),
		diagnostic.SuggestName(target.fieldName, names, "use the Go name of a field"))
}

func listExportedFieldNames(t reflect.Type) []string {
	if t.Kind() != reflect.Struct {
		return nil
	}
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() {
			names = append(names, field.Name)
		}
	}
	return names
}
