package conversion_test

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// format1 is stored in clusters. Every later release must read it.
const format1 = `{"format":1,"values":[` +
	`{"version":"v2","path":"spec.endpoint.path","unpaired":true,"value":"/p"},` +
	`{"version":"v2","path":"spec.endpoint","value":{}},` +
	`{"version":"v2","path":"spec.listeners[*].weight","items":["\"a\""],"unpaired":true,"value":5},` +
	`{"version":"v2","path":"spec.modes[*]","items":["index:0"],"hidden":true,"value":"admin"},` +
	`{"version":"v2","path":"spec.steps[*].shell","items":["sha256:653a15c7b55227be29be2b11"]},` +
	`{"version":"v2","path":"spec.steps[*].timeout","items":["sha256:653a15c7b55227be29be2b11"],"unpaired":true,"value":9},` +
	`{"version":"v2","path":"spec.zones[*].spot","items":["z"],"unpaired":true,"value":true}]}`

const format1Content = `spec: {ports: [{id: a}], modes: [read], steps: [{run: a}], zones: {z: {}}}`

func annotateObject(object *unstructured.Unstructured, text string) *unstructured.Unstructured {
	object.SetAnnotations(map[string]string{conversion.Annotation: text})
	return object
}

func TestAnnotation_Format1(t *testing.T) {
	converter := newMeterConverter(t)
	hub := newObject(t, "v2", `spec: {tier: basic, retries: 3, endpoint: {path: /p}, listeners: [{name: a, weight: 5}],
  modes: [admin, read], steps: [{run: a, timeout: 9}], zones: {z: {spot: true}}}`)
	assert.Equal(t, convertObject(t, converter, annotateObject(newObject(t, "v1", format1Content), format1), "v2"), hub)
	assert.Equal(t, getAnnotation(convertObject(t, converter, hub, "v1")), format1)
}

func TestAnnotation_Format1Compressed(t *testing.T) {
	const compressed = `{"format":1,"gzip":"H4sIAAAAAAACA6tWSssvyk0sUbIy1FEqS8wpTS1WsoquVipLLSrOzM9TslIq` +
		`M1LSUSpILMkAsosLUpP1SjJTi5SgioFiBUWpuZmluUq1sbUAV2KxYU0AAAA="}`
	converted := convertObject(t, newMeterConverter(t), annotateObject(newObject(t, "v1", `spec: {}`), compressed), "v2")
	assertContent(t, converted, `spec: {tier: premium, retries: 3}`)
}

