package install_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestApply_KeepsNewerRelease(t *testing.T) {
	for _, releases := range [][2]string{{"", ""}, {"1.0.0", "v2.0.0"}, {"", "2.0.0"}, {"1.9.0", "1.10.0"}} {
		t.Run(fmt.Sprint(releases), func(t *testing.T) {
			env := newTestEnv(t)
			env.mustApply(releases[0], buildCRD[release1](env), install.Created)
			env.createObject("warm", "")
			env.mustApply(releases[1], buildCRD[release2](env), install.Configured)
			env.createObject("a", "zone: z")

			ctx, getLog := captureLog(t.Context())
			kept := assert.Must(install.Apply(ctx, env.Config, install.Options{Release: releases[0]}, buildCRD[release1](env)))(t)[0]
			assert.Equal(t, fmt.Sprint(kept.Action, kept.Changes), "kept[Destructive: v1 spec.zone: the field is removed]")
			assert.Contains(t, getLog(), "Change not applied", "spec.zone")
			env.checkObjectSpec("a", "zone: z")
		})
	}
}

func TestApply_OrdersReleases(t *testing.T) {
	env := newTestEnv(t)
	getRelease := func() string { return env.getLiveCRD().Annotations[install.ReleaseAnnotation] }
	env.mustApply("", buildCRD[release1](env), install.Created)
	for _, release := range []string{"1.0.0", "1.1.0", "0.9.0", ""} {
		env.mustApply(release, buildCRD[release1](env), install.Unchanged)
	}
	assert.Equal(t, getRelease(), "1.1.0")
	env.mustApply("2.0.0", buildCRD[moreSizes](env), install.Configured)
	env.mustApply("1.1.0", buildCRD[release1](env), install.Kept)
	narrowed := env.mustApply("3.0.0", buildCRD[release1](env), install.Configured)
	assert.Equal(t, narrowed.Changes[0].String(), `Breaking: v1 spec.size: the enum loses "L"`)

	env.checkRejected(install.Options{Release: "4.0.0"}, buildCRD[renamed](env),
		"spec.size: the field is removed", `AllowLoss: []install.Loss{{Path: "spec.size"}}`)
	unrelated := []install.Loss{{Path: "spec.si"}, {Version: "v1"}, {CRD: "other", Path: "spec"}}
	env.checkRejected(install.Options{Release: "4.0.0", AllowLoss: unrelated}, buildCRD[renamed](env), "spec.size")
	env.checkRejected(install.Options{AllowLoss: unrelated}, buildCRD[renamed](env), "AllowLoss needs a Release")
	env.checkRejected(install.Options{Release: "1234567"}, buildCRD[renamed](env), "not a semantic version")
	env.checkRejected(install.Options{Release: "latest"}, buildCRD[renamed](env), "not a semantic version")
	env.mustApply("4.0.0", buildCRD[renamed](env), install.Configured, install.Loss{Path: "spec.size"})
	env.mustApply("3.0.0", buildCRD[release1](env), install.Kept)
	env.checkRejected(install.Options{Release: "1.0.0"}, buildCRDVersion[release1](env, "v1alpha1"),
		"release 4.0.0, which does not serve v1alpha1")
	assert.Equal(t, getRelease(), "4.0.0")

	clusterWide := buildCRD[renamed](env)
	clusterWide.Spec.Scope = apiextensionsv1.ClusterScoped
	env.checkRejected(install.Options{Release: "5.0.0"}, clusterWide, "the scope, plural and kind are immutable")
}

func TestApply_WritesNothingIfAnyCRDIsRejected(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("", buildCRD[release1](env), install.Created)
	absent := env.buildGadgetCRD()
	invalid, conflicting := buildCRD[release2](env), buildCRD[release1](env)
	invalid.Spec.Names.ShortNames, conflicting.Spec.Names.ShortNames = []string{"Bad"}, []string{"gadget"}
	for expected, other := range map[string]*apiextensionsv1.CustomResourceDefinition{
		"may lose data":     buildCRD[renamed](env),
		"shortNames":        invalid,
		"crd.Merge":         absent,
		"both use the name": conflicting,
		"is nil":            nil,
	} {
		results, err := install.Apply(t.Context(), env.Config, install.Options{}, absent, other)
		assert.ErrorContains(t, err, expected)
		assert.Equal(t, len(results), 2)
		assert.Equal(t, results[0], install.Result{Name: absent.Name})
	}
	results := assert.Must(install.Apply(t.Context(), env.Config, install.Options{DryRun: true}, absent, buildCRD[release2](env)))(t)
	assert.Equal(t, fmt.Sprintln(results[0].Action, results[1].Action, env.getLiveCRD().Generation), "created configured 1\n")
	if _, err := env.NewCRDClient().Get(t.Context(), absent.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("the other CRD is there: %v", err)
	}
}

