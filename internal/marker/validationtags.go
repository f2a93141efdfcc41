package marker

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/gengo/v2/codetags"

	"github.com/crdreflect/crdreflect/internal/keyword"
)

// This file has Kubernetes' declarative validation tags, which validation-gen defines.

const (
	tagPrefix      = "k8s:"
	enumExcludeTag = "k8s:enumExclude"
	// maxWrapperDepth bounds the time to parse tags that contain tags.
	maxWrapperDepth = 8
)

const (
	ruleFix        = "express it with +kubebuilder:validation:XValidation"
	featureGateFix = "a CRD has no feature gates, so remove the condition"
)

// unsupportedTags maps the valid tags that are not applied to the fix for each.
var unsupportedTags = map[string]string{
	"k8s:ifEnabled":          featureGateFix,
	"k8s:ifDisabled":         featureGateFix,
	"k8s:customValidation":   ruleFix,
	"k8s:customUnique":       "the API server enforces the uniqueness that the list type declares",
	"k8s:opaqueType":         "to skip the schema of the type, use +kubebuilder:validation:Schemaless",
	"k8s:eachKey":            ruleFix,
	"k8s:item":               ruleFix,
	"k8s:forbidden":          ruleFix,
	"k8s:dependentRequired":  ruleFix,
	"k8s:dependentForbidden": ruleFix,
	"k8s:modeDiscriminator":  ruleFix,
	"k8s:ifMode":             ruleFix,
}

// stabilityTags wrap another tag to record its maturity, which does not change its meaning.
var stabilityTags = []string{"k8s:alpha", "k8s:beta"}

func (t table) defineValidationTags() {
	for name, fix := range unsupportedTags {
		t.defineUnsupported(name, fix)
	}
	for _, name := range stabilityTags {
		t.defineWrapper(name, (*parser).parseMarker)
	}
	t.defineWrapper("k8s:eachVal", func(p *parser, text string) { p.parseNestedTag(Type, keyword.AnyElementPrefix, text) })
	t["k8s:subfield"] = &definition{
		name: "k8s:subfield", targets: Field | Type, fix: "write +k8s:subfield(name)=+k8s:maxLength=8, for example", parse: parseSubfieldTag,
	}
	t.defineTag("k8s:update", Field|Type, "write one of "+strings.Join(updateConstraints, ", "), (*parser).addUpdateConstraint)

	for _, keywordName := range []string{
		"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", keyword.MaxBytes,
	} {
		t.defineNumberKeyword(tagPrefix+keywordName, Field|Type, "", keywordName)
	}
	t.defineStringTag("k8s:format", keyword.KubernetesFormat)
	t.defineStringTag("k8s:listType", "listType")
	t.defineStringTag("k8s:listMapKey", "listMapKey")
	t.defineFlagKeyword("k8s:immutable", Field|Type, "", keyword.Immutable)
	t.defineFlag("k8s:monotonic", Field|Type, func(p *parser) {
		p.addRule("", ruleArguments{Rule: "self >= oldSelf", Message: "must not decrease"})
	})
	t.defineTag("k8s:neq", Field|Type, `write a quoted string, an integer or a boolean`, (*parser).addNotEqualRule)
	t.defineTag("k8s:unique", Field|Type, "write =set or =map", (*parser).reportUniqueTag)
	// Package gosource applies it, with the help of IsEnumExclusion.
	t.defineFlag(enumExcludeTag, Constant, func(*parser) {})
}

// defineTag adds a declarative validation tag, whose arguments and value upstream's parser reads.
func (t table) defineTag(name string, targets Target, fix string, apply func(*parser, codetags.Tag) error) {
	parse := func(p *parser, text string) error {
		tag, err := codetags.Parse(text[1:])
		if err != nil {
			return err
		}
		return apply(p, tag)
	}
	t[name] = &definition{name: name, targets: targets, fix: fix, parse: parse}
}

func (t table) defineStringTag(name, keywordName string) {
	t.defineTag(name, Field|Type, "write +"+name+"=value", func(p *parser, tag codetags.Tag) error {
		if tag.ValueType != codetags.ValueTypeString || len(tag.Args) > 0 {
			return errors.New("expected a string value and no arguments")
		}
		p.addUse("", keywordName, tag.Value)
		return nil
	})
}

// defineUnsupported adds a tag that is reported as a warning wherever it is.
func (t table) defineUnsupported(name, fix string) {
	t[name] = &definition{name: name, targets: Field | Type, fix: fix, isUnsupported: true}
}

// defineWrapper adds a tag whose value is another tag.
func (t table) defineWrapper(name string, apply func(p *parser, wrappedText string)) {
	parse := func(p *parser, text string) error { return p.parseWrapper(text, apply) }
	t[name] = &definition{name: name, targets: Field | Type, fix: "write +" + name + "=+k8s:maxLength=8, for example", parse: parse}
}

