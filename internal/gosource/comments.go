package gosource

import (
	"go/ast"
	"go/token"
	"sort"
	"strconv"
	"strings"

	"github.com/crdreflect/crdreflect/internal/marker"
)

// consumeCommentsBefore returns the unconsumed comment groups that start before end.
func (r *fileReader) consumeCommentsBefore(end token.Pos) []*ast.CommentGroup {
	remaining := r.file.Comments[r.nextGroupIndex:]
	count := sort.Search(len(remaining), func(i int) bool { return remaining[i].Pos() >= end })
	r.nextGroupIndex += count
	return remaining[:count]
}

func (r *fileReader) consumeMarkersBefore(end token.Pos) []marker.Comment {
	return r.extractMarkers(r.consumeCommentsBefore(end)...)
}

// leadingMarkers are the markers before a declaration. As in controller-gen, those in
// its doc comment and in the one comment group above that apply to it.
type leadingMarkers struct {
	detached, aboveDoc, inDoc []marker.Comment
}

func (r *fileReader) consumeLeadingMarkers(start token.Pos, doc *ast.CommentGroup) leadingMarkers {
	var leading leadingMarkers
	groups := r.consumeCommentsBefore(start)
	if last := len(groups) - 1; last >= 0 && groups[last] == doc {
		leading.inDoc = r.extractMarkers(doc)
		groups = groups[:last]
		// Commented-out code in a doc comment is usually an earlier form of the same declaration.
		for i := range leading.inDoc {
			leading.inDoc[i].PrecedesCommentedCode = false
		}
	}
	if last := len(groups) - 1; last >= 0 {
		leading.aboveDoc = r.extractMarkers(groups[last])
		groups = groups[:last]
	}
	leading.detached = r.extractMarkers(groups...)
	return leading
}

// consumeTrailingComment prevents a comment at the end of a line from applying to the next declaration.
func (r *fileReader) consumeTrailingComment(comment *ast.CommentGroup) {
	if comment != nil {
		r.addDetachedMarkers(r.consumeMarkersBefore(comment.End()))
	}
}

// extractMarkers returns the markers in line comments. controller-gen ignores those
// in block comments, so it records them as detached markers of the current type.
func (r *fileReader) extractMarkers(groups ...*ast.CommentGroup) []marker.Comment {
	var markers []marker.Comment
	for _, group := range groups {
		markers = append(markers, r.extractGroupMarkers(group)...)
	}
	return markers
}

func (r *fileReader) extractGroupMarkers(group *ast.CommentGroup) []marker.Comment {
	var markers []marker.Comment
	// The markers from this index on are followed by no commented-out code so far.
	pendingIndex := 0
	for _, comment := range group.List {
		text, isMarker := getMarkerText(comment)
		switch {
		case isMarker:
			markers = append(markers, marker.Comment{Text: text, Position: r.formatPosition(comment.Pos())})
		case marker.LacksPlus(text):
			markers = append(markers, marker.Comment{Text: "+" + text, Position: r.formatPosition(comment.Pos()), LacksPlus: true})
		case pendingIndex < len(markers) && isCommentedCode(comment):
			for ; pendingIndex < len(markers); pendingIndex++ {
				markers[pendingIndex].PrecedesCommentedCode = true
			}
		case isBlockComment(comment) && r.currentType != nil:
			r.addDetachedMarkers(r.findBlockCommentMarkers(comment))
		}
	}
	return markers
}

func (r *fileReader) findBlockCommentMarkers(comment *ast.Comment) []marker.Comment {
	var markers []marker.Comment
	firstLine := r.getLineNumber(comment.Pos())
	body := strings.TrimSuffix(strings.TrimPrefix(comment.Text, "/*"), "*/")
	for i, line := range strings.Split(body, "\n") {
		text := strings.Trim(line, " \t*\r")
		if strings.HasPrefix(text, "+kubebuilder:") || strings.HasPrefix(text, "+k8s:") {
			markers = append(markers, marker.Comment{Text: text, Position: r.formatLine(firstLine + i)})
		}
	}
	return markers
}

func getMarkerText(comment *ast.Comment) (text string, isMarker bool) {
	body, isLineComment := strings.CutPrefix(comment.Text, "//")
	text = strings.TrimSpace(body)
	return text, isLineComment && strings.HasPrefix(text, "+")
}

func isBlockComment(comment *ast.Comment) bool {
	return strings.HasPrefix(comment.Text, "/*")
}

// getLineNumber ignores //line directives.
func (r *fileReader) getLineNumber(position token.Pos) int {
	return r.tokenFile.PositionFor(position, false).Line
}

func (r *fileReader) formatPosition(position token.Pos) string {
	return r.formatLine(r.getLineNumber(position))
}

func (r *fileReader) formatLine(lineNumber int) string {
	return r.tokenFile.Name() + ":" + strconv.Itoa(lineNumber)
}

// extractDescription converts a doc comment as controller-gen does. It drops markers and, outside
// fenced code blocks, lines that start with TODO and everything from a line that starts with "---".
func extractDescription(doc *ast.CommentGroup) string {
	if doc == nil {
		return ""
	}
	prose := ast.CommentGroup{List: make([]*ast.Comment, 0, len(doc.List))}
	hasBlockComment := false
	for _, comment := range doc.List {
		if _, isMarker := getMarkerText(comment); !isMarker {
			prose.List = append(prose.List, comment)
			hasBlockComment = hasBlockComment || isBlockComment(comment)
		}
	}

	var lines []string
	inCodeBlock := false
	for line := range strings.SplitSeq(strings.TrimSuffix(prose.Text(), "\n"), "\n") {
		if hasBlockComment {
			line = strings.TrimSpace(line)
		}
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			inCodeBlock = !inCodeBlock
		}
		if !inCodeBlock && strings.HasPrefix(line, "---") {
			break
		}
		if inCodeBlock || !strings.HasPrefix(line, "TODO") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
