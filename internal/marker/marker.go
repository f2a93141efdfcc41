// Package marker parses kubebuilder's comment markers. Schema markers become
// keyword uses, the same form that struct tags take; markers of a root type
// become a [Kind].
package marker

import (
	"fmt"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
)

// controller-tools infers argument types by lookahead, so its parse time grows
// with the product of a marker's length and its brace depth.
const (
	maxMarkerLength = 64 << 10
	maxBraceDepth   = 32
)

// Comment is one comment line that starts with "+". Its JSON form is part of the snapshot format.
type Comment struct {
	// Text is the line from the "+" on.
	Text string `json:"text"`
	// Position is its file:line.
	Position string `json:"position"`
	// LacksPlus reports that the "+" of Text is missing in the source.
	LacksPlus bool `json:"lacksPlus,omitempty"`
	// PrecedesCommentedCode reports that the marker belongs to a commented-out declaration.
	PrecedesCommentedCode bool `json:"precedesCommentedCode,omitempty"`
}

// Target is a bit set of the declarations that a marker can apply to.
type Target uint8

// The targets of a marker.
const (
	Field Target = 1 << iota
	Type
	Package
	Constant

	// Detached is the target of a marker that belongs to no declaration.
	Detached Target = 0
)

// String returns the targets for an error message, such as "a field or a type".
func (t Target) String() string {
	var names []string
	for i, name := range []string{"a field", "a type", "a package", "a constant"} {
		if t&(Field<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// Set holds the parsed markers of one declaration.
type Set struct {
	// Uses are the schema keywords that the markers declare.
	Uses []keyword.Use
	// Enum is the +enum or +k8s:enum marker, if any. Its values are the type's constants.
	Enum *Comment
	// IgnoresEnumExclusions keeps the constants that have +k8s:enumExclude in the enum.
	IgnoresEnumExclusions bool
	// DefaultRef holds, in Text, the constant name of +default=ref(Const), if any.
	DefaultRef *Comment
	// Kind is nil unless there is a marker for a root type.
	Kind *Kind

	// Group and Version come from +groupName and +versionName.
	Group, Version string
	// OptionalByDefault reports +kubebuilder:validation:Optional on a package.
	OptionalByDefault bool

	// Errors are the markers that are malformed, misplaced or unknown, and the warnings
	// about valid markers that are not applied.
	Errors []*diagnostic.Error
	// NearMisses are unknown markers, such as +optinal, that resemble an unprefixed
	// marker. They may belong to another tool, so the caller decides whether to report them.
	NearMisses []*diagnostic.Error
}

// parser accumulates the markers of one declaration.
type parser struct {
	Set
	target Target
	// comment is the marker being parsed.
	comment Comment
	// presencePrecedence is the highest index in presenceMarkers seen so far.
	presencePrecedence    int
	hasKubebuilderDefault bool
	// hasUniqueKeys reports +k8s:unique=map.
	hasUniqueKeys bool
	updateTags    []updateTag
	// wrapperDepth counts the tags that enclose the one being parsed.
	wrapperDepth int
}

// Parse parses the markers of one declaration. It ignores those of other generators.
func Parse(target Target, comments []Comment) *Set {
	p := parser{target: target}
	for _, comment := range comments {
		if !comment.PrecedesCommentedCode {
			p.comment = comment
			p.parseComment()
		}
	}
	p.removeUniqueKeys()
	p.applyUpdateConstraints()
	return &p.Set
}

func (p *parser) parseComment() {
	if p.comment.LacksPlus {
		p.addError(`the comment has no "+", so it is not a marker`, fmt.Sprintf("write %.140s, or reword the comment", p.comment.Text))
		return
	}
	p.parseMarker(p.comment.Text)
}

// parseMarker parses text, which is the current comment or a tag that it wraps.
func (p *parser) parseMarker(text string) {
	def := findDefinition(text)
	switch {
	case def == nil:
		p.checkUnknownMarker(text)
	case def.isUnsupported:
		p.reportUnapplied(def.name, def.fix)
	case p.target == Detached:
		p.addError(fmt.Sprintf("marker +%s is not attached to a declaration", def.name),
			"put it in the comment above "+def.targets.String())
	case def.targets&p.target == 0:
		p.addError(fmt.Sprintf("marker +%s applies to %s, not to %s", def.name, def.targets, p.target),
			"move it to "+def.targets.String())
	case len(text) > maxMarkerLength:
		p.addError(fmt.Sprintf("marker +%s has %d bytes, which exceeds the limit of %d", def.name, len(text), maxMarkerLength), "")
	case measureBraceDepth(text) > maxBraceDepth:
		p.addError(fmt.Sprintf("marker +%s nests braces more than %d deep", def.name, maxBraceDepth), "")
	default:
		if err := def.parse(p, text); err != nil {
			p.addError(fmt.Sprintf("cannot parse marker +%s: %v", def.name, err), def.fix)
		}
	}
}

// newError returns an error at the position of the current marker.
func (p *parser) newError(cause, fix string) *diagnostic.Error {
	return p.locateError(diagnostic.New(cause, fix))
}

func (p *parser) locateError(err *diagnostic.Error) *diagnostic.Error {
	err.Position = p.comment.Position
	return err
}

func (p *parser) addError(cause, fix string) {
	p.Errors = append(p.Errors, p.newError(cause, fix))
}

func (p *parser) addWarning(cause, fix string) {
	p.Errors = append(p.Errors, p.locateError(diagnostic.NewWarning(cause, fix)))
}

func (p *parser) reportUnapplied(name, fix string) {
	p.addWarning(fmt.Sprintf("marker +%s is not applied to the schema", name), fix)
}

func measureBraceDepth(text string) int {
	depth, maxDepth := 0, 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
			maxDepth = max(maxDepth, depth)
		case '}':
			depth = max(0, depth-1)
		}
	}
	return maxDepth
}
