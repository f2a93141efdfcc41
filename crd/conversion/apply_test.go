package conversion_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const (
	appliedSpoke = `
spec:
  type: object
  properties:
    other: {type: string}
    limit: {type: integer, maximum: 9}
    tls: {type: object, properties: {enabled: {type: boolean}}}
    zones: {type: object, additionalProperties: {type: object, properties: {size: {type: integer}}}}
    shell: {type: string, default: sh}
    modes: {type: array, maxItems: 2, x-kubernetes-list-type: set, items: {type: string, enum: [a, b, c]}}
    ports:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [id]
      items: {type: object, required: [id], properties: {id: {type: string}}}`

	appliedHub = `
spec:
  type: object
  properties:
    other: {type: string}
    limit: {type: integer}
    tls: {type: object, properties: {enabled: {type: boolean}, issuer: {type: string}}}
    zones: {type: object, additionalProperties: {type: object, properties: {size: {type: integer}, spot: {type: boolean}}}}
    shell: {type: string}
    retries: {type: integer, default: 3}
    comment: {type: string, maxLength: 3}
    tier: {type: string}
    modes: {type: array, x-kubernetes-list-type: set, items: {type: string}}
    listeners:
      type: array
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [name]
      items: {type: object, required: [name], properties: {name: {type: string}, weight: {type: integer}}}
    backend:
      type: object
      x-kubernetes-validations: [{rule: "has(self.disk) != has(self.bucket)"}]
      properties:
        disk: {type: string}
        bucket: {type: string}
        tags: {type: object, additionalProperties: {type: string}}`
)

// appliedAlternatives has the values from which a configuration of the hub takes at most one each.
var appliedAlternatives = [][]string{
	{"limit: 1", "limit: 50"}, {"shell: sh", "shell: bash"}, {"retries: 1", "retries: 3"}, {"comment: a", "comment: b"},
	{"tls: {enabled: true, issuer: i}", "tls: {issuer: i}", "tls: {enabled: true}"},
	{"zones: {a: {size: 1, spot: true}}", "zones: {a: {spot: true}, b: {size: 1}}", "zones: {b: {spot: true}}"},
	{"modes: [a, b, c]", "modes: [b, c]", "modes: [x, a]", "modes: [x, z]"},
	{"listeners: [{name: a, weight: 1}, {name: b, weight: 2}]", "listeners: [{name: b}]", "listeners: [{name: a, weight: 1}]"},
	{"backend: {disk: d, tags: {a: a, b: b}}", "backend: {bucket: b, tags: {b: b}}", "backend: {disk: d}"},
}

func generateConfiguration(random *rand.Rand) string {
	fields := []string{"tier: t"}
	for _, alternatives := range appliedAlternatives {
		if index := random.IntN(len(alternatives) + 1); index < len(alternatives) {
			fields = append(fields, alternatives[index])
		}
	}
	// The API server sends less metadata if the applier owns some of it.
	metadata := []string{"", "metadata: {labels: {a: b}}, "}[random.IntN(2)]
	return "{" + metadata + "spec: {" + strings.Join(fields, ", ") + "}}"
}

func TestServeHTTP_ApplyIsIndependentOfOtherManagersVersions(t *testing.T) {
	renames := []conversion.Rule{
		conversion.RenameField("spec.ports", "spec.listeners"), conversion.RenameField("spec.ports[*].id", "spec.listeners[*].name"),
	}
	converter := assert.Must(conversion.New(newDefinition(t, "v2", appliedHub),
		conversion.Spoke{Definition: newDefinition(t, "v1", appliedSpoke), Rules: renames},
		conversion.Spoke{Definition: newDefinition(t, "v3", appliedHub)}))(t)
	for _, test := range []struct{ storageVersion, applierVersion string }{{"v1", "v2"}, {"v2", "v2"}, {"v3", "v3"}} {
		t.Run("stored as "+test.storageVersion, func(t *testing.T) {
			def := installMeter(t, converter, test.storageVersion)
			newClient := func(version, name string) versionClient {
				return newVersionClient(t, def, version, name)
			}
			// All managers of the reference object use one version, so the API server applies to it without conversion.
			mixed, reference := newClient(test.applierVersion, "mixed"), newClient(test.applierVersion, "reference")
			assert.NoError(t, newClient("v1", "mixed").applyObject("other", `spec: {other: o}`))
			assert.NoError(t, reference.applyObject("other", `spec: {other: o}`))
			for _, client := range []versionClient{mixed, reference} {
				assert.NoError(t, client.applyObject("applier", `spec: {shell: sh}`))
			}
			random := rand.New(rand.NewPCG(1, 2))
			var previous string
			for range 40 {
				configuration := generateConfiguration(random)
				assert.NoError(t, mixed.applyObject("applier", configuration))
				assert.NoError(t, reference.applyObject("applier", configuration))
				actual, expected := mixed.getObject(), reference.getObject()
				assert.Equal(t, actual.Object["spec"], expected.Object["spec"])
				assert.Equal(t, actual.GetAnnotations(), nil)
				if t.Failed() {
					t.Fatalf("applied %s\nafter %s", configuration, previous)
				}
				previous = configuration
			}

			for _, metadata := range []string{"", "metadata: {labels: {a: b}}, "} {
				const format = `{%sspec: {tier: t, comment: %s}}`
				assert.NoError(t, mixed.applyObject("applier", fmt.Sprintf(format, metadata, "a")))
				assert.ErrorContains(t, mixed.applyObject("applier", fmt.Sprintf(format, metadata, "long")), "spec.comment", "Too long")
			}
		})
	}
}

