package install_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// noWait is the RequestTimeout for tests that have no write in flight.
const noWait = time.Nanosecond

// newEnvWithOldObjects stores objects as v1alpha1, and then makes v1 the storage version.
func newEnvWithOldObjects(t testing.TB, count int) *testEnv {
	t.Helper()
	env := newTestEnv(t)
	client := env.NewObjectClient(env.mustApply("1.0.0", buildCRDVersion[release2](env, "v1alpha1"), install.Created).Live, "v1alpha1")
	objects := make([]*unstructured.Unstructured, count)
	for i := range objects {
		objects[i] = env.newObject("v1alpha1", fmt.Sprintf("o%02d", i), "zone: z")
	}
	assert.Must(parallel.MapWithLimit(16, objects, func(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
		return client.Apply(t.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: "user"})
	}))(t)
	env.mustApply("2.0.0", env.buildTwoVersionCRD(nil), install.Configured)
	return env
}

// countStoredVersions counts the objects in etcd by version.
func (env *testEnv) countStoredVersions() map[string]int {
	etcd := assert.Must(clientv3.New(clientv3.Config{Endpoints: []string{env.EtcdEndpoint}, Logger: zap.NewNop()}))(env)
	defer etcd.Close()
	counts := map[string]int{}
	for _, entry := range assert.Must(etcd.Get(env.Context(), "/registry/"+env.group+"/", clientv3.WithPrefix()))(env).Kvs {
		var typeMeta metav1.TypeMeta
		assert.NoError(env, json.Unmarshal(entry.Value, &typeMeta))
		counts[typeMeta.GroupVersionKind().Version]++
	}
	return counts
}

func (env *testEnv) mustMigrate(opts install.MigrateOptions) install.MigrateResult {
	env.Helper()
	return assert.Must(install.Migrate(env.Context(), env.Config, env.getCRDName(), opts))(env)
}

func (env *testEnv) applyObject(manager, version, name, spec string) (*unstructured.Unstructured, error) {
	client := env.NewObjectClient(env.getLiveCRD(), version)
	return client.Apply(env.Context(), name, env.newObject(version, name, spec), metav1.ApplyOptions{FieldManager: manager})
}

func TestMigrate_AllowsRemovalOfOldVersion(t *testing.T) {
	env := newEnvWithOldObjects(t, 25)
	removal := install.Options{Release: "3.0.0", AllowLoss: []install.Loss{{Version: "v1alpha1"}}}
	env.checkRejected(removal, buildCRD[release2](env), "objects may still be stored as v1alpha1", "install.Migrate")
	env.checkRejected(install.Options{Release: "3.0.0"}, buildCRD[release2](env), "install.Migrate")
	// One manager has an entry in each version.
	for version, label := range map[string]string{"v1alpha1": "old", "v1": "new"} {
		assert.Must(env.NewObjectClient(env.getLiveCRD(), version).Patch(t.Context(), "o00", types.MergePatchType,
			[]byte(`{"metadata": {"labels": {"`+label+`": "x"}}}`), metav1.PatchOptions{FieldManager: "both"}))(t)
	}
	assert.Equal(t, env.countStoredVersions(), map[string]int{"v1alpha1": 24, "v1": 1})

	var progress []int
	result := assert.Must(install.Migrate(t.Context(), env.startProxy(newErrorInjector(1)), env.getCRDName(), install.MigrateOptions{
		RequestTimeout: noWait, PageSize: 10, Progress: func(r install.MigrateResult) { progress = append(progress, r.Migrated) },
	}))(t)
	assert.Equal(t, result, install.MigrateResult{StorageVersion: "v1", Migrated: 25, StoredVersions: []string{"v1"}})
	assert.Equal(t, slices.Compact(progress), []int{10, 20, 25})
	assert.Equal(t, env.countStoredVersions(), map[string]int{"v1": 25})

	env.mustApply(removal.Release, buildCRD[release2](env), install.Configured, removal.AllowLoss...)
	applied := assert.Must(env.applyObject("user", "v1", "o00", "size: S"))(t)
	assert.MatchesYAML(t, applied.Object["spec"], `{size: S}`)
	assert.Contains(t, string(assert.Must(json.Marshal(applied.GetManagedFields()))(t)), "f:old", "f:new")
}

