package testserver

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	listers "k8s.io/apiextensions-apiserver/pkg/client/listers/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/util/compatibility"
)

// rootDiscoveryHandler serves /api, /apis and /version. In a cluster, the core API
// server and the aggregator serve those.
type rootDiscoveryHandler struct {
	crdLister listers.CustomResourceDefinitionLister
	next      http.Handler
}

func (h *rootDiscoveryHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch strings.TrimSuffix(r.URL.Path, "/") {
	case "/api":
		responsewriters.WriteRawJSON(http.StatusOK, metav1.APIVersions{Kind: "APIVersions", Versions: []string{}}, w)
	case "/apis":
		defs, _ := h.crdLister.List(labels.Everything()) // Listing a cache cannot fail.
		responsewriters.WriteRawJSON(http.StatusOK, buildGroupList(defs), w)
	case "/version":
		responsewriters.WriteRawJSON(http.StatusOK, getVersionInfo(), w)
	default:
		h.next.ServeHTTP(w, r)
	}
}

// getVersionInfo fills in GitVersion, which a Kubernetes release build gets from the
// linker. Clients cannot parse its default value.
func getVersionInfo() version.Info {
	linked := compatibility.DefaultBuildEffectiveVersion()
	info := *linked.Info()
	info.GitVersion = fmt.Sprintf("v%d.%d.0", linked.BinaryVersion().Major(), linked.BinaryVersion().Minor())
	return info
}

// buildGroupList lists the served versions of the established CRDs, and the CRD API itself.
func buildGroupList(defs []*apiextensionsv1.CustomResourceDefinition) metav1.APIGroupList {
	versionsByGroup := map[string][]string{apiextensionsv1.GroupName: {"v1"}}
	for _, def := range defs {
		if !apihelpers.IsCRDConditionTrue(def, apiextensionsv1.Established) {
			continue
		}
		for _, crdVersion := range def.Spec.Versions {
			if crdVersion.Served {
				versionsByGroup[def.Spec.Group] = append(versionsByGroup[def.Spec.Group], crdVersion.Name)
			}
		}
	}
	list := metav1.APIGroupList{APIVersion: "v1", Kind: "APIGroupList"}
	for _, name := range slices.Sorted(maps.Keys(versionsByGroup)) {
		list.Groups = append(list.Groups, buildGroup(name, versionsByGroup[name]))
	}
	return list
}

// buildGroup sorts versions by descending priority, and removes duplicates.
func buildGroup(name string, versions []string) metav1.APIGroup {
	slices.SortFunc(versions, func(left, right string) int { return version.CompareKubeAwareVersionStrings(right, left) })
	group := metav1.APIGroup{Name: name}
	for _, versionName := range slices.Compact(versions) {
		group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{GroupVersion: name + "/" + versionName, Version: versionName})
	}
	group.PreferredVersion = group.Versions[0]
	return group
}
