package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

type openAPIDocument struct {
	Components struct {
		Schemas map[string]json.RawMessage `json:"schemas"`
	} `json:"components"`
}

// unreadableOpenAPIError reports a failed request for an OpenAPI document, as opposed to a stale document.
type unreadableOpenAPIError struct {
	path  string
	cause error
}

func (e *unreadableOpenAPIError) Error() string {
	if _, isPending := errors.AsType[pendingError](e.cause); isPending {
		return e.path + " is not found or is empty"
	}
	return fmt.Sprintf("reading %s: %v", e.path, e.cause)
}

// checkPublished returns nil once the API server publishes every served schema of live. Until
// then, it may prune a new field.
func (c *client) checkPublished(ctx context.Context, live *apiextensionsv1.CustomResourceDefinition) error {
	// A CRD of the first generation has no older schema, and a non-structural one is never published.
	if live.Generation == 1 || apihelpers.IsCRDConditionTrue(live, apiextensionsv1.NonStructuralSchema) {
		return nil
	}
	for i := range live.Spec.Versions {
		if version := &live.Spec.Versions[i]; version.Served {
			if err := c.checkOpenAPI(ctx, live, version); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkOpenAPI returns nil once the API server publishes the schema of version.
func (c *client) checkOpenAPI(
	ctx context.Context, live *apiextensionsv1.CustomResourceDefinition, version *apiextensionsv1.CustomResourceDefinitionVersion,
) error {
	path := "/openapi/v3/apis/" + live.Spec.Group + "/" + version.Name
	document, err := fetchDocument[openAPIDocument](ctx, c, path)
	if err != nil {
		return &unreadableOpenAPIError{path: path, cause: err}
	}
	data := document.Components.Schemas[manifest.GetModelName(live, version.Name)]
	if data == nil {
		return pendingError(path + " to show the kind")
	}
	var publishedSchema apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(data, &publishedSchema); err != nil {
		return fmt.Errorf("decoding %s: %w", path, err)
	}
	published, expected := wrapForComparison(&publishedSchema), wrapForComparison(manifest.GetSchema(version).DeepCopy())
	for _, change := range slices.Concat(crd.Compare(published, expected), crd.Compare(expected, published)) {
		if change.Severity != crd.Safe {
			return pendingError(fmt.Sprintf("%s to show the live schema, from which it differs at %q", path, change.Path))
		}
	}
	return nil
}

// wrapForComparison modifies schema, and returns it as a CRD for crd.Compare.
func wrapForComparison(schema *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.CustomResourceDefinition {
	schemapath.Transform(schema, "", removeRewrittenKeywords)
	version := apiextensionsv1.CustomResourceDefinitionVersion{Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema}}
	return &apiextensionsv1.CustomResourceDefinition{
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{Versions: []apiextensionsv1.CustomResourceDefinitionVersion{version}},
	}
}

// removeRewrittenKeywords removes what the API server rewrites when it publishes a schema.
func removeRewrittenKeywords(path string, schema *apiextensionsv1.JSONSchemaProps) bool {
	if schema.XIntOrString {
		schema.AllOf, schema.AnyOf = nil, nil
	}
	if path == "" || schema.XEmbeddedResource {
		for _, name := range []string{"apiVersion", "kind", "metadata"} {
			delete(schema.Properties, name)
			schema.Required = slices.DeleteFunc(schema.Required, func(required string) bool { return required == name })
		}
	}
	return true
}
