package openapi

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/openapi/internal/published"
)

// reservedCharacters have a meaning in a route pattern or a $ref.
const reservedCharacters = "/{}:*%~# "

// versionedKind is one version of a CRD.
type versionedKind struct {
	published.Kind
}

// newVersionedKind validates and converts one version of def. An empty versionName
// selects the storage version.
func newVersionedKind(def *apiextensionsv1.CustomResourceDefinition, versionName string) (versionedKind, error) {
	version, err := manifest.FindVersion(def, versionName)
	if err != nil {
		return versionedKind{}, err
	}
	if err := checkNames(def, version.Name); err != nil {
		return versionedKind{}, err
	}
	// For a schema that is not structural, the server silently publishes an empty one.
	structural, err := manifest.ConvertVersionToStructural(def, version)
	if err != nil {
		return versionedKind{}, err
	}
	return versionedKind{CRD: manifest.CopyWithDefaults(def), Version: version, Schema: structural.Structural}, nil
}

// checkNames rejects names that cannot be used in paths and references.
func checkNames(def *apiextensionsv1.CustomResourceDefinition, versionName string) error {
	for _, name := range []struct {
		field, value string
		isOptional   bool
	}{
		{field: "spec.group", value: def.Spec.Group},
		{field: "spec.versions[*].name", value: versionName},
		{field: "spec.names.kind", value: def.Spec.Names.Kind},
		{field: "spec.names.listKind", value: def.Spec.Names.ListKind, isOptional: true},
		{field: "spec.names.plural", value: def.Spec.Names.Plural},
	} {
		if name.value == "" && !name.isOptional {
			return fmt.Errorf("%s: %s must not be empty", def.Name, name.field)
		}
		if strings.ContainsAny(name.value, reservedCharacters) {
			return fmt.Errorf("%s: %s must not contain any of %q, got %q", def.Name, name.field, reservedCharacters, name.value)
		}
	}
	return nil
}

// listServedKinds returns every served version of defs, sorted by model name.
func listServedKinds(defs []*apiextensionsv1.CustomResourceDefinition) ([]versionedKind, error) {
	if err := manifest.CheckCRDs(defs); err != nil {
		return nil, err
	}
	var kinds []versionedKind
	for _, def := range defs {
		defaulted := manifest.CopyWithDefaults(def)
		for _, version := range def.Spec.Versions {
			if version.Served {
				kinds = append(kinds, versionedKind{CRD: defaulted, Version: &version})
			}
		}
	}
	if len(kinds) == 0 {
		return nil, errors.New("defs contains no CRD with a served version")
	}
	if err := checkModelNamesAreUnique(kinds); err != nil {
		return nil, err
	}
	slices.SortFunc(kinds, func(left, right versionedKind) int {
		return strings.Compare(left.GetModelName(), right.GetModelName())
	})
	return parallel.Map(kinds, func(kind versionedKind) (versionedKind, error) {
		return newVersionedKind(kind.CRD, kind.Version.Name)
	})
}

func checkModelNamesAreUnique(kinds []versionedKind) error {
	crdNamesByModel := map[string]string{}
	for _, kind := range kinds {
		for _, modelName := range []string{kind.GetModelName(), kind.GetListModelName()} {
			if otherCRD := crdNamesByModel[modelName]; otherCRD != "" {
				return fmt.Errorf("%s and %s both define the model %s; change spec.names.kind or spec.names.listKind",
					otherCRD, kind.CRD.Name, modelName)
			}
			crdNamesByModel[modelName] = kind.CRD.Name
		}
	}
	return nil
}

// selectPublishedKind returns what to build the published document from. Unless
// opts.AsServed is set it has no schema, so that the document has only the paths and the
// built-in models, and addClientModels supplies the rest.
func (k versionedKind) selectPublishedKind(opts Options) published.Kind {
	kind := k.Kind
	if !opts.AsServed {
		kind.Schema = nil
	}
	return kind
}
