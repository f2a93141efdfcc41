package reference

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// keepVisible drops what rendering may change: white space, and the backticks of code spans.
func keepVisible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) || r == '`' {
			return -1
		}
		return r
	}, text)
}

func FuzzFormatDescription_StaysText(f *testing.F) {
	for _, seed := range []string{
		"<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "a | b \\| c \\", "`a|b` `<b>` `` ` `a``b`", "`\\` | `x\\`",
		"[link](javascript:alert(1)) ![image](x)", "# Heading\n\n- item\n1. item\n\n---\n> quote", "---", "1. first", "+ item",
		"**bold** _emphasis_ ~~struck~~ $x$", "&lt; &#60; &amp;", "<!-- comment -->", "{{ .Values.x }} `{% raw %}`", "a\r\n\tb\x00",
		"https://example.com/a_b?c=d&e=f#g. https://example.com/\"><b>", "!https://example.com", "```\ncode\n```", "\\`a`", "\\https://a.b",
	} {
		f.Add(seed)
	}
	allowedElements := []string{"html", "head", "body", "p", "table", "thead", "tbody", "tr", "th", "td", "br", "code", "a"}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			text = strings.ToValidUTF8(text, "?") // The schema of a CRD comes from JSON.
		}
		for _, markdown := range []string{formatDescription(text), formatCode(text)} {
			if strings.Contains(markdown, "{{") || strings.Contains(markdown, "{%") {
				t.Errorf("%q has a template action", markdown)
			}
			for _, context := range []string{markdown, "| |\n|---|\n| " + markdown + " |"} {
				document := parseMarkdown(t, context)
				assert.Equal(t, keepVisible(getText(document)), keepVisible(text))
				for n := range document.Descendants() {
					isAllowed := n.Type == html.TextNode || n.Type == html.ElementNode && slices.Contains(allowedElements, n.Data)
					if !isAllowed || n.Data == "a" && n.Type == html.ElementNode && !hasSafeTarget(n) {
						t.Errorf("%q renders the node %s %v", context, n.Data, n.Attr)
					}
				}
			}
		}
	})
}

// hasSafeTarget also allows the links that GitHub-flavored Markdown makes of bare addresses.
func hasSafeTarget(link *html.Node) bool {
	scheme, _, _ := strings.Cut(link.Attr[0].Val, ":")
	return len(link.Attr) == 1 && slices.Contains([]string{"http", "https", "mailto", "ftp"}, strings.ToLower(scheme))
}

func TestFormatDescription_JoinsWrappedLines(t *testing.T) {
	actual := formatDescription("One\nsentence with `code`.\n\nValues:\n- a\n- b, see https://example.com/a_b.\n")
	assert.Equal(t, actual, "One sentence with `code`.<br><br>Values:<br>- a<br>- b, see <https://example.com/a_b>.")
}

func TestFormatCodeBlock_CannotBeClosedByContent(t *testing.T) {
	const text = "```\n<b>\n``````\n"
	assert.Equal(t, getText(findElements(parseMarkdown(t, formatCodeBlock("yaml", text)), "pre")[0]), text)
}
