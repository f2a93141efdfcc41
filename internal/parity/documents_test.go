package parity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/santhosh-tekuri/jsonschema/v6"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testkind"
	"github.com/crdreflect/crdreflect/openapi"
	"github.com/crdreflect/crdreflect/schema"
)

func TestOpenAPI_PassesKinOpenAPIValidation(t *testing.T) {
	sets := map[string][]*apiextensionsv1.CustomResourceDefinition{"gadget": {testkind.NewGadgetCRD("v1")}}
	for _, a := range apis {
		sets[a.name], _ = a.deriveCRDs(t, schema.Options{})
	}
	for name, defs := range sets {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v3 := assert.Must(json.Marshal(assert.Must(openapi.V3(openapi.Options{}, defs...))(t)))(t)
			assert.NoError(t, assert.Must(openapi3.NewLoader().LoadFromData(v3))(t).Validate(t.Context()))

			var v2 openapi2.T
			assert.NoError(t, json.Unmarshal(assert.Must(json.Marshal(assert.Must(openapi.V2(openapi.Options{}, defs...))(t)))(t), &v2))
			assert.NoError(t, assert.Must(openapi2conv.ToV3(&v2))(t).Validate(t.Context()))
		})
	}
}

func compileJSONSchema(t *testing.T, def *apiextensionsv1.CustomResourceDefinition) *jsonschema.Schema {
	t.Helper()
	data := assert.Must(json.Marshal(assert.Must(openapi.JSONSchema(def, ""))(t)))(t)
	compiler := jsonschema.NewCompiler()
	assert.NoError(t, compiler.AddResource("kind.json", assert.Must(jsonschema.UnmarshalJSON(bytes.NewReader(data)))(t)))
	return assert.Must(compiler.Compile("kind.json"))(t)
}

func TestJSONSchema_CompilesForRealAPIs(t *testing.T) {
	for _, a := range apis {
		defs, _ := a.deriveCRDs(t, schema.Options{})
		for _, def := range defs {
			assert.ErrorContains(t, compileJSONSchema(t, def).Validate(map[string]any{"kind": "Other"}), "apiVersion", def.Spec.Names.Kind)
		}
	}
}

func TestJSONSchema_AgreesWithCrdtest(t *testing.T) {
	def := testkind.NewGadgetCRD("v1")
	validator, checker := compileJSONSchema(t, def), crdtest.New(t, def)
	checkAgreement := func(text string, isValid bool) {
		result, err := checker.Create(t, text), validator.Validate(assert.ParseYAML[any](t, text))
		if accepted := len(result.Errors)+len(result.Pruned) == 0; accepted != isValid || (err == nil) != isValid {
			t.Errorf(
				"%s: isValid is %t; crdtest has %v and prunes %v; the validator has %v",
				text,
				isValid,
				result.Errors,
				result.Pruned,
				err,
			)
		}
	}
	const head = "apiVersion: example.com/v1\nkind: Gadget\n"
	for isValid, fields := range map[bool][]string{
		true: {
			"", "replicas: 0", "mode: 'a:b'", "ratio: 1", "ratio: null", "timeout: 1h30m", "timeout: null", "limit: null",
			"limit: {max: 1, surge: null}",
			"limit: {max: 1, surge: 25%}", "ports: [80, http]", "tags: [a, b]", "zones: {a: {max: 1}}", "extra: {a: [1, {b: null}]}",
			"manifest: {apiVersion: v1, kind: Secret, data: {}}", "template: {metadata: {labels: {a: b}, creationTimestamp: null}}",
			"template: {spec: {containers: [{name: a, ports: [{containerPort: 80}], resources: {limits: {cpu: 1, memory: 2Gi}}}]}}",
		},
		false: {
			"typo: 1", "replicas: -1", "replicas: 1.5", "mode: MERGE", "ratio: 0", "timeout: 3d", "limit: {}",
			"limit: {max: 1, other: 1}", "limit: {max: 5000000000}",
			"ports: [true]", "ports: [null]", "ports: [5000000000]", "tags: [a, a]", "zones: {a: 1}", "extra: []", "manifest: {data: {}}",
			"template: {spec: {containers: [{}]}}", "template: {spec: {containers: [{name: a, resources: {limits: {cpu: much}}}]}}",
		},
	} {
		for _, field := range fields {
			checkAgreement(fmt.Sprintf("%smetadata: {name: a}\nspec: {image: a, %s}", head, field), isValid)
		}
	}
	checkAgreement(head+"metadata: {name: a, labels: {a: b}, creationTimestamp: null}\nspec: {image: a}", true)
	checkAgreement(head+"metadata: {name: a, lables: {a: b}}\nspec: {image: a}", false)
	checkAgreement(head+"metadata: {name: a}", false)
	checkAgreement("apiVersion: example.com/v2\nkind: Gadget\nmetadata: {name: a}\nspec: {image: a}", false)
}
