package guard

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crdreflect/crdreflect/internal/node"
)

var encodingsByType = map[wellKnownType]node.Encoding{
	metaTime:         node.SecondsEncoding,
	metaDuration:     node.DurationEncoding,
	metaGroupVersion: node.GroupVersionEncoding,
	resourceQuantity: node.QuantityEncoding,
	rawExtension:     node.RawExtensionEncoding,
	standardUUID:     node.UUIDEncoding,
	netIP:            node.IPEncoding,
	netipAddr:        node.NetIPEncoding,
	netipPrefix:      node.NetIPEncoding,
	netipAddrPort:    node.NetIPEncoding,
}

// getQuotedEncoding returns the encoding of the scalar type t under the JSON option "string".
func getQuotedEncoding(t reflect.Type) node.Encoding {
	signed, _ := GetIntegerSize(t.Kind())
	switch {
	case signed:
		return node.QuotedIntEncoding
	case t.Kind() == reflect.Float32:
		return node.QuotedFloat32Encoding
	case t.Kind() == reflect.Float64:
		return node.QuotedFloat64Encoding
	case t.Kind() == reflect.String && t != reflect.TypeFor[json.Number]():
		return node.QuotedStringEncoding
	}
	return node.QuotedExactEncoding
}

// TakesValueBounds reports whether n is a duration or a quantity.
func TakesValueBounds(n *node.Node) bool {
	return n.Encoding == node.DurationEncoding || n.Encoding == node.QuantityEncoding
}

var getQuantityRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(quantityPattern) })

// ParseValue parses text as a value of n, which is a duration or a quantity. The result
// for a duration counts nanoseconds.
func ParseValue(n *node.Node, text string) (resource.Quantity, error) {
	if n.Encoding == node.DurationEncoding {
		duration, err := time.ParseDuration(text)
		return *resource.NewQuantity(duration.Nanoseconds(), resource.DecimalSI), err
	}
	// The pattern limits the exponent, with which the time to parse grows.
	if !getQuantityRegexp().MatchString(text) {
		return resource.Quantity{}, fmt.Errorf("invalid quantity %q", text)
	}
	return resource.ParseQuantity(text)
}

// IsZeroInValueBounds reports whether the bounds of a duration or a quantity accept
// zero. It is true for any other node.
func IsZeroInValueBounds(n *node.Node) bool {
	return n.IsInValueBounds(resource.Quantity{})
}
