package keyword

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

var schemaTypes = []string{node.Object, node.Array, node.String, node.Integer, node.Number, node.Boolean}

// isUntyped reports whether a keyword may choose the type: the value is free-form, or
// has a custom codec that declares no schema.
func (t *target) isUntyped() bool {
	return t.Type == "" && !t.IntOrString && (t.Err == nil || t.HasCustomCodec)
}

// clearCodecError turns a custom codec that declares no schema into a free-form value.
func (t *target) clearCodecError() {
	if t.Err != nil && t.HasCustomCodec {
		t.Err = nil
		t.PreserveUnknown = !t.dialect.prunesUntypedValues
	}
}

// inferObjectType makes an untyped value an object, for a keyword that requires one.
func (t *target) inferObjectType() {
	if t.isUntyped() && !t.dialect.skipsObjectInference {
		t.clearCodecError()
		t.Type = node.Object
	}
}

func applySchemaless(t *target, use *Use) *diagnostic.Error {
	if !use.IsEnabled() {
		return nil
	}
	untyped := node.New(t.GoType, "")
	untyped.PreserveUnknown = !t.dialect.prunesUntypedValues
	untyped.WritesNull = t.WritesNull
	untyped.Description = t.Description
	t.Node = untyped
	return nil
}

// isEmptyTypeMarker reports the marker Type="", which users of controller-gen put beside XIntOrString.
func isEmptyTypeMarker(use *Use) bool {
	return use.getText() == "" && use.Origin == diagnostic.FromMarker
}

func checkSchemaType(name string) *diagnostic.Error {
	if slices.Contains(schemaTypes, name) {
		return nil
	}
	fix := diagnostic.SuggestName(name, schemaTypes, "use one of "+strings.Join(schemaTypes, ", "))
	return diagnostic.New(fmt.Sprintf("%q is not a schema type", name), fix)
}

// applyType declares the type of an untyped value, or narrows a number or an int-or-string.
func applyType(t *target, use *Use) *diagnostic.Error {
	if isEmptyTypeMarker(use) {
		return nil
	}
	declared := use.getText()
	if err := checkSchemaType(declared); err != nil {
		return err
	}
	switch {
	case declared == t.Type:
	case t.isUntyped():
		t.clearCodecError()
		t.Type = declared
		t.PreserveUnknown = declared == node.Object
		if declared == node.Array {
			t.Element = newFreeFormElement()
		}
	case t.Err != nil:
		// The Go type has no JSON encoding. That error is reported instead.
	case t.IntOrString && declared == node.String:
		t.narrowIntOrString(declared)
		t.Minimum, t.Maximum = node.Bound{}, node.Bound{}
	case t.IntOrString && declared == node.Integer && !guard.IsQuantity(t.Node):
		t.narrowIntOrString(declared)
	case t.Type == node.Number && declared == node.Integer:
		t.Type = declared
	default:
		cause := fmt.Sprintf("type=%s contradicts the Go type, which is encoded as %s", declared, getNodeTypes(t.Node))
		return diagnostic.New(cause, "remove it, or change the field's type")
	}
	return nil
}

func (t *target) narrowIntOrString(schemaType string) {
	t.Type = schemaType
	t.IntOrString = false
	t.AnyOf = nil
}

func applyIntOrString(t *target, use *Use) *diagnostic.Error {
	if !use.IsEnabled() || t.IntOrString {
		return nil
	}
	isScalarCodec := t.HasCustomCodec && getNodeTypes(t.Node).intersects(stringType|integerType)
	switch {
	case t.isUntyped() || isScalarCodec:
		t.clearCodecError()
		t.Type, t.Format = "", ""
		t.IntOrString = true
		t.PreserveUnknown = false
		t.AnyOf = []apiextensionsv1.JSONSchemaProps{{Type: node.Integer}, {Type: node.String}}
	case t.Err == nil:
		cause := fmt.Sprintf("int-or-string contradicts the Go type, which decodes only %s", getNodeTypes(t.Node))
		return diagnostic.New(cause, "use intstr.IntOrString")
	}
	return nil
}

// newTypeUnionHandler returns the handler of oneof_type and anyof_type, which are aliases of intOrString.
func newTypeUnionHandler(intOrStringHandler handler) handler {
	return func(t *target, use *Use) *diagnostic.Error {
		members := slices.Sorted(slices.Values(use.listTexts()))
		if !slices.Equal(members, []string{node.Integer, node.String}) {
			return diagnostic.New("a CRD cannot express "+use.formatEntry(), "the only union is string;integer, and nullable accepts null")
		}
		return intOrStringHandler(t, &Use{Name: "intOrString"})
	}
}

func applyPreserveUnknown(t *target, use *Use) *diagnostic.Error {
	if !use.IsEnabled() {
		if t.PreserveUnknown && len(t.Properties) == 0 {
			return diagnostic.New("preserveUnknownFields=false would make the server prune the whole value", "remove the keyword")
		}
		t.PreserveUnknown = false
		return nil
	}
	t.clearCodecError()
	t.PreserveUnknown = true
	if t.Element.Node != nil && t.Element.Err != nil {
		// On a list or a map of a custom codec with no schema, the keyword covers the elements.
		element := target{Node: t.Element.Clone(), dialect: t.dialect}
		element.clearCodecError()
		t.Element.Node = element.Node
	}
	return nil
}

func applyEmbeddedResource(t *target, use *Use) *diagnostic.Error {
	if use.IsEnabled() {
		t.inferObjectType()
		t.EmbeddedResource = true
	}
	return nil
}

func applyNullable(t *target, use *Use) *diagnostic.Error {
	if use.IsEnabled() && len(t.Enum) > 0 {
		return diagnostic.New("nullable contradicts enum: the server rejects null for any enum", "make the field optional instead")
	}
	return setNullable(t, use)
}

func setNullable(t *target, use *Use) *diagnostic.Error {
	t.Nullable = node.NewOptionalBool(use.IsEnabled())
	return nil
}
