package upgrade

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// The suffixes of git describe, as regular expressions. A Helm template orders releases with them too.
const (
	// CommitSuffixPattern captures the number of commits since the tag.
	CommitSuffixPattern = `-(\d{1,9})-g[0-9a-f]{4,}`
	// TagSuffixPattern matches all that follows the tag.
	TagSuffixPattern = `(?:` + CommitSuffixPattern + `)?(?:-dirty|-broken)?(?:\+.*)?$`
)

// gitDescribePattern splits the output of git describe, such as v1.4.0-3-gabc1234-dirty, into
// the tag and the number of commits since. It matches any other text as a tag.
var gitDescribePattern = regexp.MustCompile(`(?s)^(.*?)` + TagSuffixPattern)

// release is a parsed semantic version. As one, v1.4.0-3-gabc1234 would be a pre-release and precede
// v1.4.0, so the suffix of git describe is ordered separately.
type release struct {
	text            string
	tag             *semver.Version
	commitsSinceTag int
}

func parseRelease(text string) (*release, error) {
	match := gitDescribePattern.FindStringSubmatch(text)
	tag, tagErr := semver.NewVersion(match[1])
	if _, err := semver.NewVersion(text); err != nil || tagErr != nil {
		return nil, fmt.Errorf("%q is not a semantic version such as 1.4.0", text)
	}
	commitCount, _ := strconv.Atoi(match[2]) // It is empty, for 0, or has at most 9 digits.
	// git describe appends its suffix after the build metadata of a tag.
	if _, metadata, found := strings.Cut(text, "+"); found && commitCount == 0 {
		commitCount, _ = strconv.Atoi(gitDescribePattern.FindStringSubmatch(metadata)[2])
	}
	return &release{text: text, tag: tag, commitsSinceTag: commitCount}, nil
}

// parseProgramRelease parses Options.Release, and returns nil if it is empty.
func parseProgramRelease(text string) (*release, error) {
	if text == "" {
		return nil, nil
	}
	// Without a dot it may be a commit hash of only digits, which is higher than every later release.
	if number, _, _ := strings.Cut(text, "-"); !strings.Contains(number, ".") {
		return nil, fmt.Errorf("%q is not a semantic version such as 1.4.0", text)
	}
	return parseRelease(text)
}

// SplitRelease returns the two keys by which releases are ordered.
func SplitRelease(text string) (tag string, commitsSinceTag int, err error) {
	parsed, err := parseRelease(text)
	if err != nil {
		return "", 0, err
	}
	return parsed.tag.String(), parsed.commitsSinceTag, nil
}

func compareReleases(left, right *release) int {
	return cmp.Or(left.tag.Compare(right.tag), cmp.Compare(left.commitsSinceTag, right.commitsSinceTag))
}
