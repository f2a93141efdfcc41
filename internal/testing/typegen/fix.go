package typegen

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/schemapath"
	"github.com/crdreflect/crdreflect/schema"
)

// maxFixRounds limits the derivations of one kind. A fix to a field can uncover an error in
// the struct around it, or in a later stage of derivation.
const maxFixRounds = 8

// FixError means that derivation fails, and that its suggested fix does not help.
type FixError struct {
	// Kind is the kind with the fixes so far.
	Kind  *Kind
	Cause *schema.Error
	// Reason says what is wrong with the fix.
	Reason string
}

func (e *FixError) Error() string { return fmt.Sprintf("%s: %v\nin %s", e.Reason, e.Cause, e.Kind) }

// DeriveWithFixes derives the CRD of k. While that fails, it edits a copy of k as a user who
// follows each error's fix would, and tries again. It returns the CRD and the kind it is for.
// Of the alternatives in a fix, it follows the first that it can.
func (k *Kind) DeriveWithFixes(gvk crd.GVK) (*apiextensionsv1.CustomResourceDefinition, *Kind, *FixError) {
	fixed := k.cloneTree()
	for round := 0; ; round++ {
		def, err := crd.ForType(fixed.BuildType(), gvk, crd.Options{Schema: schema.Options{Overrides: fixed.buildOverrides()}})
		if err == nil {
			return def, fixed, nil
		}
		errs := schema.ListErrors(err)
		if round == maxFixRounds {
			return nil, nil, &FixError{Kind: fixed, Cause: errs[0], Reason: "the fixes do not converge"}
		}
		before := fixed.cloneTree()
		for _, cause := range errs {
			// An error with no fix is acceptable beside one whose fix also removes it.
			fixed.applyFix(cause)
		}
		if fixed.String() == before.String() {
			return nil, nil, &FixError{Kind: before, Cause: errs[0], Reason: "the fix is missing, unknown or without effect"}
		}
	}
}

// fixTarget is where a schema path leads.
type fixTarget struct {
	// field is the last field on the path, and value is its value or an element of that.
	field *structField
	value *valueType
	// outerList is the outermost list on the path that is not a map list.
	outerList *valueType
	// isExact is false if the path continues inside a third-party type.
	isExact bool
}

func (k *Kind) findTarget(path string) fixTarget {
	target := fixTarget{value: k.root}
	for step := range strings.SplitSeq(strings.ReplaceAll(path, schemapath.ElementStep, "."+schemapath.ElementStep), ".") {
		parent := target.value
		fields := parent.listPromotedFields()
		index := slices.IndexFunc(fields, func(field *structField) bool { return field.name == step })
		switch {
		case index >= 0:
			target.field = fields[index]
			target.value = target.field.value.dereferencePointer()
		case step == schemapath.ElementStep && parent.element != nil:
			if parent.kind != reflect.Map && target.outerList == nil && !slices.Contains(parent.keywords, "listType=map") {
				target.outerList = parent
			}
			target.value = parent.element.dereferencePointer()
		default:
			return target
		}
	}
	target.isExact = true
	return target
}

// edit is what a user does on reading a fix that matches pattern.
type edit struct {
	pattern *regexp.Regexp
	apply   func(k *Kind, target fixTarget, match []string)
}

// limitValues are the limits that a user adds to fit the CEL cost budget.
var limitValues = map[string]int{"maxLength": 64, "maxItems": 3, "maxProperties": 3}

var limitPattern = regexp.MustCompile(
	`(maxLength|maxItems|maxProperties) to ([\w.\[\]*]*[\w\]])(?: \(with schema.OverrideField\[([\w.]+)\]\("(\w+)")?`)

var edits = []edit{
	{regexp.MustCompile(`make (the|it|that) (field )?a pointer|use a pointer`), func(_ *Kind, target fixTarget, _ []string) {
		if target.field.value.kind != reflect.Pointer {
			target.field.value = &valueType{kind: reflect.Pointer, element: target.field.value}
		}
	}},
	{regexp.MustCompile(`add (omitzero|omitempty)`), func(_ *Kind, target fixTarget, match []string) {
		target.field.options = addEntry(target.field.options, match[1])
	}},
	{regexp.MustCompile(`replace (omit\w+) with (omit\w+)`), func(_ *Kind, target fixTarget, match []string) {
		target.field.options = addEntry(removeEntry(target.field.options, match[1]), match[2])
	}},
	{regexp.MustCompile(`remove (omit\w+)(?: and (omit\w+))?`), func(_ *Kind, target fixTarget, match []string) {
		target.field.options = removeEntry(removeEntry(target.field.options, match[1]), match[2])
	}},
	{regexp.MustCompile(`remove (?:the )?(nullable|immutable|default|required|optional)`), func(_ *Kind, target fixTarget, match []string) {
		target.field.keywords = removeEntry(target.field.keywords, match[1])
		target.value.keywords = removeEntry(target.value.keywords, match[1])
	}},
	{regexp.MustCompile(`(use|make it a|to) float64`), func(_ *Kind, target fixTarget, _ []string) {
		target.value.leaf = reflect.TypeFor[float64]()
	}},
	{regexp.MustCompile(`make the default satisfy`), func(_ *Kind, target fixTarget, _ []string) {
		target.value.keywords = removeEntry(target.value.keywords, "default")
	}},
	{regexp.MustCompile(`put (the rule|immutable|it) on the list`), func(_ *Kind, target fixTarget, _ []string) {
		if target.outerList != nil {
			target.outerList.visitValues(func(value *valueType) { value.keywords = removeEntry(value.keywords, "immutable") })
			target.outerList.keywords = append(target.outerList.keywords, "immutable")
		}
	}},
	{regexp.MustCompile(`add (maxLength|maxItems|maxProperties) to .*`), func(k *Kind, _ fixTarget, match []string) {
		for _, limit := range limitPattern.FindAllStringSubmatch(match[0], -1) {
			keyword, path := fmt.Sprintf("%s=%d", limit[1], limitValues[limit[1]]), limit[2]
			if limited := k.findTarget(path); limited.isExact {
				limited.value.keywords = addEntry(limited.value.keywords, keyword)
			} else {
				k.addOverride(limit[3], limit[4], path, keyword)
			}
		}
	}},
}

// applyFix makes the edit that comes first in the text of the fix.
func (k *Kind) applyFix(cause *schema.Error) {
	target := k.findTarget(cause.Path)
	if target.field == nil {
		target.field = &structField{value: k.root} // An error at the root can only ask for limits.
	}
	var first *edit
	firstOffset := len(cause.Fix)
	for i := range edits {
		if offsets := edits[i].pattern.FindStringIndex(cause.Fix); offsets != nil && offsets[0] < firstOffset {
			first, firstOffset = &edits[i], offsets[0]
		}
	}
	if first != nil {
		first.apply(k, target, first.pattern.FindStringSubmatch(cause.Fix))
	}
}

func addEntry(entries []string, entry string) []string {
	if slices.Contains(entries, entry) {
		return entries
	}
	return append(entries, entry)
}

// removeEntry removes name, and name=value.
func removeEntry(entries []string, name string) []string {
	return slices.DeleteFunc(entries, func(entry string) bool { return entry == name || strings.HasPrefix(entry, name+"=") })
}
