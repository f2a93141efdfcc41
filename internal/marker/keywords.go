package marker

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
)

const (
	validationPrefix = "kubebuilder:validation:"
	anyValueFix      = "quote a string, and write a list as {a,b} and an object as {key: value}"
)

// defineValidationMarkers adds the markers that exist both for a value and, with
// elementPrefix "items.", for the items of a list.
func (t table) defineValidationMarkers(namePrefix, elementPrefix string) {
	for _, name := range []string{
		"Maximum", "Minimum", "MultipleOf", "MinProperties", "MaxProperties", "MinLength", "MaxLength", "MinItems", "MaxItems",
	} {
		t.defineNumberKeyword(namePrefix+name, Field|Type, elementPrefix, toKeywordName(name))
	}
	for _, name := range []string{"ExclusiveMaximum", "ExclusiveMinimum", "UniqueItems"} {
		defineTyped(t, namePrefix+name, Field|Type, "write =true or =false", func(p *parser, enabled bool) {
			p.addUse(elementPrefix, toKeywordName(name), strconv.FormatBool(enabled))
		})
	}
	for _, name := range []string{"Pattern", "Format", "Type"} {
		t.defineStringKeyword(namePrefix+name, elementPrefix, toKeywordName(name))
	}
	for _, name := range []string{"PreserveUnknownFields", "EmbeddedResource", "IntOrString"} {
		t.defineFlagKeyword(namePrefix+"X"+name, Field|Type, elementPrefix, toKeywordName(name))
	}

	const enumFix = `separate values with semicolons, as in Enum=a;b;"c:d"`
	defineTyped(t, namePrefix+"Enum", Field|Type, enumFix, func(p *parser, values []any) {
		p.addJSONUse(elementPrefix, keyword.Enum, values...)
	})
	const ruleSyntaxFix = `write XValidation:rule="…",message="…"`
	defineTyped(t, namePrefix+"XValidation", Field|Type, ruleSyntaxFix, func(p *parser, arguments ruleArguments) {
		p.addRule(elementPrefix, arguments)
	})
}

// defineFieldMarkers adds the field markers that have no items: form.
func (t table) defineFieldMarkers() {
	t.defineFlagKeyword("nullable", Field, "", "nullable")
	t.defineFlagKeyword(validationPrefix+"EmbeddedResource", Field, "", "embeddedResource")
	t.defineFlagKeyword(validationPrefix+"Schemaless", Field, "", keyword.Schemaless)
	t.defineFlagKeyword("kubebuilder:pruning:PreserveUnknownFields", Field|Type, "", "preserveUnknownFields")
}

type externalDocsArguments struct {
	URL         string `marker:"url"`
	Description string `marker:",optional"`
}

func (t table) defineDocumentationMarkers() {
	defineTyped(t, "kubebuilder:example", Field, anyValueFix, func(p *parser, example anyValue) {
		p.addJSONUse("", "example", example.Value)
	})
	defineTyped(t, "kubebuilder:title", Field|Type, "quote the title", func(p *parser, title anyValue) {
		p.addUse("", "title", fmt.Sprint(title.Value))
	})
	defineTyped(t, "kubebuilder:externalDocs", Field|Type, `write externalDocs:url="…"`, func(p *parser, docs externalDocsArguments) {
		p.addUse("", keyword.ExternalDocs, docs.URL, docs.Description)
	})
}

// defineTopologyMarkers adds the markers that control how server-side apply merges a value.
func (t table) defineTopologyMarkers() {
	for _, keywordName := range []string{"listType", "listMapKey"} {
		t.defineStringKeyword(keywordName, "", keywordName)
	}
	t.defineStringKeyword("mapType", "", "mapType")
	t.defineStringKeyword("structType", "", "mapType")
}

func (t table) defineUnionMarkers() {
	for _, name := range []string{"AtMostOneOf", "AtLeastOneOf", "ExactlyOneOf"} {
		defineTyped(t, validationPrefix+name, Type, "separate fields with semicolons", func(p *parser, fields []string) {
			p.addUse("", toKeywordName(name), fields...)
		})
	}
}

func (t table) defineFlagKeyword(name string, targets Target, elementPrefix, keywordName string) {
	t.defineFlag(name, targets, func(p *parser) { p.addUse(elementPrefix, keywordName) })
}

// defineNumberKeyword passes the argument on as text, since package keyword validates numbers.
func (t table) defineNumberKeyword(name string, targets Target, elementPrefix, keywordName string) {
	t.defineRaw(name, targets, "", func(p *parser, argument string) error {
		p.addUse(elementPrefix, keywordName, argument)
		return nil
	})
}

func (t table) defineStringKeyword(name, elementPrefix, keywordName string) {
	defineTyped(t, name, Field|Type, "put the value in backquotes", func(p *parser, value string) {
		p.addUse(elementPrefix, keywordName, value)
	})
}

// toKeywordName converts MinLength to minLength.
func toKeywordName(markerName string) string {
	return strings.ToLower(markerName[:1]) + markerName[1:]
}

// addUse appends a keyword use for the current marker. The result is valid until the next call.
func (p *parser) addUse(elementPrefix, keywordName string, values ...string) *keyword.Use {
	use := keyword.NewUse(diagnostic.FromMarker, keywordName, values...)
	use.ElementPrefix = elementPrefix
	use.Position = p.comment.Position
	p.Uses = append(p.Uses, use)
	return &p.Uses[len(p.Uses)-1]
}

// addJSONUse is addUse for values that already have a JSON type.
func (p *parser) addJSONUse(elementPrefix, keywordName string, values ...any) {
	use := p.addUse(elementPrefix, keywordName)
	for _, value := range values {
		encoded, err := json.Marshal(value)
		if err != nil {
			p.addError(fmt.Sprintf("cannot encode the %s value as JSON: %v", keywordName, err), "")
			continue
		}
		use.Values = append(use.Values, keyword.Value{Text: string(encoded), Form: keyword.JSON})
	}
}
