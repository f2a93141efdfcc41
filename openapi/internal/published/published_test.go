package published

import (
	"math/rand/v2"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func pickRandom[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

// generateSchema returns a structural schema with the keywords that the server publishes differently.
func generateSchema(random *rand.Rand, depth int) apiextensionsv1.JSONSchemaProps {
	schema := apiextensionsv1.JSONSchemaProps{Description: "Placeholder-Kind", Nullable: random.IntN(6) == 0}
	switch choice := random.IntN(8); {
	case choice == 0:
		schema.XIntOrString = true
	case choice == 1 || depth == 0:
		schema.Type = "string"
		schema.Default = &apiextensionsv1.JSON{Raw: []byte(`"a"`)}
		schema.Not = &apiextensionsv1.JSONSchemaProps{Pattern: "b"}
	case choice == 2:
		schema.Type = "array"
		schema.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(generateSchema(random, depth-1))}
	case choice == 3:
		schema.Type = "object"
		schema.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(generateSchema(random, depth-1))}
	default:
		return generateObjectSchema(random, depth)
	}
	return schema
}

func generateObjectSchema(random *rand.Rand, depth int) apiextensionsv1.JSONSchemaProps {
	return apiextensionsv1.JSONSchemaProps{
		Type:                   "object",
		XEmbeddedResource:      random.IntN(3) == 0,
		XPreserveUnknownFields: pickRandom(random, nil, nil, nil, new(true)),
		Required:               pickRandom(random, nil, []string{"spec"}, []string{"kind", "spec"}),
		Properties: map[string]apiextensionsv1.JSONSchemaProps{
			"kind":           {Type: "string", Pattern: "a"},
			"metadata":       {Type: "object"},
			"spec":           generateSchema(random, depth-1),
			embeddedProperty: generateSchema(random, depth-1),
		},
	}
}

func generateCRD(random *rand.Rand) *apiextensionsv1.CustomResourceDefinition {
	version := apiextensionsv1.CustomResourceDefinitionVersion{
		Name:             pickRandom(random, "v1", "v2beta1", "v1-next"),
		Schema:           &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: new(generateObjectSchema(random, 3))},
		SelectableFields: pickRandom(random, nil, []apiextensionsv1.SelectableField{{JSONPath: ".spec.a"}, {JSONPath: ".b"}}),
		Subresources: pickRandom(random, nil, &apiextensionsv1.CustomResourceSubresources{
			Status: pickRandom(random, nil, &apiextensionsv1.CustomResourceSubresourceStatus{}),
			Scale:  pickRandom(random, nil, &apiextensionsv1.CustomResourceSubresourceScale{}),
		}),
	}
	return manifest.CopyWithDefaults(&apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group:                 pickRandom(random, "example.com", "gateway.networking.k8s.io", "3d.x-y.example", "group.placeholder"),
		Scope:                 pickRandom(random, scopes...),
		PreserveUnknownFields: random.IntN(8) == 0,
		Versions:              []apiextensionsv1.CustomResourceDefinitionVersion{version},
		Names: apiextensionsv1.CustomResourceDefinitionNames{
			Kind:     pickRandom(random, "Widget", "Ingress", "Settings", "edge-v2", "Scale", "Placeholder-List"),
			ListKind: pickRandom(random, "", "Catalog"),
			Plural:   pickRandom(random, "widgets", "status", "scale"),
		},
	}})
}

func TestBuild_MatchesBuilder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		def := generateCRD(random)
		kind := Kind{CRD: def, Version: &def.Spec.Versions[0]}
		kind.Schema = assert.Must(manifest.ConvertVersionToStructural(def, kind.Version))(t).Structural
		originalSchema := kind.Schema.DeepCopy()
		actual := map[string][]byte{
			"v2": marshalJSON(t, assert.Must(BuildV2(kind))(t)),
			"v3": marshalJSON(t, assert.Must(BuildV3(kind))(t)),
		}
		for openAPIVersion, expected := range runBuilder(t, def) {
			if difference := diff.Diff("expected", expected, "actual", actual[openAPIVersion]); difference != nil {
				t.Fatalf("OpenAPI %s of %s differs:\n%.3000s", openAPIVersion, kind.GetModelName(), difference)
			}
		}
		assert.Equal(t, kind.Schema, originalSchema)
	}
}
