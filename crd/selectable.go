package crd

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

// alignSelectableFields works around a defect of the API server. It stores a schema that all
// versions share once, and does the same for selectableFields, but rejects a CRD in which only
// one of the two is shared. So if only one is, this changes it in the last version, in a way
// that affects no object and no existing field selector.
func alignSelectableFields(def *apiextensionsv1.CustomResourceDefinition) {
	versions := def.Spec.Versions
	if len(versions) < 2 {
		return
	}
	last := &versions[len(versions)-1]
	sharesSchema, sharesSelectableFields := true, true
	for _, version := range versions {
		sharesSchema = sharesSchema && equality.Semantic.DeepEqual(version.Schema, last.Schema)
		sharesSelectableFields = sharesSelectableFields && slices.Equal(version.SelectableFields, last.SelectableFields)
	}
	root := manifest.GetSchema(last)
	_, declaresKind := root.Properties["kind"]
	switch {
	case sharesSchema == sharesSelectableFields:
	case sharesSchema:
		root.Title = strings.TrimSpace(root.Title + " " + last.Name)
	case len(last.SelectableFields) > 1:
		slices.Reverse(last.SelectableFields)
	case len(last.SelectableFields) == 1 && declaresKind:
		last.SelectableFields = append(last.SelectableFields, apiextensionsv1.SelectableField{JSONPath: ".kind"})
	}
}
