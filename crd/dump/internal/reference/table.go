package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// table lists the fields of an object. A CRD repeats a type at each use, and all uses
// that render alike share one table.
type table struct {
	rows []row
	// constraints are those of the object as a whole, in Markdown.
	constraints []string

	// path is the shortest path to the object, and parents are the fields that link to it.
	path    string
	anchor  string
	parents []parentField
}

type parentField struct {
	table *table
	name  string
}

// row is one field.
type row struct {
	name       string
	isRequired bool
	fieldType  fieldType
	// details is the last cell, in Markdown.
	details string
}

// fieldType is a type such as "list of object".
type fieldType struct {
	// containers are the words before the element, such as "map of list of ".
	containers string
	// elementPath has a step for each container.
	elementPath string
	// element is Markdown. If table is set, it becomes a link.
	element string
	table   *table
}

// tableBuilder maps the content of each table to that table.
type tableBuilder map[string]*table

func buildRootTable(schema *apiextensionsv1.JSONSchemaProps, apiVersion, kind string) *table {
	identityRows := []row{
		{name: "apiVersion", isRequired: true, fieldType: fieldType{element: "string"}, details: formatCode(apiVersion)},
		{name: "kind", isRequired: true, fieldType: fieldType{element: "string"}, details: formatCode(kind)},
		{name: "metadata", isRequired: true, fieldType: fieldType{element: formatObjectMetaLink()}, details: formatNameConstraints(schema)},
	}
	content := tableBuilder{}.buildTable(schema)
	rows := slices.DeleteFunc(slices.Clone(content.rows), func(r row) bool {
		return r.name == "apiVersion" || r.name == "kind" || r.name == "metadata"
	})
	return &table{rows: append(identityRows, rows...), constraints: content.constraints}
}

func formatNameConstraints(root *apiextensionsv1.JSONSchemaProps) string {
	name := root.Properties["metadata"].Properties["name"]
	lines := []string{"The name, namespace, labels and annotations."}
	for _, constraint := range listConstraints(&name) {
		lines = append(lines, "• `name`: "+constraint)
	}
	return strings.Join(lines, "<br>")
}

func (b tableBuilder) buildTable(schema *apiextensionsv1.JSONSchemaProps) *table {
	t := &table{constraints: listConstraints(schema)}
	var optionalRows []row
	for _, name := range schemapath.ListPropertyNames(schema) {
		r := b.buildRow(schema, name, new(schema.Properties[name]))
		if r.isRequired {
			t.rows = append(t.rows, r)
		} else {
			optionalRows = append(optionalRows, r)
		}
	}
	t.rows = append(t.rows, optionalRows...)

	// The rows have the addresses of the nested tables, which are unique already.
	content := fmt.Sprintf("%#v %#v", t.rows, t.constraints)
	if b[content] == nil {
		b[content] = t
	}
	return b[content]
}

func (b tableBuilder) buildRow(parent *apiextensionsv1.JSONSchemaProps, name string, schema *apiextensionsv1.JSONSchemaProps) row {
	// The server fills in a default before it checks the required fields.
	r := row{name: name, isRequired: slices.Contains(parent.Required, name) && schema.Default == nil}
	notes := listFieldNotes(parent, name, schema)
	element, prefix := schema, ""
	for schemapath.GetElement(element) != nil {
		notes = append(notes, addPrefix(prefix, listConstraints(element))...)
		container := "map of "
		prefix = "Each value: "
		if element.Type == "array" {
			container = "list of "
			prefix = "Each item: "
		}
		r.fieldType.containers += container
		r.fieldType.elementPath += schemapath.ElementStep
		element = schemapath.GetElement(element)
		notes = append(notes, addPrefix(prefix, listFieldNotes(nil, "", element))...)
	}
	r.fieldType.element = cmp.Or(findUpstreamLink(element), formatTypeName(element))
	if len(element.Properties) > 0 && r.fieldType.element == "object" {
		r.fieldType.table = b.buildTable(element)
	} else {
		notes = append(notes, addPrefix(prefix, listConstraints(element))...)
	}
	r.details = formatDetails(cmp.Or(schema.Description, element.Description), notes)
	return r
}

func addPrefix(prefix string, notes []string) []string {
	for i, note := range notes {
		notes[i] = prefix + note
	}
	return notes
}

func formatDetails(description string, notes []string) string {
	var lines []string
	if deprecationPattern.MatchString(description) {
		lines = append(lines, "**Deprecated**")
	}
	if markdown := formatDescription(description); markdown != "" {
		lines = append(lines, markdown)
	}
	return strings.Join(append(lines, addPrefix("• ", notes)...), "<br>")
}

// locateTables gives each table its path and parents, and returns them with each object
// directly before those inside it. The search is breadth-first, to find the shortest paths.
func locateTables(root *table) []*table {
	children := map[*table][]*table{}
	for queue := []*table{root}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for _, r := range parent.rows {
			child := r.fieldType.table
			if child == nil {
				continue
			}
			if len(child.parents) == 0 {
				child.path = schemapath.Join(parent.path, r.name) + r.fieldType.elementPath
				children[parent] = append(children[parent], child)
				queue = append(queue, child)
			}
			child.parents = append(child.parents, parentField{table: parent, name: r.name})
		}
	}
	return appendInPreOrder(nil, root, children)
}

func appendInPreOrder(tables []*table, t *table, children map[*table][]*table) []*table {
	tables = append(tables, t)
	for _, child := range children[t] {
		tables = appendInPreOrder(tables, child, children)
	}
	return tables
}

// maxListedParents keeps the links of a widely used type from hiding its fields.
const maxListedParents = 8

func (t *table) formatTitle() string {
	if len(t.parents) == 0 {
		return "Top-level fields"
	}
	return formatCode(t.path)
}

func (t *table) formatParents() string {
	if len(t.parents) == 0 {
		return ""
	}
	if len(t.parents) == 1 {
		parent := t.parents[0].table
		return "Up: " + formatLink(parent.formatTitle(), "#"+parent.anchor)
	}
	var links []string
	for _, parent := range t.parents[:min(len(t.parents), maxListedParents)] {
		links = append(links, formatLink(formatCode(schemapath.Join(parent.table.path, parent.name)), "#"+parent.table.anchor))
	}
	if unlistedCount := len(t.parents) - len(links); unlistedCount > 0 {
		links = append(links, fmt.Sprintf("and %d more", unlistedCount))
	}
	return "Used by " + strings.Join(links, ", ") + "."
}

func (t *table) formatRows() string {
	lines := []string{"| Field | Type | Description |", "|---|---|---|"}
	for _, r := range t.rows {
		field := formatCode(r.name)
		if r.isRequired {
			field += "<br>**required**"
		}
		element := r.fieldType.element
		if r.fieldType.table != nil {
			element = formatLink(element, "#"+r.fieldType.table.anchor)
		}
		lines = append(lines, "| "+field+" | "+r.fieldType.containers+element+" | "+r.details+" |")
	}
	return strings.Join(lines, "\n")
}
