package conversion

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// listElementIDs returns an ID for each member of collection, a value of the list or map f.
// An element keeps its ID for as long as it can be recognized after a client's edits.
func listElementIDs(f *field, collection *value) []string {
	members := collection.listMembers()
	ids := make([]string, len(members))
	counts := make(map[string]int, len(members))
	for i, element := range members {
		if f.isList() {
			ids[i] = computeItemID(f, f.keyFields, element.value)
		} else {
			ids[i] = string(element.name)
		}
		counts[ids[i]]++
	}
	// Equal items are told apart by their order, until one is added or removed.
	ordinals := map[string]int{}
	for i, id := range ids {
		if counts[id] > 1 {
			ordinals[id]++
			ids[i] = fmt.Sprintf("%s#%d/%d", id, ordinals[id], counts[id])
		}
	}
	return ids
}

// computeItemID returns the values of keyFields or, if there are none, a hash of the item.
func computeItemID(list *field, keyFields []*field, item *value) string {
	if len(keyFields) == 0 {
		itemField := list.element
		if item.isScalar() {
			itemField = nil // In a set, "60s" and "1m" are different items.
		}
		return hashValue(item, itemField)
	}
	var id []byte
	for i, key := range keyFields {
		if i > 0 {
			id = append(id, ',')
		}
		id, _ = jsontext.AppendFormat(id, findKey(key, item)) // A missing key contributes no text.
	}
	return string(id)
}

func hashValue(input *value, f *field) string {
	hash := sha256.Sum256(normalizeValue(input, f).getText())
	return "sha256:" + hex.EncodeToString(hash[:12])
}

// findKey returns the JSON value of a key field in item, or its default, or nil.
func findKey(key *field, item *value) []byte {
	if found := key.findValue(item); found != nil {
		return found.getText()
	}
	return key.getDefault()
}

// normalizeValue returns input, a value of f, in a form that neither the API server's defaulting nor
// a round trip through a Go client changes: members are sorted, and omitted if they have their
// default or zero value, and scalars are normalized. f is nil for an undeclared field.
func normalizeValue(input *value, f *field) *value {
	if input == nil {
		return nil
	}
	if !input.isComposite() || f == nil || len(f.listChildren()) == 0 {
		decoded, err := input.decodeUnstructured()
		if err != nil {
			return input
		}
		return encodeValue(normalizeScalar(decoded, f))
	}
	normalized := &value{kind: input.kind}
	for _, child := range input.listMembers() {
		childField := f.findChild(child.name)
		childValue := normalizeValue(child.value, childField)
		if f.element != nil || childField == nil || !isImplicit(childValue, childField) {
			normalized.members = append(normalized.members, member{name: child.name, value: childValue})
		}
	}
	slices.SortStableFunc(normalized.members, func(left, right member) int { return bytes.Compare(left.name, right.name) })
	return normalized
}

// quantityPattern limits the digits and the exponent, which determine the cost of resource.ParseQuantity.
var quantityPattern = regexp.MustCompile(`^[+-]?[\d.]{1,40}([a-zA-Z]{0,2}|[eE][+-]?\d{1,2})$`)

// normalizeScalar returns a quantity, time or duration as a Go client writes it back, and any other value unchanged.
// A schema does not tell a duration from other strings, nor a quantity from an IntOrString. f may be nil.
func normalizeScalar(decoded any, f *field) any {
	text, isString := decoded.(string)
	switch {
	case f == nil:
	case f.schema.XIntOrString:
		return normalizeQuantity(decoded)
	case isString && f.schema.Format == "date-time":
		if parsed, err := time.Parse(time.RFC3339, text); err == nil {
			return parsed.UTC().Format(time.RFC3339)
		}
	case isString && text != "0":
		if duration, err := time.ParseDuration(text); err == nil {
			return duration.String()
		}
	}
	return decoded
}

func normalizeQuantity(decoded any) any {
	text := fmt.Sprint(decoded)
	if !quantityPattern.MatchString(text) {
		return decoded
	}
	quantity, err := resource.ParseQuantity(text)
	switch {
	case err != nil:
		return decoded
	case quantity.IsZero():
		return 0
	}
	return quantity.String()
}

// isImplicit reports whether the server or a Go client writes the normalized value in place of an absent f.
func isImplicit(normalized *value, f *field) bool {
	if f.schema.Default != nil {
		return areEqual(normalized, normalizeValue(newValue(f.getDefault()), f))
	}
	return normalized.isZero()
}

// isUnchanged reports whether actual, the value of f, is what conversion wrote, apart from what
// the API server and Go clients add by themselves.
func isUnchanged(actual, written *value, f *field) bool {
	switch {
	case areEqual(actual, written):
		return true
	case actual == nil:
		return !written.isComposite() && areEqual(written, newValue(f.getDefault()))
	case written == nil:
		// A Go client always writes a required field. A zero in an optional one is an edit.
		return f.isAlwaysSet() && isImplicit(normalizeValue(actual, f), f)
	}
	return actual.isComposite() && areEqual(applyDefaults(actual, f), applyDefaults(written, f))
}
