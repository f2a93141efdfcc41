package openapi

import (
	"cmp"
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/openapi/internal/published"
)

// Options configure [V2] and [V3]. The zero value produces a document for client generators.
type Options struct {
	// Title and Version set info.title and info.version. They default to
	// "Kubernetes custom resources" and "unversioned".
	Title, Version string

	// AsServed produces the schemas exactly as a cluster publishes them: nested
	// objects are inline instead of named models, and in v2 a nullable field has no type.
	AsServed bool
}

// openAPIVersion is the major version of the OpenAPI specification.
type openAPIVersion int

const (
	openAPIV2 openAPIVersion = 2
	openAPIV3 openAPIVersion = 3
)

// getRefPrefix returns the part of a $ref that precedes the model name.
func (v openAPIVersion) getRefPrefix() string {
	if v == openAPIV2 {
		return "#/definitions/"
	}
	return "#/components/schemas/"
}

// V2 returns one OpenAPI v2 document for all served versions of defs. It has their
// paths, subresources, kinds and list kinds, and defines every model that it references.
func V2(opts Options, defs ...*apiextensionsv1.CustomResourceDefinition) (*spec.Swagger, error) {
	kinds, err := listServedKinds(defs)
	if err != nil {
		return nil, err
	}
	return buildV2Document(opts, kinds)
}

// V3 is like [V2], but returns an OpenAPI v3 document.
func V3(opts Options, defs ...*apiextensionsv1.CustomResourceDefinition) (*spec3.OpenAPI, error) {
	kinds, err := listServedKinds(defs)
	if err != nil {
		return nil, err
	}
	return buildV3Document(opts, kinds)
}

func buildV2Document(opts Options, kinds []versionedKind) (*spec.Swagger, error) {
	kindDocuments, err := parallel.Map(kinds, func(kind versionedKind) (*spec.Swagger, error) {
		return published.BuildV2(kind.selectPublishedKind(opts))
	})
	if err != nil {
		return nil, err
	}
	document := &spec.Swagger{
		Swagger:     "2.0",
		Info:        newInfo(opts),
		Paths:       &spec.Paths{Paths: map[string]spec.PathItem{}},
		Definitions: spec.Definitions{},
		Parameters:  map[string]spec.Parameter{},
	}
	for _, kindDocument := range kindDocuments {
		maps.Copy(document.Paths.Paths, kindDocument.Paths.Paths)
		maps.Copy(document.Parameters, kindDocument.Parameters)
		maps.Copy(document.Definitions, kindDocument.Definitions)
	}
	removeDefaults(document.Definitions)
	if !opts.AsServed {
		addClientModels(document.Definitions, kinds, openAPIV2)
	}
	return document, nil
}

func buildV3Document(opts Options, kinds []versionedKind) (*spec3.OpenAPI, error) {
	kindDocuments, err := parallel.Map(kinds, func(kind versionedKind) (*spec3.OpenAPI, error) {
		return published.BuildV3(kind.selectPublishedKind(opts))
	})
	if err != nil {
		return nil, err
	}
	document := &spec3.OpenAPI{
		Version:    kindDocuments[0].Version,
		Info:       newInfo(opts),
		Paths:      &spec3.Paths{Paths: map[string]*spec3.Path{}},
		Components: &spec3.Components{Schemas: map[string]*spec.Schema{}},
	}
	for _, kindDocument := range kindDocuments {
		maps.Copy(document.Paths.Paths, kindDocument.Paths.Paths)
		maps.Copy(document.Components.Schemas, kindDocument.Components.Schemas)
	}
	if opts.AsServed {
		return document, nil
	}

	models := spec.Definitions{}
	for name, model := range document.Components.Schemas {
		models[name] = *model
	}
	// The defaults in built-in models such as ObjectMeta are Go zero values, and some are invalid.
	removeDefaults(models)
	addClientModels(models, kinds, openAPIV3)
	for name, model := range models {
		document.Components.Schemas[name] = &model
	}
	return document, nil
}

func newInfo(opts Options) *spec.Info {
	return &spec.Info{
		Title:   cmp.Or(opts.Title, "Kubernetes custom resources"),
		Version: cmp.Or(opts.Version, "unversioned"),
	}
}

// removeDefaults deletes every default in models. A cluster does the same in OpenAPI v2.
func removeDefaults(models spec.Definitions) {
	for name, model := range models {
		models[name] = copyWithoutDefaults(model)
	}
}

func copyWithoutDefaults(schema spec.Schema) spec.Schema {
	schema.Default = nil
	return mapChildren(schema, func(_ string, child spec.Schema) spec.Schema { return copyWithoutDefaults(child) })
}