func TestAnnotation_CannotBypassValidation(t *testing.T) {
	converter := newMeterConverter(t)
	formatEntry := func(fields string) string { return `{"format":1,"values":[{"version":"v2",` + fields + `}]}` }
	for name, text := range map[string]string{
		"not JSON":         `{`,
		"unknown format":   `{"format":2,"values":[{"version":"v2","path":"spec.comment","value":"a"}]}`,
		"invalid gzip":     `{"format":1,"gzip":"AAAA"}`,
		"missing marker":   formatEntry(`"path":"spec.tier","marker":"a","value":"premium"`),
		"null entry":       `{"format":1,"values":[null]}`,
		"wrong type":       formatEntry(`"path":"spec.comment","value":1`),
		"null":             formatEntry(`"path":"spec.comment","value":null`),
		"outside the enum": formatEntry(`"path":"spec.tier","value":"gold"`),
		"below minimum":    formatEntry(`"path":"spec.retries","value":-1`),
		"overflow":         formatEntry(`"path":"spec.retries","value":1e999`),
		"beyond int64":     formatEntry(`"path":"spec.retries","value":9223372036854775808`),
		"absent required":  formatEntry(`"path":"spec.tier"`),
		"visible field":    formatEntry(`"path":"spec.limit","value":2`),
		"metadata":         formatEntry(`"path":"metadata","unpaired":true,"value":{"name":"other"}`),
		"unpaired":         formatEntry(`"path":"spec.limit","unpaired":true,"value":2`),
		"invalid unpaired": formatEntry(`"path":"spec.tls","unpaired":true,"value":{"enabled":1}`),
		"whole object":     formatEntry(`"path":"spec","value":{"tier":1}`),
		"duplicate key":    formatEntry(`"path":"spec.listeners[*]","items":["index:0"],"hidden":true,"value":{"name":"a"}`),
		"current version":  `{"format":1,"values":[{"version":"v1","path":"spec.legacy","value":"a"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			input := annotateObject(newObject(t, "v1", `spec: {limit: 1, ports: [{id: a}]}`), text)
			expected := newObject(t, "v2", `spec: {tier: basic, retries: 3, limit: 1, listeners: [{name: a}]}`)
			assert.Equal(t, reviewObjects(t, converter, "v2", input)[0], expected)
		})
	}
}

// The first entry makes the converter restore undeclared fields. With its name key, the second also matches such a field.
func TestAnnotation_NameCannotBypassValidation(t *testing.T) {
	converter := newConverter(t, `s: {type: object, properties: {host: {type: string}}}`, `s:
  type: object
  properties:
    count: {type: integer}
    endpoint: {type: object, required: [host], properties: {host: {type: string}}}
    endpoints: {type: integer}`, conversion.RenameField("s.host", "s.endpoint.host"))
	for _, path := range []string{"s.count", "s.endpoints", "s.endpointx"} {
		for index := range len(path) {
			text := fmt.Sprintf(`{"format":1,"values":[{"version":"v2","path":"x","unpaired":true},`+
				`{"version":"v2","path":%q,"name":%q,"unpaired":true,"value":"many"}]}`, path, path[index:])
			input := annotateObject(newObject(t, "v1", `s: {}`), text)
			assertContent(t, convertAndPrune(t, converter, converter, input, "v2"), `s: {}`)
		}
	}
}

func TestAnnotation_HashCannotOverrideVisibleScalar(t *testing.T) {
	hash := sha256.Sum256([]byte("1"))
	for _, fields := range []string{`"path":"spec.limit","value":2`, `"path":"spec.limit"`, `"path":"status.millicores","value":2`} {
		text := fmt.Sprintf(`{"format":1,"values":[{"version":"v2","converted":"sha256:%x",%s}]}`, hash[:12], fields)
		input := annotateObject(newObject(t, "v1", `{spec: {limit: 1}, status: {cores: 1}}`), text)
		assertContent(t, convertObject(t, newMeterConverter(t), input, "v2"),
			`{spec: {tier: basic, retries: 3, limit: 1}, status: {millicores: 1000}}`)
	}
}

// The API server does not prune the hub's undeclared fields between two spokes.
func TestAnnotation_UndeclaredHubFieldRespectsRulesOfSpoke(t *testing.T) {
	const schema = `s: {type: object, properties: {low: {type: integer}}}`
	converter := assert.Must(conversion.New(newDefinition(t, "v2", schema),
		conversion.Spoke{Definition: newDefinition(t, "v1", schema)},
		conversion.Spoke{Rules: []conversion.Rule{conversion.RemoveField("s.high")}, Definition: newDefinition(t, "v3", `s:
  type: object
  x-kubernetes-validations: [{rule: "!has(self.high) || self.low <= self.high"}]
  properties: {low: {type: integer}, high: {type: integer}}`)}))(t)
	for high, expected := range map[int]string{1: `s: {low: 5}`, 9: `s: {low: 5, high: 9}`} {
		for content, fields := range map[string]string{
			`s: {low: 5}`: fmt.Sprintf(`"path":"s.high","value":%d`, high),
			`{}`:          fmt.Sprintf(`"path":"s","value":{"low":5,"high":%d}`, high),
		} {
			input := annotateObject(newObject(t, "v1", content), `{"format":1,"values":[{"version":"v2","unpaired":true,`+fields+`}]}`)
			assertContent(t, convertObject(t, converter, input, "v3"), expected)
		}
	}
}

func TestAnnotation_RespectsRulesOfEnclosingObject(t *testing.T) {
	converter := newConverter(t, `s: {type: object, properties: {low: {type: integer}}}`, `s:
  type: object
  x-kubernetes-validations: [{rule: "!has(self.high) || self.low <= self.high"}]
  properties: {low: {type: integer}, high: {type: integer}, other: {type: string}}`)
	spoke := convertObject(t, converter, newObject(t, "v2", `s: {low: 1, high: 5, other: a}`), "v1")
	assertContent(t, convertObject(t, converter, replaceContent(t, spoke, `s: {low: 4}`), "v2"), `s: {low: 4, high: 5, other: a}`)
	assertContent(t, convertObject(t, converter, replaceContent(t, spoke, `s: {low: 6}`), "v2"), `s: {low: 6, other: a}`)
}

func TestAnnotation_CannotCreateInvalidEmptyValue(t *testing.T) {
	const properties = `{list: {type: array, minItems: 1, items: {type: TYPE}},
  s: {type: object, required: [a], properties: {a: {type: TYPE}}}}`
	converter := newConverter(t,
		strings.ReplaceAll(properties, "TYPE", "integer, maximum: 9"), strings.ReplaceAll(properties, "TYPE", "integer"))
	const text = `{"format":1,"values":[{"version":"v2","path":"list","value":[]},{"version":"v2","path":"s","value":{}}]}`
	assertContent(t, convertObject(t, converter, annotateObject(newObject(t, "v1", `{}`), text), "v2"), `{}`)
}

func TestAnnotation_CannotMakeObjectUnlistable(t *testing.T) {
	converter := newConverter(t, `{}`, `{
  free: {x-kubernetes-preserve-unknown-fields: true},
  embedded: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}`)
	for _, fields := range []string{
		`"path":"free","value":` + strings.Repeat("[", 9996) + strings.Repeat("]", 9996),
		`"path":"embedded","value":{"apiVersion":"v1","kind":"Pod","metadata":{"labels":1}}`,
	} {
		input := annotateObject(newObject(t, "v1", `{}`), `{"format":1,"values":[{"version":"v2",`+fields+`}]}`)
		assertContent(t, convertObject(t, converter, input, "v2"), `{}`)
	}
}

func TestAnnotation_CannotAddMetadataToEmbeddedResource(t *testing.T) {
	const schema = `embedded: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true%s}`
	for _, properties := range []string{"", ", properties: {metadata: {type: object, x-kubernetes-preserve-unknown-fields: true}}"} {
		converter := newConverter(t, fmt.Sprintf(schema, properties), fmt.Sprintf(schema, properties))
		for _, fields := range []string{`"path":"embedded.metadata","value":{"labels":1}`, `"path":"embedded.metadata.labels","value":1`} {
			for _, content := range []string{`embedded: {apiVersion: v1, kind: Pod}`, `embedded: {apiVersion: v1, kind: Pod, metadata: {}}`} {
				input := annotateObject(newObject(t, "v1", content), `{"format":1,"values":[{"version":"v2","unpaired":true,`+fields+`}]}`)
				assertContent(t, convertObject(t, converter, input, "v2"), content)
			}
		}
	}
}

func TestAnnotation_CannotAddElementsToEmbeddedMetadata(t *testing.T) {
	const schema = `embedded:
  type: object
  x-kubernetes-embedded-resource: true
  properties:
    metadata:
      type: object
      properties:
        labels: {type: object, additionalProperties: {type: string}}
        ownerReferences: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}`
	const content = `embedded: {apiVersion: v1, kind: Pod, metadata: {labels: {}, ownerReferences: []}}`
	for _, fields := range []string{
		`"path":"embedded.metadata.labels[*]","items":["invalid key"],"value":"a"`,
		`"path":"embedded.metadata.ownerReferences[*]","items":["index:0"],"value":{"uid":1}`,
	} {
		input := annotateObject(newObject(t, "v1", content), `{"format":1,"values":[{"version":"v2","hidden":true,`+fields+`}]}`)
		assertContent(t, convertObject(t, newConverter(t, schema, schema), input, "v2"), content)
	}
}

func TestAnnotation_KeepsUnknownVersionAndOtherAnnotations(t *testing.T) {
	input := newObject(t, "v1", `{}`)
	input.SetAnnotations(map[string]string{
		conversion.Annotation: `{"format":1,"values":[{"version":"v3","path":"a","value":1}]}`,
		"other":               "a",
	})
	assert.Equal(t, convertObject(t, newMeterConverter(t), input, "v2").GetAnnotations(), input.GetAnnotations())
}

func TestAnnotation_DroppedByClient(t *testing.T) {
	converter := newMeterConverter(t)
	spoke := convertObject(t, converter, newObject(t, "v2", `spec: {tier: premium, retries: 1, comment: a, limit: 2}`), "v1")
	spoke.SetAnnotations(nil)
	assertContent(t, convertObject(t, converter, spoke, "v2"), `spec: {tier: basic, retries: 3, limit: 2}`)
}

// generateText returns size bytes that hardly compress.
func generateText(size int) string {
	random := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	return base64.StdEncoding.EncodeToString(random)[:size]
}

func TestAnnotation_CompressesLargeValues(t *testing.T) {
	converter := newMeterConverter(t)
	hub := newObject(t, "v2", `spec: {tier: premium, retries: 3, comment: `+strings.Repeat("a", 1<<20)+`}`)
	spoke := convertObject(t, converter, hub, "v1")
	assert.NoError(t, apivalidation.ValidateAnnotationsSize(spoke.GetAnnotations()))
	assert.Equal(t, reflect.DeepEqual(convertObject(t, converter, spoke, "v2"), hub), true)

	// Without its padding, the annotation exceeds the compression ratio.
	annotateObject(spoke, strings.TrimSpace(getAnnotation(spoke)))
	assertContent(t, convertObject(t, converter, spoke, "v2"), `spec: {tier: basic, retries: 3}`)
}

func TestAnnotation_ExceedsSizeLimit(t *testing.T) {
	converter := newMeterConverter(t)
	hub := newObject(t, "v2", `spec: {tier: premium, retries: 3, comment: "`+generateText(200<<10)+`"}`)
	assert.Equal(t, convertObject(t, converter, convertObject(t, converter, hub, "v1"), "v2"), hub)

	hub.SetAnnotations(map[string]string{"other": strings.Repeat("b", 100<<10)})
	_, err := converter.ConvertObject(hub, "v1")
	assert.Equal(t, errors.Is(err, conversion.ErrAnnotationTooLarge), true)
	assert.ErrorContains(t, err, "spec.comment")
	spoke := reviewObjects(t, converter, "v1", hub)[0]
	assert.Equal(t, getAnnotation(spoke),
		`{"format":1,"dropped":1,"values":[{"version":"v2","path":"spec","value":{}},`+
			`{"version":"v2","path":"spec.tier","unpaired":true,"value":"premium"}]}`)
	assert.Equal(t, conversion.CountDroppedValues(spoke), 1)
	assert.Equal(t, conversion.CountDroppedValues(hub), 0)

	for freeSize := 0; freeSize < 160; freeSize += 5 {
		hub := newObject(t, "v2", `spec: {tier: premium, comment: a}`)
		hub.SetAnnotations(map[string]string{"k": strings.Repeat("b", apivalidation.TotalAnnotationSizeLimitB-1-freeSize)})
		assert.NoError(t, apivalidation.ValidateAnnotationsSize(reviewObjects(t, converter, "v1", hub)[0].GetAnnotations()))
	}
}

func selectRandom(random *rand.Rand, choices ...string) string {
	return choices[random.IntN(len(choices))]
}

// generateEntry returns an entry with arbitrary keys, for a field that a version of newMeterConverter may declare.
func generateEntry(random *rand.Rand) string {
	path := selectRandom(random, strings.Fields(`x kind metadata.name spec spec. spec.x spec.tier spec.limit spec.debug spec.legacy
		spec.host spec.endpoint spec.endpoint.host spec.endpoint.x spec.listeners spec.listeners[*] spec.listeners[*].name
		spec.listeners[*].alias spec.ports[*] spec.ports[*].id spec.zones[*] spec.zones[*].size spec.modes[*] status status.cores`)...)
	members := []string{
		fmt.Sprintf(`"version":%q,"path":%q`, selectRandom(random, "v1", "v2", "v1alpha1"), path),
		fmt.Sprintf(`"name":%q`, selectRandom(random, "", path, path[random.IntN(len(path)):])),
		`"value":` + selectRandom(random, `1.0`, `-1`, `1e999`, `"a"`, `null`, `{}`, `[]`, `{"name":"a","x":1,"alias":1}`,
			`[{"name":"a","id":1}]`, `{"tier":"basic","debug":1,"ports":1}`),
	}
	if strings.Contains(path, "[*]") {
		members = append(members, fmt.Sprintf(`"items":[%q]`, selectRandom(random, "z", `"a"`, "index:0")))
	}
	for _, key := range []string{"unpaired", "copied", "deferred", "hidden"} {
		members = append(members, fmt.Sprintf(`%q:%t`, key, random.IntN(3) > 0))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestAnnotation_GeneratedEntriesKeepObjectValid(t *testing.T) {
	converter := newMeterConverter(t)
	for _, def := range converter.ListDefinitions() {
		validator := assert.Must(crd.NewValidator(def, ""))(t)
		for version, content := range map[string]string{
			"v1": format1Content, "v1alpha1": `spec: {listeners: [{name: a}]}`, "v2": `spec: {tier: basic, listeners: [{name: a}]}`,
		} {
			random := rand.New(rand.NewPCG(1, 2))
			for range 200 {
				text := fmt.Sprintf(`{"format":1,"values":[%s,%s,%s]}`, generateEntry(random), generateEntry(random), generateEntry(random))
				converted := reviewObjects(t, converter, def.Spec.Versions[0].Name, annotateObject(newObject(t, version, content), text))[0]
				if errs := validator.ValidateStored(t.Context(), converted).Errors; len(errs) > 0 {
					t.Fatalf("%s with the annotation %s is invalid in %s: %v", version, text, converted.GetAPIVersion(), errs)
				}
			}
		}
	}
}

func FuzzAnnotation(f *testing.F) {
	converter := newMeterConverter(f)
	validator := assert.Must(crd.NewValidator(converter.ListDefinitions()[0], ""))(f)
	f.Add(format1)
	f.Add(`{"format":1,"values":[{"version":"v2","path":"spec.listeners[*]","items":["index:-1"],"hidden":true,"value":{"name":"b","x":1}}]}`)
	f.Add(`{"format":1,"values":[{"version":"v2","path":"spec.zones[*]","items":["z"],"hidden":true},{"version":"v1alpha1","path":"spec"}]}`)
	f.Add(`{"format":1,"values":[{"version":"v2","path":"spec.tls","unpaired":true,"copied":true,"value":{"x":["\\\\"]}},` +
		`{"version":"v2","path":"spec.steps[*].x","items":["a"],"unpaired":true,"deferred":true,"converted":"a","value":1}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		converted := reviewObjects(t, converter, "v2", annotateObject(newObject(t, "v1", format1Content), text))[0]
		result := validator.ValidateStored(t.Context(), converted)
		if len(result.Errors) > 0 {
			t.Fatalf("%v has errors %v", converted, result.Errors)
		}
	})
}
