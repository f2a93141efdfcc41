package integration

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/objectgen"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
	"github.com/crdreflect/crdreflect/internal/testing/typegen"
)

var generatedTypeCount = flag.Uint64("types", 15, "number of types in TestWriteBack_GeneratedTypes")

// TestWriteBack_GeneratedTypes repeats a sample of the offline test of generated types on a
// server. That test checks the meaning of what crdtest stores, and this one that the server stores the same.
func TestWriteBack_GeneratedTypes(t *testing.T) {
	restConfig := testcluster.GetShared(t).Config
	var defs []*apiextensionsv1.CustomResourceDefinition
	var kinds []*typegen.Kind
	for seed := range *generatedTypeCount {
		def, kind, fixErr := typegen.GenerateKind(seed, typegen.AllFeatures).DeriveWithFixes(newWriteBackGVK(fmt.Sprint("Generated", seed)))
		if fixErr != nil {
			t.Fatal(fixErr)
		}
		defs, kinds = append(defs, def), append(kinds, kind)
	}
	assert.Must(install.Apply(t.Context(), restConfig, install.Options{}, defs...))(t)
	c := client.WithFieldValidation(assert.Must(client.New(restConfig, client.Options{}))(t), metav1.FieldValidationStrict)

	const objectCount = 20
	for i, def := range defs {
		t.Run(def.Spec.Names.Kind, func(t *testing.T) {
			t.Log(kinds[i])
			generator := assert.Must(objectgen.New(def, "", uint64(i)))(t)
			checker := crdtest.New(t, def)
			for index := range objectCount {
				generated := assert.Must(generator.GenerateObject())(t)
				generated.SetName(fmt.Sprint("object-", index))
				checkWriteBackOnServer(t, c, checker, kinds[i].BuildType(), generated)
			}
		})
	}
}

func checkWriteBackOnServer(
	t *testing.T, c client.Client, checker *crdtest.Checker, goType reflect.Type, generated *unstructured.Unstructured,
) {
	t.Helper()
	stored := generated.DeepCopy()
	assert.NoError(t, c.Create(t.Context(), stored))
	status, hasStatus := generated.Object["status"]
	if hasStatus {
		stored.Object["status"] = status
		assert.NoError(t, c.Status().Update(t.Context(), stored))
	}
	checkSameContent(t, stored, generated)

	updated := convertThroughGo(t, stored, goType)
	controllerutil.AddFinalizer(updated, writeBackFinalizer)
	expected := checker.Update(t, stored, updated).Accepted(t).Object
	assert.NoError(t, c.Update(t.Context(), updated))
	checkSameContent(t, updated, expected)

	if hasStatus {
		stored, updated = updated, convertThroughGo(t, updated, goType)
		expected = checker.UpdateStatus(t, stored, updated).Accepted(t).Object
		assert.NoError(t, c.Status().Update(t.Context(), updated))
		checkSameContent(t, updated, expected)
	}
}

// convertThroughGo decodes and encodes as a typed client does. A type from reflect.StructOf
// has no methods, so it cannot be passed to the client itself.
func convertThroughGo(t *testing.T, stored *unstructured.Unstructured, goType reflect.Type) *unstructured.Unstructured {
	t.Helper()
	typed := reflect.New(goType).Interface()
	assert.NoError(t, utiljson.Unmarshal(assert.Must(stored.MarshalJSON())(t), typed))
	encoded := &unstructured.Unstructured{}
	assert.NoError(t, encoded.UnmarshalJSON(assert.Must(json.Marshal(typed))(t)))
	return encoded
}

func checkSameContent(t *testing.T, actual, expected *unstructured.Unstructured) {
	t.Helper()
	assert.Equal(t, actual.Object["spec"], expected.Object["spec"])
	assert.Equal(t, actual.Object["status"], expected.Object["status"])
}
