package crd

import (
	"errors"
	"io"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
)

// Read returns the CRDs in r, which holds any number of YAML or JSON documents and
// lists. It skips empty documents and objects of other kinds. A duplicate key, or an
// unknown field at any depth of a CRD, is an error that names its line. Read does not
// validate the CRDs; call [Validate] for that.
//
// Read rejects input that reaches 128 MiB once its YAML aliases are expanded, and schemas
// nested deeper than 250 levels.
func Read(r io.Reader) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	if r == nil {
		return nil, errors.New("crd.Read: r is nil")
	}
	objects, err := manifest.ReadObjects(r)
	if err != nil {
		return nil, err
	}
	defs, err := parallel.Map(objects, manifest.Object.DecodeCRD)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(defs, func(def *apiextensionsv1.CustomResourceDefinition) bool { return def == nil }), nil
}
