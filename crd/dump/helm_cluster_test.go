//go:build cluster

package dump_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/cert"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) { testcluster.RunTests(m) }

// writeChart returns the directory of a chart that has only the template of def, and no values.
func writeChart(t *testing.T, def *apiextensionsv1.CustomResourceDefinition, args ...string) string {
	t.Helper()
	chart := writeFiles(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: operator, version: 1.0.0}",
		"templates/" + def.Spec.Group + "_" + def.Spec.Names.Plural + ".yaml": "# License.\n",
	})
	runCommand(t, newSet(def), exitSuccess, append(args, "-format", "helm", "-out", filepath.Join(chart, "templates"))...)
	return chart
}

func runHelm(t *testing.T, args ...string) string {
	t.Helper()
	return assert.Must(testcluster.GetShared(t).Helm(t, args...))(t)
}

func renderChart(t *testing.T, chart string, args ...string) []*apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	return assert.Must(crd.Read(strings.NewReader(runHelm(t, append([]string{"template", chart}, args...)...))))(t)
}

func TestHelm_RendersTextUnchanged(t *testing.T) {
	fragments := []string{
		"{{", "}}", "{", "}", "{{-", "-}}", "{{ .Values.a }}", "{{/*", "*/}}", "`", "<no value>", "<no", " value>",
		"a", "é", " ", "\n", "\n\n", "\t", "\x00", `\0`, `"`, "'", `\`, "---", "\n---\n", "#", ": ", "=", strings.Repeat("word ", 15),
	}
	random := rand.New(rand.NewPCG(1, 1))
	def := buildCRD[baseSpec]("Widget")
	def.Annotations = map[string]string{"a": "{{ last }}\n\n", "z": "{{ last }}\n\n"}
	properties := def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
	for range 2000 {
		var text string
		for range 1 + random.IntN(5) {
			text += fragments[random.IntN(len(fragments))]
		}
		value := apiextensionsv1.JSON{Raw: assert.Must(json.Marshal(text))(t)}
		properties[text] = apiextensionsv1.JSONSchemaProps{Type: "string", Description: text, Pattern: text, Default: &value}
	}
	chart := writeChart(t, def)
	runHelm(t, "lint", "--strict", chart)

	expected := assert.Must(crd.Read(strings.NewReader(printCRDs(t, def))))(t)
	assert.Equal(t, renderChart(t, chart, "--set", "crds.keep=false"), expected)
	expected[0].Annotations["helm.sh/resource-policy"] = "keep"
	assert.Equal(t, renderChart(t, chart), expected)
}

func TestHelm_FollowsValuesAndNamespace(t *testing.T) {
	def := buildCRD[baseSpec]("Widget")
	addConversionWebhook(def, "system")
	chart := writeChart(t, def)

	addConversionWebhook(def, "123") // A namespace that must be quoted.
	assert.Equal(t, renderChart(t, chart, "--namespace", "123", "--set-string", "crds.keep=false")[0], def)
	assert.Equal(t, len(renderChart(t, chart, "--set", "crds.enabled=false")), 0)
	assert.Equal(t, len(renderChart(t, chart, "--set", "crds.enabled=true")), 1)
}

// helmTestEnv is one Helm release of one kind.
type helmTestEnv struct {
	*testing.T
	cluster *testcluster.Cluster
	name    string
}

func (env helmTestEnv) checkApply(release string, def *apiextensionsv1.CustomResourceDefinition, expected install.Action) {
	env.Helper()
	results := assert.Must(install.Apply(env.Context(), env.cluster.Config, install.Options{Release: release}, def))(env)
	assert.Equal(env, results[0].Action, expected)
}

func (env helmTestEnv) getLiveCRD(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	env.Helper()
	return assert.Must(env.cluster.NewCRDClient().Get(env.Context(), def.Name, metav1.GetOptions{}))(env)
}

// createObject stores an object with every field of extendedSpec, and returns a function that checks it.
func createObject(t *testing.T, def *apiextensionsv1.CustomResourceDefinition) (checkObject func()) {
	t.Helper()
	const spec = "{size: 1, zone: b}"
	objects := testcluster.GetShared(t).NewObjectClient(def, "v1")
	object := &unstructured.Unstructured{Object: assert.ParseYAML[map[string]any](t,
		fmt.Sprintf("{apiVersion: example.com/v1, kind: %s, metadata: {name: a}, spec: %s}", def.Spec.Names.Kind, spec))}
	assert.Must(objects.Create(t.Context(), object, metav1.CreateOptions{}))(t)
	return func() {
		t.Helper()
		assert.MatchesYAML(t, assert.Must(objects.Get(t.Context(), "a", metav1.GetOptions{}))(t).Object["spec"], spec)
	}
}

func TestHelm_LifecycleBesideApplyKeepsObjects(t *testing.T) {
	for _, serverSide := range []string{"true", "false"} {
		t.Run("server-side="+serverSide, func(t *testing.T) {
			env := helmTestEnv{T: t, cluster: testcluster.GetShared(t), name: "widget" + serverSide}
			modeFlag := "--server-side=" + serverSide
			oldDef, newDef := buildCRD[baseSpec]("Widget"+serverSide), buildCRD[extendedSpec]("Widget"+serverSide)
			oldChart, newChart := writeChart(t, oldDef, "-release", "1.0.0"), writeChart(t, newDef, "-release", "2.0.0")

			// The chart and the operator agree, so Apply writes nothing.
			runHelm(t, "install", env.name, oldChart, modeFlag)
			installed := env.getLiveCRD(oldDef)
			env.checkApply("1.0.0", oldDef, install.Unchanged)
			for key, value := range installed.Annotations {
				assert.Equal(t, env.getLiveCRD(oldDef).Annotations[key], value)
			}
			assert.Equal(t, len(env.getLiveCRD(oldDef).Annotations), len(installed.Annotations))

			// The new operator starts before its chart is installed.
			env.checkApply("2.0.0", newDef, install.Configured)
			checkObject := createObject(t, newDef)

			runHelm(t, "upgrade", env.name, newChart, modeFlag)
			env.checkApply("1.0.0", oldDef, install.Kept)
			env.checkApply("2.0.0", newDef, install.Unchanged)
			checkObject()

			// The rollback restores the old schema with its release. The new field is hidden, and still stored.
			runHelm(t, "rollback", env.name, "1", modeFlag)
			env.checkApply("1.0.0", oldDef, install.Unchanged)
			env.checkApply("2.0.0", newDef, install.Configured)
			checkObject()

			runHelm(t, "upgrade", env.name, newChart, modeFlag, "--set", "crds.enabled=false")
			runHelm(t, "upgrade", env.name, newChart, modeFlag, "--set", "crds.enabled=true")
			runHelm(t, "uninstall", env.name)
			env.checkApply("2.0.0", newDef, install.Unchanged)
			checkObject()
		})
	}
}

func TestHelm_RendersReleaseAnnotations(t *testing.T) {
	def := buildCRD[baseSpec]("Widget")
	chart := writeChart(t, def, "-release", "v1.4.0-3-gabc1234")
	runHelm(t, "lint", "--strict", chart)
	expected := assert.Must(crd.Read(strings.NewReader(printCRDs(t, def, "-release", "v1.4.0-3-gabc1234"))))(t)
	assert.Equal(t, renderChart(t, chart, "--set", "crds.keep=false"), expected)
}

func TestHelm_UpgradeKeepsHigherRelease(t *testing.T) {
	for i, test := range []struct{ serverSide, oldRelease, newRelease string }{
		{"true", "1.9.0", "v1.10.0"},
		{"false", "v1.4.0", "v1.4.0-3-gabc1234-dirty"},
	} {
		t.Run(test.newRelease, func(t *testing.T) {
			kind := fmt.Sprint("Behind", i)
			env := helmTestEnv{T: t, cluster: testcluster.GetShared(t), name: strings.ToLower(kind)}
			modeFlag := "--server-side=" + test.serverSide
			oldDef, newDef := buildCRD[baseSpec](kind), buildCRD[extendedSpec](kind)
			oldChart := writeChart(t, oldDef, "-release", test.oldRelease)
			runHelm(t, "install", env.name, oldChart, modeFlag)
			env.checkApply(test.newRelease, newDef, install.Configured)
			checkObject := createObject(t, newDef)

			// A change of values repeats the old chart, and restarts no operator.
			expected := env.getLiveCRD(newDef)
			runHelm(t, "upgrade", env.name, oldChart, modeFlag, "--set", "replicas=2")
			assert.Equal(t, crd.Compare(expected, env.getLiveCRD(newDef)), nil)

			// The same holds for an upgrade to an older chart.
			runHelm(t, "upgrade", env.name, writeChart(t, newDef, "-release", test.newRelease), modeFlag)
			runHelm(t, "upgrade", env.name, oldChart, modeFlag)
			assert.Equal(t, crd.Compare(expected, env.getLiveCRD(newDef)), nil)
			checkObject()

			runHelm(t, "upgrade", env.name, writeChart(t, oldDef, "-release", "3.0.0"), modeFlag)
			env.checkApply("3.0.0", oldDef, install.Unchanged)
		})
	}
}

func TestHelm_UpgradeKeepsWebhookOfHigherRelease(t *testing.T) {
	for _, serverSide := range []string{"true", "false"} {
		t.Run("server-side="+serverSide, func(t *testing.T) {
			env := helmTestEnv{T: t, cluster: testcluster.GetShared(t), name: "hooked" + serverSide}
			modeFlag := "--server-side=" + serverSide
			oldDef, newDef := buildCRD[baseSpec]("Hooked"+serverSide), buildCRD[extendedSpec]("Hooked"+serverSide)
			addConversionWebhook(newDef, "default")
			newDef.Annotations = nil
			newChart := writeChart(t, newDef, "-release", "2.0.0")
			runHelm(t, "install", env.name, newChart, modeFlag)

			caBundle, _, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
			assert.NoError(t, err)
			patch := fmt.Appendf(nil, `{"spec": {"conversion": {"webhook": {"clientConfig": {"caBundle": %q}}}}}`,
				base64.StdEncoding.EncodeToString(caBundle))
			injected := assert.Must(env.cluster.NewCRDClient().Patch(t.Context(), newDef.Name, types.MergePatchType, patch,
				metav1.PatchOptions{FieldManager: "injector"}))(t)

			for _, chart := range []string{writeChart(t, oldDef, "-release", "1.0.0"), newChart} {
				runHelm(t, "upgrade", env.name, chart, modeFlag)
				assert.Equal(t, env.getLiveCRD(newDef).Spec, injected.Spec)
			}
		})
	}
}

func TestHelm_LifecycleDuringConcurrentApplyKeepsObjects(t *testing.T) {
	cluster := testcluster.GetShared(t)
	oldDef, newDef := buildCRD[baseSpec]("Concurrent"), buildCRD[extendedSpec]("Concurrent")
	runHelm(t, "install", "concurrent", writeChart(t, oldDef, "-release", "1.0.0"))
	applyNewRelease := func() error {
		_, err := install.Apply(t.Context(), cluster.Config, install.Options{Release: "2.0.0"}, newDef)
		return err
	}
	assert.NoError(t, applyNewRelease())
	checkObject := createObject(t, newDef)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	applyErr := make(chan error, 1)
	go func() {
		applyErr <- wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(context.Context) (bool, error) {
			return false, applyNewRelease()
		})
	}()
	newChart := writeChart(t, newDef, "-release", "2.0.0")
	runHelm(t, "upgrade", "concurrent", newChart)
	runHelm(t, "rollback", "concurrent", "1")
	runHelm(t, "upgrade", "concurrent", newChart)
	runHelm(t, "uninstall", "concurrent")
	stop()
	if err := <-applyErr; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	assert.NoError(t, applyNewRelease())
	checkObject()
}

func TestHelm_AdoptsCRDThatApplyInstalled(t *testing.T) {
	env := helmTestEnv{T: t, cluster: testcluster.GetShared(t), name: "adopted"}
	def := buildCRD[baseSpec]("Adopted")
	env.checkApply("1.0.0", def, install.Created)
	runHelm(t, "install", env.name, writeChart(t, def, "-release", "1.0.0"), "--take-ownership")
	env.checkApply("1.0.0", def, install.Unchanged)

	newDef := buildCRD[extendedSpec]("Adopted")
	runHelm(t, "upgrade", env.name, writeChart(t, newDef, "-release", "2.0.0"))
	env.checkApply("2.0.0", newDef, install.Unchanged)
}

func TestHelm_AdoptsAndChangesCRDWithForceConflicts(t *testing.T) {
	env := helmTestEnv{T: t, cluster: testcluster.GetShared(t), name: "forced"}
	env.checkApply("1.0.0", buildCRD[baseSpec]("Forced"), install.Created)
	newDef := buildCRD[extendedSpec]("Forced")
	runHelm(t, "install", env.name, writeChart(t, newDef, "-release", "2.0.0"), "--take-ownership", "--force-conflicts")
	env.checkApply("2.0.0", newDef, install.Unchanged)
}

func TestHelm_UninstallDeletesCRDWithoutKeep(t *testing.T) {
	def := buildCRD[baseSpec]("Temporary")
	runHelm(t, "install", "temporary", writeChart(t, def), "--set", "crds.keep=false")
	runHelm(t, "uninstall", "temporary", "--wait")
	_, err := testcluster.GetShared(t).NewCRDClient().Get(t.Context(), def.Name, metav1.GetOptions{})
	assert.Equal(t, apierrors.IsNotFound(err), true)
}

// The sizes are those between which TestRun_HelmWarnsAboutReleaseSize expects the warning to begin.
func TestHelm_RejectsOversizedRelease(t *testing.T) {
	runHelm(t, "install", "fitting", writeChart(t, buildIncompressibleCRD("Fitting", fittingByteCount)))

	chart := writeChart(t, buildIncompressibleCRD("Oversized", oversizedByteCount))
	_, err := testcluster.GetShared(t).Helm(t, "install", "oversized", chart)
	assert.Contains(t, fmt.Sprint(err), "1048576 bytes")
}
