package selection

import (
	"encoding/json/jsontext"
	"fmt"
)

// location is the position of a value in the object. The root has a nil *location.
type location struct {
	parent *location
	// field is nil for a list item or a map value.
	field *structField
	// name is the JSON name of a field, or the key of a map value.
	name   string
	isItem bool
	index  int

	// fieldSets caches the result of findFieldSets.
	fieldSets          []jsontext.Value
	areFieldSetsCached bool
}

// String returns a path such as spec.ports[0].name.
func (l *location) String() string {
	switch {
	case l == nil:
		return "obj"
	case l.isItem:
		return fmt.Sprintf("%s[%d]", l.parent, l.index)
	case l.parent == nil:
		return l.name
	}
	return l.parent.String() + "." + l.name
}

// getRootName returns the name of the root's field that holds l.
func (l *location) getRootName() string {
	for l.parent != nil {
		l = l.parent
	}
	return l.name
}

// findDeclaringField returns the innermost struct field around l, and the prefix that
// the keywords for l have in its tag.
func (l *location) findDeclaringField() (field *structField, prefix string) {
	if l.field != nil {
		return l.field, ""
	}
	field, prefix = l.parent.findDeclaringField()
	if l.isItem {
		return field, prefix + "items."
	}
	return field, prefix + "values."
}

// isInsideSchemaless reports whether the CRD leaves the value undescribed, which makes every list in it atomic.
func (l *location) isInsideSchemaless() bool {
	for ; l != nil; l = l.parent {
		if l.field != nil && parseKeywords(l.field.Tag, "").isSchemaless {
			return true
		}
	}
	return false
}
