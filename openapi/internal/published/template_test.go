package published

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var (
	updateFlag = flag.Bool("update", false, "rewrite the templates")

	scopes = []apiextensionsv1.ResourceScope{apiextensionsv1.NamespaceScoped, apiextensionsv1.ClusterScoped}
)

func marshalJSON[Document any](t *testing.T, document Document) []byte {
	t.Helper()
	return append(assert.Must(json.MarshalIndent(document, "", "\t"))(t), '\n')
}

// runBuilder returns what the API server's builder produces for the first version of def,
// by OpenAPI version.
func runBuilder(t *testing.T, def *apiextensionsv1.CustomResourceDefinition) map[string][]byte {
	t.Helper()
	var options builder.Options
	// apiextensions-apiserver v0.38 removes this field and always includes selectable fields.
	if field := reflect.ValueOf(&options).Elem().FieldByName("IncludeSelectableFields"); field.IsValid() {
		field.SetBool(true)
	}
	version := def.Spec.Versions[0].Name
	v3 := assert.Must(builder.BuildOpenAPIV3(def, version, options))(t)
	options.V2 = true
	v2 := assert.Must(builder.BuildOpenAPIV2(def, version, options))(t)
	return map[string][]byte{"v2": marshalJSON(t, v2), "v3": marshalJSON(t, v3)}
}

func TestTemplates_MatchBuilder(t *testing.T) {
	def := placeholderKind.CRD.DeepCopy()
	def.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{{
		Name:         placeholderKind.Version.Name,
		Subresources: assert.ParseYAML[*apiextensionsv1.CustomResourceSubresources](t, `{status: {}, scale: {}}`),
		Schema: assert.ParseYAML[*apiextensionsv1.CustomResourceValidation](t, `
openAPIV3Schema:
  type: object
  properties:
    `+embeddedProperty+`: {type: object, x-kubernetes-embedded-resource: true, properties: {kind: {type: string}}}`),
	}}
	for _, scope := range scopes {
		def.Spec.Scope = scope
		for openAPIVersion, expected := range runBuilder(t, def) {
			path := getTemplatePath(openAPIVersion, scope)
			if *updateFlag {
				assert.NoError(t, os.WriteFile(path, expected, 0o644))
			}
			if actual := assert.Must(os.ReadFile(path))(t); !bytes.Equal(actual, expected) {
				t.Errorf("%s is stale; run go generate ./openapi/...", path)
			}
		}
	}
}
