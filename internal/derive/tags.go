package derive

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/memo"
)

// maxOptionEditDistance is the largest distance at which an unknown JSON option counts as a typo.
const maxOptionEditDistance = 2

type parsedTag struct {
	uses      []keyword.Use
	hasErrors bool
}

var getParsedTag = memo.Memoize(func(tag reflect.StructTag) parsedTag {
	uses, errs := keyword.ParseTag(string(tag), diagnostic.FromTag)
	return parsedTag{uses: slices.Clip(uses), hasErrors: len(errs) > 0}
})

// parseTag returns the keywords in the tag of a field of structType, and reports the invalid ones.
// The caller must not modify them.
func (w *walker) parseTag(structType reflect.Type, fieldName string, tag reflect.StructTag) []keyword.Use {
	parsed := getParsedTag(tag)
	uses := parsed.uses
	var errs []keyword.Diagnostic
	if parsed.hasErrors {
		// Errors are not cached, because each one is given its location.
		_, errs = keyword.ParseTag(string(tag), diagnostic.FromTag)
	}
	if len(uses) > 0 || len(errs) > 0 {
		w.getPackage(structType.PkgPath()).isAnnotated = true
	}
	w.reportKeywordErrors(structType, fieldName, errs)
	return uses
}

// validateJSONTag reports the parts of the json tag that a decoder would ignore.
func (w *walker) validateJSONTag(field *jsonfield.Field) {
	if field.UnsupportedOption != "" {
		w.reportFieldError(field,
			fmt.Sprintf("Kubernetes' JSON decoder does not support %q in the json tag", field.UnsupportedOption),
			"remove the option, or use only letters, digits and ASCII punctuation in the name")
	}
	if field.Inline && (!field.Anonymous || field.Name != field.GoName) {
		w.reportInlineOnNamedField(field)
	}
	if field.UnknownOption == "" {
		return
	}
	for _, option := range []string{"omitempty", "omitzero"} {
		if diagnostic.MeasureEditDistance(field.UnknownOption, option) <= maxOptionEditDistance {
			w.reportFieldError(field,
				fmt.Sprintf("encoding/json ignores the option %q", field.UnknownOption),
				fmt.Sprintf("did you mean %q?", option))
		}
	}
}

func (w *walker) reportInlineOnNamedField(field *jsonfield.Field) {
	w.reportFieldError(field,
		`the option "inline" on a named field has no effect: encoding/json nests the field`,
		"embed the type, or give the field a JSON name")
}

// reportIneffectiveTags reports keywords on fields that encoding/json omits.
func (w *walker) reportIneffectiveTags(layout *jsonfield.Layout) {
	for _, field := range layout.Skipped {
		if !field.Exported && field.GoName != "_" && hasKeywords(field.Tag) {
			w.reportFieldError(&field,
				"the field is unexported, so encoding/json omits it and its tags have no effect", "export it")
		}
	}
	if w.mergesShadowedFields() {
		return
	}
	for _, field := range layout.Shadowed {
		if _, isWritten := layout.FindField(field.Name); !isWritten && hasKeywords(field.Tag) {
			cause := fmt.Sprintf("two fields have the JSON name %q, so encoding/json omits both and their tags have no effect", field.Name)
			w.reportFieldError(&field, cause, "rename one")
		}
	}
}

func hasKeywords(tag reflect.StructTag) bool { return len(getParsedTag(tag).uses) > 0 }

func (w *walker) reportFieldError(field *jsonfield.Field, cause, fix string) {
	w.reportKeywordError(field.DeclaringType, field.GoName, diagnostic.New(cause, fix), diagnostic.FromTag)
}
