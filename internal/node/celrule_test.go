package node

import (
	"testing"

	"k8s.io/apiserver/pkg/cel"
	"pgregory.net/rapid"
)

func TestEscapeCELName_MatchesServer(t *testing.T) {
	names := rapid.OneOf(
		rapid.SampledFrom(celReservedWords),
		rapid.StringMatching(`[a1_./ é-]{0,7}`),
		rapid.StringMatching(`[a-z]{2,3}`),
	)
	for seed := range 5000 {
		name := names.Example(seed)
		expected, isEscapable := cel.Escape(name)
		actual, err := EscapeCELName(name)
		if actual != expected || (err == nil) != isEscapable {
			t.Fatalf("%q: expected %q, %v; got %q, %v", name, expected, isEscapable, actual, err)
		}
	}
}

func TestUsesOldSelf_FindsOnlyTheVariable(t *testing.T) {
	for rule, expected := range map[string]bool{
		"self == oldSelf":                    true,
		"self.a != '\\'' && oldSelf.a != ''": true,
		"self.a ? true : oldSelf.a":          true,
		"has(self.oldSelfLink)":              false,
		"self.oldSelf == self.?oldSelf":      false,
		`self != "oldSelf"`:                  false,
		"self > 0 // unlike oldSelf":         false,
	} {
		if actual := UsesOldSelf(rule); actual != expected {
			t.Errorf("UsesOldSelf(%q): expected %t, got %t", rule, expected, actual)
		}
	}
}
