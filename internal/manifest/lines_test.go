package manifest

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestFindLine_LocatesFieldOrClosestAncestor(t *testing.T) {
	documents := assert.Must(ReadDocuments(strings.NewReader(`first: document
---
text: |
  one
  two
list:
  - a

  - &item
    name: b
map: {"a.b[c]": 1,
  d: 2}
alias: *item
`)))(t)
	lines := documents[1].IndexLines()
	for path, expected := range map[string]int{
		"": 3, "missing.field": 3, "text": 3,
		"list": 6, "list[0]": 7, "list[1]": 9, "list[1].name": 10, "list[1].missing": 9, "list[2]": 6,
		"map[a.b[c]]": 11, "map.d": 12, "map[d]": 12,
		"alias.name": 13,
	} {
		if actual := lines.FindLine(path); actual != expected {
			t.Errorf("FindLine(%q) = %d, expected %d", path, actual, expected)
		}
	}
}
