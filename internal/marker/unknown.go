package marker

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/gengo/v2/codetags"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

const (
	// maxNameLength bounds the cost of edit distances. No longer name resembles a marker.
	maxNameLength = 128
	// maxTypoDistance is the largest edit distance at which a prefixed name counts as misspelled.
	maxTypoDistance = 2

	referenceFix = "docs/markers.md lists the markers"
)

// otherGenerators are the segments after "+kubebuilder:" of markers that do not affect CRDs.
var otherGenerators = []string{
	"rbac", "webhook", "webhookconfiguration", "object", "scaffold", "ac", "docs-gen", "controller", "informers", "doc",
}

// otherGeneratorTags are the segments after "+k8s:" of tags that do not affect a schema,
// besides those that contain "-gen".
var otherGeneratorTags = []string{
	"conversion-fn", "deprecated", "isSubresource", "supportsSubresource", "openapi-model-package", "protobuf-deprecated",
}

// unprefixedNames are the markers without a prefix whose misspellings are reported.
var unprefixedNames = []string{
	"optional", "required", "nullable", "default", "listType", "listMapKey", "mapType", "structType", "groupName", "versionName",
}

// LacksPlus reports whether a comment line would be a marker if it started with "+", and cannot be prose.
func LacksPlus(line string) bool {
	if strings.HasPrefix(line, tagPrefix) {
		_, err := codetags.Parse(line, codetags.RawValues(true))
		return err == nil && findDefinition("+"+line) != nil
	}
	name, _, hasValue := strings.Cut(line, "=")
	// Of the unprefixed names, only those in camel case are not English words.
	isAssignment := hasValue && slices.Contains(unprefixedNames, name) && name != strings.ToLower(name)
	return isAssignment || strings.HasPrefix(line, "kubebuilder:") && findDefinition("+"+line) != nil
}

// checkUnknownMarker reports text if it looks like a misspelled CRD marker, or like a
// marker with which another generator changes the schema.
func (p *parser) checkUnknownMarker(text string) {
	if p.checkSpaceAfterPlus(text) {
		return
	}
	name := extractName(text)
	if len(name) > maxNameLength {
		return
	}
	beforeValue, _, hasValue := strings.Cut(text, "=")
	cause := fmt.Sprintf("unknown marker %.140s", beforeValue)
	prefix, rest, hasPrefix := strings.Cut(name, ":")
	generator, _, _ := strings.Cut(rest, ":")

	switch {
	case slices.Contains(otherGenerators, generator), strings.Contains(generator, "-gen"), slices.Contains(otherGeneratorTags, generator):
	case strings.HasPrefix(name, "kubebuilder"), hasPrefix && diagnostic.MeasureEditDistance(prefix, "kubebuilder") <= maxTypoDistance,
		resemblesTagName(name):
		p.addError(cause, suggestFix(name))
	case generator == "validation", prefix == "openshift" && generator == "enable":
		p.addWarning(fmt.Sprintf("marker +%s is not applied, since it belongs to another generator", name),
			"declare the schema with +kubebuilder markers")
	case prefix+":" == tagPrefix:
		// It may be a validation tag of a later Kubernetes release.
		p.addWarning(cause, suggestFix(name))
	case !hasPrefix && resemblesUnprefixedName(name):
		p.NearMisses = append(p.NearMisses, p.newError(cause, suggestFix(name)))
	case hasValue && findPrefixedName(name) != "":
		warning := diagnostic.NewWarning(cause, "did you mean +"+findPrefixedName(name)+"?")
		p.NearMisses = append(p.NearMisses, p.locateError(warning))
	}
}

// checkSpaceAfterPlus reports text, and returns true, if it is a known marker apart from a space after the "+".
func (p *parser) checkSpaceAfterPlus(text string) bool {
	trimmed := strings.TrimSpace(text[1:])
	def := findDefinition("+" + trimmed)
	if def == nil {
		return false
	}
	err := p.newError(`a space follows the "+", so the comment is not a marker`, "remove the space")
	if strings.Contains(def.name, ":") {
		p.Errors = append(p.Errors, err)
	} else {
		// It may be an item of a list in prose.
		p.NearMisses = append(p.NearMisses, err)
	}
	return true
}

// extractName returns the text between the "+" and the first argument, value, comment or white space.
func extractName(text string) string {
	name := text[1:]
	if end := strings.IndexAny(name, "=(# \t"); end >= 0 {
		name = name[:end]
	}
	return strings.TrimSuffix(name, ":")
}

func resemblesTagName(name string) bool {
	for known := range getTable() {
		if strings.HasPrefix(known, tagPrefix) && diagnostic.MeasureEditDistance(name, known) <= maxTypoDistance {
			return true
		}
	}
	return false
}

// resemblesUnprefixedName allows one edit or one transposition, since other tools have
// names such as groupGoName.
func resemblesUnprefixedName(name string) bool {
	sortedLetters := sortLetters(name)
	return slices.ContainsFunc(unprefixedNames, func(known string) bool {
		distance := diagnostic.MeasureEditDistance(name, known)
		return distance <= 1 || distance == 2 && slices.Equal(sortedLetters, sortLetters(known))
	})
}

func sortLetters(name string) []rune {
	return slices.Sorted(slices.Values([]rune(strings.ToLower(name))))
}

// findPrefixedName returns the validation marker that name abbreviates, as in +MaxLength
// or +validation:MaxLength, or "".
func findPrefixedName(name string) string {
	prefixedName := validationPrefix + strings.TrimPrefix(name, "validation:")
	for known := range getTable() {
		if strings.EqualFold(known, prefixedName) {
			return known
		}
	}
	return ""
}

func suggestFix(name string) string {
	if getTable()[name] != nil {
		return "write its arguments as name=value, with no space before = and no comment after it"
	}
	if similar := findSimilarName(name); similar != "" {
		return "did you mean +" + similar + "?"
	}
	return referenceFix
}

// findSimilarName returns the known marker that name most likely misspells, or "".
func findSimilarName(name string) string {
	knownNames := slices.Sorted(maps.Keys(getTable()))
	nearest := diagnostic.RankByDistance(name, knownNames, 1)[0]
	if diagnostic.MeasureEditDistance(name, nearest) <= 3 {
		return nearest
	}
	// The last segment may be correct under a wrong prefix, or it may be an argument name.
	suffix := ":" + strings.ToLower(getLastSegment(name))
	withoutArgument := trimLastSegment(name)
	for _, known := range knownNames {
		if !strings.HasPrefix(known, "kubebuilder") || strings.Contains(known, ":items:") {
			continue
		}
		if strings.HasSuffix(strings.ToLower(known), suffix) || diagnostic.MeasureEditDistance(withoutArgument, known) <= 2 {
			return known
		}
	}
	return ""
}
