package derive

import (
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/memo"
)

// parseStructLevelTags returns the keywords that apply to structType itself: those of its
// exported struct{} fields with json:"-", and those of its blank fields.
func (w *walker) parseStructLevelTags(structType reflect.Type) []keyword.Use {
	if k8smarkers.CoversPackage(structType.PkgPath()) {
		return nil
	}
	var uses []keyword.Use
	for _, field := range listStructLevelFields(structType) {
		fieldUses := w.parseTag(structType, field.Name, field.Tag)
		if field.Name == "_" && len(fieldUses) > 0 {
			w.checkBlankField(structType, field.Tag)
		}
		uses = append(uses, fieldUses...)
	}
	return uses
}

var listStructLevelFields = memo.Memoize(func(structType reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for field := range structType.Fields() {
		if field.Name == "_" || isRuleField(&field) {
			fields = append(fields, field)
		}
	}
	return fields
})

func isRuleField(field *reflect.StructField) bool {
	return field.Type == reflect.TypeFor[struct{}]() && field.IsExported() && field.Tag.Get("json") == "-"
}

// checkBlankField reports a blank field that runtime.DefaultUnstructuredConverter would try
// to set. The converter does not look inside a type that has its own codec, such as object.Of.
func (w *walker) checkBlankField(structType reflect.Type, tag reflect.StructTag) {
	if w.kindType == nil || w.kindType.PkgPath() == objectPackage || hasJSONCodec(w.kindType) || hasJSONCodec(structType) {
		return
	}
	if _, hasJSONTag := tag.Lookup("json"); !hasJSONTag {
		tag = `json:"-" ` + tag
	}
	err := diagnostic.New(
		"runtime.DefaultUnstructuredConverter panics on a blank field, and so do CreateOrPatch and the fake client",
		fmt.Sprintf("give the field an exported name and omit it from JSON: Rules struct{} `%s`", tag))
	w.reportKeywordError(structType, "_", err, diagnostic.FromTag)
}

func hasJSONCodec(t reflect.Type) bool {
	methods := findMarshalers(t)
	return methods.marshalJSON && methods.unmarshalJSON
}
