package guard

import (
	"math"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
)

// MetaPackage is the import path of metav1.
const MetaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

// wellKnownType identifies a type that has a custom codec and a built-in schema.
type wellKnownType uint8

const (
	notWellKnown wellKnownType = iota

	metaTime
	metaMicroTime
	metaDuration
	metaGroupVersion
	metaFieldsV1

	resourceQuantity
	intOrString
	rawExtension
	extensionsJSON
	unstructuredObject

	jsonRawMessage
	jsonNumber
	standardTime
	standardUUID
	netIP
	netipAddr
	netipPrefix
	netipAddrPort
)

// The types are matched by name, so that their packages need not be linked.
var (
	typesByQualifiedName = map[qualifiedName]wellKnownType{
		{MetaPackage, "Time"}:               metaTime,
		{MetaPackage, "MicroTime"}:          metaMicroTime,
		{MetaPackage, "Duration"}:           metaDuration,
		{MetaPackage, "GroupVersion"}:       metaGroupVersion,
		{MetaPackage, "FieldsV1"}:           metaFieldsV1,
		{"encoding/json", "RawMessage"}:     jsonRawMessage,
		{"encoding/json/jsontext", "Value"}: jsonRawMessage,
		{"encoding/json", "Number"}:         jsonNumber,
		{"time", "Time"}:                    standardTime,
		{"uuid", "UUID"}:                    standardUUID,
		{"net", "IP"}:                       netIP,
		{"net/netip", "Addr"}:               netipAddr,
		{"net/netip", "Prefix"}:             netipPrefix,
		{"net/netip", "AddrPort"}:           netipAddrPort,

		{"k8s.io/apimachinery/pkg/api/resource", "Quantity"}:   resourceQuantity,
		{"k8s.io/apimachinery/pkg/util/intstr", "IntOrString"}: intOrString,
		{"k8s.io/apimachinery/pkg/runtime", "RawExtension"}:    rawExtension,
		{"k8s.io/apimachinery/pkg/runtime", "Unstructured"}:    unstructuredObject,
		{MetaPackage + "/unstructured", "Unstructured"}:        unstructuredObject,

		{"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1", "JSON"}:      extensionsJSON,
		{"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1", "JSON"}: extensionsJSON,
		// From v0.38, the two types above are aliases of these.
		{"k8s.io/apiextensions-api/pkg/apis/apiextensions/v1", "JSON"}:      extensionsJSON,
		{"k8s.io/apiextensions-api/pkg/apis/apiextensions/v1beta1", "JSON"}: extensionsJSON,
	}

	// stringPatterns has the types whose schema is a string with a pattern and nothing else.
	stringPatterns = map[wellKnownType]string{
		metaDuration:     durationPattern,
		metaGroupVersion: groupVersionPattern,
		standardUUID:     uuidPattern,
		netIP:            ipPattern,
		netipAddr:        addrPattern,
		netipPrefix:      prefixPattern,
		netipAddrPort:    buildAddrPortPattern(),
	}
)

type qualifiedName struct{ packagePath, typeName string }

// NewWellKnown returns the node for values of t that are encoded like the type typeName
// of the package packagePath. It returns nil if that type is not well-known.
func NewWellKnown(t reflect.Type, packagePath, typeName string) *node.Node {
	known := typesByQualifiedName[qualifiedName{packagePath, typeName}]
	if known == notWellKnown {
		return nil
	}
	n := newGuardedWellKnown(t, known)
	n.HasCustomCodec = true
	n.Encoding = encodingsByType[known]
	return n
}

func newGuardedWellKnown(t reflect.Type, known wellKnownType) *node.Node {
	switch known {
	case metaTime:
		return newKubernetesTime(t, timePattern)
	case metaMicroTime:
		return newKubernetesTime(t, microTimePattern)
	case standardTime:
		return newDateTime(t, timePattern)
	case metaFieldsV1, rawExtension, extensionsJSON, jsonRawMessage:
		return newRawJSON(t)
	case jsonNumber:
		return node.New(t, node.Number)
	case resourceQuantity:
		n := newIntOrString(t)
		n.AddPattern(quantityPattern)
		// A pattern alone would match every integer. No integer is within these bounds.
		n.AddNot(apiextensionsv1.JSONSchemaProps{Pattern: unstableQuantityPattern, Minimum: new(1.0), Maximum: new(0.0)})
		return n
	case intOrString:
		n := newIntOrString(t)
		n.Minimum = node.NewInclusiveBound(math.MinInt32)
		n.Maximum = node.NewInclusiveBound(math.MaxInt32)
		return n
	case unstructuredObject:
		// Its decoder rejects null and an object without a kind.
		return &node.Node{GoType: t, Type: node.Object, PreserveUnknown: true, EmbeddedResource: true, NeedsAddress: true}
	default:
		return newPatternString(t, stringPatterns[known])
	}
}

func newDateTime(t reflect.Type, pattern string) *node.Node {
	n := newPatternString(t, pattern)
	n.Format = "date-time"
	return n
}

func newKubernetesTime(t reflect.Type, pattern string) *node.Node {
	n := newDateTime(t, pattern)
	n.WritesNull = true
	n.AddNot(apiextensionsv1.JSONSchemaProps{Pattern: unstableTimePattern})
	return n
}

func newRawJSON(t reflect.Type) *node.Node {
	n := node.NewFreeForm(t)
	n.WritesNull = true
	return n
}

func newIntOrString(t reflect.Type) *node.Node {
	n := node.New(t, "")
	n.IntOrString = true
	n.AnyOf = []apiextensionsv1.JSONSchemaProps{{Type: node.Integer}, {Type: node.String}}
	return n
}

// IsQuantity reports whether n has the guard of resource.Quantity. Go encodes a
// quantity as a string, even if it was decoded from an integer.
func IsQuantity(n *node.Node) bool {
	return hasGuardPattern(n, quantityPattern)
}

// textKeyRules accept only the keys that Go encodes. Go also decodes other spellings, but
// would merge their entries.
var textKeyRules = map[wellKnownType]apiextensionsv1.ValidationRule{
	netipAddr: {
		Rule:    "self.all(k, isIP(k) && ip.isCanonical(k))",
		Message: "keys must be IP addresses in canonical form",
	},
	netipPrefix: {
		Rule:    "self.all(k, isCIDR(k) && string(cidr(k)) == k)",
		Message: "keys must be CIDR prefixes in canonical form",
	},
	standardUUID: {
		Rule:    "self.all(k, k.matches('^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'))",
		Message: "keys must be UUIDs in lower case",
	},
}

// NewTextKeyRule returns the rule that guards map keys of a type with an UnmarshalText
// method, or nil if there is none for keyType.
func NewTextKeyRule(keyType reflect.Type) *node.Rule {
	rule, found := textKeyRules[typesByQualifiedName[qualifiedName{keyType.PkgPath(), keyType.Name()}]]
	if !found {
		return nil
	}
	return &node.Rule{ValidationRule: rule}
}
