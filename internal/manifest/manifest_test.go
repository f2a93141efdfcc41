package manifest

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// newCRD returns a CRD whose storage version v1 has root, and whose version v1beta1 has no schema.
func newCRD(root *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{
		TypeMeta: NewTypeMeta(),
		Name:     "widgets.shop.example.com",
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "shop.example.com",
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{
				{Name: "v1beta1"},
				{Name: "v1", Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}},
			},
		},
	}
}

func newCyclicSchema() *apiextensionsv1.JSONSchemaProps {
	schema := &apiextensionsv1.JSONSchemaProps{Type: "array"}
	schema.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: schema}
	return schema
}

func TestCopyWithoutServerFields_KeepsOnlyClientFields(t *testing.T) {
	expected := newCRD(nil)
	expected.Labels = map[string]string{"label": "a"}
	expected.Annotations = map[string]string{"annotation": "b"}
	expected.Finalizers = []string{"example.com/finalizer"}
	live := expected.DeepCopy()
	live.Kind = ""
	live.UID = "uid"
	live.ResourceVersion = "7"
	live.Generation = 2
	live.Status.StoredVersions = []string{"v1"}
	assert.Equal(t, CopyWithoutServerFields(live), expected)
}

func TestCopyWithDefaults_DoesNotModifyArgument(t *testing.T) {
	def := newCRD(nil)
	def.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ClientConfig: &apiextensionsv1.WebhookClientConfig{Service: &apiextensionsv1.ServiceReference{Name: "webhook"}},
		},
	}
	original := def.DeepCopy()
	defaulted := CopyWithDefaults(def)
	assert.Equal(t, defaulted.Spec.Names.ListKind, "WidgetList")
	assert.Equal(t, defaulted.Spec.Conversion.Webhook.ClientConfig.Service.Port, new(int32(443)))
	assert.Equal(t, def, original)
}

func TestCheckCRDs_ReportsEveryError(t *testing.T) {
	valid := newCRD(nil)
	cyclic := newCRD(newCyclicSchema())
	cyclic.Name = "cycles.example.com"
	assert.NoError(t, CheckCRDs([]*apiextensionsv1.CustomResourceDefinition{valid}))
	assert.ErrorContains(t, CheckCRDs([]*apiextensionsv1.CustomResourceDefinition{valid, nil, valid, cyclic}),
		"defs[1] is nil",
		"duplicate CRD name widgets.shop.example.com", "crd.Merge",
		"cycles.example.com: the schema of version v1 nests more than 250 levels")
}

func TestFindVersion_SelectsByNameOrStorage(t *testing.T) {
	def := newCRD(nil)
	for name, expectedIndex := range map[string]int{"v1beta1": 0, "v1": 1, "": 1} {
		if actual := assert.Must(FindVersion(def, name))(t); actual != &def.Spec.Versions[expectedIndex] {
			t.Errorf("FindVersion(%q) = %s, expected a pointer to spec.versions[%d]", name, actual.Name, expectedIndex)
		}
	}
}

func TestFindVersion_Errors(t *testing.T) {
	_, err := FindVersion(nil, "v1")
	assert.ErrorContains(t, err, "is nil")

	def := newCRD(nil)
	_, err = FindVersion(def, "v2")
	assert.ErrorContains(t, err, `has no version "v2"`, "v1beta1, v1")

	def.Spec.Versions[1].Storage = false
	_, err = FindVersion(def, "")
	assert.ErrorContains(t, err, "has no storage version")
}

func TestGetSchema_PreservesUnknownFieldsWithoutSchema(t *testing.T) {
	for _, version := range newCRD(nil).Spec.Versions {
		assert.MatchesYAML(t, GetSchema(&version), `{type: object, x-kubernetes-preserve-unknown-fields: true}`)
	}
}

func TestHasWebhook_FollowsStrategy(t *testing.T) {
	def := newCRD(nil)
	assert.Equal(t, HasWebhook(def), false)
	def.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
	assert.Equal(t, HasWebhook(def), false)
	def.Spec.Conversion.Strategy = apiextensionsv1.WebhookConverter
	assert.Equal(t, HasWebhook(def), true)
}

func TestGetModelName_ReversesGroup(t *testing.T) {
	assert.Equal(t, GetModelName(newCRD(nil), "v1"), "com.example.shop.v1.Widget")
}