func TestMigrate_WaitsOnlyIfThereIsWork(t *testing.T) {
	env := newEnvWithOldObjects(t, 3)
	var waits []time.Duration
	recordWait := func(r install.MigrateResult) { waits = append(waits, r.RemainingWait) }
	startTime := time.Now()
	env.mustMigrate(install.MigrateOptions{RequestTimeout: 2 * time.Second, Progress: recordWait})
	assert.Equal(t, time.Since(startTime) >= 2*time.Second, true)
	assert.Equal(t, waits[len(waits)-1], 0)

	waits = nil
	readOnly := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet {
			t.Errorf("unexpected request %s %s", r.Method, r.URL)
		}
		next.ServeHTTP(rw, r)
	})
	result := assert.Must(install.Migrate(t.Context(), readOnly, env.getCRDName(), install.MigrateOptions{Progress: recordWait}))(t)
	assert.Equal(t, result, install.MigrateResult{StorageVersion: "v1", Migrated: 3, StoredVersions: []string{"v1"}})
	assert.Equal(t, waits, []time.Duration{0})
}

func TestMigrate_ToleratesOtherWriters(t *testing.T) {
	env := newEnvWithOldObjects(t, 12)
	objects := env.NewObjectClient(env.getLiveCRD(), "v1")
	var continueCount, conflictCount atomic.Int32
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		var err error
		token := r.URL.Query().Get("continue")
		switch {
		case token != "" && continueCount.Add(1) <= 2:
			// The first expired token has no replacement, and the second has one.
			expired := apierrors.NewResourceExpired("too old").Status()
			expired.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
			if continueCount.Load() == 2 {
				expired.Continue = token
			}
			rw.Header().Set("Content-Type", "application/json")
			rw.WriteHeader(http.StatusGone)
			_ = json.NewEncoder(rw).Encode(expired)
			return
		case strings.HasSuffix(r.URL.Path, "/o07"):
			err = objects.Delete(t.Context(), "o07", metav1.DeleteOptions{})
		case strings.HasSuffix(r.URL.Path, "/o08") && conflictCount.Add(1) == 1:
			_, err = objects.Patch(t.Context(), "o08", types.MergePatchType, []byte(`{"spec": {"size": "M"}}`), metav1.PatchOptions{})
		}
		if err != nil {
			t.Error(err)
		}
		next.ServeHTTP(rw, r)
	})
	opts := install.MigrateOptions{RequestTimeout: noWait, PageSize: 5}
	result := assert.Must(install.Migrate(t.Context(), config, env.getCRDName(), opts))(t)
	assert.Equal(t, result.Migrated, 11)
	assert.Equal(t, env.countStoredVersions(), map[string]int{"v1": 11})
	assert.MatchesYAML(t, assert.Must(objects.Get(t.Context(), "o08", metav1.GetOptions{}))(t).Object["spec"], `{size: M, zone: z}`)
}

func TestMigrate_RetriesListOfVersionThatIsNotServedYet(t *testing.T) {
	env := newEnvWithOldObjects(t, 3)
	assert.Must(install.Migrate(t.Context(), env.startLaggingProxy(), env.getCRDName(), install.MigrateOptions{RequestTimeout: noWait}))(t)
	assert.Equal(t, env.countStoredVersions(), map[string]int{"v1": 3})
}

func TestMigrate_FailsIfVersionIsNeverServed(t *testing.T) {
	env := newEnvWithOldObjects(t, 1)
	config := env.startFailingProxy("/apis/"+env.group+"/v1/widgets", http.StatusNotFound)
	_, err := install.Migrate(t.Context(), config, env.getCRDName(), install.MigrateOptions{RequestTimeout: noWait})
	assert.Equal(t, apierrors.IsNotFound(err), true)
	assert.Equal(t, env.getLiveCRD().Status.StoredVersions, []string{"v1alpha1", "v1"})
}

