package install_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var removalOptions = install.Options{Release: "3.0.0", AllowLoss: []install.Loss{{Version: "v1alpha1"}}}

// newEnvWithOldManager has an object that was applied through v1alpha1, which has never been the storage version.
func newEnvWithOldManager(t *testing.T) *testEnv {
	env := newTestEnv(t)
	env.mustApply("2.0.0", env.buildTwoVersionCRD(nil), install.Created)
	assert.Must(env.applyObject("user", "v1alpha1", "early", "zone: z"))(t)
	return env
}

func TestApply_MovesManagedFieldsOutOfRemovedVersion(t *testing.T) {
	env := newEnvWithOldManager(t)
	var once sync.Once
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, env.getCRDName()) && !r.URL.Query().Has("dryRun") {
			once.Do(func() {
				if _, err := env.applyObject("user", "v1alpha1", "late", "zone: z"); err != nil {
					t.Error(err)
				}
			})
		}
		next.ServeHTTP(rw, r)
	})
	env.applyThrough(config, removalOptions, buildCRD[release2](env))
	for _, name := range []string{"early", "late"} {
		assert.MatchesYAML(t, assert.Must(env.applyObject("other", "v1", name, "size: S"))(t).Object["spec"], `{size: S, zone: z}`)
	}
}

func TestApply_TranslatesManagedFieldsWithConverter(t *testing.T) {
	env := newTestEnv(t)
	converter := env.installRenamingRelease(install.Created)
	assert.Must(env.applyObject("user", "v1alpha1", "a", "size: S"))(t)
	env.removeRenamedVersion(converter)
	env.checkClassIsOwned("a")
}

func TestApply_KeepsVersionThatManagedFieldsNeed(t *testing.T) {
	env := newEnvWithOldManager(t)
	addRule := func(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
		def.Spec.Versions[0].Schema.OpenAPIV3Schema.XValidations = []apiextensionsv1.ValidationRule{{Rule: "self.metadata.name != 'early'"}}
		return def
	}
	env.mustApply("2.1.0", addRule(env.buildTwoVersionCRD(nil)), install.Configured)
	env.checkRejected(removalOptions, addRule(buildCRD[release2](env)), "[v1alpha1] cannot be removed yet", "default/early")
}

func TestApply_RemovesVersionWithoutAccessToObjects(t *testing.T) {
	env := newEnvWithOldManager(t)
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/widgets") {
			http.Error(rw, "forbidden", http.StatusForbidden)
			return
		}
		next.ServeHTTP(rw, r)
	})
	result := env.applyThrough(config, removalOptions, buildCRD[release2](env))
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "removed versions [v1alpha1], until install.Migrate has run")
	env.mustMigrate(install.MigrateOptions{})
	assert.Must(env.applyObject("other", "v1", "early", "size: S"))(t)
}
