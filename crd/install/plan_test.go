package install_test

import (
	"fmt"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestPlanUpgrade_AgreesWithApply(t *testing.T) {
	for _, installedRelease := range []string{"", "2.0.0"} {
		t.Run("installed="+installedRelease, func(t *testing.T) {
			env := newTestEnv(t)
			baseline := buildCRD[release2](env)
			live := env.mustApply(installedRelease, baseline, install.Created).Live
			for _, opts := range []install.Options{
				{}, {Release: "1.0.0"}, {Release: "3.0.0"},
				{Release: "3.0.0", AllowLoss: []install.Loss{{Path: "spec"}, {Version: "v1"}}},
			} {
				for _, desired := range []*apiextensionsv1.CustomResourceDefinition{
					baseline, buildCRD[release1](env), buildCRD[release3](env), buildCRD[renamed](env),
					buildCRDVersion[release2](env, "v2"),
				} {
					opts.DryRun = true
					expected, expectedErr := install.Apply(t.Context(), env.Config, opts, desired)
					actual, actualErr := install.PlanUpgrade(opts, []*apiextensionsv1.CustomResourceDefinition{live}, desired)
					assert.Equal(t, actual, expected)
					assert.Equal(t, fmt.Sprint(actualErr), fmt.Sprint(expectedErr))
				}
			}
		})
	}
}

func TestPlanUpgrade_TakesManifestForEarlierRelease(t *testing.T) {
	env := &testEnv{TB: t, group: "example.com"}
	manifests := []*apiextensionsv1.CustomResourceDefinition{buildCRD[release2](env)}
	results, err := install.PlanUpgrade(install.Options{Release: "0.0.1"}, manifests, buildCRD[release1](env))
	assert.ErrorContains(t, err, `AllowLoss: []install.Loss{{Path: "spec.zone"}}`)
	assert.Equal(t, len(results[0].Changes), 1)

	opts := install.Options{Release: "0.0.1", AllowLoss: []install.Loss{{Path: "spec.zone"}, {Version: "v1"}}}
	assert.Equal(t, assert.Must(install.PlanUpgrade(opts, manifests, buildCRD[release1](env)))(t)[0].Action, install.Configured)
	assert.Equal(t, assert.Must(install.PlanUpgrade(opts, nil, buildCRD[release1](env)))(t)[0].Action, install.Created)
	_, err = install.PlanUpgrade(opts, manifests, buildCRDVersion[release2](env, "v2"))
	assert.ErrorContains(t, err, "objects may still be stored as v1")
	assert.Equal(t, manifests[0], buildCRD[release2](env))

	results, err = install.PlanUpgrade(opts, append(manifests, nil), manifests...)
	assert.ErrorContains(t, err, "live: ", "is nil")
	assert.Equal(t, results, []install.Result{{Name: "widgets.example.com"}})
}
