//go:build cluster

package install_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// helmRelease is the Helm release of one test.
type helmRelease struct {
	*testEnv
	serverSide bool
}

func runInBothHelmModes(t *testing.T, test func(t *testing.T, release *helmRelease)) {
	t.Parallel()
	for _, serverSide := range []bool{true, false} {
		t.Run(fmt.Sprint("serverSide=", serverSide), func(t *testing.T) { test(t, &helmRelease{newTestEnv(t), serverSide}) })
	}
}

func formatManifest(t testing.TB, defs ...*apiextensionsv1.CustomResourceDefinition) string {
	var manifest bytes.Buffer
	assert.NoError(t, crd.Write(&manifest, defs...))
	return manifest.String()
}

func (r *helmRelease) runHelm(command string, args ...string) error {
	name := strings.ReplaceAll(r.group, ".", "-")
	_, err := r.Helm(r, append([]string{command, name, fmt.Sprint("--server-side=", r.serverSide)}, args...)...)
	return err
}

// upgradeChart installs or upgrades to a chart that has defs in its templates.
func (r *helmRelease) upgradeChart(defs ...*apiextensionsv1.CustomResourceDefinition) error {
	directory := r.TempDir()
	assert.NoError(r, os.Mkdir(filepath.Join(directory, "templates"), 0o700))
	const chartMetadata = "{apiVersion: v2, name: widget, version: 1.0.0}"
	assert.NoError(r, os.WriteFile(filepath.Join(directory, "Chart.yaml"), []byte(chartMetadata), 0o600))
	assert.NoError(r, os.WriteFile(filepath.Join(directory, "templates", "crds.yaml"), []byte(formatManifest(r, defs...)), 0o600))
	return r.runHelm("upgrade", directory, "--install", "--take-ownership")
}

func (env *testEnv) checkLiveVersions(expected *apiextensionsv1.CustomResourceDefinition) {
	env.Helper()
	assert.Equal(env, env.getLiveCRD().Spec.Versions, expected.Spec.Versions)
}

func TestApply_CRDSurvivesRemovalFromChart(t *testing.T) {
	runInBothHelmModes(t, func(t *testing.T, release *helmRelease) {
		assert.NoError(t, release.upgradeChart(buildCRD[release1](release.testEnv)))
		release.mustApply("1.0.0", buildCRD[release1](release.testEnv), install.Unchanged)
		release.createObject("a", "size: S")

		// Helm's next write removes neither the deletion guard nor the release.
		assert.NoError(t, release.upgradeChart(buildCRD[release2](release.testEnv)))
		assert.Equal(t, release.getLiveCRD().Annotations[install.ReleaseAnnotation], "1.0.0")
		assert.NoError(t, release.upgradeChart())
		assert.Equal(t, release.getLiveCRD().DeletionTimestamp, nil)
		release.checkObjectSpec("a", "size: S")
		release.mustApply("3.0.0", buildCRD[release3](release.testEnv), install.Configured)
	})
}

func TestApply_DoesNotConflictWithHelm(t *testing.T) {
	runInBothHelmModes(t, func(t *testing.T, release *helmRelease) {
		env := release.testEnv
		first := buildCRD[release1](env)
		first.Labels, first.Spec.Names.ShortNames = map[string]string{"chart": "first"}, []string{"old"}
		assert.NoError(t, release.upgradeChart(first))

		desired := buildCRD[release2](env)
		desired.Labels, desired.Spec.Names.Categories = map[string]string{"shared": "operator"}, []string{"operator"}
		assert.Equal(t, env.mustApply("2.0.0", desired, install.Configured).Live.Labels,
			map[string]string{"chart": "first", "shared": "operator", "app.kubernetes.io/managed-by": "Helm"})
		assert.Equal(t, env.countRequests("2.0.0", desired), map[string]int{http.MethodGet: 3})

		third := buildCRD[release3](env)
		third.Labels, third.Spec.Names.Categories = map[string]string{"shared": "chart"}, []string{"chart"}
		assert.NoError(t, release.upgradeChart(third))
		env.checkLiveVersions(third)
		assert.Equal(t, env.getLiveCRD().Labels, map[string]string{"shared": "chart", "app.kubernetes.io/managed-by": "Helm"})
		env.mustApply("2.0.0", desired, install.Kept)
		env.mustApply("3.0.0", third, install.Unchanged)

		assert.NoError(t, release.runHelm("rollback", "1"))
		env.checkLiveVersions(first)
		env.mustApply("1.5.0", desired, install.Configured)

		release.serverSide = !release.serverSide
		assert.NoError(t, release.upgradeChart(third))
		env.checkLiveVersions(third)
	})
}

