package keyword

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// maxTagLength is far above the longest enum that is practical in a struct tag.
const maxTagLength = 64 << 10

// tagKeys are the struct tag keys that this package parses.
var tagKeys = []string{
	"jsonschema", "description", "jsonschema_description", "jsonschema_extras",
	"cel", "celMessage", "celMessageExpression", "celReason", "celFieldPath", "celOptionalOldSelf",
}

// tagParser collects the results of parsing one struct tag.
type tagParser struct {
	origin      diagnostic.Origin
	uses        []Use
	diagnostics []Diagnostic
	// rule is built from the cel* keys. It is nil if the tag has none.
	rule *node.Rule
}

// ParseTag returns the keywords that a struct tag declares.
func ParseTag(tag string, origin diagnostic.Origin) ([]Use, []Diagnostic) {
	parser := tagParser{origin: origin}
	parser.parseTag(tag)
	return parser.uses, parser.diagnostics
}

func (p *tagParser) reportError(err *diagnostic.Error) {
	p.diagnostics = append(p.diagnostics, Diagnostic{Error: err, Origin: p.origin})
}

func (p *tagParser) parseTag(tag string) {
	if len(tag) > maxTagLength {
		cause := fmt.Sprintf("the struct tag has %d bytes, and the limit is %d", len(tag), maxTagLength)
		p.reportError(diagnostic.New(cause, "declare a long enum with an Enum method"))
		return
	}
	pairs, err := parseStructTag(tag)
	if err != nil {
		p.reportError(diagnostic.New(err.Error(), "fix the tag"))
	}
	for i, pair := range pairs {
		isKnown := slices.Contains(tagKeys, pair.key)
		switch {
		case (isKnown || pair.key == "json") && containsKey(pairs[:i], pair.key):
			p.reportError(diagnostic.New(fmt.Sprintf("the %s tag is declared twice, and Go ignores the second", pair.key),
				"merge them; for more CEL rules, use && or more struct{} fields"))
		case isKnown:
			p.parsePair(pair)
		default:
			p.checkKeySpelling(pair.key)
		}
	}
	p.finalizeRule()
}

func containsKey(pairs []tagPair, key string) bool {
	return slices.ContainsFunc(pairs, func(pair tagPair) bool { return pair.key == key })
}

// checkKeySpelling reports a key that is a misspelling of one of tagKeys.
func (p *tagParser) checkKeySpelling(key string) {
	// Shorter keys, such as json and yaml, belong to other libraries.
	const minCheckedLength = len("jsonschema") - 1
	if len(key) < minCheckedLength && !strings.EqualFold(key, "cel") {
		return
	}
	for _, known := range tagKeys {
		if strings.EqualFold(key[:1], known[:1]) && diagnostic.MeasureEditDistance(key, known) <= len(known)/5 {
			p.reportError(diagnostic.New(fmt.Sprintf("unknown tag key %q", key), fmt.Sprintf("did you mean %q?", known)))
			return
		}
	}
}

func (p *tagParser) parsePair(pair tagPair) {
	switch pair.key {
	case "jsonschema":
		p.parseKeywords(pair.value)
	case "jsonschema_extras":
		p.parseExtensions(pair.value)
	case "description", "jsonschema_description":
		p.uses = append(p.uses, NewUse(p.origin, Description, pair.value))
	default:
		p.parseRuleAttribute(pair)
	}
}

func (p *tagParser) parseRuleAttribute(pair tagPair) {
	if p.rule == nil {
		p.rule = &node.Rule{}
	}
	switch pair.key {
	case "cel":
		p.rule.Rule = pair.value
	case "celMessage":
		p.rule.Message = pair.value
	case "celMessageExpression":
		p.rule.MessageExpression = pair.value
	case "celReason":
		p.rule.Reason = new(apiextensionsv1.FieldValueErrorReason(pair.value))
	case "celFieldPath":
		p.rule.FieldPath = pair.value
	case "celOptionalOldSelf":
		isOptional, err := strconv.ParseBool(pair.value)
		if err != nil {
			p.reportError(diagnostic.New(fmt.Sprintf("celOptionalOldSelf must be true or false, got %q", pair.value), ""))
		} else if isOptional {
			p.rule.OptionalOldSelf = new(true)
		}
	}
}

func (p *tagParser) finalizeRule() {
	if p.rule == nil {
		return
	}
	if p.rule.Rule == "" {
		p.reportError(diagnostic.New("the tag has CEL attributes without a rule", `add cel:"…"`))
		return
	}
	p.uses = append(p.uses, Use{Name: Rule, Rule: p.rule, Origin: p.origin})
}

