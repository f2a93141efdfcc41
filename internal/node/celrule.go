package node

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

var (
	celReservedWords = []string{
		"as", "break", "const", "continue", "else", "false", "for", "function", "if", "import", "in",
		"let", "loop", "namespace", "null", "package", "return", "true", "var", "void", "while",
	}
	escapableNamePattern = regexp.MustCompile(`^[a-zA-Z_./-][\w./-]*$`)
	celNameEscaper       = strings.NewReplacer("__", "__underscores__", ".", "__dot__", "-", "__dash__", "/", "__slash__")
)

// EscapeCELName returns the identifier by which a CEL rule selects the property name.
// The server's own function is in k8s.io/apiserver, which package schema must not
// link; a test checks that the two agree.
func EscapeCELName(name string) (string, error) {
	switch {
	case slices.Contains(celReservedWords, name):
		return "__" + name + "__", nil
	case escapableNamePattern.MatchString(name):
		return celNameEscaper.Replace(name), nil
	}
	return "", fmt.Errorf("CEL cannot refer to a property named %q", name)
}

// QuoteCEL returns text as a CEL string literal.
func QuoteCEL(text string) string {
	quoted := strconv.Quote(text)
	if strings.Contains(text, "'") {
		return quoted
	}
	return "'" + quoted[1:len(quoted)-1] + "'"
}

// celTokenPattern matches a string literal, a comment, or an identifier with the dot that selects it.
var celTokenPattern = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|//.*|(\.\??)?\w+`)

// UsesOldSelf reports whether the CEL expression rule refers to the variable oldSelf.
func UsesOldSelf(rule string) bool {
	return strings.Contains(rule, "oldSelf") && slices.Contains(celTokenPattern.FindAllString(rule, -1), "oldSelf")
}

// FormatRuleFieldPath returns the fieldPath with which a rule reports an error on the
// property name, which CEL can refer to.
func FormatRuleFieldPath(name string) string {
	if strings.Contains(name, ".") {
		return "['" + name + "']"
	}
	return "." + name
}

// JoinLimits lists the first of the size limits that a rule lacks, for an error message.
func JoinLimits(limits []string) string {
	const maxListedLimits = 8
	if len(limits) <= maxListedLimits {
		return strings.Join(limits, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(limits[:maxListedLimits], ", "), len(limits)-maxListedLimits)
}

// CELField holds the JSON name of a property and its CEL identifier.
type CELField struct {
	Name, Escaped string
	// NeedsDyn reports that the type checker may not know the property.
	NeedsDyn bool
}

// NewCELField returns the CELField of property, or an error if CEL cannot refer to it.
func NewCELField(property *Property) (CELField, error) {
	escaped, err := EscapeCELName(property.Name)
	// In an immutable value, package rulegen turns an open object into a map of free-form values.
	leaf := property.Node
	for leaf.Element.Node != nil {
		leaf = leaf.Element.Node
	}
	return CELField{Name: property.Name, Escaped: escaped, NeedsDyn: !leaf.HasCELType() || leaf.IsOpenObject()}, err
}

func (f CELField) formatHas(object string) string {
	if f.NeedsDyn {
		object = "dyn(" + object + ")"
	}
	return "has(" + object + "." + f.Escaped + ")"
}

// NewImmutableRule returns a rule that rejects any change of a value.
func NewImmutableRule() apiextensionsv1.ValidationRule {
	return apiextensionsv1.ValidationRule{Rule: "self == oldSelf", Message: "field is immutable"}
}

// NewNoRemovalRule returns a rule for an object that rejects the removal of field.
func NewNoRemovalRule(field CELField) apiextensionsv1.ValidationRule {
	return apiextensionsv1.ValidationRule{
		Rule:    "!" + field.formatHas("oldSelf") + " || " + field.formatHas("self"),
		Message: FormatNoRemovalMessage(field.Name),
	}
}

// FormatNoRemovalMessage returns the message for the removal of the immutable property name.
func FormatNoRemovalMessage(name string) string {
	return "field " + name + " is immutable once set"
}

// NewExactlyOneOfRule returns a rule for an object that requires exactly one of fields.
func NewExactlyOneOfRule(fields []CELField) Rule {
	names := listJSONNames(fields)
	return Rule{
		Rule:            formatSetFieldCount(fields) + " == 1",
		Message:         fmt.Sprintf("exactly one of the fields in %v must be set", names),
		RequiredFields:  names,
		ExclusiveFields: names,
	}
}

// NewAtMostOneOfRule returns a rule for an object that allows at most one of fields.
func NewAtMostOneOfRule(fields []CELField) Rule {
	names := listJSONNames(fields)
	return Rule{
		Rule:            formatSetFieldCount(fields) + " <= 1",
		Message:         fmt.Sprintf("at most one of the fields in %v may be set", names),
		ExclusiveFields: names,
	}
}

// NewAtLeastOneOfRule returns a rule for an object that requires at least one of fields.
func NewAtLeastOneOfRule(fields []CELField) Rule {
	names := listJSONNames(fields)
	return Rule{
		Rule:           joinFieldTerms(fields, "%s", "||"),
		Message:        fmt.Sprintf("at least one of the fields in %v must be set", names),
		RequiredFields: names,
	}
}

// formatSetFieldCount returns the CEL expression for the number of fields that are set.
func formatSetFieldCount(fields []CELField) string {
	return joinFieldTerms(fields, "(%s?1:0)", "+")
}

func joinFieldTerms(fields []CELField, termFormat, operator string) string {
	terms := make([]string, len(fields))
	for i, field := range fields {
		terms[i] = fmt.Sprintf(termFormat, field.formatHas("self"))
	}
	return strings.Join(terms, operator)
}

func listJSONNames(fields []CELField) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// NewIntegerKeysRule returns a rule for a map that accepts only the keys that Go encodes
// for an integer type. Go also decodes "07", but would merge that entry with "7".
func NewIntegerKeysRule(signed bool, bits int) apiextensionsv1.ValidationRule {
	celType := "uint"
	if signed {
		celType = "int"
	}
	condition := fmt.Sprintf("string(%s(k)) == k", celType)
	// The conversion itself fails outside the 64-bit range.
	switch {
	case bits < 64 && signed:
		limit := int64(1) << (bits - 1)
		condition += fmt.Sprintf(" && int(k) >= %d && int(k) < %d", -limit, limit)
	case bits < 64:
		condition += fmt.Sprintf(" && uint(k) <= %du", uint64(1)<<bits-1)
	}
	return apiextensionsv1.ValidationRule{
		Rule:    "self.all(k, " + condition + ")",
		Message: fmt.Sprintf("keys must be %s%d numbers", celType, bits),
	}
}
