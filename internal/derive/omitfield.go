package derive

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/node"
)

// NewOmitOverride leaves the field fieldName of t out of the schema.
func NewOmitOverride(t reflect.Type, fieldName string) Override {
	return Override{target: overrideTarget{goType: t, fieldName: fieldName}, omitsField: true}
}

func (w *walker) addOmitOverride(target overrideTarget) {
	var names []string
	if target.goType.Kind() == reflect.Struct {
		for _, field := range w.resolveFields(target.goType).Written {
			names = append(names, field.GoName)
		}
	}
	if !slices.Contains(names, target.fieldName) {
		w.reportError(target.goType, "", diagnostic.New(
			fmt.Sprintf("schema.OmitField names %q, which is not a field with a JSON key", target.fieldName),
			diagnostic.SuggestName(target.fieldName, names, "use the Go name of a field")))
		return
	}
	w.omittedFields = append(w.omittedFields, target)
}

// isOmittedField reports whether an override omits a field that parentType declares or promotes.
func (w *walker) isOmittedField(parentType reflect.Type, field *jsonfield.Field) bool {
	return slices.ContainsFunc(w.omittedFields, func(target overrideTarget) bool {
		return target.fieldName == field.GoName && (target.goType == field.DeclaringType || target.goType == parentType)
	})
}

// buildPlaceholderProperty returns a property that accepts only what Go writes for the unset
// field. Without it, server-side apply and strict field validation would reject every object
// that Go writes. It reports false if Go omits the unset field, which then needs no property.
func (w *walker) buildPlaceholderProperty(field *jsonfield.Field) (node.Property, bool) {
	zero, isWritten, err := jsonfield.NewCodec(field).EncodeZero()
	if err != nil {
		cause := fmt.Sprintf("schema.OmitField names a field that Go cannot encode: %v", err)
		w.reportError(field.DeclaringType, field.GoName, diagnostic.New(cause, ""))
	}
	if !isWritten {
		return node.Property{}, false
	}
	property := newProperty(field)
	property.Field = field
	property.IsThirdParty = true
	property.IsPlaceholder = true
	property.Node = node.NewFreeForm(nil)
	property.Description = "Not supported. Leave this field unset."
	property.HasVerbatimDescription = true
	if zero == nil {
		// The server does not apply "not" to a null.
		property.Nullable = node.True
		property.AddNot(apiextensionsv1.JSONSchemaProps{})
		return property, true
	}
	encoded, _ := json.Marshal(zero) // It was decoded from JSON.
	property.Enum = []string{string(encoded)}
	property.AlwaysWritten = !field.ViaPointer
	return property, true
}
