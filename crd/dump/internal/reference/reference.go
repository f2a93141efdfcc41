// Package reference renders the API reference of a CRD as GitHub-flavored Markdown.
package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

// page is the Markdown of one CRD.
type page struct {
	strings.Builder
	def *apiextensionsv1.CustomResourceDefinition
	// anchors has the anchors in use.
	anchors map[string]bool
}

// Render returns the page of def, with a section for each served version. The same CRD
// gives the same bytes. Its anchors start with the CRD's name, so pages can be concatenated.
func Render(def *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	if err := manifest.CheckNesting(def); err != nil {
		return nil, err
	}
	p := &page{def: manifest.CopyWithDefaults(def), anchors: map[string]bool{}}
	versions := slices.Clone(p.def.Spec.Versions)
	slices.SortFunc(versions, func(left, right apiextensionsv1.CustomResourceDefinitionVersion) int {
		return version.CompareKubeAwareVersionStrings(right.Name, left.Name)
	})
	p.writeOverview(versions)
	for i := range versions {
		if !versions[i].Served {
			continue
		}
		if err := p.writeVersion(&versions[i]); err != nil {
			return nil, fmt.Errorf("%s %s: %w", def.Name, versions[i].Name, err)
		}
	}
	return []byte(strings.TrimSuffix(p.String(), "\n")), nil
}

// writeBlock writes a heading, a paragraph or a list, unless it is empty.
func (p *page) writeBlock(markdown string) {
	if markdown != "" {
		p.WriteString(markdown + "\n\n")
	}
}

func (p *page) writeHeading(level int, anchor, markdown string) {
	p.writeBlock(fmt.Sprintf(`<a id="%s"></a>`, anchor))
	p.writeBlock(strings.Repeat("#", level) + " " + markdown)
}

func (p *page) getVersionAnchor(versionName string) string {
	return formatAnchor(p.def.Name + "." + versionName)
}

func (p *page) writeOverview(versions []apiextensionsv1.CustomResourceDefinitionVersion) {
	spec := &p.def.Spec
	p.writeBlock("# " + escapeText(spec.Names.Kind))
	var versionLinks []string
	for i := range versions {
		versionLinks = append(versionLinks, p.formatVersionLink(&versions[i]))
	}
	items := []string{
		"**Resource:** " + formatCode(p.def.Name),
		"**Scope:** " + escapeText(string(spec.Scope)),
		"**Versions:** " + strings.Join(versionLinks, ", "),
	}
	if len(spec.Names.ShortNames) > 0 {
		items = append(items, "**Short names:** "+formatCodeList(spec.Names.ShortNames))
	}
	if len(spec.Names.Categories) > 0 {
		items = append(items, "**Categories:** "+formatCodeList(spec.Names.Categories))
	}
	p.writeBlock(formatBulletList(items))
}

func (p *page) formatVersionLink(v *apiextensionsv1.CustomResourceDefinitionVersion) string {
	link := formatLink(escapeText(v.Name), "#"+p.getVersionAnchor(v.Name))
	if !v.Served {
		link = escapeText(v.Name) + " (not served)"
	}
	if v.Storage && len(p.def.Spec.Versions) > 1 {
		link += " (storage)"
	}
	if v.Deprecated {
		link += " (deprecated)"
	}
	return link
}

func (p *page) writeVersion(v *apiextensionsv1.CustomResourceDefinitionVersion) error {
	apiVersion := p.def.Spec.Group + "/" + v.Name
	p.writeHeading(2, p.getVersionAnchor(v.Name), escapeText(p.def.Spec.Names.Kind+" "+apiVersion))
	if v.Deprecated {
		warning := "This version is deprecated."
		if v.DeprecationWarning != nil {
			warning = *v.DeprecationWarning
		}
		p.writeBlock("**Deprecated:** " + formatDescription(warning))
	}
	schema := manifest.GetSchema(v)
	p.writeBlock(formatDescription(schema.Description))
	p.writeBlock(formatBulletList(listVersionFeatures(v)))
	if err := p.writeExample(v.Name); err != nil {
		return err
	}
	p.writeTables(v.Name, buildRootTable(schema, apiVersion, p.def.Spec.Names.Kind))
	return nil
}

func listVersionFeatures(v *apiextensionsv1.CustomResourceDefinitionVersion) []string {
	var features, selectablePaths []string
	if v.Subresources != nil && v.Subresources.Status != nil {
		features = append(features, "**Status:** written through the `status` subresource only")
	}
	if v.Subresources != nil && v.Subresources.Scale != nil {
		replicasPath := strings.TrimPrefix(v.Subresources.Scale.SpecReplicasPath, ".")
		features = append(features, "**Scale:** `kubectl scale` and autoscalers set "+formatCode(replicasPath))
	}
	for _, field := range v.SelectableFields {
		selectablePaths = append(selectablePaths, strings.TrimPrefix(field.JSONPath, "."))
	}
	if len(selectablePaths) > 0 {
		features = append(features, "**Field selectors:** "+formatCodeList(selectablePaths))
	}
	return features
}

func (p *page) writeExample(versionName string) error {
	example, err := buildExample(p.def, versionName)
	if err != nil {
		return err
	}
	if example == "" {
		p.writeBlock("No example is shown, because no generated object satisfies this version's rules.")
		return nil
	}
	p.writeBlock("A minimal object that the API server accepts:")
	p.writeBlock(formatCodeBlock("yaml", example))
	return nil
}

// writeTables writes root and every table that it links to, each once.
func (p *page) writeTables(versionName string, root *table) {
	tables := locateTables(root)
	for _, t := range tables {
		t.anchor = p.reserveAnchor(p.getVersionAnchor(versionName) + "." + cmp.Or(t.path, "fields"))
	}
	for _, t := range tables {
		p.writeHeading(3, t.anchor, t.formatTitle())
		p.writeBlock(t.formatParents())
		p.writeBlock(formatBulletList(t.constraints))
		p.writeBlock(t.formatRows())
	}
}

// reserveAnchor numbers an anchor that is in use, as for fields that differ only in case.
func (p *page) reserveAnchor(name string) string {
	base := formatAnchor(name)
	anchor := base
	for number := 2; p.anchors[anchor]; number++ {
		anchor = fmt.Sprintf("%s-%d", base, number)
	}
	p.anchors[anchor] = true
	return anchor
}
