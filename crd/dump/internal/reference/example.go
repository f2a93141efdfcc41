package reference

import (
	"context"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/objectgen"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

const exampleText = "example"

// buildExample returns the YAML of a minimal object that the server accepts. It returns
// "" if the search finds none, which unusual CEL rules can cause.
func buildExample(def *apiextensionsv1.CustomResourceDefinition, versionName string) (string, error) {
	def = def.DeepCopy()
	version, err := manifest.FindVersion(def, versionName)
	if err != nil {
		return "", err
	}
	// Many CRDs leave spec optional, and an example without it would show nothing.
	schema := manifest.GetSchema(version)
	if _, hasSpec := schema.Properties["spec"]; hasSpec && !slices.Contains(schema.Required, "spec") {
		schema.Required = append(schema.Required, "spec")
	}
	validator, err := crd.NewValidator(def, versionName)
	if err != nil {
		return "", err
	}
	generator, err := objectgen.New(def, versionName, 1)
	if err != nil {
		return "", err
	}
	stored, searchErr := generator.GenerateObject()
	if searchErr != nil {
		return "", nil
	}
	minimal, _ := generator.Shrink(stored, func(*unstructured.Unstructured) bool { return true })

	example := exampleEditor{validator: validator, content: minimal.Object}
	example.tryReplace(jsonvalue.Location{{Key: "metadata"}}, map[string]any{"name": minimal.GetName()})
	example.tryReplace(jsonvalue.Location{{Key: "metadata"}, {Key: "name"}}, exampleText)
	for _, name := range schemapath.ListPropertyNames(schema) {
		if name != "apiVersion" && name != "kind" && name != "metadata" {
			example.replaceScalars(jsonvalue.Location{{Key: name}}, new(schema.Properties[name]))
		}
	}
	document, err := manifest.Tree(example.content).MarshalYAMLDocument()
	return strings.TrimPrefix(string(document), "---\n"), err
}

// exampleEditor replaces generated values by readable ones, as long as the object stays valid.
type exampleEditor struct {
	validator *crd.Validator
	content   map[string]any
}

func (e *exampleEditor) tryReplace(location jsonvalue.Location, value any) bool {
	candidate := location.Replace(e.content, value).(map[string]any)
	isValid := len(e.validator.ValidateCreate(context.Background(), &unstructured.Unstructured{Object: candidate}).Errors) == 0
	if isValid {
		e.content = candidate
	}
	return isValid
}

func (e *exampleEditor) replaceScalars(location jsonvalue.Location, schema *apiextensionsv1.JSONSchemaProps) {
	current := location.Get(e.content)
	if current == jsonvalue.Absent {
		return
	}
	if slices.ContainsFunc(listReadableValues(schema), func(value any) bool { return e.tryReplace(location, value) }) {
		return
	}
	for step := range jsonvalue.IterateChildren(current) {
		child := schemapath.GetElement(schema)
		if property, isProperty := schema.Properties[step.Key]; isProperty && !step.IsIndex {
			child = &property
		}
		if child != nil {
			e.replaceScalars(location.Append(step), child)
		}
	}
}

// listReadableValues returns candidates for a field, the best first.
func listReadableValues(schema *apiextensionsv1.JSONSchemaProps) []any {
	var values []any
	if schema.Example != nil {
		if declared, err := jsonvalue.Parse(schema.Example.Raw); err == nil {
			values = append(values, declared)
		}
	}
	if format, isGuard := guard.FindStringFormat(schema.Pattern); isGuard {
		return append(values, format.Example)
	}
	switch {
	case len(schema.Enum) > 0:
	case schema.Type == "string":
		values = append(values, exampleText, "example.com", "https://example.com", "30s", "Example", "/example", "2030-01-01T00:00:00Z")
	case schema.Type == "integer" || schema.Type == "number" || schema.XIntOrString:
		values = append(values, int64(1))
	}
	return values
}
