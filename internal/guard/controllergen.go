package guard

import (
	"reflect"

	"github.com/crdreflect/crdreflect/internal/node"
)

// controllerGenQuantityPattern accepts exponents and digit counts that take
// resource.ParseQuantity unbounded time.
const controllerGenQuantityPattern = `^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))` +
	`(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$`

// getControllerGenFormat returns the format that controller-gen emits for a scalar kind.
func getControllerGenFormat(kind reflect.Kind) string {
	switch kind {
	case reflect.Int32, reflect.Uint32:
		return "int32"
	case reflect.Int64, reflect.Uint64:
		return "int64"
	}
	return ""
}

// NewControllerGenScalar is [NewScalar] with controller-gen's schema.
func NewControllerGenScalar(t reflect.Type) *node.Node {
	schemaType := getScalarType(t.Kind())
	if schemaType == "" {
		return nil
	}
	return &node.Node{GoType: t, Type: schemaType, Format: getControllerGenFormat(t.Kind())}
}

// NewControllerGenBytes is [NewBytes] with controller-gen's schema.
func NewControllerGenBytes(t reflect.Type) *node.Node {
	return &node.Node{GoType: t, Type: node.String, Format: "byte", WritesNull: true}
}

// NewControllerGenWellKnown is [NewWellKnown] with controller-gen's schema, even where that
// disagrees with the type's codec.
func NewControllerGenWellKnown(t reflect.Type, packagePath, typeName string) *node.Node {
	known := typesByQualifiedName[qualifiedName{packagePath, typeName}]
	if known == notWellKnown {
		return nil
	}
	n := newUnguardedWellKnown(t, known)
	n.HasCustomCodec = true
	return n
}

func newUnguardedWellKnown(t reflect.Type, known wellKnownType) *node.Node {
	switch known {
	case metaTime, metaMicroTime:
		return &node.Node{GoType: t, Type: node.String, Format: "date-time", WritesNull: true}
	case standardTime:
		return &node.Node{GoType: t, Type: node.String, Format: "date-time"}
	case metaFieldsV1:
		return &node.Node{GoType: t, Type: node.Object, WritesNull: true}
	case rawExtension:
		return &node.Node{GoType: t, Type: node.Object, PreserveUnknown: true, WritesNull: true}
	case unstructuredObject:
		return &node.Node{GoType: t, Type: node.Object, NeedsAddress: true}
	case extensionsJSON:
		return newRawJSON(t)
	case jsonRawMessage:
		return NewControllerGenBytes(t)
	case intOrString:
		return newIntOrString(t)
	case resourceQuantity:
		n := newIntOrString(t)
		n.AddPattern(controllerGenQuantityPattern)
		return n
	default:
		return node.New(t, node.String)
	}
}
