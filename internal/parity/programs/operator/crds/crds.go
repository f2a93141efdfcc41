// Package crds derives the CRDs of the operator.
package crds

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/parity/programs/operator/api"
	"github.com/crdreflect/crdreflect/schema"
)

// BuildCRDs derives the Widget type as count different kinds.
func BuildCRDs(count int) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	opts := crd.Options{Schema: schema.Options{Sources: []schema.Source{schema.Embedded[api.Widget](api.Source)}}}
	var defs []*apiextensionsv1.CustomResourceDefinition
	for i := range count {
		def, err := crd.ForObject[api.Widget](crd.GVK{Kind: fmt.Sprint("Widget", i)}, opts)
		if err != nil {
			return nil, err
		}
		defs = append(defs, def)
	}
	return defs, nil
}
