package install_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

func TestApply_ReturnsOnceNewFieldIsStored(t *testing.T) {
	env := newSerialTestEnv(t)
	def := buildCRD[release1](env)
	env.mustApply("", def, install.Created)
	env.createObject("first", "")
	for i := range 10 {
		fieldName := fmt.Sprint("field", i)
		def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties[fieldName] = apiextensionsv1.JSONSchemaProps{Type: "string"}
		assert.Must(install.Apply(t.Context(), env.Config, install.Options{}, def))(t)
		env.createObject(fieldName, fieldName+": x")
	}
}

func TestApply_PollsWhileOpenAPIHasOldSchema(t *testing.T) {
	const staleResponseCount = 3
	env := newTestEnv(t)
	live := env.mustApply("", buildCRD[release1](env), install.Created).Live
	path := "/openapi/v3/apis/" + env.group + "/v1"
	staleDocument := testcluster.WaitUntilPublished(t, env.Config, path, manifest.GetModelName(live, "v1"))
	var requestCount atomic.Int32
	config := env.startProxy(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == path && requestCount.Add(1) <= staleResponseCount {
			_, _ = rw.Write(staleDocument)
			return
		}
		next.ServeHTTP(rw, r)
	})
	env.applyThrough(config, install.Options{}, buildCRD[release2](env))
	assert.Equal(t, requestCount.Load() > staleResponseCount, true)
}
