package dump

import (
	"errors"
	"fmt"
	"io"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
)

// inputCRD is a CRD with the file and line that it was read from.
type inputCRD struct {
	def      *apiextensionsv1.CustomResourceDefinition
	position string
}

// readCRDs returns the CRDs in the file or directory at path. Finding none is an error.
func readCRDs(path string, warnings io.Writer) ([]inputCRD, error) {
	objects, readErr := readObjects(path, []string{manifest.NewTypeMeta().Kind})
	var candidates []inputObject
	for _, object := range objects {
		switch {
		case object.isFromDirectory && object.Kind == "" && !object.HasCRDGroup():
			continue // Such as values.yaml, kustomization.yaml or an OpenAPI document.
		case object.isFromDirectory && object.IsCRDPatch():
			fmt.Fprintf(warnings, "warning: %s: skipped a patch of a CRD; to include it, read the output of kustomize build\n",
				object.formatPosition())
		default:
			candidates = append(candidates, object)
		}
	}
	inputs, decodeErr := parallel.Map(candidates, decodeCRD)
	if err := errors.Join(readErr, decodeErr); err != nil {
		return nil, err
	}
	inputs = slices.DeleteFunc(inputs, func(input inputCRD) bool { return input.def == nil })
	if len(inputs) == 0 {
		return nil, fmt.Errorf("%s contains no CRD", path)
	}
	if err := checkUniqueNames(inputs); err != nil {
		return nil, err
	}
	return inputs, nil
}

func decodeCRD(object inputObject) (inputCRD, error) {
	def, err := object.DecodeCRD()
	if err != nil {
		return inputCRD{}, prefixErrors(object.path, err)
	}
	return inputCRD{def: def, position: object.formatPosition()}, nil
}

func checkUniqueNames(inputs []inputCRD) error {
	var errs []error
	positionsByName := map[string]string{}
	for _, input := range inputs {
		if firstPosition, isDuplicate := positionsByName[input.def.Name]; isDuplicate {
			errs = append(errs, fmt.Errorf("%s: duplicate CRD name %s, first at %s; remove one, or pass a narrower path",
				input.position, input.def.Name, firstPosition))
			continue
		}
		positionsByName[input.def.Name] = input.position
	}
	return errors.Join(errs...)
}

func validateCRDs(inputs []inputCRD) error {
	_, err := parallel.Map(inputs, func(input inputCRD) (struct{}, error) {
		if err := crd.Validate(input.def); err != nil {
			return struct{}{}, prefixErrors(input.position, err)
		}
		return struct{}{}, nil
	})
	return err
}

// prefixErrors prefixes err with a file position. If err joins several errors, it prefixes each.
func prefixErrors(position string, err error) error {
	joined, isJoined := err.(interface{ Unwrap() []error })
	if !isJoined {
		return fmt.Errorf("%s: %w", position, err)
	}
	var errs []error
	for _, member := range joined.Unwrap() {
		errs = append(errs, prefixErrors(position, member))
	}
	return errors.Join(errs...)
}

func listCRDs(inputs []inputCRD) []*apiextensionsv1.CustomResourceDefinition {
	defs := make([]*apiextensionsv1.CustomResourceDefinition, len(inputs))
	for i, input := range inputs {
		defs[i] = input.def
	}
	return defs
}
