package crd

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
)

// Write writes defs to w as YAML documents, in the order given. The output is
// deterministic, and omits the status and the metadata that the API server populates.
// If any CRD is nil or cannot be encoded, Write returns an error and writes nothing.
func Write(w io.Writer, defs ...*apiextensionsv1.CustomResourceDefinition) error {
	if index := slices.Index(defs, nil); index >= 0 {
		return fmt.Errorf("crd.Write: defs[%d] is nil", index)
	}
	documents, err := parallel.Map(defs, marshalYAMLDocument)
	if err != nil {
		return err
	}
	_, err = w.Write(bytes.Join(documents, nil))
	return err
}

func marshalYAMLDocument(def *apiextensionsv1.CustomResourceDefinition) ([]byte, error) {
	if err := manifest.CheckNesting(def); err != nil {
		return nil, err
	}
	tree, err := manifest.NewTree(def)
	if err != nil {
		return nil, err
	}
	return tree.MarshalYAMLDocument()
}
