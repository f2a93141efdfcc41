package docsnippets

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const repositoryRoot = "../../.."

var sourceCommentPattern = regexp.MustCompile(`^<!-- source: (\S+) -->$`)

// snippet is one code fence of a Markdown page.
type snippet struct {
	lineNumber int
	language   string
	sourcePath string
	lines      []string
}

func listPages(t *testing.T) []string {
	t.Helper()
	pages := assert.Must(filepath.Glob(repositoryRoot + "/docs/*.md"))(t)
	if len(pages) == 0 {
		t.Fatalf("%s/docs has no pages", repositoryRoot)
	}
	return append(pages, repositoryRoot+"/README.md")
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	return string(assert.Must(os.ReadFile(path))(t))
}

// parsePage returns the code fences of a page, and its other lines.
func parsePage(page string) (snippets []snippet, proseLines []string) {
	var current *snippet
	sourcePath := ""
	for index, line := range strings.Split(page, "\n") {
		line = strings.TrimSpace(line)
		language, isFence := strings.CutPrefix(line, "```")
		switch {
		case isFence && current == nil:
			current = &snippet{lineNumber: index + 1, language: language, sourcePath: sourcePath}
			sourcePath = ""
		case isFence:
			snippets = append(snippets, *current)
			current = nil
		case current != nil:
			current.lines = append(current.lines, line)
		case sourceCommentPattern.MatchString(line):
			sourcePath = sourceCommentPattern.FindStringSubmatch(line)[1]
		default:
			proseLines = append(proseLines, line)
		}
	}
	return snippets, proseLines
}

// normalizeLines drops blank lines and collapses white space, which gofmt aligns.
func normalizeLines(lines []string) []string {
	var normalized []string
	for _, line := range lines {
		if words := strings.Fields(line); len(words) > 0 {
			normalized = append(normalized, strings.Join(words, " "))
		}
	}
	return normalized
}

func isEllipsis(line string) bool { return line == "// ..." || line == "# ..." }

func indexLines(lines, run []string) int {
	for start := range len(lines) - len(run) + 1 {
		if slices.Equal(lines[start:start+len(run)], run) {
			return start
		}
	}
	return -1
}

// compareWithSource returns an error unless source has the lines of the snippet.
func (s snippet) compareWithSource(source string) error {
	sourceLines := strings.Split(source, "\n")
	if s.language != "go" && strings.HasSuffix(s.sourcePath, ".go") {
		for i, line := range sourceLines {
			sourceLines[i] = strings.TrimPrefix(strings.TrimSpace(line), "//")
		}
	}
	sourceLines = normalizeLines(sourceLines)
	for remaining := normalizeLines(s.lines); len(remaining) > 0; {
		runLength := slices.IndexFunc(remaining, isEllipsis)
		if runLength < 0 {
			runLength = len(remaining)
		}
		start := indexLines(sourceLines, remaining[:runLength])
		if start < 0 {
			return fmt.Errorf("%s does not have these lines:\n%s", s.sourcePath, strings.Join(remaining[:runLength], "\n"))
		}
		sourceLines = sourceLines[start+runLength:]
		remaining = remaining[min(runLength+1, len(remaining)):]
	}
	return nil
}

func isCompiled(path, source string) bool {
	return strings.HasSuffix(path, ".go") && !strings.Contains(path, "testdata/") && !strings.Contains(source, "//go:build ignore")
}

func TestSnippets_MatchCompiledSource(t *testing.T) {
	for _, page := range listPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			snippets, _ := parsePage(readFile(t, page))
			for _, s := range snippets {
				if s.sourcePath == "" {
					if s.language == "go" {
						t.Errorf("line %d: the Go snippet has no <!-- source: FILE --> comment", s.lineNumber)
					}
					continue
				}
				source := readFile(t, filepath.Join(repositoryRoot, s.sourcePath))
				if s.language == "go" && !isCompiled(s.sourcePath, source) {
					t.Errorf("line %d: %s is not compiled", s.lineNumber, s.sourcePath)
				}
				if err := s.compareWithSource(source); err != nil {
					t.Errorf("line %d: %v", s.lineNumber, err)
				}
			}
		})
	}
}

func TestCompareWithSource_RejectsEditedAndReorderedLines(t *testing.T) {
	const source = "func f() {\n\ta := 1\n\tb := 2\n\tc := 3\n}\n"
	for lines, expectedMatch := range map[string]bool{
		"a := 1\nb := 2":         true,
		"a := 1\n// ...\nc := 3": true,
		"a := 1\nc := 3":         false,
		"c := 3\n// ...\na := 1": false,
		"a := 2":                 false,
	} {
		err := snippet{language: "go", lines: strings.Split(lines, "\n")}.compareWithSource(source)
		if (err == nil) != expectedMatch {
			t.Errorf("%q: expected a match to be %t, got error %v", lines, expectedMatch, err)
		}
	}
}
