package rulegen

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

const byteFormat = "byte"

// The patterns of the guards imply these lengths, except for a duration's digits after the
// point and for the zone of an IPv6 address.
const (
	maxDurationLength = 64
	maxQuantityLength = 64
	maxAddressLength  = 128
	maxUUIDLength     = 36
)

// CEL cannot normalize these spellings, so a compared value must have the one that Go writes.
const (
	// The bits that pad the last base64 digit are zero.
	canonicalBase64Pattern = `^[^=]*$|[AQgw]==$|[AEIMQUYcgkosw048]=$`

	// encoding/json escapes only quotes, backslashes, control characters, HTML and line separators.
	canonicalQuotedStringPattern = `^"([^"\\<>&` + "\u2028\u2029" + `]|\\["\\bfnrt]|\\u(000[0-7bef]|001[\da-f]|0026|003[ce]|202[89]))*"$`

	// CEL's function ip rejects IPv4-mapped IPv6 addresses.
	mappedAddressPattern          = `^\[?([0:]*:[fF]{4}:([\d.]+\.\d+|\w+:\w+)|(0+:){5}[fF]{4}:(:\w*|\w+::))($|[%/\]])`
	canonicalMappedAddressPattern = `^\[?::ffff:\d+\.`

	// Go drops the slash after an empty group.
	emptyGroupPattern = `^/`
)

// prepareForComparison returns n, a part of a value that a generated rule compares, with the
// constraints that the comparison relies on.
func prepareForComparison(n *node.Node, readers []reader) *node.Node {
	n = n.Clone()
	switch n.Encoding {
	case node.QuantityEncoding:
		n.Length.TightenMaximum(maxQuantityLength)
	case node.UUIDEncoding:
		n.Length.TightenMaximum(maxUUIDLength)
	case node.IPEncoding, node.NetIPEncoding:
		n.Length.TightenMaximum(maxAddressLength)
		n.AddNot(apiextensionsv1.JSONSchemaProps{
			Pattern: mappedAddressPattern,
			Not:     &apiextensionsv1.JSONSchemaProps{Pattern: canonicalMappedAddressPattern},
		})
	case node.GroupVersionEncoding:
		n.AddNot(apiextensionsv1.JSONSchemaProps{Pattern: emptyGroupPattern})
	case node.QuotedStringEncoding:
		n.AddPattern(canonicalQuotedStringPattern)
	case node.Base64Encoding:
		if !hasValueReader(readers) {
			n.AddPattern(canonicalBase64Pattern)
		}
	}
	if !hasValueReader(readers) {
		guard.ReplaceByteFormat(n)
	}
	guard.NarrowDateTimeFormat(n)
	if n.IsOpenObject() && !n.EmbeddedResource && len(readers) == 0 {
		// CEL ignores an undeclared key that only one of two objects has. It compares all keys of a map.
		n.PreserveUnknown = false
		n.Element = node.Slot{Node: node.NewFreeForm(nil), MayBeNull: true}
		n.Element.WritesNull = true
	}
	return n
}