func (p *parser) parseWrapper(text string, apply func(p *parser, wrappedText string)) error {
	wrappedText, err := extractWrappedTag(text)
	if err != nil {
		return err
	}
	if p.wrapperDepth == maxWrapperDepth {
		return fmt.Errorf("tags are nested more than %d deep", maxWrapperDepth)
	}
	p.wrapperDepth++
	apply(p, wrappedText)
	p.wrapperDepth--
	return nil
}

func parseSubfieldTag(p *parser, text string) error {
	tag, err := codetags.Parse(text[1:], codetags.RawValues(true))
	if err != nil {
		return err
	}
	if len(tag.Args) != 1 || tag.Args[0].Name != "" {
		return errors.New("expected the JSON name of a field in parentheses")
	}
	prefix := keyword.FormatSubfieldPrefix(tag.Args[0].Value)
	return p.parseWrapper(text, func(p *parser, wrappedText string) { p.parseNestedTag(Field, prefix, wrappedText) })
}

func extractWrappedTag(text string) (string, error) {
	tag, err := codetags.Parse(text[1:], codetags.RawValues(true))
	if err != nil {
		return "", err
	}
	if !strings.HasPrefix(tag.Value, "+"+tagPrefix) {
		return "", fmt.Errorf("expected a +k8s: tag as the value, got %.140q", tag.Value)
	}
	return tag.Value, nil
}

// extractTagValue returns the unparsed value of a tag that has no arguments, without its # comment.
func extractTagValue(text string) (string, error) {
	tag, err := codetags.Parse(text[1:], codetags.RawValues(true))
	if err != nil {
		return "", err
	}
	if len(tag.Args) > 0 {
		return "", errors.New("expected no arguments in parentheses")
	}
	value, _, _ := strings.Cut(tag.Value, "#")
	return value, nil
}

// parseNestedTag applies the tag in text to the items, values or field that prefix selects.
func (p *parser) parseNestedTag(target Target, prefix, text string) {
	element := parser{target: target, comment: p.comment, wrapperDepth: p.wrapperDepth}
	element.parseMarker(text)
	element.applyUpdateConstraints()
	if slices.ContainsFunc(element.Uses, isUnionUse) {
		// The rules of a union are built with its struct.
		p.addWarning("a union marker inside another tag is not applied", "put the marker on the field itself")
		return
	}
	if element.Enum != nil {
		p.addError("marker +k8s:enum applies to a type, not to the elements of a collection", "move it to the element type")
	}
	for _, use := range element.Uses {
		use.ElementPrefix = prefix + use.ElementPrefix
		p.Uses = append(p.Uses, use)
	}
	p.Errors = append(p.Errors, element.Errors...)
}

func isUnionUse(use keyword.Use) bool {
	return use.Name == keyword.Discriminator || use.Name == keyword.UnionMember || use.Name == keyword.OptionalUnionMember
}

func (p *parser) addNotEqualRule(tag codetags.Tag) error {
	var literal string
	switch tag.ValueType {
	case codetags.ValueTypeString:
		literal = strconv.Quote(tag.Value)
	case codetags.ValueTypeBool:
		literal = tag.Value
	case codetags.ValueTypeInt:
		number, err := strconv.ParseInt(tag.Value, 0, 64)
		if err != nil {
			return err
		}
		literal = strconv.FormatInt(number, 10)
	default:
		return errors.New("expected a value")
	}
	p.addRule("", ruleArguments{Rule: "self != " + literal, Message: "must not be " + literal})
	return nil
}

// reportUniqueTag handles +k8s:unique, which makes the items of an atomic list unique. A CRD
// has that only as part of a list type, which also changes how the list is merged.
func (p *parser) reportUniqueTag(tag codetags.Tag) error {
	if tag.Value != "set" && tag.Value != "map" {
		return fmt.Errorf("expected set or map, got %.140q", tag.Value)
	}
	p.hasUniqueKeys = tag.Value == "map"
	p.reportUnapplied("k8s:unique", "use +k8s:listType="+tag.Value+", or "+ruleFix)
	return nil
}

// removeUniqueKeys drops the +k8s:listMapKey tags that belong to +k8s:unique=map.
func (p *parser) removeUniqueKeys() {
	listType := keyword.FindUse(p.Uses, "listType")
	isMapList := listType != nil && listType.Values[0].Text == "map"
	if p.hasUniqueKeys && !isMapList {
		p.removeUses("listMapKey")
	}
}

// IsEnumExclusion reports whether text, which starts with "+", removes a constant from the enum of its type.
func IsEnumExclusion(text string) bool {
	for _, name := range stabilityTags {
		if extractName(text) != name {
			continue
		}
		if wrappedText, err := extractWrappedTag(text); err == nil {
			text = wrappedText
		}
	}
	return extractName(text) == enumExcludeTag
}