// newUnreachableWebhook shows that Apply needs no webhook to be up.
func newUnreachableWebhook(caBundle []byte) *apiextensionsv1.WebhookConversion {
	return &apiextensionsv1.WebhookConversion{
		ClientConfig: &apiextensionsv1.WebhookClientConfig{URL: new("https://127.0.0.1:1/convert"), CABundle: caBundle},
	}
}

func generateCertificate(t *testing.T) []byte {
	t.Helper()
	pem, _, err := cert.GenerateSelfSignedCertKey("localhost", nil, nil)
	assert.NoError(t, err)
	return pem
}

func TestApply_PreservesFieldsOfOtherManagers(t *testing.T) {
	env := newTestEnv(t)
	otherCA, desiredCA := generateCertificate(t), generateCertificate(t)
	getCABundle := func() []byte { return env.getLiveCRD().Spec.Conversion.Webhook.ClientConfig.CABundle }
	buildNext := func(webhook *apiextensionsv1.WebhookConversion, shortName string) *apiextensionsv1.CustomResourceDefinition {
		def := env.buildTwoVersionCRD(webhook)
		def.Spec.Names.ShortNames, def.Labels = []string{shortName}, map[string]string{shortName: "desired"}
		return def
	}
	env.mustApply("", buildNext(nil, "a"), install.Created)
	env.patchAsOtherManager(fmt.Sprintf(`{"metadata": {"annotations": {"other": "x"}, "labels": {"other": "x"}},
		"spec": {"conversion": {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"],
		"clientConfig": {"url": "https://127.0.0.1:1/convert", "caBundle": %q}}}}}`, base64.StdEncoding.EncodeToString(otherCA)))
	env.mustApply("", buildNext(nil, "a"), install.Unchanged)
	env.mustApply("", buildNext(nil, "b"), install.Configured)
	env.mustApply("", buildNext(newUnreachableWebhook(nil), "c"), install.Configured)
	assert.Equal(t, getCABundle(), otherCA)
	env.mustApply("", buildNext(newUnreachableWebhook(desiredCA), "c"), install.Configured)
	env.mustApply("", buildNext(newUnreachableWebhook(nil), "d"), install.Configured)
	env.mustApply("", buildNext(nil, "e"), install.Configured)
	assert.Equal(t, getCABundle(), desiredCA)
	assert.Equal(t, fmt.Sprint(env.getLiveCRD().Labels, env.getLiveCRD().Annotations), "map[e:desired other:x] map[other:x]")

	none := buildNext(nil, "e")
	none.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	env.mustApply("1.0.0", buildNext(nil, "e"), install.Unchanged)
	env.checkRejected(install.Options{Release: "2.0.0"}, none, "{Webhook: true}")
	env.mustApply("2.0.0", none, install.Configured, install.Loss{Webhook: true})
	assert.Equal(t, env.getLiveCRD().Spec.Conversion, none.Spec.Conversion)
}

func TestApply_RemovesSpecFieldsOfOtherManagers(t *testing.T) {
	env := newTestEnv(t)
	existing := buildCRD[release1](env)
	existing.Spec.Names.ShortNames, existing.Spec.Names.Singular = []string{"old"}, "thing"
	existing.Labels = map[string]string{"managed-by": "Helm"}
	assert.Must(env.NewCRDClient().Create(t.Context(), existing, metav1.CreateOptions{FieldManager: "helm"}))(t)
	// Taking over needs two writes, and another writer comes between them.
	var concurrentWrite sync.Once
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if isPersistentWrite(r) && strings.Contains(r.Header.Get("Content-Type"), "apply") {
			concurrentWrite.Do(func() { env.patchAsOtherManager(`{"metadata": {"annotations": {"other": "x"}}}`) })
		}
		next.ServeHTTP(rw, r)
	})
	result := env.applyThrough(config, install.Options{Release: "1.0.0"}, buildCRD[release2](env))
	assert.Contains(t, fmt.Sprint(result.Action, result.Changes), "configured", "spec.zone")
	env.mustApply("1.0.0", buildCRD[release2](env), install.Unchanged)
	assert.Equal(t, fmt.Sprint(env.getLiveCRD().Spec.Names.ShortNames, env.getLiveCRD().Labels), "[] map[managed-by:Helm]")
}

