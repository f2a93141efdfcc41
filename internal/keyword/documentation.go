package keyword

import (
	"fmt"
	"net/url"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

func applyDescription(t *target, use *Use) *diagnostic.Error {
	t.Description = use.getText()
	if t.property != nil {
		t.property.Doc = use.getText()
	}
	return nil
}

func applyTitle(t *target, use *Use) *diagnostic.Error {
	t.Title = use.getText()
	return nil
}

// applyExternalDocs takes a URL and an optional description.
func applyExternalDocs(t *target, use *Use) *diagnostic.Error {
	docs := &apiextensionsv1.ExternalDocumentation{URL: use.getText()}
	if _, err := url.ParseRequestURI(docs.URL); err != nil {
		return diagnostic.New(fmt.Sprintf("externalDocs requires a URL, got %q", docs.URL), "")
	}
	if len(use.Values) > 1 {
		docs.Description = use.Values[1].Text
	}
	t.ExternalDocs = docs
	return nil
}
