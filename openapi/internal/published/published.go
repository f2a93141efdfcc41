// Package published returns the OpenAPI documents that an API server publishes for one
// version of a CRD.
//
// The server's builder cannot be linked into an operator. It imports a package whose init
// function calls workqueue.SetProvider, which only the first caller can do, and so it
// disables controller-runtime's workqueue metrics. The builder therefore runs at
// development time, on a CRD with placeholder names, and its output is embedded as
// templates. The tests compare the results with the builder's byte for byte.
package published

import (
	"maps"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

const (
	gvkExtension     = "x-kubernetes-group-version-kind"
	scaleModelPrefix = "io.k8s.api.autoscaling."
)

// Kind is one version of a CRD.
type Kind struct {
	// CRD must have the server's defaults applied.
	CRD     *apiextensionsv1.CustomResourceDefinition
	Version *apiextensionsv1.CustomResourceDefinitionVersion
	// Schema is published instead of Version.Schema. If it is nil, the model of the kind
	// has only apiVersion, kind and metadata.
	Schema *structuralschema.Structural
}

// BuildV2 returns the OpenAPI v2 document of kind. It shares no memory with other results.
func BuildV2(kind Kind) (*spec.Swagger, error) {
	document, err := instantiateTemplate[spec.Swagger]("v2", kind)
	if err != nil {
		return nil, err
	}
	removeUnusedSubresources(kind, document.Paths.Paths, document.Definitions)
	for _, path := range document.Paths.Paths {
		for _, operation := range []*spec.Operation{path.Get, path.Put, path.Post, path.Delete, path.Patch} {
			if operation != nil {
				operation.Extensions[gvkExtension] = kind.getGVK()
			}
		}
	}
	model := document.Definitions[kind.GetModelName()]
	listModel := document.Definitions[kind.GetListModelName()]
	addSelectableFields(kind.Version, model.Extensions, listModel.Extensions)
	document.Definitions[kind.GetModelName()] = buildV2Model(kind, model)
	return document, nil
}

// BuildV3 is like [BuildV2], but returns an OpenAPI v3 document.
func BuildV3(kind Kind) (*spec3.OpenAPI, error) {
	document, err := instantiateTemplate[spec3.OpenAPI]("v3", kind)
	if err != nil {
		return nil, err
	}
	models := document.Components.Schemas
	removeUnusedSubresources(kind, document.Paths.Paths, models)
	for _, path := range document.Paths.Paths {
		for _, operation := range []*spec3.Operation{path.Get, path.Put, path.Post, path.Delete, path.Patch} {
			if operation != nil {
				operation.Extensions[gvkExtension] = kind.getGVK()
			}
		}
	}
	model := models[kind.GetModelName()]
	addSelectableFields(kind.Version, model.Extensions, models[kind.GetListModelName()].Extensions)
	*model = buildV3Model(kind, *model)
	return document, nil
}

// GetModelName returns the name of the kind's model, such as com.example.v1.Widget.
func (k Kind) GetModelName() string {
	return manifest.GetModelName(k.CRD, k.Version.Name)
}

// GetListModelName returns the name of the list kind's model.
func (k Kind) GetListModelName() string {
	return strings.TrimSuffix(k.GetModelName(), k.CRD.Spec.Names.Kind) + k.CRD.Spec.Names.ListKind
}

// getGVK returns a struct, which unlike a decoded map keeps the server's key order.
func (k Kind) getGVK() metav1.GroupVersionKind {
	return metav1.GroupVersionKind{Group: k.CRD.Spec.Group, Version: k.Version.Name, Kind: k.CRD.Spec.Names.Kind}
}

// removeUnusedSubresources deletes the paths and models of the subresources that kind lacks.
func removeUnusedSubresources[Path, Model any](kind Kind, paths map[string]Path, models map[string]Model) {
	subresources := kind.Version.Subresources
	if subresources == nil || subresources.Status == nil {
		maps.DeleteFunc(paths, func(path string, _ Path) bool { return strings.HasSuffix(path, "{name}/status") })
	}
	if subresources == nil || subresources.Scale == nil {
		maps.DeleteFunc(paths, func(path string, _ Path) bool { return strings.HasSuffix(path, "{name}/scale") })
		maps.DeleteFunc(models, func(name string, _ Model) bool {
			return strings.HasPrefix(name, scaleModelPrefix) && name != kind.GetModelName() && name != kind.GetListModelName()
		})
	}
}

func addSelectableFields(version *apiextensionsv1.CustomResourceDefinitionVersion, targets ...spec.Extensions) {
	if len(version.SelectableFields) == 0 {
		return
	}
	var fields []any
	for _, field := range version.SelectableFields {
		fields = append(fields, map[string]any{"fieldPath": strings.TrimPrefix(field.JSONPath, ".")})
	}
	for _, extensions := range targets {
		extensions["x-kubernetes-selectable-fields"] = fields
	}
}