func TestApply_RecognizesEveryKeywordInOpenAPI(t *testing.T) {
	type rich struct {
		Template corev1.PodTemplateSpec
		Embedded *unstructured.Unstructured
		Size     resource.Quantity `jsonschema:"pattern=^1"`
		Ratio    float32           `jsonschema:"minimum=0.5,multipleOf=0.5"`
		Empty    []string          `jsonschema:"default=[]"`
		None     map[string]int    `jsonschema:"default={},example={}" cel:"true" celReason:"FieldValueForbidden"`
		Zero     *int64            `jsonschema:"default=0,enum=0;9007199254740993"`
		Steps    []release1        `jsonschema:"maxItems=0"`
		Next     *rich
	}
	env := newTestEnv(t)
	env.mustApply("", buildCRD[struct{ Other int }](env), install.Created)
	opts := crd.Options{Name: crd.NameLimits{MaxLength: 9}}
	opts.Schema.MaxDepth = 1
	def := crd.Must(crd.For[rich, status](crd.GVK{Group: env.group, Version: "v1", Kind: "Widget"}, opts))
	assert.Equal(t, env.mustApply("1.0.0", def, install.Configured, install.Loss{Path: "spec"}).Warnings, nil)
	env.mustApply("1.0.0", def, install.Unchanged, install.Loss{Path: "spec"})
}

func TestApply_PreservesControlCharacters(t *testing.T) {
	env := newTestEnv(t)
	def := buildCRD[release1](env)
	def.Spec.Versions[0].Schema.OpenAPIV3Schema.Description = "a\x7f \u0085 \u009f \u2028 \uFEFF \uFFFF 😀 \x00 /"
	env.mustApply("", def, install.Created)
	env.mustApply("", def, install.Unchanged)
}

// No server makes such a CRD today, so the proxy simulates one.
func TestApply_RequiresLossToEnablePruning(t *testing.T) {
	env := newTestEnv(t)
	legacy := env.mustApply("", buildCRD[moreSizes](env), install.Created).Live
	env.createObject("invalid", "size: L")
	legacy.Spec.Versions, legacy.Spec.PreserveUnknownFields = buildCRD[release1](env).Spec.Versions, true
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, legacy.Name) {
			next.ServeHTTP(rw, r)
			return
		}
		rw.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(rw).Encode(legacy)
	})
	opts := install.Options{Release: "1.0.0", DryRun: true}
	_, err := install.Apply(t.Context(), config, opts, buildCRD[release1](env))
	assert.ErrorContains(t, err, "preserveUnknownFields changes from true to false", "{UnknownFields: true}")
	legacy.ResourceVersion, opts.AllowLoss = env.getLiveCRD().ResourceVersion, []install.Loss{{UnknownFields: true}}
	result := env.applyThrough(config, opts, buildCRD[release1](env))
	assert.Equal(t, result.Action, install.Configured)
	assert.Equal(t, result.InvalidObjectCount, 1)
}

func TestApply_DetectsRecreatedCRD(t *testing.T) {
	env := newTestEnv(t)
	var replaced atomic.Bool
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if !isPersistentWrite(r) || replaced.Swap(true) {
			next.ServeHTTP(rw, r)
			return
		}
		response := httptest.NewRecorder()
		next.ServeHTTP(response, r)
		// This waits until the CRD is established. A deletion that races with that can stall the server's finalizer.
		if _, err := install.Apply(t.Context(), env.Config, install.Options{}, buildCRD[release2](env)); err != nil {
			t.Error(err)
		}
		for env.NewCRDClient().Delete(t.Context(), env.getCRDName(), metav1.DeleteOptions{}) == nil {
			time.Sleep(20 * time.Millisecond)
		}
		if _, err := install.Apply(t.Context(), env.Config, install.Options{}, buildCRD[release1](env)); err != nil {
			t.Error(err)
		}
		maps.Copy(rw.Header(), response.Header())
		_, _ = response.Body.WriteTo(rw)
	})
	assert.Must(install.Apply(t.Context(), config, install.Options{}, buildCRD[release2](env)))(t)
	assert.Equal(t, crd.Compare(env.getLiveCRD(), buildCRD[release2](env)), nil)
}

func TestApply_FailsOnNameConflictAndDeletion(t *testing.T) {
	env := newTestEnv(t)
	first := buildCRD[release1](env)
	first.Spec.Names.ShortNames = []string{"w"}
	env.mustApply("", first, install.Created)
	second := env.buildGadgetCRD()
	second.Spec.Names.ShortNames = []string{"w"}
	_, err := install.Apply(t.Context(), env.Config, install.Options{}, second)
	assert.ErrorContains(t, err, `a name conflicts with another CRD of the group (ShortNamesConflict): "w" is already in use`)
	second.Spec.Names.ShortNames = []string{"g"}
	env.mustApply("", second, install.Configured)

	env.patchAsOtherManager(`{"metadata": {"finalizers": ["example.com/hold"]}}`)
	assert.NoError(t, env.NewCRDClient().Delete(t.Context(), env.getCRDName(), metav1.DeleteOptions{}))
	_, err = install.Apply(t.Context(), env.Config, install.Options{}, first)
	assert.ErrorContains(t, err, "the CRD is being deleted")
}

