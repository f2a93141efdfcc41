package openapi

import (
	"cmp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Schema returns the schema of one version of def as a cluster publishes it in
// OpenAPI v3, with every reference inlined. An empty version selects the storage version.
//
// Unlike the schema in a CRD, the result has the x-kubernetes-group-version-kind
// extension, whose value is a list of maps.
func Schema(def *apiextensionsv1.CustomResourceDefinition, version string) (*spec.Schema, error) {
	kind, err := newVersionedKind(def, version)
	if err != nil {
		return nil, err
	}
	document, err := buildV3Document(Options{AsServed: true}, []versionedKind{kind})
	if err != nil {
		return nil, err
	}
	models := document.Components.Schemas
	return new(inlineReferences(*models[kind.GetModelName()], models)), nil
}

// inlineReferences returns a copy of schema in which each $ref is replaced by its model.
func inlineReferences(schema spec.Schema, models map[string]*spec.Schema) spec.Schema {
	reference := schema.Ref.String()
	// The API server wraps a $ref in allOf, because OpenAPI v3 ignores the siblings of a $ref.
	if reference == "" && len(schema.AllOf) == 1 {
		reference = schema.AllOf[0].Ref.String()
	}
	if reference != "" {
		fieldDescription := schema.Description
		schema = *models[strings.TrimPrefix(reference, openAPIV3.getRefPrefix())]
		schema.Description = cmp.Or(fieldDescription, schema.Description)
	}
	return mapChildren(schema, func(_ string, child spec.Schema) spec.Schema {
		return inlineReferences(child, models)
	})
}
