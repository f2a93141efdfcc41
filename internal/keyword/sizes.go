package keyword

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// sizeKeywords is a pair of keywords that limit the same size.
type sizeKeywords struct {
	minimumName, maximumName string
	getRange                 func(*node.Details) *node.SizeRange
}

var (
	stringLength  = sizeKeywords{"minLength", "maxLength", func(d *node.Details) *node.SizeRange { return &d.Length }}
	itemCount     = sizeKeywords{"minItems", "maxItems", func(d *node.Details) *node.SizeRange { return &d.ItemCount }}
	propertyCount = sizeKeywords{"minProperties", "maxProperties", func(d *node.Details) *node.SizeRange { return &d.PropertyCount }}

	sizesBySchemaType = map[string]sizeKeywords{node.String: stringLength, node.Array: itemCount, node.Object: propertyCount}
)

func (k sizeKeywords) applyMinimum(t *target, use *Use) *diagnostic.Error {
	size, err := k.tightenRange(t, use, (*node.SizeRange).TightenMinimum)
	if err != nil {
		return err
	}
	if size > 0 {
		// The server does not check the size of null.
		t.RejectsNull = true
	}
	return nil
}

func (k sizeKeywords) applyMaximum(t *target, use *Use) *diagnostic.Error {
	_, err := k.tightenRange(t, use, (*node.SizeRange).TightenMaximum)
	return err
}

// tightenRange applies the size that use declares with tighten, and returns that size.
func (k sizeKeywords) tightenRange(t *target, use *Use, tighten func(*node.SizeRange, int64)) (int64, *diagnostic.Error) {
	size, err := strconv.ParseInt(use.getText(), 10, 64)
	if err != nil || size < 0 {
		return 0, diagnostic.New(fmt.Sprintf("%s must be a non-negative integer, got %q", use.Name, use.getText()), "")
	}
	current := k.getRange(&t.Details)
	tightened := *current
	tighten(&tightened, size)
	if tightened.HasMax && tightened.Min > tightened.Max {
		cause := fmt.Sprintf("%s %d exceeds %s %d", k.minimumName, tightened.Min, k.maximumName, tightened.Max)
		return 0, diagnostic.New(cause, "fix the limits")
	}
	*current = tightened
	return size, nil
}

// applyNonEmpty gives a string, list or map field a minimum size of 1.
func applyNonEmpty(t *target, _ *Use) *diagnostic.Error {
	if t.GoType == nil || t.property == nil || t.property.DeclaringType == nil {
		return nil
	}
	// A struct or a non-nil pointer counts as set, whatever it contains.
	field, _ := t.property.DeclaringType.FieldByName(t.property.GoName)
	if field.Type != t.GoType || t.GoType.Kind() == reflect.Struct {
		return nil
	}
	if size, hasSize := sizesBySchemaType[t.Type]; hasSize {
		size.getRange(&t.Details).TightenMinimum(1)
	}
	return nil
}