func TestApply_CancellationNamesPendingCondition(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("", buildCRD[release1](env), install.Created)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var discoveryRequestCount atomic.Int32
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasPrefix(r.URL.Path, "/apis/"+env.group) {
			next.ServeHTTP(rw, r)
			return
		}
		if discoveryRequestCount.Add(1) == 3 {
			cancel()
		}
		http.NotFound(rw, r)
	})
	_, err := install.Apply(ctx, config, install.Options{}, buildCRD[release1](env))
	assert.ErrorContains(t, err, "context canceled while waiting for /apis/"+env.group+"/v1 to appear")
}

func TestApply_StopsAtTimeout(t *testing.T) {
	env := newTestEnv(t)
	config := env.startFailingProxy("/", http.StatusServiceUnavailable)
	_, err := install.Apply(t.Context(), config, install.Options{Timeout: 50 * time.Millisecond}, buildCRD[release1](env))
	assert.ErrorContains(t, err, "context deadline exceeded while waiting for the API server to respond")
}

func TestApply_RetriesEmptyOpenAPIDocument(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("", buildCRD[release1](env), install.Created)
	var requestCount atomic.Int32
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasPrefix(r.URL.Path, "/openapi") || requestCount.Add(1) > 2 {
			next.ServeHTTP(rw, r)
		}
	})
	assert.Equal(t, env.applyThrough(config, install.Options{}, buildCRD[release2](env)).Action, install.Configured)
}

func TestApply_UnchangedCRDCostsThreeReads(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRD[release1](env), install.Created)
	env.mustApply("2.0.0", buildCRD[release2](env), install.Configured)
	assert.Equal(t, env.countRequests("2.0.0", buildCRD[release2](env)), map[string]int{http.MethodGet: 3})
}

func TestApply_PlansAgainOnConflict(t *testing.T) {
	for _, exists := range []bool{false, true} {
		t.Run(fmt.Sprint("exists=", exists), func(t *testing.T) {
			env := newTestEnv(t)
			if exists {
				env.mustApply("", buildCRD[release1](env), install.Created)
			}
			var hasConflicted atomic.Bool
			config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				if isPersistentWrite(r) && !hasConflicted.Swap(true) {
					if _, err := install.Apply(t.Context(), env.Config, install.Options{}, buildCRD[release3](env)); err != nil {
						t.Error(err)
					}
				}
				next.ServeHTTP(rw, r)
			})
			assert.Equal(t, env.applyThrough(config, install.Options{}, buildCRD[release2](env)).Action, install.Kept)
			assert.Equal(t, crd.Compare(env.getLiveCRD(), buildCRD[release3](env)), nil)
		})
	}
}

// newErrorInjector fails a quarter of all requests.
func newErrorInjector(seed uint64) func(http.ResponseWriter, *http.Request, http.Handler) {
	var mutex sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		mutex.Lock()
		draw := random.IntN(20)
		mutex.Unlock()
		switch draw {
		case 0:
			http.Error(rw, "injected", http.StatusTooManyRequests)
		case 1:
			http.Error(rw, "injected", http.StatusInternalServerError)
		case 2:
			panic(http.ErrAbortHandler)
		case 3:
			// The server has the request, and its response is lost.
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case 4:
			rw.Header().Set("Content-Length", "100")
			_, _ = rw.Write([]byte("{"))
		default:
			next.ServeHTTP(rw, r)
		}
	}
}

func TestApply_ConcurrentReplicasWithInjectedErrors(t *testing.T) {
	for seed := range uint64(4) {
		hasRelease, isUpgrade := seed%2 == 0, seed >= 2
		t.Run(fmt.Sprint("hasRelease=", hasRelease, ",isUpgrade=", isUpgrade), func(t *testing.T) {
			env := newTestEnv(t)
			defs, specs := env.buildThreeReleases()
			if isUpgrade {
				env.mustApply("", defs[0], install.Created)
			}
			config := env.startProxy(newErrorInjector(seed))
			random := rand.New(rand.NewPCG(seed, 1))
			var group sync.WaitGroup
			for _, i := range random.Perm(32) {
				delay := time.Duration(random.IntN(200)) * time.Millisecond
				release := ""
				if hasRelease {
					release = fmt.Sprintf("1.%d.0", i%3)
				}
				group.Go(func() {
					time.Sleep(delay)
					if err := env.applyAndCreateObject(config, release, defs[i%3], fmt.Sprint("o", i), specs[i%3]); err != nil {
						t.Error(err)
					}
				})
			}
			group.Wait()
			assert.Equal(t, crd.Compare(&apiextensionsv1.CustomResourceDefinition{Spec: env.getLiveCRD().Spec}, defs[2]), nil)
			for i := range 32 {
				env.checkObjectSpec(fmt.Sprint("o", i), specs[i%3])
			}
		})
	}
}
