package marker

import (
	"cmp"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Kind holds the CRD settings that the markers of a root type declare.
type Kind struct {
	// First is the first of these markers, for the position of errors.
	First Comment

	// Resources has one element for each +kubebuilder:resource marker, in source order.
	Resources           []Resource
	Labels, Annotations map[string]string

	Columns          []apiextensionsv1.CustomResourceColumnDefinition
	SelectableFields []apiextensionsv1.SelectableField
	Scale            *apiextensionsv1.CustomResourceSubresourceScale
	// Positions maps each JSONPath above to the file:line of its marker.
	Positions map[string]string

	Status, Storage, Unserved, Deprecated bool
	DeprecationWarning                    *string
	// Skip is the +kubebuilder:skip or +kubebuilder:skipversion marker, if any.
	Skip *Comment
}

// Resource is one +kubebuilder:resource marker.
type Resource struct {
	Names apiextensionsv1.CustomResourceDefinitionNames
	Scope apiextensionsv1.ResourceScope
}

func (t table) defineKindMarkers() {
	t.defineFlag("kubebuilder:subresource:status", Type, func(p *parser) { p.ensureKind().Status = true })
	t.defineFlag("kubebuilder:storageversion", Type, func(p *parser) { p.ensureKind().Storage = true })
	t.defineFlag("kubebuilder:unservedversion", Type, func(p *parser) { p.ensureKind().Unserved = true })
	t.defineFlag("kubebuilder:skipversion", Type, (*parser).setSkip)
	defineTyped(t, "kubebuilder:resource", Type,
		"its arguments are path, singular, shortName, categories and scope", (*parser).addResource)
	defineTyped(t, "kubebuilder:printcolumn", Type,
		"its arguments are name, type, JSONPath, description, format and priority", (*parser).addColumn)
	defineTyped(t, "kubebuilder:subresource:scale", Type,
		"its arguments are specpath, statuspath and selectorpath", (*parser).setScale)
	defineTyped(t, "kubebuilder:selectablefield", Type, "its argument is JSONPath", (*parser).addSelectableField)
	defineTyped(t, "kubebuilder:deprecatedversion", Type, "its argument is warning", (*parser).setDeprecated)
	defineTyped(t, "kubebuilder:metadata", Type, `write labels="key=value" or annotations="key=value"`, (*parser).addMetadata)
}

func (t table) definePackageMarkers() {
	t.defineFlag("kubebuilder:skip", Package, (*parser).setSkip)
	t.defineRaw("groupName", Package, "", func(p *parser, group string) error {
		p.Group = p.selectFirstName(p.Group, strings.Trim(group, "\"`"))
		return nil
	})
	defineTyped(t, "versionName", Package, "", func(p *parser, version string) {
		p.Version = p.selectFirstName(p.Version, version)
	})
}

// selectFirstName reports a name that contradicts the one from an earlier marker, as in another file.
func (p *parser) selectFirstName(earlier, name string) string {
	if earlier != "" && earlier != name {
		p.addError(fmt.Sprintf("marker %.140s contradicts an earlier one with the value %q", p.comment.Text, earlier), "keep one of them")
	}
	return cmp.Or(earlier, name)
}

// ensureKind returns p.Kind, which the first root marker allocates.
func (p *parser) ensureKind() *Kind {
	if p.Kind == nil {
		p.Kind = &Kind{First: p.comment, Positions: map[string]string{}}
	}
	return p.Kind
}

func (p *parser) recordPosition(jsonPath string) {
	p.ensureKind().Positions[jsonPath] = p.comment.Position
}

func (p *parser) setSkip() {
	p.ensureKind().Skip = new(p.comment)
}

type resourceArguments struct {
	Path       string   `marker:",optional"`
	ShortName  []string `marker:",optional"`
	Categories []string `marker:",optional"`
	Singular   string   `marker:",optional"`
	Scope      string   `marker:",optional"`
}

func (p *parser) addResource(arguments resourceArguments) {
	kind := p.ensureKind()
	kind.Resources = append(kind.Resources, Resource{
		Scope: apiextensionsv1.ResourceScope(arguments.Scope),
		Names: apiextensionsv1.CustomResourceDefinitionNames{
			Plural:     arguments.Path,
			Singular:   arguments.Singular,
			ShortNames: arguments.ShortName,
			Categories: arguments.Categories,
		},
	})
}

type columnArguments struct {
	Name, Type  string
	JSONPath    string `marker:"JSONPath"`
	Description string `marker:",optional"`
	Format      string `marker:",optional"`
	Priority    int32  `marker:",optional"`
}

func (p *parser) addColumn(arguments columnArguments) {
	kind := p.ensureKind()
	kind.Columns = append(kind.Columns, apiextensionsv1.CustomResourceColumnDefinition{
		Name:        arguments.Name,
		Type:        arguments.Type,
		JSONPath:    arguments.JSONPath,
		Description: arguments.Description,
		Format:      arguments.Format,
		Priority:    arguments.Priority,
	})
	p.recordPosition(arguments.JSONPath)
}

type scaleArguments struct {
	SpecPath     string  `marker:"specpath"`
	StatusPath   string  `marker:"statuspath"`
	SelectorPath *string `marker:"selectorpath"`
}

func (p *parser) setScale(arguments scaleArguments) {
	p.ensureKind().Scale = &apiextensionsv1.CustomResourceSubresourceScale{
		SpecReplicasPath:   arguments.SpecPath,
		StatusReplicasPath: arguments.StatusPath,
		LabelSelectorPath:  arguments.SelectorPath,
	}
	p.recordPosition(arguments.SpecPath)
	p.recordPosition(arguments.StatusPath)
	if arguments.SelectorPath != nil {
		p.recordPosition(*arguments.SelectorPath)
	}
}

type selectableFieldArguments struct {
	JSONPath string `marker:"JSONPath"`
}

func (p *parser) addSelectableField(arguments selectableFieldArguments) {
	kind := p.ensureKind()
	kind.SelectableFields = append(kind.SelectableFields, apiextensionsv1.SelectableField{JSONPath: arguments.JSONPath})
	p.recordPosition(arguments.JSONPath)
}

type deprecationArguments struct {
	Warning *string `marker:",optional"`
}

func (p *parser) setDeprecated(arguments deprecationArguments) {
	kind := p.ensureKind()
	kind.Deprecated = true
	kind.DeprecationWarning = arguments.Warning
}

type metadataArguments struct {
	Annotations []string `marker:",optional"`
	Labels      []string `marker:",optional"`
}

func (p *parser) addMetadata(arguments metadataArguments) {
	kind := p.ensureKind()
	kind.Annotations = p.insertPairs(kind.Annotations, "annotations", arguments.Annotations)
	kind.Labels = p.insertPairs(kind.Labels, "labels", arguments.Labels)
}

// insertPairs adds each key=value of pairs to entries, which may be nil, and returns the map.
func (p *parser) insertPairs(entries map[string]string, argumentName string, pairs []string) map[string]string {
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			p.addError(fmt.Sprintf("%s must have the form key=value, got %q", argumentName, pair), "")
			continue
		}
		if entries == nil {
			entries = map[string]string{}
		}
		entries[key] = value
	}
	return entries
}
