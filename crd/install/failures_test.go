package install_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// checkPermanentError checks that Apply fails without waiting for its timeout.
func checkPermanentError(t *testing.T, config *rest.Config, def *apiextensionsv1.CustomResourceDefinition, expected ...string) {
	t.Helper()
	_, err := install.Apply(t.Context(), config, install.Options{Release: "9.0.0"}, def)
	assert.ErrorContains(t, err, expected...)
	assert.Equal(t, errors.Is(err, context.DeadlineExceeded), false)
}

func TestApply_DryRunsEveryCRDBeforeFirstWrite(t *testing.T) {
	env := newTestEnv(t)
	// Only the server knows that this finalizer is invalid: the proxy adds it.
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "gadgets") {
			replaceInBody(r, `"metadata":{"name"`, `"metadata":{"finalizers":["?"],"name"`)
		}
		next.ServeHTTP(rw, r)
	})
	rejected := env.buildGadgetCRD()
	results, err := install.Apply(t.Context(), config, install.Options{}, buildCRD[release1](env), rejected)
	assert.ErrorContains(t, err, rejected.Name, "metadata.finalizers")
	assert.Equal(t, results, []install.Result{{Name: env.getCRDName()}, {Name: rejected.Name}})
	_, err = env.NewCRDClient().Get(t.Context(), env.getCRDName(), metav1.GetOptions{})
	assert.Equal(t, apierrors.IsNotFound(err), true)
}

func TestApply_FailsOnInvalidCABundle(t *testing.T) {
	env := newTestEnv(t)
	invalid := env.buildTwoVersionCRD(newUnreachableWebhook([]byte("\n")))
	checkPermanentError(t, env.Config, invalid, "InvalidCABundle")

	// A chart installs it, and the desired CRD preserves the live caBundle.
	assert.Must(env.NewCRDClient().Create(t.Context(), invalid, metav1.CreateOptions{}))(t)
	checkPermanentError(t, env.Config, env.buildTwoVersionCRD(newUnreachableWebhook(nil)), "InvalidCABundle")
	env.mustApply("9.0.0", env.buildTwoVersionCRD(newUnreachableWebhook(generateCertificate(t))), install.Configured)
}

func TestApply_FailsOnOversizedCRD(t *testing.T) {
	env := newTestEnv(t)
	buildLargeCRD := func(version string, kibibytes int) *apiextensionsv1.CustomResourceDefinition {
		def := buildCRDVersion[release1](env, version)
		def.Spec.Versions[0].Schema.OpenAPIV3Schema.Description = strings.Repeat("x", kibibytes<<10)
		return def
	}
	threeVersions := buildLargeCRD("v1", 1100)
	for _, name := range []string{"v2", "v3"} {
		version := threeVersions.Spec.Versions[0]
		version.Name, version.Storage = name, false
		threeVersions.Spec.Versions = append(threeVersions.Spec.Versions, version)
	}
	checkPermanentError(t, env.Config, threeVersions, "3072 KiB")

	const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	env.mustApply("1.0.0", buildCRD[release1](env), install.Created)
	env.patchAsOtherManager(fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, lastApplied, strings.Repeat("x", 200<<10)))
	checkPermanentError(t, env.Config, buildLargeCRD("v1", 1400), "too large", "remove its annotation "+lastApplied)
}

// The proxy produces the 500 responses that no retry can fix, which pins the server's text for them.
func TestApply_FailsOnPermanentInternalError(t *testing.T) {
	for expected, addedMember := range map[string]string{
		"request is too large":                `"description":"` + strings.Repeat("x", 1600<<10) + `",`,
		"larger than max":                     `"description":"` + strings.Repeat("x", 2500<<10) + `",`,
		"failed to create typed patch object": `"x-unknown":1,`,
	} {
		t.Run(expected, func(t *testing.T) {
			env := newTestEnv(t)
			config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				if isPersistentWrite(r) {
					replaceInBody(r, `"openAPIV3Schema":{`, `"openAPIV3Schema":{`+addedMember)
				}
				next.ServeHTTP(rw, r)
			})
			checkPermanentError(t, config, buildCRD[release1](env), expected)
		})
	}
}

func TestApply_FailsOnCredentialPluginError(t *testing.T) {
	env := newTestEnv(t)
	config := rest.AnonymousClientConfig(env.Config)
	config.ExecProvider = &clientcmdapi.ExecConfig{
		APIVersion:      "client.authentication.k8s.io/v1",
		Command:         t.TempDir() + "/absent-plugin",
		InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}
	checkPermanentError(t, config, buildCRD[release1](env), "absent-plugin")
}

func TestApply_RetriesHungRequest(t *testing.T) {
	env := newTestEnv(t)
	var hasHung atomic.Bool
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if !hasHung.Swap(true) {
			<-r.Context().Done()
			return
		}
		next.ServeHTTP(rw, r)
	})
	results := assert.Must(install.Apply(t.Context(), config, install.Options{Timeout: 24 * time.Second}, buildCRD[release1](env)))(t)
	assert.Equal(t, results[0].Action, install.Created)
}

func TestApply_StartsWithUnreadableOpenAPI(t *testing.T) {
	for _, statusCode := range []int{http.StatusForbidden, http.StatusNotFound, http.StatusServiceUnavailable} {
		t.Run(http.StatusText(statusCode), func(t *testing.T) {
			env := newTestEnv(t)
			env.mustApply("", buildCRD[release1](env), install.Created)
			env.mustApply("", buildCRD[release2](env), install.Configured)
			config := env.startFailingProxy("/openapi/", statusCode)
			result := env.applyThrough(config, install.Options{}, buildCRD[release2](env))
			assert.Equal(t, result.Action, install.Unchanged)
			assert.Contains(t, fmt.Sprint(result.Warnings), "cannot confirm", "/openapi/v3/apis/"+env.group)
		})
	}
}

func TestApply_ReportsServerWarningsAndSetsUserAgent(t *testing.T) {
	env := newTestEnv(t)
	var userAgents sync.Map
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		userAgents.Store(r.UserAgent(), true)
		if r.Method == http.MethodPatch {
			rw.Header().Add("Warning", `299 - "a policy is violated"`)
		}
		next.ServeHTTP(rw, r)
	})
	ctx, getLog := captureLog(t.Context())
	results := assert.Must(install.Apply(ctx, config, install.Options{}, buildCRD[release1](env)))(t)
	assert.Equal(t, results[0].Warnings, []string{"a policy is violated"})
	assert.Equal(t, strings.Count(getLog(), "a policy is violated"), 1)
	for userAgent := range userAgents.Range {
		assert.Equal(t, userAgent.(string), rest.DefaultKubernetesUserAgent()+" crdreflect")
	}
}
