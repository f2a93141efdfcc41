package rulegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// The server compares the items of a set, and the keys of a map list, as JSON. It accepts
// [60s, 1m], and then rejects the duplicates that Go writes back.

// maxUniqueItemCount keeps a comparison of all pairs within the server's limit for one evaluation.
const maxUniqueItemCount = 64

// hasSeveralSpellings reports whether Go writes different JSON values of n alike.
func hasSeveralSpellings(n *node.Node) bool {
	return needsUniquenessRule(n) || containsNode(n, hasRestrictableSpelling)
}

// needsUniquenessRule is hasSeveralSpellings for a node that has been through prepareForComparison.
func needsUniquenessRule(n *node.Node) bool {
	isTime := func(n *node.Node) bool { return n.Format == "date-time" && n.HasCustomCodec }
	return !isVerbatim(n) || containsNode(n, isTime)
}

// hasRestrictableSpelling reports whether prepareForComparison restricts n to the spelling that Go writes.
func hasRestrictableSpelling(n *node.Node) bool {
	return n.Encoding == node.Base64Encoding || n.Encoding == node.QuotedStringEncoding || n.Encoding == node.GroupVersionEncoding
}

// containsNode reports whether n or one of its descendants satisfies isMatch.
func containsNode(n *node.Node, isMatch func(*node.Node) bool) bool {
	if isMatch(n) || n.Element.Node != nil && containsNode(n.Element.Node, isMatch) {
		return true
	}
	return slices.ContainsFunc(n.Properties, func(property node.Property) bool { return containsNode(property.Node, isMatch) })
}

// listKeys returns the key properties of a map list.
func listKeys(list *node.Node) []*node.Property {
	var keys []*node.Property
	for _, name := range list.ListMapKeys {
		if key := list.Element.FindProperty(name); key != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// mayGetDuplicates reports whether a write-back can make two items of list equal for the server.
func mayGetDuplicates(list *node.Node) bool {
	switch {
	case list.ItemCount.HasMax && list.ItemCount.Max <= 1:
		return false
	case list.ListType == "set":
		return needsUniquenessRule(list.Element.Node)
	}
	return slices.ContainsFunc(listKeys(list), func(key *node.Property) bool { return needsUniquenessRule(key.Node) })
}

// addUniquenessRule returns list with a rule that rejects the items that are duplicates for Go.
func (g *generator) addUniquenessRule(list *node.Node, s scope) *node.Node {
	if !mayGetDuplicates(list) || !g.checkUniqueItemCount(list, s) {
		return list
	}
	w := writer{keyword: "listType=" + list.ListType}
	rule := node.Rule{Keyword: w.keyword}
	isDuplicate := always
	if list.ListType == "set" {
		rule.Message = "must not have two items with the same value"
		rule.MissingLimits = g.listMissingLimits(list)
		isDuplicate = w.formatEqual(list.Element.Node, "u", "v")
	} else {
		rule.Message = "must not have two items with the same " + strings.Join(list.ListMapKeys, " and ")
		for _, key := range listKeys(list) {
			isDuplicate = and(isDuplicate, w.formatEqual(key.Node, w.selectProperty("u", key), w.selectProperty("v", key)))
		}
	}
	g.setExpression(&rule, &w, "self.all(u, self.exists_one(v, "+isDuplicate+"))")
	list = list.Clone()
	list.Rules = append(list.Rules, rule)
	return list
}

// checkUniqueItemCount reports a diagnostic and returns false if list is too long for its rule.
func (g *generator) checkUniqueItemCount(list *node.Node, s scope) bool {
	field := g.path.FindLastGoField()
	isThirdParty := field != nil && field.IsThirdParty
	// The cost of a rule in a large collection would be an error, which a third-party field must not cause.
	isTooFrequent := isThirdParty && s.cardinality > maxSmallCardinality
	if list.ItemCount.HasMax && list.ItemCount.Max <= maxUniqueItemCount && !isTooFrequent {
		return true
	}
	fix := fmt.Sprintf("set maxItems to at most %d, so that a CEL rule can compare the items, or use listType=atomic", maxUniqueItemCount)
	if isThirdParty {
		fix = "change its schema with " + field.FormatOverride("`jsonschema:\"listType=atomic\"`")
	}
	cause := fmt.Sprintf(`listType=%s accepts items that differ only in spelling, such as 60s and 1m or "" and an absent field, `+
		"and then rejects the duplicates that Go writes back", list.ListType)
	g.reportDiagnostic(diagnostic.New(cause, fix), g.options.Policy.GetSeverity(diagnostic.FromTag, !isThirdParty))
	return false
}
