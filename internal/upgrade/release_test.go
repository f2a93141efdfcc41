package upgrade

import (
	"cmp"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestCompareReleases_OrdersGitDescribeAfterItsTag(t *testing.T) {
	ascendingGroups := [][]string{
		{"v0.0.0-20260101000000-abcdef123456"},
		{"1.4.0-rc.1", "v1.4.0-rc.1-dirty"},
		{"v1.4.0-rc.1-2-gabc1234"},
		{"v1.4.0-rc.2"},
		{"1.4.0", "v1.4.0", "1.4", "v1.4.0-dirty", "v1.4.0-0-gabc1234", "1.4.0+build.7"},
		{"v1.4.0-3-gfff1234", "v1.4.0-3-gfff1234-dirty", "v1.4-3-gfff1234", "v1.4.0+k8s-3-gfff1234"},
		{"v1.4.0-10-g0001234"},
		{"v1.4.1-0.20260101000000-abcdef123456"},
		{"1.10.0"},
	}
	for leftIndex, leftGroup := range ascendingGroups {
		for rightIndex, rightGroup := range ascendingGroups {
			for _, left := range leftGroup {
				for _, right := range rightGroup {
					actual := compareReleases(assert.Must(parseProgramRelease(left))(t), assert.Must(parseProgramRelease(right))(t))
					if expected := cmp.Compare(leftIndex, rightIndex); actual != expected {
						t.Errorf("compareReleases(%s, %s) = %d, expected %d", left, right, actual, expected)
					}
				}
			}
		}
	}
}

func TestParseProgramRelease_RejectsOtherForms(t *testing.T) {
	for _, text := range []string{"latest", "1234567", "abc1234-dirty", "1234567-dirty", "1.4.0\n", " 1.4.0", "widget-1.4.0-3-gabc1234"} {
		_, err := parseProgramRelease(text)
		assert.ErrorContains(t, err, "is not a semantic version")
	}
}

func FuzzParseRelease(f *testing.F) {
	f.Add("v1.4.0-rc.1-3-gabc1234-dirty+x")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := parseRelease(text); err == nil {
			assert.Equal(t, compareReleases(parsed, parsed), 0)
			assert.Equal(t, parsed.text, text)
		}
	})
}
