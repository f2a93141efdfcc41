package diagnostic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// MeasureEditDistance returns the Levenshtein distance between two names, ignoring case.
func MeasureEditDistance(left, right string) int {
	return levenshtein.ComputeDistance(strings.ToLower(left), strings.ToLower(right))
}

// RankByDistance returns at most limit of knownNames, the closest to name first.
func RankByDistance(name string, knownNames []string, limit int) []string {
	distances := make(map[string]int, len(knownNames))
	for _, known := range knownNames {
		distances[known] = MeasureEditDistance(name, known)
	}
	ranked := slices.SortedFunc(slices.Values(knownNames), func(left, right string) int {
		return cmp.Or(distances[left]-distances[right], strings.Compare(left, right))
	})
	return ranked[:min(limit, len(ranked))]
}

// SuggestName returns a fix that proposes the closest of knownNames, or defaultFix if
// name is neither a misspelling nor a prefix of it.
func SuggestName(name string, knownNames []string, defaultFix string) string {
	if len(knownNames) == 0 {
		return defaultFix
	}
	closest := RankByDistance(name, knownNames, 1)[0]
	isMisspelling := MeasureEditDistance(name, closest) <= max(2, len(name)/3)
	isPrefix := len(name) > 2 && strings.HasPrefix(closest, name)
	if !isMisspelling && !isPrefix {
		return defaultFix
	}
	return `did you mean "` + closest + `"?`
}
