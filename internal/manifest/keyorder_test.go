package manifest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkStrictOrder checks compareKeys on every pair of keys, which must be sorted and distinct.
func checkStrictOrder(t *testing.T, keys []string) {
	t.Helper()
	for i, left := range keys {
		for j, right := range keys {
			if actual, expected := compareKeys(left, right), cmp.Compare(i, j); actual != expected {
				t.Fatalf("compareKeys(%q, %q) = %d, expected %d", left, right, actual, expected)
			}
		}
	}
}

func TestCompareKeys_OrdersSymbolsNumbersLetters(t *testing.T) {
	checkStrictOrder(t, []string{"", "_p", "9", "P", "p", "p-", "p1", "p1x", "p01", "p2", "p10", "p99999999999999999999", "pé"})
}

func TestCompareKeys_IsTotalOrder(t *testing.T) {
	alphabet := []string{"0", "1", "2", "10", "a", "B", "é", "-", "_", "\xff"}
	random := rand.New(rand.NewPCG(1, 1))
	keys := make([]string, 300)
	for i := range keys {
		for range random.IntN(5) {
			keys[i] += alphabet[random.IntN(len(alphabet))]
		}
	}
	slices.SortFunc(keys, compareKeys)
	checkStrictOrder(t, slices.Compact(keys))
}
