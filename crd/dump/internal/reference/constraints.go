package reference

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// deprecationPattern matches the Go convention, and its usual variants in API comments.
var deprecationPattern = regexp.MustCompile(`(?m)(^|\. )\s*(Deprecated|DEPRECATED)\b`)

var typeNamesByFormat = map[string]string{
	"date-time": "timestamp", "date": "date", "duration": "duration", "byte": "base64 string", "uuid": "UUID", "cidr": "CIDR",
}

// formatTypeName names a schema that is not a list or a map.
func formatTypeName(schema *apiextensionsv1.JSONSchemaProps) string {
	if format, isGuard := guard.FindStringFormat(schema.Pattern); isGuard {
		return format.Name
	}
	switch {
	case schema.XIntOrString:
		return "integer or string"
	case schema.XEmbeddedResource && len(schema.Properties) == 0:
		return "Kubernetes object"
	case schema.Type == "":
		return "any value"
	case schema.Type == "object" && len(schema.Properties) == 0 && schemapath.PreservesUnknownFields(schema):
		return "any object"
	case schema.Type == "string" && typeNamesByFormat[schema.Format] != "":
		return typeNamesByFormat[schema.Format]
	}
	return escapeText(schema.Type)
}

// listFieldNotes returns what is particular to one use of a type. parent is nil for an element.
func listFieldNotes(parent *apiextensionsv1.JSONSchemaProps, name string, schema *apiextensionsv1.JSONSchemaProps) []string {
	var notes []string
	if schema.Default != nil {
		notes = append(notes, "**Default:** "+formatValue(*schema.Default))
	}
	if schema.Example != nil {
		notes = append(notes, "Example: "+formatValue(*schema.Example))
	}
	return append(notes, listImmutabilityNotes(parent, name, schema)...)
}

// listConstraints returns the validation of schema itself, in words.
func listConstraints(schema *apiextensionsv1.JSONSchemaProps) []string {
	constraints := slices.Concat(
		listValueConstraints(schema),
		listNumberConstraints(schema),
		listLengthConstraints(schema),
		formatSizeRange(schema.MinItems, schema.MaxItems, "item"),
		formatSizeRange(schema.MinProperties, schema.MaxProperties, "field"),
		listTopologyConstraints(schema),
		formatAlternatives("Exactly one of", schema.OneOf),
		listAnyOf(schema),
		listNegations(schema, schema.Not),
	)
	for i := range schema.AllOf {
		constraints = append(constraints, listConstraints(&schema.AllOf[i])...)
	}
	return append(constraints, listRules(schema)...)
}

// formatValue shows a string without quotes where YAML needs none to read it as that text.
func formatValue(value apiextensionsv1.JSON) string {
	var text string
	if json.Unmarshal(value.Raw, &text) == nil && isPlainYAMLString(text) {
		return formatCode(text)
	}
	return formatCode(string(value.Raw))
}

// isPlainYAMLString reports false for a text such as off or 010, which kubectl reads as another type.
func isPlainYAMLString(text string) bool {
	var parsed any
	return yaml.Unmarshal([]byte(text), &parsed) == nil && parsed == any(text)
}

func listValueConstraints(schema *apiextensionsv1.JSONSchemaProps) []string {
	var constraints, values []string
	for _, value := range schema.Enum {
		values = append(values, formatValue(value))
	}
	if len(values) > 0 {
		constraints = append(constraints, "One of "+strings.Join(values, ", "))
	}
	if _, isGuard := guard.FindStringFormat(schema.Pattern); schema.Pattern != "" && !isGuard {
		constraints = append(constraints, "Matches "+formatCode(schema.Pattern))
	}
	if schema.Type == "string" && schema.Format != "" && typeNamesByFormat[schema.Format] == "" {
		constraints = append(constraints, "Format "+formatCode(schema.Format))
	}
	if schema.Type == "" && len(schema.Required) > 0 {
		constraints = append(constraints, "Has "+formatCodeList(schema.Required))
	}
	return constraints
}

