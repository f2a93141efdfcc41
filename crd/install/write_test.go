package install_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testkind"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

func TestApply_AddsDeletionGuard(t *testing.T) {
	const argoOptions = "argocd.argoproj.io/sync-options"
	for name, tool := range map[string]struct{ fieldManager, metadata, key, expected string }{
		"Helm": {"helm", `{annotations: {meta.helm.sh/release-name: a}}`, "helm.sh/resource-policy", "keep"},
		"Flux": {
			"kustomize-controller", `{labels: {kustomize.toolkit.fluxcd.io/name: a}}`,
			"kustomize.toolkit.fluxcd.io/prune", "disabled",
		},
		"Argo CD": {
			"argocd-controller", `{annotations: {` + argoOptions + `: Replace=true}}`,
			argoOptions, "Replace=true,Prune=false,Delete=false",
		},
	} {
		for _, action := range []install.Action{install.Unchanged, install.Kept, install.Configured} {
			t.Run(fmt.Sprint(name, "/", action), func(t *testing.T) {
				env := newTestEnv(t)
				existing := buildCRD[release2](env)
				existing.ObjectMeta = assert.ParseYAML[metav1.ObjectMeta](t, tool.metadata)
				existing.Name = env.getCRDName()
				assert.Must(env.NewCRDClient().Create(t.Context(), existing, metav1.CreateOptions{FieldManager: tool.fieldManager}))(t)

				desired := buildCRD[release2](env)
				switch action {
				case install.Kept:
					desired = buildCRD[release1](env)
				case install.Configured:
					desired = buildCRD[release3](env)
				}
				result := env.mustApply("1.0.0", desired, action)
				assert.Equal(t, result.Live.Annotations[tool.key], tool.expected)
				assert.Equal(t, strings.Contains(fmt.Sprint(result.Changes), "annotation"), false)
				assert.Equal(t, env.countRequests("1.0.0", desired)[http.MethodPatch], 0)

				env.mustApply("2.0.0", buildCRD[struct {
					release3
					Room string `json:"room,omitempty"`
				}](env), install.Configured)
				assert.Equal(t, env.getLiveCRD().Annotations[tool.key], tool.expected)
			})
		}
	}
}

func newServiceConversion() *apiextensionsv1.CustomResourceConversion {
	service := &apiextensionsv1.ServiceReference{Namespace: "system", Name: "webhook", Path: new("/convert"), Port: new(int32(9443))}
	return &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ConversionReviewVersions: []string{"v1"},
			ClientConfig:             &apiextensionsv1.WebhookClientConfig{Service: service},
		},
	}
}

func TestApply_RemovesEachOptionalSpecField(t *testing.T) {
	type spec = apiextensionsv1.CustomResourceDefinitionSpec
	useURL := func(s *spec) { s.Conversion.Webhook.ClientConfig = newUnreachableWebhook(nil).ClientConfig }
	for name, edit := range map[string]struct{ live, desired func(*spec) }{
		"names": {live: func(s *spec) {
			s.Names.ShortNames, s.Names.Categories, s.Names.Singular, s.Names.ListKind = []string{"w"}, []string{"c"}, "thing", "Things"
		}},
		"webhook": {desired: func(s *spec) {
			s.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
		}},
		"url":     {live: useURL},
		"service": {desired: useURL},
		"path and port": {desired: func(s *spec) {
			s.Conversion.Webhook.ClientConfig.Service = &apiextensionsv1.ServiceReference{Namespace: "system", Name: "other"}
		}},
	} {
		for _, helmRelease := range []string{"", "widget"} {
			t.Run(name+"/helmRelease="+helmRelease, func(t *testing.T) {
				env := newTestEnv(t)
				buildEdited := func(edit func(*spec)) *apiextensionsv1.CustomResourceDefinition {
					def := buildCRD[release1](env)
					def.Spec.Conversion = newServiceConversion()
					if edit != nil {
						edit(&def.Spec)
					}
					return def
				}
				existing, desired := buildEdited(edit.live), buildEdited(edit.desired)
				existing.Annotations = map[string]string{"meta.helm.sh/release-name": helmRelease, install.ReleaseAnnotation: "1.0.0"}
				assert.Must(env.NewCRDClient().Create(t.Context(), existing, metav1.CreateOptions{FieldManager: "helm"}))(t)
				assert.Equal(t, env.mustApply("2.0.0", desired, install.Configured).Warnings, nil)
				env.mustApply("2.0.0", desired, install.Unchanged)
			})
		}
	}
}

func TestApply_RaisingReleaseCostsFourRequests(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRD[release1](env), install.Created)
	env.mustApply("2.0.0", buildCRD[release2](env), install.Configured)
	assert.Equal(t, env.countRequests("3.0.0", buildCRD[release2](env)), map[string]int{http.MethodGet: 3, http.MethodPatch: 1})
}

func TestApply_InstallsOverRestoredSchema(t *testing.T) {
	for _, release := range []string{"1.5.0", ""} {
		t.Run("release="+release, func(t *testing.T) {
			env := newTestEnv(t)
			env.mustApply("1.0.0", buildCRD[release3](env), install.Created)
			env.mustApply("2.0.0", buildCRD[release3](env), install.Unchanged)
			restored := env.getLiveCRD()
			restored.Spec.Versions = buildCRD[release1](env).Spec.Versions
			assert.Must(env.NewCRDClient().Update(t.Context(), restored, metav1.UpdateOptions{FieldManager: "other"}))(t)
			result := env.mustApply(release, buildCRD[release2](env), install.Configured)
			assert.Equal(t, result.Live.Annotations[install.ReleaseAnnotation], release)
		})
	}
}

// The record must match the stored spec, or else the lower release would replace the CRD.
func TestApply_RecordHoldsOnServerThatDropsKeywords(t *testing.T) {
	env := newTestEnv(t)
	def := testkind.NewGadgetCRD("v1")
	def.Name, def.Spec.Group = "gadgets."+env.group, env.group
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		replaceInBody(r, `"selectableFields":\[[^]]*],`, "")
		next.ServeHTTP(rw, r)
	})
	live := env.applyThrough(config, install.Options{Release: "2.0.0"}, def).Live
	assert.Equal(t, len(live.Spec.Versions[0].SelectableFields), 0)
	assert.Equal(t, live.Annotations, assert.Must(upgrade.AnnotateCRD(def, upgrade.Options{Release: "2.0.0"}))(t).Annotations)
	assert.Equal(t, env.mustApply("1.0.0", def, install.Kept).Warnings, nil)
}
