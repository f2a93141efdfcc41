package reference

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// markupCharacters have a meaning in Markdown, in HTML, or in the templates of site generators.
const markupCharacters = "\\`*_[]<>|&#~${}"

var (
	// inlinePattern matches the two things in a description that are not plain text: a code span and a URL.
	inlinePattern = regexp.MustCompile("`[^`\n]+`" + `|https?://[\w.~:/?#@+,;=%&-]*[\w/]`)
	// blockStartPattern matches text that would start a list or a thematic break.
	blockStartPattern = regexp.MustCompile(`^([-+=]|\d+[.)])`)
	listItemPattern   = regexp.MustCompile(`^([-*]|\d+[.)])\s`)
	nonAnchorPattern  = regexp.MustCompile(`[^a-z0-9.]+`)
)

// escapeText returns Markdown that renders as text, on one line, also in a table cell.
// Character references work in every context and dialect, unlike backslashes.
func escapeText(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune(markupCharacters, r):
			fmt.Fprintf(&escaped, "&#%d;", r)
		case unicode.IsControl(r):
			escaped.WriteByte(' ')
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// formatCode returns a code span, or an HTML element where a span cannot hold text.
func formatCode(text string) string {
	isPlain := text != "" && text == strings.TrimSpace(text) && !strings.ContainsAny(text, "`|") &&
		!strings.Contains(text, "{{") && !strings.Contains(text, "{%") && !strings.ContainsFunc(text, unicode.IsControl)
	if isPlain {
		return "`" + text + "`"
	}
	return "<code>" + escapeText(text) + "</code>"
}

func formatCodeList(texts []string) string {
	spans := make([]string, len(texts))
	for i, text := range texts {
		spans[i] = formatCode(text)
	}
	return strings.Join(spans, ", ")
}

// formatCodeBlock returns a fenced block that text, which ends in a newline, cannot close.
func formatCodeBlock(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + text + fence
}

func formatLink(markdown, target string) string { return "[" + markdown + "](" + target + ")" }

func formatBulletList(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}

func formatAnchor(name string) string {
	return strings.Trim(nonAnchorPattern.ReplaceAllString(strings.ToLower(strings.ReplaceAll(name, "[*]", "")), "-"), "-")
}

// formatDescription returns a description as one line of Markdown. It joins the wrapped
// lines of a comment, and keeps paragraphs, list items, code spans and URLs.
func formatDescription(description string) string {
	var markdown strings.Builder
	separator := ""
	for line := range strings.Lines(strings.TrimSpace(description)) {
		line = strings.TrimSpace(line)
		if line == "" {
			separator = "<br><br>"
			continue
		}
		if separator == " " && listItemPattern.MatchString(line) {
			separator = "<br>"
		}
		markdown.WriteString(separator + formatLine(line))
		separator = " "
	}
	return blockStartPattern.ReplaceAllStringFunc(markdown.String(), func(start string) string {
		return fmt.Sprintf("&#%d;%s", start[0], start[1:])
	})
}

func formatLine(line string) string {
	var markdown strings.Builder
	end := 0
	for _, span := range inlinePattern.FindAllStringIndex(line, -1) {
		markdown.WriteString(escapeText(line[end:span[0]]))
		match := line[span[0]:span[1]]
		switch {
		case match[0] != '`':
			markdown.WriteString("<" + match + ">")
		case span[0] == end && end > 0:
			// Two adjacent spans would read as one with a double backtick inside.
			markdown.WriteString(escapeText(match))
		default:
			markdown.WriteString(formatCode(strings.Trim(match, "`")))
		}
		end = span[1]
	}
	return markdown.String() + escapeText(line[end:])
}