// isTypeLimit reports whether bound is only the range of int32, uint32 or float32, or beyond it.
func isTypeLimit(bound float64) bool {
	return bound == math.MaxInt32 || bound == math.MinInt32 || bound == math.MaxUint32 || math.Abs(bound) >= math.MaxInt64
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// bound is a minimum or a maximum.
type bound struct {
	value       float64
	isExclusive bool
}

// getBound returns nil if there is no bound to show. An exclusive fractional bound is
// emitted as the next number toward zero, inclusive, and getBound undoes that.
func getBound(value *float64, isExclusive bool) *bound {
	if value == nil || isTypeLimit(*value) {
		return nil
	}
	if *value != 0 && isNearZero(*value) {
		return &bound{isExclusive: true}
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(*value, 'g', 15, 64), 64) // It parses its own format.
	if rounded != *value && math.Nextafter(rounded, 0) == *value {
		return &bound{value: rounded, isExclusive: true}
	}
	return &bound{value: *value, isExclusive: isExclusive}
}

func (b *bound) formatWords(inclusiveWords, exclusiveWords string) []string {
	switch {
	case b == nil:
		return nil
	case b.isExclusive:
		return []string{exclusiveWords + formatNumber(b.value)}
	}
	return []string{inclusiveWords + formatNumber(b.value)}
}

func listNumberConstraints(schema *apiextensionsv1.JSONSchemaProps) []string {
	minimum := getBound(schema.Minimum, schema.ExclusiveMinimum)
	maximum := getBound(schema.Maximum, schema.ExclusiveMaximum)
	constraints := slices.Concat(minimum.formatWords("At least ", "More than "), maximum.formatWords("At most ", "Less than "))
	if minimum != nil && maximum != nil && !minimum.isExclusive && !maximum.isExclusive {
		constraints = []string{"From " + formatNumber(minimum.value) + " to " + formatNumber(maximum.value)}
	}
	if schema.MultipleOf != nil {
		constraints = append(constraints, "A multiple of "+formatNumber(*schema.MultipleOf))
	}
	return constraints
}

// listLengthConstraints omits the length of a duration or a quantity, which only bounds the cost of its rules.
func listLengthConstraints(schema *apiextensionsv1.JSONSchemaProps) []string {
	if typeName := formatTypeName(schema); typeName == "duration" || typeName == "quantity" {
		return nil
	}
	return formatSizeRange(schema.MinLength, schema.MaxLength, "character")
}

func formatSizeRange(minimum, maximum *int64, unit string) []string {
	formatCount := func(count int64) string {
		if count == 1 {
			return "1 " + unit
		}
		return fmt.Sprintf("%d %ss", count, unit)
	}
	hasMinimum := minimum != nil && *minimum > 0
	switch {
	case hasMinimum && maximum != nil && *minimum == *maximum:
		return []string{"Exactly " + formatCount(*maximum)}
	case hasMinimum && maximum != nil:
		return []string{fmt.Sprintf("%d to %s", *minimum, formatCount(*maximum))}
	case hasMinimum && *minimum == 1:
		return []string{"Not empty"}
	case hasMinimum:
		return []string{"At least " + formatCount(*minimum)}
	case maximum != nil:
		return []string{"At most " + formatCount(*maximum)}
	}
	return nil
}

func listTopologyConstraints(schema *apiextensionsv1.JSONSchemaProps) []string {
	switch {
	case len(schema.XListMapKeys) > 0:
		return []string{"Items are unique by " + formatCodeList(schema.XListMapKeys)}
	case schema.XListType != nil && *schema.XListType == "set":
		return []string{"Items are unique"}
	case len(schema.Properties) > 0 && schemapath.PreservesUnknownFields(schema):
		return []string{"Other fields are kept too"}
	}
	return nil
}

// formatBranch describes a schema under oneOf, anyOf or not, which may also constrain properties.
func formatBranch(branch *apiextensionsv1.JSONSchemaProps) string {
	parts := listConstraints(branch)
	for step, child := range schemapath.IterateChildren(branch) {
		if text := formatBranch(child); text != "" {
			parts = append(parts, formatCode(step)+": "+text)
		}
	}
	return strings.Join(parts, ", ")
}

// listAnyOf recognizes a fractional multipleOf, which is emitted with a second branch for whole numbers.
func listAnyOf(schema *apiextensionsv1.JSONSchemaProps) []string {
	if len(schema.AnyOf) == 2 && schema.AnyOf[0].MultipleOf != nil && schema.AnyOf[1].MultipleOf != nil {
		factor, wholeFactor := *schema.AnyOf[0].MultipleOf, *schema.AnyOf[1].MultipleOf
		const tolerance = 1e-9
		if math.Abs(math.Remainder(wholeFactor/factor, 1)) < tolerance {
			return []string{"A multiple of " + formatNumber(factor)}
		}
	}
	return formatAlternatives("At least one of", schema.AnyOf)
}

func formatAlternatives(label string, branches []apiextensionsv1.JSONSchemaProps) []string {
	var texts []string
	for i := range branches {
		text := formatBranch(&branches[i])
		if text == "" {
			return nil // The branches of an int-or-string give only types.
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		return nil
	}
	return []string{label + " these holds: " + strings.Join(texts, "; ")}
}
