package node

import "k8s.io/apimachinery/pkg/api/resource"

// Encoding identifies a JSON encoding that generated CEL rules must interpret, because
// it has several spellings of one value or because CEL sees it as another type.
type Encoding uint8

// The encodings.
const (
	// DefaultEncoding is any encoding that is not listed here.
	DefaultEncoding Encoding = iota
	// DurationEncoding is that of metav1.Duration.
	DurationEncoding
	// QuantityEncoding is that of resource.Quantity.
	QuantityEncoding
	// SecondsEncoding is that of metav1.Time, which drops the fraction of a second.
	SecondsEncoding
	// Base64Encoding is that of a byte slice.
	Base64Encoding
	// IPEncoding is that of net.IP, which writes an IPv4-mapped address as IPv4.
	IPEncoding
	// NetIPEncoding is that of netip.Addr, netip.Prefix and netip.AddrPort.
	NetIPEncoding
	// UUIDEncoding is that of uuid.UUID.
	UUIDEncoding
	// GroupVersionEncoding is that of metav1.GroupVersion.
	GroupVersionEncoding
	// RawExtensionEncoding is that of runtime.RawExtension.
	RawExtensionEncoding

	// The remaining encodings are those of the JSON option "string".

	// QuotedExactEncoding has one spelling of each value: bool, unsigned integers and json.Number.
	QuotedExactEncoding
	QuotedIntEncoding
	QuotedFloat32Encoding
	QuotedFloat64Encoding
	QuotedStringEncoding
)

// IsQuoted reports whether e is an encoding of the JSON option "string".
func (e Encoding) IsQuoted() bool { return e >= QuotedExactEncoding }

// ValueBound is the minimum or the maximum of a duration or a quantity.
type ValueBound struct {
	// Text is the bound as it was declared, such as 1m or 10Gi.
	Text string
	// Value is the parsed Text. For a duration it counts nanoseconds.
	Value     resource.Quantity
	Exclusive bool
}

// IsInValueBounds reports whether value satisfies ValueMinimum and ValueMaximum.
func (d *Details) IsInValueBounds(value resource.Quantity) bool {
	// Cmp may convert its receiver in place, and the bounds are shared.
	value = value.DeepCopy()
	isOnSide := func(bound *ValueBound, side int) bool {
		if bound == nil {
			return true
		}
		order := value.Cmp(bound.Value.DeepCopy())
		return order == side || order == 0 && !bound.Exclusive
	}
	return d.ExemptsZero && value.IsZero() || isOnSide(d.ValueMinimum, 1) && isOnSide(d.ValueMaximum, -1)
}
