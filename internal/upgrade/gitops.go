package upgrade

import (
	"cmp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The metadata by which a deployment tool marks what it manages, and by which it is told not to delete it.
const (
	helmReleaseAnnotation = "meta.helm.sh/release-name"
	helmPolicyAnnotation  = "helm.sh/resource-policy"

	argoTrackingAnnotation = "argocd.argoproj.io/tracking-id"
	argoFieldManager       = "argocd-controller"
	argoOptionsAnnotation  = "argocd.argoproj.io/sync-options"

	fluxOwnerLabel      = "kustomize.toolkit.fluxcd.io/name"
	fluxPruneAnnotation = "kustomize.toolkit.fluxcd.io/prune"
)

// buildDeletionGuards returns the do-not-delete annotation of each tool that manages live.
func buildDeletionGuards(live, desired *apiextensionsv1.CustomResourceDefinition) map[string]string {
	guards := map[string]string{}
	if isManagedByHelm(live) {
		guards[helmPolicyAnnotation] = "keep"
	}
	if isManagedByArgoCD(live) {
		guards[argoOptionsAnnotation] = mergeArgoOptions(
			desired.Annotations[argoOptionsAnnotation], live.Annotations[argoOptionsAnnotation])
	}
	if live.Labels[fluxOwnerLabel] != "" {
		guards[fluxPruneAnnotation] = "disabled"
	}
	return guards
}

// ListMissingDeletionGuards returns the DeletionGuards that the live CRD does not have yet.
func (p *Plan) ListMissingDeletionGuards() map[string]string {
	if p.Live == nil {
		return nil
	}
	return subtractAnnotations(p.DeletionGuards, p.Live.Annotations)
}

func isManagedByHelm(live *apiextensionsv1.CustomResourceDefinition) bool {
	return live.Annotations[helmReleaseAnnotation] != ""
}

// isManagedByArgoCD looks at managedFields too, because Argo CD leaves its tracking annotation off CRDs.
// Its tracking label, app.kubernetes.io/instance, is no evidence: most charts set it.
func isManagedByArgoCD(live *apiextensionsv1.CustomResourceDefinition) bool {
	return live.Annotations[argoTrackingAnnotation] != "" ||
		slices.ContainsFunc(live.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == argoFieldManager })
}

// mergeArgoOptions returns the comma-separated options of live, overridden by those of desired and by
// Prune=false and Delete=false. It returns live verbatim if that changes no option.
func mergeArgoOptions(desired, live string) string {
	liveOptions := splitArgoOptions(live)
	merged := slices.Clone(liveOptions)
	for _, option := range append(splitArgoOptions(desired), "Prune=false", "Delete=false") {
		key, _, _ := strings.Cut(option, "=")
		// Argo CD reads the first option with a key.
		index := slices.IndexFunc(merged, func(other string) bool { return other == option || strings.HasPrefix(other, key+"=") })
		if index < 0 {
			merged = append(merged, option)
		} else {
			merged[index] = option
		}
	}
	if slices.Equal(merged, liveOptions) {
		return live
	}
	return strings.Join(merged, ",")
}

func splitArgoOptions(text string) []string {
	var options []string
	for option := range strings.SplitSeq(text, ",") {
		if trimmed := strings.TrimSpace(option); trimmed != "" {
			options = append(options, trimmed)
		}
	}
	return options
}

// FindHelmManager returns the field manager of the Helm client that manages live, which may be
// nil, or "" if none does. Helm derives that name from its executable, or from the program that embeds it.
func FindHelmManager(live *apiextensionsv1.CustomResourceDefinition) string {
	if live == nil || !isManagedByHelm(live) {
		return ""
	}
	var manager string
	for _, entry := range live.ManagedFields {
		ownsRelease := decodeFields(entry)["f:metadata"]["f:annotations"]["f:"+helmReleaseAnnotation] != nil
		// An Update entry may be that of a user who annotated the CRD for Helm to adopt it.
		if ownsRelease && entry.Operation == metav1.ManagedFieldsOperationApply {
			return entry.Manager
		}
		if ownsRelease && strings.Contains(entry.Manager, "helm") {
			manager = entry.Manager
		}
	}
	return cmp.Or(manager, "helm")
}
