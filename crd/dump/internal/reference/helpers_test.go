package reference

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	markdownhtml "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var widgetGVK = crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}

func renderSpec[Spec any](t *testing.T, opts crd.Options) string {
	t.Helper()
	return string(assert.Must(Render(assert.Must(crd.For[Spec, crd.None](widgetGVK, opts))(t)))(t))
}

// parseMarkdown renders GitHub-flavored Markdown with raw HTML enabled, and parses the result.
func parseMarkdown(t *testing.T, markdown string) *html.Node {
	t.Helper()
	source := []byte(markdown)
	document := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse(source)
	var rendered strings.Builder
	renderer := markdownhtml.New(markdownhtml.WithUnsafe(), markdownhtml.WithExtensions(extension.NewGFMHTMLRenderer()))
	assert.NoError(t, renderer.Render(&rendered, source, document))
	return assert.Must(html.Parse(strings.NewReader(rendered.String())))(t)
}

func findElements(root *html.Node, name string) []*html.Node {
	var elements []*html.Node
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == name {
			elements = append(elements, n)
		}
	}
	return elements
}

// getText returns the text under root, with a newline for each line break.
func getText(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		} else if n.Data == "br" {
			text.WriteString("\n")
		}
	}
	return text.String()
}

// listRows returns "type: description" of the last row for each field name.
func listRows(t *testing.T, markdown string) map[string]string {
	t.Helper()
	rows := map[string]string{}
	for _, tableRow := range findElements(parseMarkdown(t, markdown), "tr") {
		if cells := findElements(tableRow, "td"); len(cells) > 0 {
			rows[strings.ReplaceAll(getText(cells[0]), "\n", " ")] = getText(cells[1]) + ": " + getText(cells[2])
		}
	}
	return rows
}
