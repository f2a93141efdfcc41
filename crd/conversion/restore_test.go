package conversion_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd/conversion"
)

// repeatItem joins count copies of format, in which %[1]d is the index.
func repeatItem(format string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func TestConvertObject_DiscardsOnlyViolatingItemValues(t *testing.T) {
	const list = `type: array, maxItems: 200, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]`
	converter := newConverter(t,
		`ranges: {`+list+`, items: {type: object, required: [id], properties: {id: {type: integer}, low: {type: integer}}}}`,
		`{zone: {type: string}, ranges: {`+list+`, items: {type: object, required: [id],
  x-kubernetes-validations: [{rule: "!has(self.high) || self.low <= self.high"}],
  properties: {id: {type: integer}, low: {type: integer}, high: {type: integer}, note: {type: string}}}}}`)
	hub := newObject(t, "v2", `{zone: z, ranges: [`+repeatItem("{id: %d, low: 1, high: 5, note: a}", 100)+`]}`)
	edited := replaceContent(t, convertObject(t, converter, hub, "v1"), `ranges: [`+repeatItem("{id: %d, low: 6}", 100)+`]`)
	assertContent(t, convertObject(t, converter, edited, "v2"), `{zone: z, ranges: [`+repeatItem("{id: %d, low: 6, note: a}", 100)+`]}`)
}

func TestConvertObject_KeepsInterdependentValuesBesideViolation(t *testing.T) {
	converter := newConverter(t, `s: {type: object, properties: {low: {type: integer}}}`, `s:
  type: object
  x-kubernetes-validations:
  - rule: "!has(self.high) || self.low <= self.high"
  - rule: "!has(self.limit) || self.low <= self.limit"
  - rule: "has(self.cert) == has(self.key)"
  properties: {low: {type: integer}, high: {type: integer}, limit: {type: integer}, cert: {type: string}, key: {type: string}}`)
	spoke := convertObject(t, converter, newObject(t, "v2", `s: {low: 1, high: 5, limit: 7, cert: c, key: k}`), "v1")
	for edited, expected := range map[string]string{
		`s: {low: 6}`: `s: {low: 6, limit: 7, cert: c, key: k}`,
		`s: {low: 8}`: `s: {low: 8, cert: c, key: k}`,
	} {
		assertContent(t, convertObject(t, converter, replaceContent(t, spoke, edited), "v2"), expected)
	}
}

// With optionalOldSelf the API server's validator evaluates a transition rule as if the object were being created.
func TestConvertObject_IgnoresCreationRules(t *testing.T) {
	converter := newConverter(t, `s: {type: object, properties: {name: {type: string}}}`, `s:
  type: object
  x-kubernetes-validations: [{rule: "oldSelf.hasValue() || !has(self.result)", optionalOldSelf: true}]
  properties:
    name: {type: string}
    result: {type: string}
    phase: {type: string, x-kubernetes-validations: [{rule: "oldSelf.hasValue() || self == 'New'", optionalOldSelf: true}]}`)
	hub := newObject(t, "v2", `s: {name: a, phase: Done, result: r}`)
	assertContent(t, convertObject(t, converter, convertObject(t, converter, hub, "v1"), "v2"), `s: {name: a, phase: Done, result: r}`)
}

// A Go client omits a struct with omitzero whose fields all have their zero value.
func TestConvertObject_RestoresValuesInOmittedZeroStruct(t *testing.T) {
	converter := newMeterConverter(t)
	hub := newObject(t, "v2", `spec: {tier: basic, retries: 3, limit: 1, tls: {enabled: false, issuer: i}}`)
	spoke := convertObject(t, converter, hub, "v1")
	assertContent(t, convertObject(t, converter, replaceContent(t, spoke, `spec: {limit: 1}`), "v2"),
		`spec: {tier: basic, retries: 3, limit: 1, tls: {issuer: i}}`)
}

func TestConvertObject_RestoresValueConvertedToOmittedZero(t *testing.T) {
	for nullable, expected := range map[string]string{"false": `mode: Auto`, "true": `{}`} {
		converter := newConverter(t, `enabled: {type: boolean, nullable: `+nullable+`}`, `mode: {type: string}`,
			conversion.ConvertField("enabled", "mode",
				func(enabled bool) (string, error) {
					return map[bool]string{true: "Always", false: "Never"}[enabled], nil
				},
				func(mode string) (bool, error) { return mode == "Always", nil }))
		spoke := convertObject(t, converter, newObject(t, "v2", `mode: Auto`), "v1")
		assertContent(t, spoke, `enabled: false`)
		// omitempty leaves out false, but not a pointer to false.
		written := replaceContent(t, spoke, `{}`)
		assertContent(t, convertObject(t, converter, written, "v2"), expected)

		// With a resourceVersion the conversion is for an admission webhook, or else for an applier of the hub.
		written.SetResourceVersion("1")
		assertContent(t, reviewObjects(t, converter, "v2", written)[0], expected)
		written.SetManagedFields([]metav1.ManagedFieldsEntry{{Operation: metav1.ManagedFieldsOperationApply, APIVersion: "example.com/v2"}})
		assertContent(t, reviewObjects(t, converter, "v2", written)[0], `{}`)
	}
}

func TestConvertObject_RecognizesItemReformattedByGoClient(t *testing.T) {
	const properties = `timeout: {type: string, default: 60s}, start: {type: string, format: date-time},
  limits: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}}, size: {x-kubernetes-int-or-string: true}`
	converter := newConverter(t, `steps: {type: array, items: {type: object, properties: {`+properties+`}}}`,
		`steps: {type: array, items: {type: object, properties: {note: {type: string}, `+properties+`}}}`)
	for original, written := range map[string]string{
		`timeout: 90s`: `timeout: 1m30s`,
		`timeout: 60s`: `timeout: 1m0s, size: "0"`,
		`timeout: 1s, start: "2026-01-02T03:04:05.5+01:00"`:       `timeout: 1s, start: "2026-01-02T02:04:05Z"`,
		`timeout: 1s, limits: {cpu: "0.5", memory: 1024Mi, x: 2}`: `timeout: 1s, limits: {cpu: 500m, memory: 1Gi, x: "2"}`,
		`timeout: 1s, size: "1e999999999"`:                        `timeout: 1s, size: "1e999999999"`,
	} {
		spoke := convertObject(t, converter, newObject(t, "v2", `steps: [{note: a, `+original+`}]`), "v1")
		rewritten := replaceContent(t, spoke, `steps: [{`+written+`}]`)
		assertContent(t, convertObject(t, converter, rewritten, "v2"), `steps: [{note: a, `+written+`}]`)
		assertContent(t, convertObject(t, converter, replaceContent(t, spoke, `steps: [{timeout: 2s}]`), "v2"), `steps: [{timeout: 2s}]`)
	}
}
