package rulegen

import (
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/node"
)

// The functions here take the CEL expression of a value, and return another expression.

// formatCanonicalScalar returns an expression that is equal for the values of n that Go
// decodes and encodes alike. It returns false if value itself is such an expression.
func formatCanonicalScalar(n *node.Node, value string) (string, bool) {
	switch n.Encoding {
	case node.DurationEncoding:
		return "duration(" + value + ")", true
	case node.QuantityEncoding:
		return fmt.Sprintf("[%s].map(q, quantity(%s))", value, formatQuantityText("q")), true
	case node.SecondsEncoding, node.QuotedIntEncoding:
		return "int(" + value + ")", true
	case node.UUIDEncoding:
		return value + ".lowerAscii()", true
	case node.IPEncoding:
		return fmt.Sprintf("[isIP(%[1]s) ? string(ip(%[1]s)) : %[1]s.replace('::ffff:', '')]", value), true
	case node.NetIPEncoding:
		// Only the address has several spellings. A zone, a prefix length or a port follows it.
		return fmt.Sprintf("[%[1]s.find('[0-9a-fA-F:.]+')].map(a, [isIP(a) ? string(ip(a)) : a, %[1]s.find('[]%%/].*')])", value), true
	case node.QuotedFloat64Encoding:
		return "double(" + value + ")", true
	case node.QuotedFloat32Encoding:
		return formatFloat32Rounding(value), true
	}
	if n.GoType != nil && n.GoType.Kind() == reflect.Float32 && !n.HasCustomCodec && n.IsScalar() {
		return formatFloat32Rounding(value), true
	}
	return value, false
}

// formatQuantityText returns the text of the quantity in variable. The server evaluates
// rules even for a value that violates its pattern, so the exponent is truncated: the
// time to compare 1e999999999 is unbounded.
//
// Callers bind variable with a list macro. Before Kubernetes 1.34 the cost estimate ignores
// the maxLength of an int-or-string field and assumes 3 MiB, but not for such a variable.
func formatQuantityText(variable string) string {
	return "string(" + variable + ").find('[^eE]*.{0,4}')"
}

// formatFloat32Rounding rounds value to the nearest float32 with float64 arithmetic.
// Veltkamp's splitting, with the factor 2^29+1, keeps 24 significant bits. Below 2^-126 a
// float32 is a multiple of 2^-149, to which the addition of 1.5*2^-97 rounds.
func formatFloat32Rounding(value string) string {
	const (
		isSubnormal = "f * f < 1.3817869688151111e-76"
		subnormal   = "f + 9.466330862652142e-30 - 9.466330862652142e-30"
		normal      = "f * 536870913.0 - (f * 536870913.0 - f)"
	)
	return fmt.Sprintf("[double(%s)].map(f, %s ? %s : %s)", value, isSubnormal, subnormal, normal)
}
