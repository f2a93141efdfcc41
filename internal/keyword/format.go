package keyword

import (
	"fmt"
	"math"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

// serverFormats are the string formats that the API server validates, without dashes,
// which is how it compares them. A test checks the list against the server's.
var serverFormats = []string{
	"bsonobjectid", "byte", "cidr", "creditcard", "date", "datetime", "duration", "email", "hexcolor", "hostname",
	"ipv4", "ipv6", "isbn", "isbn10", "isbn13", "k8slongname", "k8sshortname", "mac", "password", "rgbcolor",
	"ssn", "uri", "uuid", "uuid3", "uuid4", "uuid5",
}

// clientFormats are established formats that the server ignores and that resemble one of serverFormats.
var clientFormats = []string{"ksuid", "uuid1", "uuid2", "uuid6", "uuid7", "uuid8", "mac48", "mac64"}

// maxAcronymLength is the length up to which a different letter makes another format, as in uri, url and urn.
const maxAcronymLength = 4

func applyFormat(t *target, use *Use) *diagnostic.Error {
	format := use.getText()
	switch {
	case t.Type == node.Integer && format == "int32":
		// The server validates the bounds against the format too.
		t.Minimum.TightenMinimum(node.NewInclusiveBound(math.MinInt32))
		t.Maximum.TightenMaximum(node.NewInclusiveBound(math.MaxInt32))
	case t.Type == node.Number && format == "float":
		t.Minimum.TightenMinimum(node.NewInclusiveBound(-guard.MaxFloat32))
		t.Maximum.TightenMaximum(node.NewInclusiveBound(guard.MaxFloat32))
	case t.Type == node.String:
		return applyStringFormat(t, format)
	}
	return setFormat(t, use)
}

func setFormat(t *target, use *Use) *diagnostic.Error {
	t.Format = use.getText()
	return nil
}

// applyStringFormat rejects a format that differs from that of the type, and a misspelling of one
// of serverFormats. Other unknown formats are hints for clients, and are applied with a warning.
func applyStringFormat(t *target, format string) *diagnostic.Error {
	if t.Format != "" && t.Format != format {
		return diagnostic.New(fmt.Sprintf("format=%s contradicts the type's format %s", format, t.Format), "remove it, or use a pattern")
	}
	normalized := strings.ReplaceAll(format, "-", "")
	if format == t.Format || slices.Contains(serverFormats, normalized) {
		t.Format = format
		return nil
	}
	nearest := diagnostic.RankByDistance(normalized, serverFormats, 1)[0]
	distance := diagnostic.MeasureEditDistance(normalized, nearest)
	if nearest == "datetime" {
		nearest = "date-time"
	}
	cause := fmt.Sprintf("the server does not enforce the format %q", format)
	isSimilar := distance <= min(2, (len(normalized)+2)/3)
	if distance == 0 || isSimilar && len(normalized) > maxAcronymLength && !slices.Contains(clientFormats, normalized) {
		return diagnostic.New(cause, fmt.Sprintf("did you mean %q?", nearest))
	}
	t.Format = format
	if isSimilar {
		return diagnostic.NewWarning(cause, fmt.Sprintf("to validate the value, use a pattern or the format %q", nearest))
	}
	return diagnostic.NewWarning(cause, "to validate the value, use a pattern")
}

func applyPattern(t *target, use *Use) *diagnostic.Error {
	pattern := use.getText()
	if pattern == "" {
		return nil
	}
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		return diagnostic.New(fmt.Sprintf("pattern %#q: %v", pattern, err), "use Go's regexp syntax, as the server does")
	}
	t.AddPattern(pattern)
	return nil
}
