package keyword

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// applyEnum intersects the declared values with the enum of the type, if it has one.
func applyEnum(t *target, use *Use) *diagnostic.Error {
	typeValues := sets.New(t.Enum...)
	seen := sets.New[string]()
	var values []string
	for _, value := range use.Values {
		encoded, err := t.encodeValue(t.Node, value, use)
		if err != nil {
			return err
		}
		// The form that Go writes back, such as 5m0s for 5m, must be valid too.
		for _, text := range []string{encoded.declared, encoded.canonical} {
			if !seen.Has(text) && (typeValues.Len() == 0 || typeValues.Has(text)) {
				values = append(values, text)
			}
			seen.Insert(text)
		}
	}
	if len(values) == 0 {
		cause := fmt.Sprintf("%s shares no value with the type's enum %s", use.formatEntry(), strings.Join(t.Enum, ", "))
		return diagnostic.New(cause, "choose from the type's values")
	}
	t.Enum = values
	t.RejectsNull = true
	return nil
}

func applyDefault(t *target, use *Use) *diagnostic.Error {
	value, err := t.encodeInstance(use)
	if err != nil {
		return err
	}
	t.Default = value
	t.RejectsNull = true
	return t.checkDefaultInValueBounds()
}

func applyExample(t *target, use *Use) *diagnostic.Error {
	value, err := t.encodeInstance(use)
	if err != nil {
		return err
	}
	t.Example = value
	return nil
}

// encodeInstance returns the JSON of the one value that use declares. A list may be
// declared item by item, as in default=a,default=b.
func (t *target) encodeInstance(use *Use) (string, *diagnostic.Error) {
	first := use.Values[0]
	isList := t.Type == node.Array
	switch {
	case isList && first.Form == JSON && first.Text == "{}":
		// In marker syntax, {} is both the empty list and the empty map.
		return "[]", nil
	case isList && t.Element.Node != nil && first.Form != JSON && !strings.HasPrefix(first.Text, "["):
		return t.encodeItems(use)
	case len(use.Values) > 1:
		return "", diagnostic.New(fmt.Sprintf("%s is declared %d times, but a CRD holds one", use.Name, len(use.Values)), "keep one of them")
	}
	encoded, err := t.encodeValue(t.Node, first, use)
	return encoded.declared, err
}

// encodeItems returns a JSON array with one item for each value of use.
func (t *target) encodeItems(use *Use) (string, *diagnostic.Error) {
	items := make([]string, len(use.Values))
	for i, value := range use.Values {
		if value.Form == Bare && strings.Contains(value.Text, ";") {
			return "", diagnostic.New(fmt.Sprintf("%s=%s may be one item or several", use.Name, value.Text), "write the list as JSON")
		}
		encoded, err := t.encodeValue(t.Element.Node, value, use)
		if err != nil {
			return "", err
		}
		items[i] = encoded.declared
	}
	return "[" + strings.Join(items, ",") + "]", nil
}