func TestMigrate_KeepsStoredVersionsAfterFailure(t *testing.T) {
	env := newEnvWithOldObjects(t, 6)
	checkFailure := func(ctx context.Context, onProgress func(), expected ...string) install.MigrateResult {
		t.Helper()
		// The default RequestTimeout shows that no failure waits for it.
		result, err := install.Migrate(ctx, env.Config, env.getCRDName(), install.MigrateOptions{
			PageSize: 4, Progress: func(install.MigrateResult) { onProgress() },
		})
		assert.ErrorContains(t, err, expected...)
		assert.Equal(t, env.getLiveCRD().Status.StoredVersions, []string{"v1alpha1", "v1"})
		return result
	}
	ctx, cancel := context.WithCancel(t.Context())
	interrupted := checkFailure(ctx, cancel, "context canceled")
	assert.Equal(t, interrupted.RemainingWait > 0, true)

	strict := env.buildTwoVersionCRD(nil)
	strict.Spec.Versions[0].Schema.OpenAPIV3Schema.XValidations = []apiextensionsv1.ValidationRule{
		{Rule: "self.metadata.name != 'o05'", Message: "the name is rejected"},
	}
	env.mustApply("2.1.0", strict, install.Configured)
	assert.Equal(t, checkFailure(t.Context(), func() {}, "default/o05: ", "the name is rejected").Failed[0].Name, "o05")
	env.mustApply("2.2.0", env.buildTwoVersionCRD(nil), install.Configured)

	setStorageVersion := func(index int) {
		const format = `[{"op": "add", "path": "/spec/versions/%d/storage", "value": true},
			{"op": "add", "path": "/spec/versions/%d/storage", "value": false}]`
		assert.Must(env.NewCRDClient().Patch(t.Context(), env.getCRDName(), types.JSONPatchType,
			fmt.Appendf(nil, format, index, 1-index), metav1.PatchOptions{}))(t)
	}
	checkFailure(t.Context(), func() {
		setStorageVersion(1)
		setStorageVersion(0)
	}, "the CRD kept changing")
	checkFailure(t.Context(), func() { setStorageVersion(1) }, "the storage version changed from v1 to v1alpha1")
	setStorageVersion(0)
	assert.NoError(t, env.WaitForObjectHandler(t.Context()))

	env.mustMigrate(install.MigrateOptions{RequestTimeout: noWait, PageSize: 4, Progress: func(install.MigrateResult) {
		env.patchAsOtherManager(fmt.Sprintf(`{"spec": {"names": {"categories": ["c%d"]}}}`, nameCounter.Add(1)))
	}})
	assert.Equal(t, env.countStoredVersions(), map[string]int{"v1": 6})
}

func TestMigrate_RejectsInvalidArguments(t *testing.T) {
	env := newTestEnv(t)
	for expected, opts := range map[string]install.MigrateOptions{
		"no such CRD":                                  {},
		"PageSize must not be negative, got -1":        {PageSize: -1},
		"Concurrency must not be negative, got -1":     {Concurrency: -1},
		"RequestTimeout must not be negative, got -1s": {RequestTimeout: -time.Second},
		"Converter converts " + env.getCRDName():       {Converter: env.newRenamingConverter()},
	} {
		_, err := install.Migrate(t.Context(), env.Config, "absent.example.com", opts)
		assert.ErrorContains(t, err, expected)
	}
}

// BenchmarkMigrate measures Migrate's own heap only with the build tag "cluster", which puts the server in another process.
func BenchmarkMigrate(b *testing.B) {
	for _, count := range []int{1000, 10000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var peakHeapSize uint64
			for b.Loop() {
				b.StopTimer()
				env := newEnvWithOldObjects(b, count)
				b.StartTimer()
				env.mustMigrate(install.MigrateOptions{RequestTimeout: noWait, Progress: func(install.MigrateResult) {
					var memory runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&memory)
					peakHeapSize = max(peakHeapSize, memory.HeapAlloc)
				}})
				b.StopTimer()
				assert.Equal(b, env.countStoredVersions(), map[string]int{"v1": count})
				b.StartTimer()
			}
			b.ReportMetric(float64(peakHeapSize)/(1<<20), "live-MiB")
		})
	}
}
