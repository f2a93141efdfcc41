package crd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/crdreflect/crdreflect/schema"
)

// conventions are the choices in which a CRD differs under LikeControllerGen.
type conventions struct {
	// pluralizeKind returns the default plural name.
	pluralizeKind func(kind string) string
	// resourceMarkersReset makes each +kubebuilder:resource marker discard the scope,
	// short names and categories of the markers before it.
	resourceMarkersReset bool
	// columnMarkersAddSubresources emits "subresources: {}" for a version that has
	// printer column markers and no subresource.
	columnMarkersAddSubresources bool
	// infersStatusSubresource enables the subresource for a status field without a marker.
	infersStatusSubresource bool
	appendsAgeColumn        bool
	rejectsNullAtScalePaths bool
}

// selectConventions returns the conventions for opts. isGeneric reports that the root
// type is object.Of, whose status is a subresource in either mode.
func selectConventions(opts schema.Options, isGeneric bool) conventions {
	if opts.LikeControllerGen {
		return conventions{
			pluralizeKind:                pluralizeLikeControllerGen,
			resourceMarkersReset:         true,
			columnMarkersAddSubresources: true,
			infersStatusSubresource:      isGeneric,
		}
	}
	return conventions{
		pluralizeKind:           pluralizeKind,
		infersStatusSubresource: true,
		appendsAgeColumn:        true,
		rejectsNullAtScalePaths: true,
	}
}

func pluralizeLikeControllerGen(kind string) string {
	return strings.ToLower(flect.Pluralize(kind))
}

// mergeConventions are the choices in which Merge differs under MergeOptions.LikeControllerGen.
type mergeConventions struct {
	prepareInputs       func([]*apiextensionsv1.CustomResourceDefinition) []*apiextensionsv1.CustomResourceDefinition
	compareVersionNames func(left, right string) int
	// requiresLosslessConversion rejects versions that differ and have no webhook.
	requiresLosslessConversion bool
}

func selectMergeConventions(opts MergeOptions) mergeConventions {
	if opts.LikeControllerGen {
		return mergeConventions{prepareInputs: shareDeclaredNames, compareVersionNames: strings.Compare}
	}
	return mergeConventions{
		prepareInputs:              slices.Clone[[]*apiextensionsv1.CustomResourceDefinition],
		compareVersionNames:        func(left, right string) int { return version.CompareKubeAwareVersionStrings(right, left) },
		requiresLosslessConversion: true,
	}
}

// shareDeclaredNames returns copies of defs in which a default scope, plural or singular is replaced by
// one that another CRD declares. controller-gen applies the markers of every version to the whole CRD.
func shareDeclaredNames(defs []*apiextensionsv1.CustomResourceDefinition) []*apiextensionsv1.CustomResourceDefinition {
	copies := make([]*apiextensionsv1.CustomResourceDefinition, len(defs))
	for i, def := range defs {
		copies[i] = def.DeepCopy()
		spec := &copies[i].Spec
		for _, other := range defs {
			if spec.Scope == apiextensionsv1.NamespaceScoped {
				spec.Scope = cmp.Or(other.Spec.Scope, spec.Scope)
			}
			if spec.Names.Plural == pluralizeLikeControllerGen(spec.Names.Kind) {
				spec.Names.Plural = other.Spec.Names.Plural
			}
			if spec.Names.Singular == strings.ToLower(spec.Names.Kind) {
				spec.Names.Singular = cmp.Or(other.Spec.Names.Singular, spec.Names.Singular)
			}
		}
		copies[i].Name = spec.Names.Plural + "." + spec.Group
	}
	return copies
}