func TestApply_AgreesWithAnnotatedChart(t *testing.T) {
	runInBothHelmModes(t, func(t *testing.T, release *helmRelease) {
		env := release.testEnv
		upgradeAnnotatedChart := func(version string, def *apiextensionsv1.CustomResourceDefinition) {
			def.Annotations = map[string]string{"helm.sh/resource-policy": "keep"}
			assert.NoError(t, release.upgradeChart(assert.Must(upgrade.AnnotateCRD(def, upgrade.Options{Release: version}))(t)))
		}
		upgradeAnnotatedChart("1.0.0", buildCRD[release1](env))
		assert.Equal(t, env.countRequests("1.0.0", buildCRD[release1](env))[http.MethodPatch], 0)
		env.mustApply("1.1.0", buildCRD[release1](env), install.Unchanged)
		upgradeAnnotatedChart("2.0.0", buildCRD[release2](env))
		env.mustApply("2.1.0", buildCRD[release3](env), install.Configured)
		assert.NoError(t, release.runHelm("rollback", "1"))
		assert.Equal(t, env.getLiveCRD().Annotations[install.ReleaseAnnotation], "1.0.0")
		assert.Equal(t, env.countRequests("1.0.0", buildCRD[release1](env))[http.MethodPatch], 0)
	})
}

func TestApply_ReleasesOwnershipFromBeforeHelm(t *testing.T) {
	runInBothHelmModes(t, func(t *testing.T, release *helmRelease) {
		env := release.testEnv
		env.mustApply("1.0.0", buildCRD[release1](env), install.Created)
		assert.NoError(t, release.upgradeChart(buildCRD[release1](env)))
		env.mustApply("1.0.0", buildCRD[release1](env), install.Unchanged)
		assert.NoError(t, release.upgradeChart(buildCRD[release2](env)))
		env.checkLiveVersions(buildCRD[release2](env))
	})
}

// Helm runs before each write of Apply, and so in every intermediate state that the writes leave.
func TestApply_DoesNotConflictWithHelmBetweenWrites(t *testing.T) {
	for writeIndex := range 3 {
		t.Run(fmt.Sprint("writeIndex=", writeIndex), func(t *testing.T) {
			env := newTestEnv(t)
			release := &helmRelease{env, true}
			assert.NoError(t, release.upgradeChart(buildCRD[release1](env)))
			writeCount := 0
			config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				if isPersistentWrite(r) {
					if writeCount == writeIndex {
						if err := release.upgradeChart(buildCRD[release3](env)); err != nil {
							t.Error(err)
						}
					}
					writeCount++
				}
				next.ServeHTTP(rw, r)
			})
			result := assert.Must(install.Apply(t.Context(), config, install.Options{Release: "2.0.0"}, buildCRD[release2](env)))(t)[0]
			assert.Equal(t, result.Action, install.Kept)
			assert.Equal(t, result.Live.Annotations["helm.sh/resource-policy"], "keep")
			env.checkLiveVersions(buildCRD[release3](env))
		})
	}
}

