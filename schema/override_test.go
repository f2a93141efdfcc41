package schema_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/schemapath"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type requiredName struct {
	Name *string `json:"name" jsonschema:"required"`
}

func TestOverrides_TakePrecedence(t *testing.T) {
	opts := schema.Options{MaxDescriptionLength: schema.NoDescriptions, Overrides: []schema.Override{
		schema.OverrideType[corev1.Protocol](`jsonschema:"enum=TCP"`),
		schema.OverrideField[requiredName]("Name", `jsonschema:"optional,maxLength=3"`),
		schema.OverrideField[recursiveStep]("Then", `jsonschema:"schemaless"`),
		schema.ReplaceType[undeclaredMarshaler](apiextensionsv1.JSONSchemaProps{Type: "string", MinLength: new(int64(1))}),
	}}
	checkSchemas(t, opts,
		newFieldCase[corev1.Protocol]("", `{type: string, enum: [TCP]}`),
		newFieldCase[requiredName]("", `{type: object, properties: {name: {type: string, maxLength: 3, nullable: true}}}`),
		newFieldCase[recursiveStep]("", `{type: object, required: [name], properties: {
			name: {type: string},
			then: {type: array, x-kubernetes-preserve-unknown-fields: true,
				items: {type: object, nullable: true, x-kubernetes-preserve-unknown-fields: true}}}}`),
		newFieldCase[undeclaredMarshaler]("", `{type: string, minLength: 1}`),
	)
}

func TestOverrideType_KeepsGuards(t *testing.T) {
	override := schema.OverrideType[metav1.Duration](`jsonschema:"maxLength=8"`)
	expected := mustDerive[metav1.Duration](t, schema.Options{})
	expected.MaxLength = new(int64(8))
	assert.Equal(t, mustDerive[metav1.Duration](t, schema.Options{Overrides: []schema.Override{override}}), expected)
}

func TestOverrides_ReportsInvalidOnes(t *testing.T) {
	err := getSchemaError[requiredName](schema.Options{Overrides: []schema.Override{
		schema.OverrideField[requiredName]("Nam", `jsonschema:"optional"`),
		schema.OverrideType[requiredName]("minimum=1"),
		{},
	}})
	assert.ErrorContains(t, err, `did you mean "Name"?`, "the struct tag is not of the form", "Overrides[2] is the zero value")
}

func TestOmitField_RemovesTheFieldWhereverTheTypeOccurs(t *testing.T) {
	actual := mustDerive[corev1.PodSpec](t, schema.Options{Overrides: []schema.Override{
		schema.OmitField[corev1.PodSpec]("EphemeralContainers"),
		schema.OmitField[corev1.Container]("Lifecycle"),
		// A promoted field is named through either struct.
		schema.OmitField[corev1.Volume]("NFS"),
		schema.OmitField[corev1.VolumeSource]("ISCSI"),
	}})
	for path, expected := range map[string]bool{
		"ephemeralContainers":         false,
		"containers[*].lifecycle":     false,
		"initContainers[*].lifecycle": false,
		"volumes[*].nfs":              false,
		"volumes[*].iscsi":            false,
		"volumes[*].secret":           true,
	} {
		if isDeclared := schemapath.Find(actual, path) != nil; isDeclared != expected {
			t.Errorf("%s: expected declared=%t", path, expected)
		}
	}
}

func TestOmitField_RejectsNameWithoutJSONKey(t *testing.T) {
	err := getSchemaError[corev1.Volume](schema.Options{Overrides: []schema.Override{
		schema.OmitField[corev1.Volume]("nfs"),
		schema.OmitField[corev1.Volume]("VolumeSource"),
		schema.OmitField[string](""),
	}})
	assert.ErrorContains(t, err, `names "nfs"`, `did you mean "NFS"?`, `names "VolumeSource"`, `names ""`)
}
