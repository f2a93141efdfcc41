package crd

import (
	"cmp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/marker"
)

// setNames sets the name, group, scope and resource names of def.
func (b *builder) setNames(def *apiextensionsv1.CustomResourceDefinition, gvk GVK) {
	marked := b.mergeResourceMarkers()
	def.Spec.Group = gvk.Group
	def.Spec.Scope = cmp.Or(b.opts.Scope, marked.Scope, apiextensionsv1.NamespaceScoped)
	def.Spec.Names = apiextensionsv1.CustomResourceDefinitionNames{
		Kind:       gvk.Kind,
		ListKind:   gvk.Kind + "List",
		Plural:     cmp.Or(b.opts.Plural, marked.Names.Plural, b.conventions.pluralizeKind(gvk.Kind)),
		Singular:   cmp.Or(b.opts.Singular, marked.Names.Singular, strings.ToLower(gvk.Kind)),
		ShortNames: cloneFirstNonEmpty(b.opts.ShortNames, marked.Names.ShortNames),
		Categories: cloneFirstNonEmpty(b.opts.Categories, marked.Names.Categories),
	}
	def.Name = def.Spec.Names.Plural + "." + gvk.Group
}

// mergeResourceMarkers combines the +kubebuilder:resource markers: the last value of a
// scalar is used, and lists are concatenated.
func (b *builder) mergeResourceMarkers() marker.Resource {
	var merged marker.Resource
	for _, resource := range b.markers.Resources {
		if b.conventions.resourceMarkersReset {
			merged.Scope = ""
			merged.Names.ShortNames = nil
			merged.Names.Categories = nil
		}
		merged.Scope = cmp.Or(resource.Scope, merged.Scope)
		merged.Names.Plural = cmp.Or(resource.Names.Plural, merged.Names.Plural)
		merged.Names.Singular = cmp.Or(resource.Names.Singular, merged.Names.Singular)
		merged.Names.ShortNames = slices.Concat(merged.Names.ShortNames, resource.Names.ShortNames)
		merged.Names.Categories = slices.Concat(merged.Names.Categories, resource.Names.Categories)
	}
	return merged
}

// pluralizeKind returns the default of Options.Plural. The rule must never change,
// because that would rename users' CRDs.
func pluralizeKind(kind string) string {
	const consonants = "bcdfghjklmnpqrstvwxyz"
	singular := strings.ToLower(kind)
	for _, suffix := range []string{"s", "x", "z", "ch", "sh"} {
		if strings.HasSuffix(singular, suffix) {
			return singular + "es"
		}
	}
	stem, endsInY := strings.CutSuffix(singular, "y")
	if endsInY && stem != "" && strings.ContainsAny(stem[len(stem)-1:], consonants) {
		return stem + "ies"
	}
	return singular + "s"
}