// parseKeywords parses the value of the jsonschema tag.
func (p *tagParser) parseKeywords(list string) {
	entries, syntaxErr := parseEntries(list)
	var lastWithValue tagEntry
	for _, entry := range entries {
		prefix, name := cutElementPrefix(entry.name)
		if def := definitionsByName[name]; def != nil && !def.isHiddenFromTag {
			p.uses = append(p.uses, Use{Name: name, ElementPrefix: prefix, Values: parseValues(def, entry), Origin: p.origin})
		} else {
			p.reportError(newUnknownKeywordError(entry, lastWithValue))
		}
		if entry.hasValue {
			lastWithValue = entry
		}
	}
	if syntaxErr != nil {
		p.reportError(syntaxErr)
	}
}

// parseExtensions parses the value of the jsonschema_extras tag.
func (p *tagParser) parseExtensions(list string) {
	entries, syntaxErr := parseEntries(list)
	for _, entry := range entries {
		p.parseExtension(entry)
	}
	if syntaxErr != nil {
		p.reportError(syntaxErr)
	}
}

func (p *tagParser) parseExtension(entry tagEntry) {
	name, isKnown := keywordsByExtension[entry.name]
	switch {
	case unsupportedKeywordFixes[entry.name] != "":
		p.reportError(newUnsupportedError(entry.name))
	case !isKnown:
		extensions := slices.Collect(maps.Keys(keywordsByExtension))
		fix := diagnostic.SuggestName(entry.name, extensions, "jsonschema_extras takes only the x-kubernetes-* keys of a CRD")
		p.reportError(diagnostic.New(fmt.Sprintf("unknown jsonschema_extras key %q", entry.name), fix))
	case name == Rule || strings.HasPrefix(entry.rawValue, "["):
		uses, err := parseJSONArgument(name, json.RawMessage(entry.rawValue), p.origin)
		if err != nil {
			p.reportError(diagnostic.New(fmt.Sprintf("%s: %v", entry.name, err), "write it as JSON"))
		}
		p.uses = append(p.uses, uses...)
	default:
		p.uses = append(p.uses, Use{Name: name, Values: parseValues(definitionsByName[name], entry), Origin: p.origin})
	}
}

// cutElementPrefix splits values.items.enum into "values.items." and "enum".
func cutElementPrefix(entryName string) (prefix, name string) {
	name = entryName
	for strings.HasPrefix(name, itemsPrefix) || strings.HasPrefix(name, valuesPrefix) {
		_, name, _ = strings.Cut(name, ".")
	}
	return strings.TrimSuffix(entryName, name), name
}

func parseValues(def *definition, entry tagEntry) []Value {
	if !entry.hasValue {
		return nil
	}
	items := []string{entry.rawValue}
	if def.splitsAtSemicolons() {
		items = splitListItems(entry.rawValue)
	}
	values := make([]Value, len(items))
	for i, item := range items {
		if len(items) > 1 {
			item = strings.TrimSpace(item)
		}
		values[i] = unquoteValue(item)
	}
	return values
}

// newUnknownKeywordError reports an entry that is not a keyword. previous is the last
// entry before it that has a value, or the zero value.
func newUnknownKeywordError(entry, previous tagEntry) *diagnostic.Error {
	_, name := cutElementPrefix(entry.name)
	if _, isUnsupported := unsupportedKeywordFixes[name]; isUnsupported {
		return newUnsupportedError(name)
	}
	return diagnostic.New(fmt.Sprintf("unknown keyword %q", entry.name), suggestKeywordFix(name, entry, previous))
}

// suggestKeywordFix tells a misspelled keyword from the rest of a value that a comma cut off.
func suggestKeywordFix(name string, entry, previous tagEntry) string {
	keywords := listTagKeywords()
	isTypo := slices.ContainsFunc(keywords, func(known string) bool { return diagnostic.MeasureEditDistance(name, known) <= 1 })
	_, previousName := cutElementPrefix(previous.name)
	previousDefinition := definitionsByName[previousName]
	mayContinueValue := !entry.hasValue && previousDefinition != nil && !isTypo
	switch {
	case mayContinueValue && previousDefinition.arity == arityRepeatable && !previousDefinition.isFieldOnly:
		return fmt.Sprintf("to list fields write %s=%s;%s", previous.name, previous.rawValue, name)
	case mayContinueValue && previousDefinition.splitsAtSemicolons():
		return fmt.Sprintf("to list values write %[1]s=%[2]s;%[3]s or %[1]s=%[2]s,%[1]s=%[3]s", previous.name, previous.rawValue, name)
	case mayContinueValue:
		fix := fmt.Sprintf("if the comma belongs to the value of %s, put that value in single quotes", previous.name)
		return diagnostic.SuggestName(name, keywords, fix)
	case name == Rule:
		return `a CEL rule has its own tag: cel:"…"`
	}
	return diagnostic.SuggestName(name, keywords, "docs/tags.md lists the keywords")
}
