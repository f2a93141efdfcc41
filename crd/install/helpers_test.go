package install_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestMain(m *testing.M) {
	// Most tests only wait: the API server delays the first object of a new CRD by two seconds.
	// The command line is parsed later, so -parallel overrides this.
	if err := flag.Set("test.parallel", "8"); err != nil {
		log.Fatal(err)
	}
	testcluster.RunTests(m)
}

type (
	release1 struct {
		Size string `json:"size,omitempty" jsonschema:"enum=S;M"`
	}
	release2 struct {
		release1
		Zone string `json:"zone,omitempty"`
	}
	release3 struct {
		release2
		Rack string `json:"rack,omitempty"`
	}
	moreSizes struct {
		Size string `json:"size,omitempty" jsonschema:"enum=S;M;L"`
	}
	renamed struct {
		Class string `json:"class,omitempty"`
	}
	status struct {
		Ready bool `json:"ready,omitempty"`
	}
)

// testEnv is one test's own API group on the shared server.
type testEnv struct {
	testing.TB
	*testcluster.Cluster
	group string
}

var nameCounter atomic.Int32

func newTestEnv(t testing.TB) *testEnv {
	t.Helper()
	if test, isTest := t.(*testing.T); isTest {
		test.Parallel()
	}
	return newSerialTestEnv(t)
}

// newSerialTestEnv is for a test that must have the server to itself.
func newSerialTestEnv(t testing.TB) *testEnv {
	t.Helper()
	return &testEnv{t, testcluster.GetShared(t), fmt.Sprintf("g%d.example.com", nameCounter.Add(1))}
}

func (env *testEnv) getCRDName() string { return "widgets." + env.group }

func buildCRDVersion[Spec any](env *testEnv, version string) *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(crd.For[Spec, status](crd.GVK{Group: env.group, Version: version, Kind: "Widget"}, crd.Options{}))
}

func buildCRD[Spec any](env *testEnv) *apiextensionsv1.CustomResourceDefinition {
	return buildCRDVersion[Spec](env, "v1")
}

func (env *testEnv) buildTwoVersionCRD(webhook *apiextensionsv1.WebhookConversion) *apiextensionsv1.CustomResourceDefinition {
	opts := crd.MergeOptions{StorageVersion: "v1", Webhook: webhook}
	return crd.Must(crd.Merge(opts, buildCRDVersion[release2](env, "v1alpha1"), buildCRD[release2](env)))
}

// buildGadgetCRD returns a second kind in the group.
func (env *testEnv) buildGadgetCRD() *apiextensionsv1.CustomResourceDefinition {
	return crd.Must(crd.For[release1, crd.None](crd.GVK{Group: env.group, Version: "v1", Kind: "Gadget"}, crd.Options{}))
}

// buildThreeReleases returns the CRDs of consecutive releases, and for each a spec that needs it.
func (env *testEnv) buildThreeReleases() (defs []*apiextensionsv1.CustomResourceDefinition, specs []string) {
	defs = append(defs, buildCRD[release1](env), buildCRD[release2](env), buildCRD[release3](env))
	return defs, []string{"size: S", "zone: z", "rack: r"}
}

// applyThrough also waits out the lag that parallel tests cause in the server's handler of objects.
func (env *testEnv) applyThrough(config *rest.Config, opts install.Options, def *apiextensionsv1.CustomResourceDefinition) install.Result {
	env.Helper()
	result := assert.Must(install.Apply(env.Context(), config, opts, def))(env)[0]
	if result.Action == install.Configured && !opts.DryRun {
		assert.NoError(env, env.WaitForObjectHandler(env.Context()))
	}
	return result
}

// applyAndCreateObject acts as a replica that starts, for a test with concurrent replicas.
func (env *testEnv) applyAndCreateObject(
	config *rest.Config, release string, def *apiextensionsv1.CustomResourceDefinition, objectName, spec string,
) error {
	if _, err := install.Apply(env.Context(), config, install.Options{Release: release}, def); err != nil {
		return err
	}
	if err := env.WaitForObjectHandler(env.Context()); err != nil {
		return err
	}
	return env.tryCreateObject(objectName, spec)
}

func (env *testEnv) mustApply(
	release string, def *apiextensionsv1.CustomResourceDefinition, expected install.Action, losses ...install.Loss,
) install.Result {
	env.Helper()
	result := env.applyThrough(env.Config, install.Options{Release: release, AllowLoss: losses}, def)
	assert.Equal(env, result.Action, expected)
	return result
}

