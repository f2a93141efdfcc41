package keyword

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestParseEntries_SplitsAtUnprotectedCommas(t *testing.T) {
	for list, expected := range map[string][]string{
		`a,,b=1, c=`:                {"a=", "b=1", "c="},
		`a=x{1,3},b=(y,z)`:          {"a=x{1,3}", "b=(y,z)"},
		`a='x,y',b`:                 {"a='x,y'", "b="},
		`a=x\,y,b`:                  {`a=x\,y`, "b="},
		`a=it's,b=it's`:             {"a=it's", "b=it's"},
		`a=[(],b=[)],c`:             {"a=[(]", "b=[)]", "c="},
		`a=["x]","y"],b`:            {`a=["x]","y"]`, "b="},
		`a=["'],b=["']`:             {`a=["']`, `b=["']`},
		`a={"k":"}","l":[1,2]},b=(`: {`a={"k":"}","l":[1,2]}`, "b=("},
	} {
		entries, err := parseEntries(list)
		if err != nil {
			t.Fatalf("parseEntries(%q): %v", list, err)
		}
		var actual []string
		for _, entry := range entries {
			actual = append(actual, entry.name+"="+entry.rawValue)
		}
		assert.Equal(t, actual, expected)
	}
}

func TestParseEntries_RejectsCommaInUnclosedBracket(t *testing.T) {
	entries, err := parseEntries("a,pattern=(x,b")
	if err == nil {
		t.Fatal("expected an error")
	}
	assert.ErrorContains(t, err, "pattern has an unclosed '('", "single quotes")
	assert.Equal(t, len(entries), 1)
}

func TestSplitListItems_SplitsAtUnprotectedSemicolons(t *testing.T) {
	assert.Equal(t, splitListItems(`a;b\;c;'d\;e';[f;g];\d`), []string{"a", "b;c", `'d\;e'`, "[f;g]", `\d`})
}

func FuzzParseEntries_PreservesQuotedText(f *testing.F) {
	f.Add(`a,b;'c' \ {[(`)
	f.Add(`''`)
	f.Add(`\;`)
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := parseEntries("a='" + strings.ReplaceAll(text, "'", "''") + "',b")
		if err != nil || len(entries) != 2 {
			t.Fatalf("expected 2 entries, got %v and the error %v", entries, err)
		}
		assert.Equal(t, splitListItems(entries[0].rawValue), []string{entries[0].rawValue})
		assert.Equal(t, unquoteValue(entries[0].rawValue), Value{Text: text, Form: Quoted})
	})
}
