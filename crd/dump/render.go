package dump

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/internal/upgrade"
	"github.com/crdreflect/crdreflect/openapi"
)

// outputFile is a rendered file that has not been written yet.
type outputFile struct {
	name    string // Slash-separated, and relative to the output directory.
	content []byte
}

// renderFiles encodes the CRDs in the selected format.
func (c *command) renderFiles() ([]outputFile, error) {
	defs, err := parallel.Map(c.defs, func(def *apiextensionsv1.CustomResourceDefinition) (*apiextensionsv1.CustomResourceDefinition, error) {
		if err := checkFileNameParts(def); err != nil || c.release == "" {
			return def, err
		}
		return upgrade.AnnotateCRD(def, upgrade.Options{Release: c.release, AllowLoss: c.losses})
	})
	if err != nil {
		return nil, err
	}
	return c.format.render(renderRequest{defs: defs, isStandardOutput: c.outputDirectory == "", asServed: c.asServed, warnings: c.stderr})
}

// checkFileNameParts validates the names in def that become file names. Set.Add accepts
// unvalidated CRDs, whose names could otherwise resolve outside the output directory.
func checkFileNameParts(def *apiextensionsv1.CustomResourceDefinition) error {
	type namePart struct{ field, value string }
	parts := []namePart{
		{"spec.group", def.Spec.Group},
		{"spec.names.plural", def.Spec.Names.Plural},
		{"spec.names.kind", strings.ToLower(def.Spec.Names.Kind)},
	}
	for i, version := range def.Spec.Versions {
		parts = append(parts, namePart{fmt.Sprintf("spec.versions[%d].name", i), version.Name})
	}
	for _, part := range parts {
		if messages := utilvalidation.IsDNS1123Subdomain(part.value); len(messages) > 0 {
			return fmt.Errorf("%s: %s %q is not valid: %s", def.Name, part.field, part.value, messages[0])
		}
	}
	if expected := def.Spec.Names.Plural + "." + def.Spec.Group; def.Name != expected {
		return fmt.Errorf("metadata.name must be %q (spec.names.plural and spec.group), got %q", expected, def.Name)
	}
	return nil
}

func renderYAML(request renderRequest) ([]outputFile, error) {
	return renderManifests(request.defs, ".yaml", manifest.Tree.MarshalYAMLDocument, request.warnings)
}

// renderJSON combines several CRDs into one List for standard output.
func renderJSON(request renderRequest) ([]outputFile, error) {
	files, err := renderManifests(request.defs, ".json", marshalIndentedJSON, request.warnings)
	if err == nil && request.isStandardOutput && len(files) > 1 {
		return renderJSONList(files)
	}
	return files, err
}

// renderManifests returns one file per CRD. Unless sizeWarnings is nil, it warns there about
// the CRDs that are too large for client-side kubectl apply.
func renderManifests(
	defs []*apiextensionsv1.CustomResourceDefinition, extension string, marshal func(manifest.Tree) ([]byte, error), sizeWarnings io.Writer,
) ([]outputFile, error) {
	type renderedManifest struct {
		content  []byte
		jsonSize int
	}
	manifests, err := parallel.Map(defs, func(def *apiextensionsv1.CustomResourceDefinition) (renderedManifest, error) {
		tree, err := manifest.NewTree(def)
		if err != nil {
			return renderedManifest{}, err
		}
		content, err := marshal(tree)
		return renderedManifest{content: content, jsonSize: tree.MeasureJSONSize()}, err
	})
	if err != nil {
		return nil, err
	}
	files := make([]outputFile, len(manifests))
	for i, rendered := range manifests {
		files[i] = outputFile{name: getCRDFileName(defs[i], extension), content: rendered.content}
		// Client-side apply stores a copy of the object in an annotation.
		if sizeWarnings != nil && rendered.jsonSize > apivalidation.TotalAnnotationSizeLimitB {
			fmt.Fprintf(sizeWarnings, "warning: %s is %d bytes, which exceeds the %d-byte limit of client-side kubectl apply; "+
				"use kubectl apply --server-side, or shorten descriptions\n",
				defs[i].Name, rendered.jsonSize, apivalidation.TotalAnnotationSizeLimitB)
		}
	}
	return files, nil
}

// renderJSONList returns one unnamed file with a List of the objects in files.
func renderJSONList(files []outputFile) ([]outputFile, error) {
	items := make([]json.RawMessage, len(files))
	for i, file := range files {
		items[i] = file.content
	}
	return renderJSONFile("", map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
}

func renderOpenAPIV2(request renderRequest) ([]outputFile, error) {
	document, err := openapi.V2(openapi.Options{AsServed: request.asServed}, request.defs...)
	if err != nil {
		return nil, err
	}
	return renderJSONFile("openapi-v2.json", document)
}

func renderOpenAPIV3(request renderRequest) ([]outputFile, error) {
	document, err := openapi.V3(openapi.Options{AsServed: request.asServed}, request.defs...)
	if err != nil {
		return nil, err
	}
	return renderJSONFile("openapi-v3.json", document)
}

// renderJSONSchemas returns one file per served version.
func renderJSONSchemas(request renderRequest) ([]outputFile, error) {
	filesByCRD, err := parallel.Map(request.defs, renderVersionSchemas)
	if err != nil {
		return nil, err
	}
	files := slices.Concat(filesByCRD...)
	if request.isStandardOutput && len(files) != 1 {
		return nil, fmt.Errorf("-format jsonschema produces %d files, but standard output holds exactly one; pass -out", len(files))
	}
	return files, nil
}

// getJSONSchemaPatterns matches the schemas of the same group, and of the same kind in any group.
func getJSONSchemaPatterns(def *apiextensionsv1.CustomResourceDefinition) []string {
	return []string{def.Spec.Group + "/*_*.json", "[a-z0-9]*.*/" + strings.ToLower(def.Spec.Names.Kind) + "_*.json"}
}

func renderVersionSchemas(def *apiextensionsv1.CustomResourceDefinition) ([]outputFile, error) {
	var files []outputFile
	for _, version := range def.Spec.Versions {
		if !version.Served {
			continue
		}
		name, err := openapi.JSONSchemaFile(def, version.Name)
		if err != nil {
			return nil, err
		}
		schema, err := openapi.JSONSchema(def, version.Name)
		if err != nil {
			return nil, err
		}
		content, err := marshalIndentedJSON(schema)
		if err != nil {
			return nil, err
		}
		files = append(files, outputFile{name: name, content: content})
	}
	return files, nil
}

// renderJSONFile returns the output of a format that consists of a single JSON document.
func renderJSONFile[Document any](name string, document Document) ([]outputFile, error) {
	content, err := marshalIndentedJSON(document)
	if err != nil {
		return nil, err
	}
	return []outputFile{{name: name, content: content}}, nil
}

func marshalIndentedJSON[Document any](document Document) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document)
	return buffer.Bytes(), err
}
