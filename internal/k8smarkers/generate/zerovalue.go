package main

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/keyword"
)

// acceptsWhatGoWrites reports whether use holds for the JSON of a zero value, which Go writes
// for an unset struct inside a user's type. field is nil for a keyword of a type. It reports
// false for the keywords that it does not know, such as CEL rules, whose cost the user cannot bound.
func acceptsWhatGoWrites(use keyword.Use, field *gosource.Field) bool {
	if use.IsForSubfield() {
		// Go may write the zero value of that field, whose tags are not known here.
		return false
	}
	// The elements of a collection exist only if someone has set them.
	omitsZero := use.ElementPrefix != "" || field != nil && isOmittable(field)
	switch use.Name {
	case keyword.Optional, keyword.Default, keyword.MaxBytes, "maxLength", "maxItems", "maxProperties", "listType", "listMapKey":
		return true
	case keyword.KubernetesFormat:
		// On a field, the keyword accepts the empty string.
		return field != nil
	case keyword.NonEmpty, "minLength", "minItems", "minProperties":
		return omitsZero
	case "minimum":
		return omitsZero || parseBound(use) <= 0
	case "maximum":
		return omitsZero || parseBound(use) >= 0
	}
	return false
}

func parseBound(use keyword.Use) float64 {
	bound, _ := strconv.ParseFloat(use.Values[0].Text, 64) // An invalid bound is never applied.
	return bound
}

func isOmittable(field *gosource.Field) bool {
	return strings.Contains(reflect.StructTag(field.Tag).Get("json"), ",omit")
}
