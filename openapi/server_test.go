package openapi_test

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
	"github.com/crdreflect/crdreflect/openapi"
)

func TestDocuments_AsServedMatchesAPIServer(t *testing.T) {
	config := testserver.New(t).Config
	def := buildTwoVersionCRD()
	assert.Must(install.Apply(t.Context(), config, install.Options{}, def))(t)

	v2, v3 := buildDocuments(t, openapi.Options{AsServed: true}, def)
	for endpoint, actual := range map[string]parsedDocument{"/openapi/v2": v2, "/openapi/v3/apis/example.com/v1": v3} {
		expected := parseDocument(t, string(testcluster.WaitUntilPublished(t, config, endpoint, gadgetModel)))
		for _, name := range []string{gadgetModel, gadgetModel + "List", "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"} {
			assert.Equal(t, assert.ToJSONValue(t, actual.models[name]), assert.ToJSONValue(t, expected.models[name]))
		}
		for path := range expected.paths {
			if strings.HasPrefix(path, "/apis/example.com/") && actual.paths[path] == nil {
				t.Errorf("%s has the path %s, which the generated document lacks", endpoint, path)
			}
		}
	}
}