func TestServeHTTP_MarkersCannotBypassValidation(t *testing.T) {
	converter := newMeterConverter(t)
	for _, storageVersion := range []string{"v1", "v2"} {
		t.Run("stored as "+storageVersion, func(t *testing.T) {
			def := installMeter(t, converter, storageVersion)
			spoke := newVersionClient(t, def, "v1", "test")
			hub := newVersionClient(t, def, "v2", "test")
			spoke.createObject(`spec: {}`)
			object := spoke.getObject()
			object.SetUID("")
			object.SetAnnotations(map[string]string{
				"conversion.crdreflect.io/a": "",
				conversion.Annotation: fmt.Sprintf(`{"format":1,"resourceVersion":%q,"values":[`+
					`{"version":"v2","path":"spec.tier","marker":"a","value":"gold"},`+
					`{"version":"v2","path":"spec.retries","marker":"b","value":1}]}`, object.GetResourceVersion()),
			})
			assert.Must(spoke.resource.Update(t.Context(), object, metav1.UpdateOptions{}))(t)
			assertContent(t, hub.getObject(), `spec: {tier: basic, retries: 3}`)
			assert.Equal(t, hub.getObject().GetAnnotations(), nil)
		})
	}
}

func TestServeHTTP_ApplyAcrossThreeVersions(t *testing.T) {
	def := installMeter(t, newMeterConverter(t), "v2")
	for name, labels := range map[string]string{"plain": "", "labeled": "metadata: {labels: {a: b}}, "} {
		newClient := func(version string) versionClient {
			return newVersionClient(t, def, version, name)
		}
		alpha, spoke, hub := newClient("v1alpha1"), newClient("v1"), newClient("v2")
		assert.NoError(t, alpha.applyObject("alpha", `spec: {debug: true}`))
		assert.NoError(t, spoke.applyObject("old", `{`+labels+`spec: {host: h, legacy: l, ports: [{id: a, note: x}]}}`))
		assert.NoError(t, hub.applyObject("new", `{`+labels+`spec: {comment: c, retries: 1, tls: {issuer: i}}}`))

		assert.NoError(t, spoke.applyObject("old", `{`+labels+`spec: {host: h, ports: [{id: a, note: x}]}}`))
		assert.NoError(t, hub.applyObject("new", `{`+labels+`spec: {tls: {issuer: i}}}`))
		assertContent(t, spoke.getObject(), `spec: {host: h, tls: {}, ports: [{id: a, note: x}]}`)
		assertContent(t, hub.getObject(), `spec: {tier: basic, retries: 3, endpoint: {host: h}, tls: {issuer: i}, listeners: [{name: a}]}`)

		// The applier changes its version, and so gives up the field that only v1 has.
		assert.NoError(t, hub.applyObject("old", `{`+labels+`spec: {endpoint: {host: h}, listeners: [{name: a}]}}`))
		assertContent(t, spoke.getObject(), `spec: {host: h, tls: {}, ports: [{id: a}]}`)
		assertContent(t, alpha.getObject(), `spec: {address: h, debug: true, listeners: [{name: a}]}`)
	}
}

// Between two spokes the removed values are preserved as the hub's, although no manager uses the hub.
func TestServeHTTP_ApplyRemovesFieldThatOtherSpokeLacks(t *testing.T) {
	def := installMeter(t, newMeterConverter(t), "v2")
	for name, labels := range map[string]string{"plain": "", "labeled": "metadata: {labels: {a: b}}, "} {
		alpha := newVersionClient(t, def, "v1alpha1", name)
		spoke := newVersionClient(t, def, "v1", name)
		assert.NoError(t, alpha.applyObject("alpha", `spec: {debug: true}`))
		assert.NoError(t, spoke.applyObject("old", `{`+labels+`spec: {host: h, limit: 1, ports: [{id: a, number: 1}, {id: b, number: 2}]}}`))
		assert.NoError(t, spoke.applyObject("old", `{`+labels+`spec: {host: h, ports: [{id: a}, {id: b, number: 2}]}}`))
		assertContent(t, spoke.getObject(), `spec: {host: h, ports: [{id: a}, {id: b, number: 2}]}`)
		assertContent(t, alpha.getObject(), `spec: {address: h, debug: true, listeners: [{name: a}, {name: b}]}`)
	}
}
