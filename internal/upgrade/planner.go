package upgrade

import (
	"cmp"
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

// DefaultFieldManager is the default of Options.FieldManager.
const DefaultFieldManager = "crdreflect"

// Options are the fields of install.Options that affect a plan.
type Options struct {
	Release      string
	AllowLoss    []crd.Loss
	FieldManager string
}

// Planner holds validated Options. It is immutable.
type Planner struct {
	// release is nil if Options.Release is empty.
	release      *release
	losses       []crd.Loss
	fieldManager string
}

// NewPlanner validates opts.
func NewPlanner(opts Options) (*Planner, error) {
	programRelease, err := parseProgramRelease(opts.Release)
	if err != nil {
		return nil, fmt.Errorf("the release %w", err)
	}
	if len(opts.AllowLoss) > 0 && programRelease == nil {
		return nil, errors.New("AllowLoss needs a Release: without a release annotation, an old replica would restore what is removed")
	}
	if err := validateLosses(opts.AllowLoss); err != nil {
		return nil, err
	}
	return &Planner{release: programRelease, losses: opts.AllowLoss, fieldManager: cmp.Or(opts.FieldManager, DefaultFieldManager)}, nil
}

// CheckDesiredCRDs checks the CRDs of one call as a set. It finds name conflicts among them,
// which the API server reports only after it has stored them.
func CheckDesiredCRDs(defs []*apiextensionsv1.CustomResourceDefinition) error {
	if err := manifest.CheckCRDs(defs); err != nil {
		return err
	}
	type groupAndName struct{ group, name string }
	owners := map[groupAndName]string{}
	for _, def := range defs {
		for _, name := range ListNames(manifest.CopyWithDefaults(def).Spec.Names) {
			key := groupAndName{def.Spec.Group, name}
			if owner := owners[key]; owner != "" && owner != def.Name {
				return fmt.Errorf("%s and %s both use the name %q", owner, def.Name, name)
			}
			owners[key] = def.Name
		}
	}
	return nil
}

// ListNames returns the names that must be unique in an API group.
func ListNames(names apiextensionsv1.CustomResourceDefinitionNames) []string {
	return append([]string{names.Kind, names.ListKind, names.Plural, names.Singular}, names.ShortNames...)
}
