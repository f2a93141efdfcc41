package keyword

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// Diagnostic reports a keyword that could not be parsed or applied. The caller derives
// its severity from Origin.
type Diagnostic struct {
	*diagnostic.Error
	Origin diagnostic.Origin
}

// newDiagnostic gives err the position and the origin of u.
func (u *Use) newDiagnostic(err *diagnostic.Error) Diagnostic {
	err.Position = u.Position
	return Diagnostic{Error: err, Origin: u.Origin}
}

// checkChoice returns an error unless value is one of choices.
func checkChoice(parameter, value string, choices ...string) *diagnostic.Error {
	if slices.Contains(choices, value) {
		return nil
	}
	cause := fmt.Sprintf("%s must be one of %s, got %q", parameter, strings.Join(choices, ", "), value)
	return diagnostic.New(cause, diagnostic.SuggestName(value, choices, ""))
}

// newTypeError reports that subject, a keyword, does not apply to the type of n.
func newTypeError(subject string, expected typeSet, n *node.Node, fix string) *diagnostic.Error {
	return diagnostic.New(fmt.Sprintf("%s applies to %s, but the value is %s", subject, expected, getNodeTypes(n)), fix)
}

// newUnsupportedError reports a JSON Schema keyword that has no equivalent in a CRD.
func newUnsupportedError(name string) *diagnostic.Error {
	return diagnostic.New(fmt.Sprintf("a CRD cannot express %q", name), unsupportedKeywordFixes[name])
}

// suggestProperty returns the fix for a name that is not a property of object.
func suggestProperty(object *node.Node, name string) string {
	names := make([]string, len(object.Properties))
	for i, property := range object.Properties {
		names[i] = property.Name
	}
	return diagnostic.SuggestName(name, names, "use the JSON name of a field")
}
