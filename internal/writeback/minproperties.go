package writeback

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/node"
)

// guardMinProperties keeps Go from omitting so many properties that object falls below its
// minProperties. It returns the names of those that must reject their omitted values instead.
//
// If one property that Go keeps is enough, object rejects only the values that have none. So
// {labels: {a: b}, annotations: {}}, as templates render it, stays valid.
func guardMinProperties(object *node.Node) (countedNames []string) {
	if object.PropertyCount.Min == 0 {
		return nil
	}
	var omittable []*node.Property
	for i := range object.Properties {
		if property := &object.Properties[i]; !isPresentAfterWriteBack(property) {
			omittable = append(omittable, property)
		}
	}
	neededCount := object.PropertyCount.Min - int64(len(object.Properties)-len(omittable))
	if neededCount <= 0 {
		return nil
	}

	allOmitted := apiextensionsv1.JSONSchemaProps{Properties: map[string]apiextensionsv1.JSONSchemaProps{}}
	needsGuard := false
	for _, property := range omittable {
		if property.Name == "metadata" {
			// The server forbids this name in the properties of a subschema, at any depth.
			countedNames = append(countedNames, property.Name)
			allOmitted.Not = &apiextensionsv1.JSONSchemaProps{Required: []string{property.Name}}
			continue
		}
		values := listAcceptedOmittedValues(property)
		kept, isExpressible := buildKeptValueSchema(property, values)
		if neededCount > 1 || !isExpressible {
			countedNames = append(countedNames, property.Name)
		} else if len(values) > 0 {
			needsGuard = true
		}
		// This matches null too, since the server does not apply "not" to it.
		allOmitted.Properties[property.Name] = apiextensionsv1.JSONSchemaProps{Not: kept}
	}
	if needsGuard {
		object.AddNot(allOmitted)
	}
	return countedNames
}

// isPresentAfterWriteBack reports whether every stored object still has the property after Go has written it.
func isPresentAfterWriteBack(property *node.Property) bool {
	field := property.Field
	keepsNull := field != nil && property.IsNullable() && !field.OmitEmpty && !field.OmitZero && !field.ViaPointer
	return property.Required || property.Default != "" || property.AlwaysWritten || keepsNull
}

// listAcceptedOmittedValues is listOmittedValues without those that a keyword rejects.
func listAcceptedOmittedValues(property *node.Property) []any {
	if property.Field == nil {
		return nil
	}
	var values []any
	for _, value := range listOmittedValues(property) {
		if validateTree(property.Node, value, "", validateKeywords) == nil {
			values = append(values, value)
		}
	}
	return values
}

// buildKeptValueSchema returns a value validation that rejects the non-null omittedValues of
// property. If there is no such schema, it reports false and returns the empty one.
func buildKeptValueSchema(property *node.Property, omittedValues []any) (*apiextensionsv1.JSONSchemaProps, bool) {
	for _, value := range omittedValues {
		if value == nil {
			continue
		}
		kept := &node.Node{Type: property.Type, HasCustomCodec: property.HasCustomCodec, Patterns: property.Patterns}
		if !guard.RejectZero(kept, jsonfield.Indirect(property.Field.Type), value) {
			return &apiextensionsv1.JSONSchemaProps{}, false
		}
		kept.Type = ""
		kept.Patterns = nil
		return node.Emit(kept, node.EmitOptions{}), true
	}
	return &apiextensionsv1.JSONSchemaProps{}, true
}
