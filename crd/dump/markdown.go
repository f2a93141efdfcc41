package dump

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd/dump/internal/reference"
	"github.com/crdreflect/crdreflect/internal/parallel"
)

// renderMarkdown returns one page of API reference for each CRD.
func renderMarkdown(request renderRequest) ([]outputFile, error) {
	return parallel.Map(request.defs, func(def *apiextensionsv1.CustomResourceDefinition) (outputFile, error) {
		page, err := reference.Render(def)
		if request.isStandardOutput {
			page = append(page, '\n')
		}
		return outputFile{name: getCRDFileName(def, ".md"), content: page}, err
	})
}
