package certificate

import (
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func parseCRDs(t *testing.T, clientConfigYAML string) []*apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	return assert.ParseYAML[[]*apiextensionsv1.CustomResourceDefinition](t, `
- metadata: {name: others.example.com}
- metadata: {name: widgets.example.com}
  spec: {conversion: {strategy: Webhook, webhook: {clientConfig: `+clientConfigYAML+`}}}`)
}

func TestNewConfig_DefaultsFromService(t *testing.T) {
	actual := assert.Must(newConfig(Options{}, parseCRDs(t, `{service: {namespace: system, name: webhook}}`)))(t)
	assert.Equal(t, actual.secret.String(), "system/webhook-conversion-certificate")
	assert.Equal(t, actual.hosts, []string{"webhook.system.svc"})
	assert.Equal(t, actual.crdNames, []string{"widgets.example.com"})
}

func TestNewConfig_RejectsInvalidInput(t *testing.T) {
	for clientConfig, expected := range map[string]string{
		`null`:                            "none of defs has a conversion webhook",
		`{url: "https://127.0.0.1:9443"}`: "Options.Secret needs a namespace and a name",
		`{url: "%"}`:                      "widgets.example.com: the webhook's clientConfig has neither",
		`{service: {namespace: system, name: webhook}, caBundle: Cg==}`: "leave CABundle empty",
	} {
		_, err := newConfig(Options{}, parseCRDs(t, clientConfig))
		assert.ErrorContains(t, err, expected)
	}
	_, err := newConfig(Options{Validity: -time.Second}, nil)
	assert.ErrorContains(t, err, "Options.Validity must be at least 10s, got -1s")
	_, err = newConfig(Options{}, []*apiextensionsv1.CustomResourceDefinition{nil})
	assert.ErrorContains(t, err, "nil")
}