// checkRejected also checks that nothing is written.
func (env *testEnv) checkRejected(opts install.Options, def *apiextensionsv1.CustomResourceDefinition, parts ...string) {
	env.Helper()
	before := env.getLiveCRD()
	_, err := install.Apply(env.Context(), env.Config, opts, def)
	assert.ErrorContains(env, err, parts...)
	after := env.getLiveCRD()
	assert.Equal(env, fmt.Sprint(after.Generation, after.Annotations), fmt.Sprint(before.Generation, before.Annotations))
}

func (env *testEnv) getLiveCRD() *apiextensionsv1.CustomResourceDefinition {
	env.Helper()
	return assert.Must(env.NewCRDClient().Get(env.Context(), env.getCRDName(), metav1.GetOptions{}))(env)
}

// patchAsOtherManager changes the CRD as another writer.
func (env *testEnv) patchAsOtherManager(mergePatch string) {
	env.Helper()
	options := metav1.PatchOptions{FieldManager: "other"}
	assert.Must(env.NewCRDClient().Patch(env.Context(), env.getCRDName(), types.MergePatchType, []byte(mergePatch), options))(env)
}

func (env *testEnv) newV1ObjectClient() dynamic.ResourceInterface {
	return env.NewObjectClient(buildCRD[release1](env), "v1")
}

// tryCreateObject fails if the server would prune a field of spec.
func (env *testEnv) tryCreateObject(name, spec string) error {
	options := metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict}
	_, err := env.newV1ObjectClient().Create(env.Context(), env.newObject("v1", name, spec), options)
	return err
}

func (env *testEnv) createObject(name, spec string) {
	env.Helper()
	assert.NoError(env, env.tryCreateObject(name, spec))
}

// checkObjectSpec first writes the object, which makes any pruning permanent.
func (env *testEnv) checkObjectSpec(name, expected string) {
	env.Helper()
	patch := []byte(`{"metadata": {"labels": {"a": "b"}}}`)
	patched := assert.Must(env.newV1ObjectClient().Patch(env.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{}))(env)
	assert.MatchesYAML(env, patched.Object["spec"], expected)
}

func isPersistentWrite(r *http.Request) bool {
	return r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun")
}

func replaceInBody(r *http.Request, pattern, replacement string) {
	body, _ := io.ReadAll(r.Body) // The server rejects a truncated body.
	body = regexp.MustCompile(pattern).ReplaceAllLiteral(body, []byte(replacement))
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}

func (env *testEnv) newObject(version, name, spec string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: assert.ParseYAML[map[string]any](env,
		fmt.Sprintf(`{apiVersion: %s/%s, kind: Widget, metadata: {name: %s}, spec: {%s}}`, env.group, version, name, spec))}
}

// startProxy returns a config that leads through intercept, which calls next to pass a
// request on to the server.
func (env *testEnv) startProxy(intercept func(rw http.ResponseWriter, r *http.Request, next http.Handler)) *rest.Config {
	next := httputil.NewSingleHostReverseProxy(assert.Must(url.Parse(env.Config.Host))(env))
	next.Transport, next.ErrorLog = assert.Must(rest.TransportFor(env.Config))(env), log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { intercept(rw, r, next) }))
	env.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

// startFailingProxy returns a config on which every request below pathPrefix fails with statusCode.
func (env *testEnv) startFailingProxy(pathPrefix string, statusCode int) *rest.Config {
	return env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasPrefix(r.URL.Path, pathPrefix) {
			http.Error(rw, "injected", statusCode)
			return
		}
		next.ServeHTTP(rw, r)
	})
}

// startLaggingProxy returns a config on which the first lists of widgets get a 404, as from a
// server that does not handle their version yet.
func (env *testEnv) startLaggingProxy() *rest.Config {
	var listCount atomic.Int32
	return env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/widgets") && listCount.Add(1) <= 2 {
			http.NotFound(rw, r)
			return
		}
		next.ServeHTTP(rw, r)
	})
}

// countRequests applies def, and counts the requests by method.
func (env *testEnv) countRequests(release string, def *apiextensionsv1.CustomResourceDefinition) map[string]int {
	env.Helper()
	var mutex sync.Mutex
	counts := map[string]int{}
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		mutex.Lock()
		counts[r.Method]++
		mutex.Unlock()
		next.ServeHTTP(rw, r)
	})
	assert.Must(install.Apply(env.Context(), config, install.Options{Release: release}, def))(env)
	mutex.Lock()
	defer mutex.Unlock()
	return counts
}

// captureLog returns a context with a logger, for a call with one CRD, and a function that returns its output.
func captureLog(ctx context.Context) (context.Context, func() string) {
	var output strings.Builder
	logger := funcr.New(func(_, line string) { output.WriteString(line + "\n") }, funcr.Options{})
	return logr.NewContext(ctx, logger), output.String
}
