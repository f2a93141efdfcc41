package published

import (
	"embed"
	"encoding/json"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	endpointsopenapi "k8s.io/apiserver/pkg/endpoints/openapi"
)

//go:generate go test -run TestTemplates_MatchBuilder -update

//go:embed templates/*.json
var templates embed.FS

// placeholderKind has the names that the templates were generated with. Each has a
// separator, so that its spelling in a path differs from that in an operation ID.
var placeholderKind = Kind{
	CRD: &apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: "placeholder.group",
		Names: apiextensionsv1.CustomResourceDefinitionNames{
			Kind:     "Placeholder-Kind",
			ListKind: "Placeholder-List",
			Plural:   "placeholder-plural",
		},
	}},
	Version: &apiextensionsv1.CustomResourceDefinitionVersion{Name: "placeholder-version"},
}

func getTemplatePath(openAPIVersion string, scope apiextensionsv1.ResourceScope) string {
	if scope == apiextensionsv1.NamespaceScoped {
		return "templates/" + openAPIVersion + "-namespaced.json"
	}
	return "templates/" + openAPIVersion + "-cluster.json"
}

// instantiateTemplate decodes the template for the scope of kind, with the names of kind
// in place of the placeholders.
func instantiateTemplate[Document any](openAPIVersion string, kind Kind) (*Document, error) {
	template, err := templates.ReadFile(getTemplatePath(openAPIVersion, kind.CRD.Spec.Scope))
	if err != nil {
		return nil, err
	}
	placeholders := listNameForms(placeholderKind)
	var replacements []string
	for i, form := range listNameForms(kind) {
		quoted, _ := json.Marshal(form) // Encoding a string cannot fail.
		replacements = append(replacements, placeholders[i], string(quoted[1:len(quoted)-1]))
	}
	text := strings.NewReplacer(replacements...).Replace(string(template))

	document := new(Document)
	if err := json.Unmarshal([]byte(text), document); err != nil {
		return nil, fmt.Errorf("%s: cannot build the OpenAPI document of version %s: %w", kind.CRD.Name, kind.Version.Name, err)
	}
	return document, nil
}

// listNameForms returns every spelling of the names of kind that occurs in its documents.
func listNameForms(kind Kind) []string {
	names := kind.CRD.Spec.Names
	shortGroup := strings.TrimSuffix(kind.CRD.Spec.Group, ".k8s.io")
	return []string{
		// Paths, extensions, references and descriptions.
		kind.CRD.Spec.Group, kind.Version.Name, names.Kind, names.ListKind, names.Plural,
		kind.GetModelName(), kind.GetListModelName(),
		getArticle(names.Kind) + names.Kind,
		// Tags.
		endpointsopenapi.ToValidOperationID(shortGroup, false),
		endpointsopenapi.ToValidOperationID(kind.Version.Name, false),
		// Operation IDs.
		endpointsopenapi.ToValidOperationID(shortGroup, true),
		endpointsopenapi.ToValidOperationID(kind.Version.Name, true),
		endpointsopenapi.ToValidOperationID(names.Kind, true),
		endpointsopenapi.ToValidOperationID("Namespaced"+names.Kind, true),
		endpointsopenapi.ToValidOperationID("Collection"+names.Kind, true),
	}
}

// getArticle returns the indefinite article that the server writes before noun, with a
// trailing space. A plural has none.
func getArticle(noun string) string {
	switch {
	case strings.HasSuffix(noun, "s") && !strings.HasSuffix(noun, "ss"):
		return ""
	case strings.IndexAny(noun, "AEIOUaeiou") == 0:
		return "an "
	default:
		return "a "
	}
}
