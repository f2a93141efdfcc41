package roundtrip

import (
	"errors"
	"regexp"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
)

var (
	longExponentPattern = regexp.MustCompile(`^[+-]?[\d.]+[eE][+-]?\d{4}`)
	errLongExponent     = errors.New("cannot decode in reasonable time: the exponent is too large for a resource.Quantity")
)

// undecodableValue is a value that Go cannot decode, or cannot encode again.
type undecodableValue struct {
	location jsonvalue.Location
	err      error
}

// listUndecodableValues returns the deepest values in content that Go cannot convert.
func (c *checker) listUndecodableValues(content any) []undecodableValue {
	// Decoding content could take minutes while it has one of these.
	if slowValues := c.appendSlowQuantities(nil, nil, content); len(slowValues) > 0 {
		return slowValues
	}
	return c.appendUndecodableValues(nil, nil, content)
}

func (c *checker) appendUndecodableValues(found []undecodableValue, location jsonvalue.Location, value any) []undecodableValue {
	err := c.checkIsolated(location, value)
	if err == nil {
		return found
	}
	previousCount := len(found)
	if c.canIsolateChildren(location, value) {
		for step, child := range jsonvalue.IterateChildren(value) {
			found = c.appendUndecodableValues(found, location.Append(step), child)
		}
	}
	if len(found) == previousCount {
		found = append(found, undecodableValue{location: location, err: err})
	}
	return found
}

// canIsolateChildren is false for a decoder that needs all of its value at once.
func (c *checker) canIsolateChildren(location jsonvalue.Location, value any) bool {
	switch value.(type) {
	case map[string]any:
		return c.checkIsolated(location, map[string]any{}) == nil
	case []any:
		return c.checkIsolated(location, []any{}) == nil
	}
	return false
}

func (c *checker) appendSlowQuantities(found []undecodableValue, location jsonvalue.Location, value any) []undecodableValue {
	if text, _ := value.(string); longExponentPattern.MatchString(text) && c.mayBeQuantity(location) {
		return append(found, undecodableValue{location: location, err: errLongExponent})
	}
	for step, child := range jsonvalue.IterateChildren(value) {
		found = c.appendSlowQuantities(found, location.Append(step), child)
	}
	return found
}

func (c *checker) mayBeQuantity(location jsonvalue.Location) bool {
	return c.checkIsolated(location, "1Gi") == nil && c.checkIsolated(location, "text") != nil
}

// findReplacement returns the simplest value that Go converts at location, so that the rest
// of the object can be checked. If there is none, it returns jsonvalue.Absent and the nearest
// location that is not a list item, since removing an item would move the others.
func (c *checker) findReplacement(location jsonvalue.Location) (jsonvalue.Location, any) {
	for _, candidate := range c.generator.ListFixedValues(location) {
		if len(c.listUndecodableValues(location.Isolate(candidate))) == 0 {
			return location, candidate
		}
	}
	for len(location) > 0 && location[len(location)-1].IsIndex {
		location = location[:len(location)-1]
	}
	return location, jsonvalue.Absent
}
