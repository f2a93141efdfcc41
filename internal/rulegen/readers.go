package rulegen

import (
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

// reader is a user's rule, on the current node or on an ancestor, that names every
// property on the way down to the current node.
type reader struct {
	// names are the identifiers in the rule.
	names []string
	// valueNames are those outside of has().
	valueNames []string
	// readsValue reports that the rule can use the node's value, not only its presence.
	readsValue bool
}

var (
	identifierPattern   = regexp.MustCompile(`\w+`)
	presenceTestPattern = regexp.MustCompile(`\bhas\([\w.]*\)`)
)

func (s scope) addReader(rule apiextensionsv1.ValidationRule) scope {
	expressions := rule.Rule + " " + rule.MessageExpression
	s.readers = append(slices.Clip(s.readers), reader{
		names:      identifierPattern.FindAllString(expressions, -1),
		valueNames: identifierPattern.FindAllString(presenceTestPattern.ReplaceAllString(expressions, ""), -1),
		readsValue: true,
	})
	return s
}

// filterReaders returns the readers that name the property.
func filterReaders(readers []reader, propertyName string) []reader {
	if len(readers) == 0 {
		return nil
	}
	escaped, err := node.EscapeCELName(propertyName)
	if err != nil {
		return nil
	}
	// Since Kubernetes 1.32 a reserved word needs no escape.
	isName := func(identifier string) bool { return identifier == escaped || identifier == propertyName }
	var remaining []reader
	for _, r := range readers {
		if slices.ContainsFunc(r.names, isName) {
			r.readsValue = r.readsValue && slices.ContainsFunc(r.valueNames, isName)
			remaining = append(remaining, r)
		}
	}
	return remaining
}

func hasValueReader(readers []reader) bool {
	return slices.ContainsFunc(readers, func(r reader) bool { return r.readsValue })
}

// isUnionMember reports whether a generated rule of object tests the presence of the property name.
func isUnionMember(object *node.Node, name string) bool {
	return slices.ContainsFunc(object.Rules, func(rule node.Rule) bool {
		return slices.Contains(rule.RequiredFields, name) || slices.Contains(rule.ExclusiveFields, name)
	})
}

// adaptToReaders gives n the CEL type that it has in controller-gen's schema, if a user's
// rule can see it. Elsewhere the guards omit that type, because it rejects values that Go writes.
func adaptToReaders(n *node.Node, s scope) *node.Node {
	isValueRead := hasValueReader(s.readers)
	switch {
	case n.Encoding == node.Base64Encoding && n.Format == "" && isValueRead:
		n = n.Clone()
		n.Format = byteFormat
	case n.Format == byteFormat && !isValueRead && (s.isUnionMember || len(s.readers) > 0):
		// Only its presence is tested.
		n = n.Clone()
		guard.ReplaceByteFormat(n)
	case n.Encoding == node.RawExtensionEncoding && n.IsFreeForm() && len(s.readers) > 0:
		n = n.Clone()
		n.Type = node.Object
	}
	return n
}
