package dump_test

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func addConversionWebhook(def *apiextensionsv1.CustomResourceDefinition, namespace string) {
	def.Annotations = map[string]string{"cert-manager.io/inject-ca-from": namespace + "/webhook"}
	def.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ConversionReviewVersions: []string{"v1"},
			ClientConfig: &apiextensionsv1.WebhookClientConfig{
				Service: &apiextensionsv1.ServiceReference{Namespace: namespace, Name: "webhook"},
			},
		},
	}
}

func TestRun_HelmWritesTemplate(t *testing.T) {
	def := buildCRD[baseSpec]("Widget")
	def.Spec.Versions[0].Schema.OpenAPIV3Schema.Description = "Uses {{ .Name }}."
	addConversionWebhook(def, "system")
	original := def.DeepCopy()

	actual := printCRDs(t, def, "-format", "helm")
	assert.Equal(t, def, original)
	assert.Contains(t, actual, `{{- if ne (toString (.Values.crds).enabled) "false" }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    {{- if ne (toString (.Values.crds).keep) "false" }}
    helm.sh/resource-policy: keep
    {{- end }}
    cert-manager.io/inject-ca-from: "{{ .Release.Namespace }}/webhook"
  name: widgets.example.com
`, `namespace: "{{ .Release.Namespace }}"`, `description: Uses {{ "{{" }} .Name }}.`)
}

// The template has a comment of its own, which must not be taken for the end of the header.
func TestRun_HelmKeepsHeaderWithTrailingSpace(t *testing.T) {
	const header = "{{/* License, ** 2027 **/}} \n"
	def := buildCRD[baseSpec]("Widget")
	template := printCRDs(t, def, "-format", "helm", "-release", "1.0.0")
	directory := writeFiles(t, map[string]string{"example.com_widgets.yaml": header + template})
	runCommand(t, newSet(def), exitSuccess, "-format", "helm", "-release", "1.0.0", "-out", directory, "-check")
}

func TestRun_HelmKeepsCertificateInOtherNamespace(t *testing.T) {
	def := buildCRD[baseSpec]("Widget")
	addConversionWebhook(def, "system")
	def.Annotations["cert-manager.io/inject-ca-from"] = "shared/ca"
	actual := printCRDs(t, def, "-format", "helm")
	assert.Contains(t, actual, "inject-ca-from: shared/ca")
	assert.Equal(t, strings.Count(actual, ".Release.Namespace"), 1)
}
