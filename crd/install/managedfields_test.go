package install_test

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"math/rand/v2"
	"net/http/httptest"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// newRenamingConverter renames spec.size of v1alpha1 to spec.class of v1.
func (env *testEnv) newRenamingConverter() *conversion.Converter {
	return assert.Must(conversion.New(buildCRD[renamed](env), conversion.Spoke{
		Definition: buildCRDVersion[release1](env, "v1alpha1"),
		Rules:      []conversion.Rule{conversion.RenameField("spec.size", "spec.class")},
	}))(env)
}

// installRenamingRelease installs release 2.0.0, which stores v1, and serves its webhook.
func (env *testEnv) installRenamingRelease(action install.Action) *conversion.Converter {
	return env.installConverter(env.newRenamingConverter(), action)
}

func (env *testEnv) installConverter(converter *conversion.Converter, action install.Action) *conversion.Converter {
	server := httptest.NewTLSServer(converter)
	env.Cleanup(server.Close)
	caBundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	webhook := &apiextensionsv1.WebhookConversion{ClientConfig: &apiextensionsv1.WebhookClientConfig{URL: &server.URL, CABundle: caBundle}}
	def := crd.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1", Webhook: webhook}, converter.ListDefinitions()...))
	env.mustApply("2.0.0", def, action)
	return converter
}

// removeRenamedVersion installs release 3.0.0, which has only v1 and no webhook.
func (env *testEnv) removeRenamedVersion(converters ...*conversion.Converter) {
	def := buildCRD[renamed](env)
	def.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	opts := install.Options{Release: "3.0.0", AllowLoss: []install.Loss{{Version: "v1alpha1"}}, Converters: converters}
	assert.Must(install.Apply(env.Context(), env.Config, opts, def))(env)
}

// checkClassIsOwned checks that the manager "user" owns spec.class.
func (env *testEnv) checkClassIsOwned(name string) {
	env.Helper()
	_, err := env.applyObject("other", "v1", name, "class: L")
	assert.Equal(env, apierrors.IsConflict(err), true)
	assert.ErrorContains(env, err, `"user"`, ".spec.class")
}

func TestMigrate_MovesOwnershipOfRenamedField(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRDVersion[release1](env, "v1alpha1"), install.Created)
	assert.Must(env.applyObject("user", "v1alpha1", "a", "size: S"))(t)
	converter := env.installRenamingRelease(install.Configured)
	env.mustMigrate(install.MigrateOptions{Converter: converter, RequestTimeout: noWait})
	env.removeRenamedVersion()
	env.checkClassIsOwned("a")
}

func TestMigrate_SkipsObjectWhoseValuesExceedAnnotation(t *testing.T) {
	env := newTestEnv(t)
	spoke := buildCRDVersion[release1](env, "v1alpha1")
	spoke.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["script"] = apiextensionsv1.JSONSchemaProps{Type: "string"}
	client := env.NewObjectClient(env.mustApply("1.0.0", spoke, install.Created).Live, "v1alpha1")
	random := make([]byte, 300<<10)
	assert.Must(rand.NewChaCha8([32]byte{}).Read(random))(t)
	script := base64.StdEncoding.EncodeToString(random)
	assert.Must(env.applyObject("user", "v1alpha1", "a", `script: "`+script+`"`))(t)
	converter := env.installConverter(assert.Must(conversion.New(buildCRD[renamed](env), conversion.Spoke{
		Definition: spoke,
		Rules:      []conversion.Rule{conversion.RenameField("spec.size", "spec.class"), conversion.RemoveField("spec.script")},
	}))(t), install.Configured)

	opts := install.MigrateOptions{Converter: converter, RequestTimeout: noWait}
	_, err := install.Migrate(t.Context(), env.Config, env.getCRDName(), opts)
	stored := assert.Must(client.Get(t.Context(), "a", metav1.GetOptions{}))(t)
	assert.Equal(t, stored.Object["spec"].(map[string]any)["script"] == script, true)
	assert.Equal(t, errors.Is(err, conversion.ErrAnnotationTooLarge), true)

	patch := []byte(`{"metadata": {"annotations": {"` + conversion.Annotation + `": null}}}`)
	assert.Must(env.NewObjectClient(env.getLiveCRD(), "v1").Patch(t.Context(), "a", types.MergePatchType, patch, metav1.PatchOptions{}))(t)
	assert.Equal(t, env.mustMigrate(opts).StoredVersions, []string{"v1"})
}
