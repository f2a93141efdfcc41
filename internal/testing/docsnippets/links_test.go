package docsnippets

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	linkPattern       = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	codeSpanPattern   = regexp.MustCompile("`[^`]*`")
	notInAnchorFormat = regexp.MustCompile(`[^\pL\pN _-]`)
)

// listAnchors returns the anchors that GitHub gives the headings of a page.
func listAnchors(page string) []string {
	var anchors []string
	_, proseLines := parsePage(page)
	for _, line := range proseLines {
		if strings.HasPrefix(line, "#") {
			heading := notInAnchorFormat.ReplaceAllString(strings.TrimLeft(line, "# "), "")
			anchors = append(anchors, strings.ReplaceAll(strings.ToLower(heading), " ", "-"))
		}
	}
	return anchors
}

func TestLinks_PointToExistingFilesAndHeadings(t *testing.T) {
	for _, page := range append(listPages(t), repositoryRoot+"/CHANGELOG.md") {
		_, proseLines := parsePage(readFile(t, page))
		prose := codeSpanPattern.ReplaceAllString(strings.Join(proseLines, "\n"), "")
		for _, link := range linkPattern.FindAllStringSubmatch(prose, -1) {
			relativePath, anchor, hasAnchor := strings.Cut(link[1], "#")
			target := page
			if relativePath != "" {
				target = filepath.Join(filepath.Dir(page), relativePath)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: the link %s is broken: %v", filepath.Base(page), link[1], err)
			} else if hasAnchor && !slices.Contains(listAnchors(readFile(t, target)), anchor) {
				t.Errorf("%s: the link %s names no heading", filepath.Base(page), link[1])
			}
		}
	}
}