// The chart has a webhook, whose caBundle another manager sets, and a short name. Apply removes both.
func TestApply_DoesNotConflictWithHelmWhileRemovingFields(t *testing.T) {
	for writeIndex := range 4 {
		t.Run(fmt.Sprint("writeIndex=", writeIndex), func(t *testing.T) {
			env := newTestEnv(t)
			release := &helmRelease{env, true}
			charted, desired := buildCRD[release1](env), buildCRD[release2](env)
			charted.Spec.Names.ShortNames, charted.Spec.Conversion = []string{"old"}, newServiceConversion()
			desired.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
			assert.NoError(t, release.upgradeChart(charted))
			env.patchAsOtherManager(fmt.Sprintf(`{"spec": {"conversion": {"webhook": {"clientConfig": {"caBundle": %q}}}}}`,
				base64.StdEncoding.EncodeToString(generateCertificate(t))))

			writeCount := 0
			config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				if isPersistentWrite(r) {
					if writeCount == writeIndex {
						if err := release.upgradeChart(charted); err != nil {
							t.Error(err)
						}
					}
					writeCount++
				}
				next.ServeHTTP(rw, r)
			})
			live := env.applyThrough(config, install.Options{Release: "2.0.0"}, desired).Live
			assert.Equal(t, writeCount > writeIndex, true)
			assert.Equal(t, crd.Compare(&apiextensionsv1.CustomResourceDefinition{Spec: live.Spec}, desired), nil)
		})
	}
}

// The other writer installs the newest fields with a description that the newest replicas keep reverting.
func TestApply_ConcurrentHelmAndKubectlWithInjectedErrors(t *testing.T) {
	writeWithKubectl := func(args ...string) func(*testEnv, *apiextensionsv1.CustomResourceDefinition) error {
		return func(env *testEnv, def *apiextensionsv1.CustomResourceDefinition) error {
			_, err := env.Kubectl(env, formatManifest(env, def), append([]string{"apply", "--filename=-"}, args...)...)
			return err
		}
	}
	writeWithHelm := func(serverSide bool) func(*testEnv, *apiextensionsv1.CustomResourceDefinition) error {
		return func(env *testEnv, def *apiextensionsv1.CustomResourceDefinition) error {
			return (&helmRelease{env, serverSide}).upgradeChart(def)
		}
	}
	for name, writeCRD := range map[string]func(*testEnv, *apiextensionsv1.CustomResourceDefinition) error{
		"Helm server-side":    writeWithHelm(true),
		"Helm client-side":    writeWithHelm(false),
		"kubectl server-side": writeWithKubectl("--server-side", "--force-conflicts"),
		"kubectl client-side": writeWithKubectl(),
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			defs, specs := env.buildThreeReleases()
			assert.NoError(t, writeCRD(env, defs[0]))
			config := env.startProxy(newErrorInjector(1))

			writerDone := make(chan struct{})
			var group sync.WaitGroup
			group.Go(func() {
				defer close(writerDone)
				for round := range 4 {
					def := buildCRD[release3](env)
					def.Spec.Versions[0].Schema.OpenAPIV3Schema.Description = fmt.Sprint("Round ", round)
					if err := writeCRD(env, def); err != nil {
						t.Error(err)
					}
				}
			})
			objectNames := make([][]string, len(defs))
			for i, def := range defs {
				group.Go(func() {
					for isLastRound := false; !isLastRound; {
						select {
						case <-writerDone:
							isLastRound = true
						default:
						}
						name := fmt.Sprintf("o%d-%d", i, len(objectNames[i]))
						if err := env.applyAndCreateObject(config, fmt.Sprintf("1.%d.0", i), def, name, specs[i]); err != nil {
							t.Error(err)
							return
						}
						objectNames[i] = append(objectNames[i], name)
					}
				})
			}
			group.Wait()

			env.checkLiveVersions(defs[2])
			for i, names := range objectNames {
				for _, name := range names {
					env.checkObjectSpec(name, specs[i])
				}
			}
		})
	}
}
