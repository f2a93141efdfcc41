package dump

import (
	"io"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

// format is a value of -format.
type format struct {
	name   string
	render func(renderRequest) ([]outputFile, error)
	// diff compares a stored file with a rendered one, for -check.
	diff func(path string, stored, rendered []byte) (string, error)
	// keepsHeader preserves the YAML comments at the top of a stored file.
	keepsHeader bool
	// getFilePatterns returns the glob patterns of files that -check attributes to def if the
	// set does not produce them. It is nil for a format that has a single file.
	getFilePatterns func(def *apiextensionsv1.CustomResourceDefinition) []string
	// flagNames are the flags that only some formats take.
	flagNames []string
}

// renderRequest is the input of every format.
type renderRequest struct {
	defs []*apiextensionsv1.CustomResourceDefinition
	// isStandardOutput means that the contents of the files are concatenated.
	isStandardOutput bool
	asServed         bool
	warnings         io.Writer
}

// formats has the default first.
var formats = []format{
	{
		name:            "yaml",
		render:          renderYAML,
		diff:            manifest.DiffFiles,
		keepsHeader:     true,
		getFilePatterns: matchCRDFiles(".yaml"),
		flagNames:       []string{releaseFlag},
	},
	{
		name:            "json",
		render:          renderJSON,
		diff:            manifest.DiffFiles,
		getFilePatterns: matchCRDFiles(".json"),
		flagNames:       []string{releaseFlag},
	},
	{
		name:            "helm",
		render:          renderHelm,
		diff:            manifest.DiffText,
		keepsHeader:     true,
		getFilePatterns: matchCRDFiles(".yaml"),
		flagNames:       []string{releaseFlag},
	},
	{name: "markdown", render: renderMarkdown, diff: manifest.DiffText, getFilePatterns: matchCRDFiles(".md")},
	{name: "openapi-v2", render: renderOpenAPIV2, diff: manifest.DiffFiles, flagNames: []string{asServedFlag}},
	{name: "openapi-v3", render: renderOpenAPIV3, diff: manifest.DiffFiles, flagNames: []string{asServedFlag}},
	{name: "jsonschema", render: renderJSONSchemas, diff: manifest.DiffFiles, getFilePatterns: getJSONSchemaPatterns},
}

// listFormatNames returns the names of the formats that take flagName, or of all if it is empty.
func listFormatNames(flagName string) []string {
	var names []string
	for _, format := range formats {
		if flagName == "" || slices.Contains(format.flagNames, flagName) {
			names = append(names, format.name)
		}
	}
	return names
}

// getCRDFileName returns the name that controller-gen gives the file of def.
func getCRDFileName(def *apiextensionsv1.CustomResourceDefinition, extension string) string {
	return def.Spec.Group + "_" + def.Spec.Names.Plural + extension
}

// matchCRDFiles returns getFilePatterns for a format that uses getCRDFileName. It matches the
// other CRDs of the same group, and the same plural in another group, as a renamed group leaves it.
// The remaining files may belong to other generators.
func matchCRDFiles(extension string) func(*apiextensionsv1.CustomResourceDefinition) []string {
	return func(def *apiextensionsv1.CustomResourceDefinition) []string {
		return []string{def.Spec.Group + "_*" + extension, "[a-z0-9]*.*_" + def.Spec.Names.Plural + extension}
	}
}
