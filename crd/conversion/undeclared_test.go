package conversion_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// releaseSchema has every kind of object to which a release can add a field, at <new>.
// spec.own and the field own of list items stand for fields that only this version has.
const releaseSchema = `
spec:
  type: object
  properties: {<new>
    same: {type: object, properties: {<new> a: {type: string},
      items: {type: array, items: {type: object, properties: {<new> a: {type: string}}}}}},
    <own>: {type: object, properties: {<new> a: {type: string}}},
    <own>Group: {type: object, properties: {<new> moved: {type: string}}},
    converted: {type: object, properties: {<new> a: {type: string}}},
    zones: {type: object, additionalProperties: {type: object, properties: {<new> a: {type: string}}}},
    steps: {type: array, items: {type: object, properties: {<new> a: {type: string}, <own>: {type: string}}}},
    ports: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a],
      items: {type: object, required: [a], properties: {<new> a: {type: string}}}}}
status: {type: object, properties: {<new> a: {type: string}}}`

// releaseContent is an object of releaseSchema with a value in every field.
const releaseContent = `{status: {<new> a: a}, spec: {<new> same: {<new> a: a, items: [{<new> a: a}, {a: b}]}, <own>: {<new> a: a},
  <own>Group: {<new> moved: m}, converted: {<new> a: a}, zones: {z: {<new> a: a}},
  steps: [{<new> a: a, <own>: o}, {a: b, <own>: p}], ports: [{a: a}, {<new> a: b}]}}`

// release names the field that each version has gained since the first release, if any.
type release struct {
	spokeField, hubField string
}

func (r release) getFieldName(version string) string {
	return map[string]string{"v1": r.spokeField, "v2": r.hubField}[version]
}

// expandTemplate puts the version's new field, with the YAML content, at each <new> in template.
func (r release) expandTemplate(template, version, content string) string {
	var member string
	if name := r.getFieldName(version); name != "" {
		member = name + ": " + content + ","
	}
	return strings.NewReplacer("<new>", member, "<own>", version).Replace(template)
}

func (r release) newObject(t *testing.T, version string) *unstructured.Unstructured {
	return newObject(t, version, r.expandTemplate(releaseContent, version, "{b: [c]}"))
}

func (r release) newConverter(t *testing.T) *conversion.Converter {
	type converted struct {
		A string `json:"a,omitempty"`
	}
	copyValue := func(input converted) (converted, error) { return input, nil }
	rules := []conversion.Rule{
		conversion.RemoveField("spec.v1"), conversion.RemoveField("spec.steps[*].v1"),
		conversion.RenameField("spec.v1Group.moved", "spec.v2Group.moved"),
		conversion.ConvertField("spec.converted", "spec.converted", copyValue, copyValue),
	}
	if r.spokeField != "" {
		rules = append(rules, conversion.RemoveField("spec.v1Group."+r.spokeField))
		parents := []string{"spec", "spec.same", "spec.same.items[*]", "spec.zones[*]", "spec.steps[*]", "spec.ports[*]", "status"}
		for _, parent := range parents {
			if r.hubField == "" {
				rules = append(rules, conversion.RemoveField(parent+"."+r.spokeField))
			} else {
				rules = append(rules, conversion.RenameField(parent+"."+r.spokeField, parent+"."+r.hubField))
			}
		}
	}
	const schema = `{type: object, properties: {b: {type: array, items: {type: string}}}}`
	return newConverter(t, r.expandTemplate(releaseSchema, "v1", schema), r.expandTemplate(releaseSchema, "v2", schema), rules...)
}

// convertAndPrune returns what the API server makes of the result of replica, if it has the CRD of installed.
func convertAndPrune(
	t *testing.T, replica, installed *conversion.Converter, object *unstructured.Unstructured, version string,
) *unstructured.Unstructured {
	t.Helper()
	def := assert.Must(crd.Merge(crd.MergeOptions{
		StorageVersion: version,
		Webhook:        &apiextensionsv1.WebhookConversion{ClientConfig: &apiextensionsv1.WebhookClientConfig{URL: new("https://localhost")}},
	}, installed.ListDefinitions()...))(t)
	return assert.Must(crd.NewValidator(def, version))(t).PruneAndDefault(reviewObjects(t, replica, version, object)[0]).Object
}

func TestServeHTTP_KeepsFieldsOfNewerRelease(t *testing.T) {
	for _, test := range []struct {
		previous, current release
		// unknownTargets are the versions in which the previous release cannot tell where the field belongs.
		unknownTargets []string
	}{
		{current: release{spokeField: "x"}},
		{current: release{hubField: "x"}},
		{current: release{"x", "x"}},
		{current: release{"x", "z"}, unknownTargets: []string{"v1", "v2"}},
		{release{spokeField: "x"}, release{"x", "x"}, []string{"v2"}},
		{release{hubField: "x"}, release{"x", "x"}, []string{"v1"}},
		{release{hubField: "x"}, release{"z", "x"}, []string{"v1", "v2"}},
	} {
		replicas := map[string]*conversion.Converter{"old": test.previous.newConverter(t), "new": test.current.newConverter(t)}
		for _, order := range [][2]string{{"old", "old"}, {"old", "new"}, {"new", "old"}} {
			for source, target := range map[string]string{"v1": "v2", "v2": "v1"} {
				t.Run(fmt.Sprint(test.previous, test.current, order, source), func(t *testing.T) {
					original := test.current.newObject(t, source)
					converted := convertAndPrune(t, replicas[order[0]], replicas["new"], original, target)
					returned := convertAndPrune(t, replicas[order[1]], replicas["new"], converted, source)
					if order[0] == "new" && slices.Contains(test.unknownTargets, source) {
						// The old replica preserves the value as the other version's, until a new one converts it.
						returned = convertObject(t, replicas["new"], convertObject(t, replicas["new"], returned, target), source)
					}
					assertContent(t, returned, test.current.expandTemplate(releaseContent, source, "{b: [c]}"))
				})
			}
		}
	}
}

func TestServeHTTP_KeepsEditOfNewerField(t *testing.T) {
	current := release{"x", "x"}.newConverter(t)
	for _, previous := range []release{{}, {spokeField: "x"}, {hubField: "x"}} {
		old := previous.newConverter(t)
		for source, target := range map[string]string{"v1": "v2", "v2": "v1"} {
			converted := convertAndPrune(t, old, current, newObject(t, source, `spec: {x: {b: [c]}}`), target)
			for _, replica := range []*conversion.Converter{old, current} {
				edited := replaceContent(t, converted, `spec: {x: {b: [d]}}`)
				assertContent(t, convertAndPrune(t, replica, current, edited, source), `spec: {x: {b: [d]}}`)
			}
		}
	}
}

// The old replica gets the same request whether the API server has pruned the field or a client has removed it.
func TestServeHTTP_RestoresRemovedFieldOnlyIfUndeclared(t *testing.T) {
	old, current := release{}.newConverter(t), release{"x", "x"}.newConverter(t)
	original := newObject(t, "v2", `spec: {x: {b: [c]}}`)
	removed := replaceContent(t, convertAndPrune(t, old, current, original, "v1"), `spec: {}`)
	assert.Equal(t, removed, convertAndPrune(t, old, release{hubField: "x"}.newConverter(t), original, "v1"))
	assertContent(t, convertAndPrune(t, old, current, removed, "v2"), `spec: {x: {b: [c]}}`)
	assertContent(t, convertAndPrune(t, current, current, removed, "v2"), `spec: {}`)
}

func TestServeHTTP_DefersValueInsideUndeclaredField(t *testing.T) {
	const schema = `{legacy: {type: string}, added: {type: array, items: {type: object, properties: {a: {type: string}%s}}}}`
	old := newConverter(t, `legacy: {type: string}`, `legacy: {type: string}`)
	current := newConverter(t, fmt.Sprintf(schema, ""), fmt.Sprintf(schema, ", b: {type: string}"))
	object := newObject(t, "v2", `added: [{a: a, b: b}]`)
	for _, replica := range []*conversion.Converter{current, old, old, old} {
		object = convertAndPrune(t, replica, current, object, map[string]string{"v1": "v2", "v2": "v1"}[object.GroupVersionKind().Version])
	}
	assertContent(t, object, `added: [{a: a}]`)
	assert.Equal(t, getAnnotation(object), `{"format":1,"values":[`+
		`{"version":"v1","path":"added","unpaired":true,"copied":true,"value":[{"a":"a"}]},`+
		`{"version":"v2","path":"added[*].b","items":["sha256:681523631e0f5d3904d881dd"],"unpaired":true,"deferred":true,"value":"b"}]}`)
	restored := convertObject(t, current, convertObject(t, current, object, "v1"), "v2")
	assert.Equal(t, restored, newObject(t, "v2", `added: [{a: a, b: b}]`))
}

func TestServeHTTP_KeepsNewerFieldWithDotInName(t *testing.T) {
	converter := release{}.newConverter(t)
	original := newObject(t, "v2", `{a.b: 1, spec: {"c[*]": 2}}`)
	spoke := convertAndPrune(t, converter, converter, original, "v1")
	assert.Contains(t, getAnnotation(spoke), `{"version":"v2","path":"a.b","name":"a.b","unpaired":true,"copied":true,"value":1}`)
	assert.Equal(t, convertObject(t, converter, spoke, "v2"), original)
}

// Looking up the copy again for each entry would take quadratic time.
func TestConvertObject_UsesFirstEntryOfRemovedCopy(t *testing.T) {
	converter := newConverter(t, `x: {type: string}`, `{}`, conversion.RemoveField("x"))
	input := annotateObject(newObject(t, "v1", `{}`), `{"format":1,"values":[`+
		`{"version":"v2","path":"x","unpaired":true,"copied":true,"value":"a"},{"version":"v2","path":"x","unpaired":true,"value":"b"}]}`)
	assertContent(t, convertObject(t, converter, input, "v2"), `{}`)
}

func TestServeHTTP_KeepsNewerFieldOfOmittedStruct(t *testing.T) {
	old, current := release{}.newConverter(t), release{hubField: "x"}.newConverter(t)
	const content = `spec: {same: {x: {b: [c]}}}`
	spoke := convertAndPrune(t, old, current, newObject(t, "v2", content), "v1")
	for _, replica := range []*conversion.Converter{old, current} {
		assertContent(t, convertAndPrune(t, replica, current, replaceContent(t, spoke, `{}`), "v2"), content)
	}
}

func TestServeHTTP_RecognizesItemWithNewerDefault(t *testing.T) {
	const schema = `steps: {type: array, items: {type: object, properties: {run: {type: string}, %s}}}`
	hubSchema := fmt.Sprintf(schema, "timeout: {type: integer}")
	old := newConverter(t, fmt.Sprintf(schema, ""), hubSchema)
	current := newConverter(t, fmt.Sprintf(schema, "shell: {type: string, default: sh}"), hubSchema,
		conversion.RemoveField("steps[*].shell"))
	for _, replica := range []*conversion.Converter{old, current} {
		spoke := convertAndPrune(t, replica, current, newObject(t, "v2", `steps: [{run: a, timeout: 1}]`), "v1")
		assertContent(t, spoke, `steps: [{run: a, shell: sh}]`)
		assertContent(t, convertAndPrune(t, old, current, spoke, "v2"), `steps: [{run: a, timeout: 1}]`)
	}
}

func TestServeHTTP_KeepsNewerFieldOfConvertedObject(t *testing.T) {
	newRelease := func(names ...string) *conversion.Converter {
		schema := `s: {type: object, properties: {` + strings.Join(names, ": {type: string}, ") + `: {type: string}}}`
		copyValue := func(input map[string]string) (map[string]string, error) { return input, nil }
		return newConverter(t, schema, schema, conversion.ConvertField("s", "s", copyValue, copyValue))
	}
	old, current := newRelease("a"), newRelease("a", "x")
	spoke := convertAndPrune(t, old, current, newObject(t, "v2", `s: {a: a, x: x}`), "v1")
	assert.Equal(t, getAnnotation(spoke),
		`{"format":1,"values":[{"version":"v2","path":"s","converted":"sha256:681523631e0f5d3904d881dd","value":{"a":"a","x":"x"}}]}`)
	for _, replica := range []*conversion.Converter{old, current} {
		assertContent(t, convertAndPrune(t, replica, current, spoke, "v2"), `s: {a: a, x: x}`)
		assertContent(t, convertAndPrune(t, replica, current, replaceContent(t, spoke, `s: {a: b}`), "v2"), `s: {a: b}`)
	}
}

func TestServeHTTP_ShowsPreservedValueOnceStorageVersionHasField(t *testing.T) {
	previous, current := release{hubField: "x"}.newConverter(t), release{"z", "x"}.newConverter(t)
	stored := convertObject(t, previous, newObject(t, "v2", `spec: {x: {b: [c]}}`), "v1")
	hub := convertObject(t, current, stored, "v2")
	assertContent(t, hub, `spec: {x: {b: [c]}}`)
	assert.Equal(t, convertObject(t, current, hub, "v1"), newObject(t, "v1", `spec: {z: {b: [c]}}`))
}

func TestServeHTTP_KeepsNewerFieldsThroughThirdVersion(t *testing.T) {
	newRelease := func(property string, rules ...conversion.Rule) *conversion.Converter {
		const schema = `steps: {type: array, items: {type: object, properties: {run: {type: string}, %s}}}`
		return assert.Must(conversion.New(newDefinition(t, "v2", fmt.Sprintf(schema, strings.ReplaceAll(property, "x", "h"))),
			conversion.Spoke{Definition: newDefinition(t, "v1", fmt.Sprintf(schema, property)), Rules: rules},
			conversion.Spoke{Definition: newDefinition(t, "v3", fmt.Sprintf(schema, ""))}))(t)
	}
	replicas := []*conversion.Converter{newRelease(""), newRelease("x: {type: string}", conversion.RemoveField("steps[*].x"))}
	for content, versions := range map[string][]string{
		`steps: [{run: a, x: x}, {run: b}]`: {"v1", "v3", "v2", "v3", "v1"},
		`steps: [{run: a, h: h}, {run: b}]`: {"v2", "v1", "v3", "v1", "v2"},
	} {
		// Each bit selects the replica of one conversion.
		for selection := range 16 {
			object := newObject(t, versions[0], content)
			for i, version := range versions[1:] {
				object = convertAndPrune(t, replicas[selection>>i&1], replicas[1], object, version)
			}
			assertContent(t, object, content)
		}
	}
}

// For a mutating admission webhook of another version, the API server converts the object there and back, and stores the result.
func TestServeHTTP_KeepsNewerFieldsThroughAdmission(t *testing.T) {
	old := release{}.newConverter(t)
	added := release{hubField: "x"}
	current := added.newConverter(t)
	hub := added.newObject(t, "v2")
	for _, written := range []*unstructured.Unstructured{hub, convertObject(t, current, hub, "v1")} {
		version := written.GroupVersionKind().Version
		for _, order := range [][2]*conversion.Converter{{old, old}, {old, current}, {current, old}} {
			admitted := written.DeepCopy()
			admitted.SetResourceVersion("1")
			admitted = convertAndPrune(t, order[0], current, admitted, map[string]string{"v1": "v2", "v2": "v1"}[version])
			admitted = convertAndPrune(t, order[1], current, admitted, version)
			assertContent(t, convertObject(t, current, admitted, "v2"), added.expandTemplate(releaseContent, "v2", "{b: [c]}"))
		}
	}
}

// An old replica gets the same request for a value that only a newer schema accepts as for an edited annotation.
func TestServeHTTP_DiscardsValueThatOnlyNewerSchemaAccepts(t *testing.T) {
	const schema = `mode: {type: string, enum: [a, b]}`
	old, current := newConverter(t, schema, schema), newConverter(t, schema, `mode: {type: string, enum: [a, b, c]}`)
	spoke := convertObject(t, current, newObject(t, "v2", `mode: c`), "v1")
	assertContent(t, convertObject(t, old, spoke, "v2"), `{}`)
}

// routeByVersion sends conversions to v1 to one replica, and those to v2 to another.
func routeByVersion(toSpoke, toHub http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // The replica rejects a truncated body.
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(`"desiredAPIVersion":"example.com/v1"`)) {
			toSpoke.ServeHTTP(w, r)
		} else {
			toHub.ServeHTTP(w, r)
		}
	})
}

func TestServeHTTP_KeepsFieldsDuringRollingUpdate(t *testing.T) {
	old, current := release{}.newConverter(t), release{hubField: "x"}.newConverter(t)
	handlers := map[string]http.Handler{"old": old, "old to spoke": routeByVersion(old, current), "old to hub": routeByVersion(current, old)}
	for _, storageVersion := range []string{"v1", "v2"} {
		for name, handler := range handlers {
			t.Run(name+", stored as "+storageVersion, func(t *testing.T) {
				def := installWithWebhook(t, current, storageVersion, handler)
				spoke, hub := newVersionClient(t, def, "v1", "test"), newVersionClient(t, def, "v2", "test")
				const format = `{spec: {%s same: {a: a}, v2: {x: {b: [e]}}, ports: [{a: a, x: {b: [d]}}]}, status: {x: {b: [s]}}}`
				withField := fmt.Sprintf(format, "x: {b: [c]},")
				assert.NoError(t, spoke.applyObject("old", `spec: {same: {a: a}}`))
				assert.NoError(t, hub.applyObject("new", withField))
				hub.updateObject(withField, "status")
				for range 2 {
					assert.NoError(t, hub.applyObject("new", withField))
					if err := spoke.applyObject("old", `spec: {same: {a: a}}`); name == "old to spoke" {
						// The old replica must copy the field that the new one has restored, in case v1 has it too.
						assert.ErrorContains(t, err, "field not declared in schema")
					} else {
						assert.NoError(t, err)
					}
					assert.Must(spoke.resource.Update(t.Context(), spoke.getObject(), metav1.UpdateOptions{}))(t)
					assertContent(t, hub.getObject(), withField)
				}
				assert.ErrorContains(t, hub.applyObject("other", `spec: {same: {a: b}}`), `"old"`, `"new"`)
				assert.NoError(t, hub.applyObject("new", fmt.Sprintf(format, "")))
				assertContent(t, hub.getObject(), fmt.Sprintf(format, ""))
			})
		}
	}
}

// The field manager rejects a converted object with an undeclared field, since the API server does not prune it first.
func TestServeHTTP_AppliesDespiteValuesOfRemovedField(t *testing.T) {
	previous, current := release{spokeField: "x"}, release{}.newConverter(t)
	def := installMeter(t, current, "v2")
	spoke, hub := newVersionClient(t, def, "v1", "test"), newVersionClient(t, def, "v2", "test")
	stored := convertObject(t, previous.newConverter(t), previous.newObject(t, "v1"), "v2")
	assert.Must(hub.resource.Create(t.Context(), stored, metav1.CreateOptions{}))(t)
	withManager := hub.getObject()
	withManager.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: "old", Operation: metav1.ManagedFieldsOperationApply, APIVersion: "example.com/v1", FieldsType: "FieldsV1",
		FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:v1":{"f:a":{}}}}`),
	}})
	assert.Must(hub.resource.Update(t.Context(), withManager, metav1.UpdateOptions{}))(t)
	for range 2 {
		assert.NoError(t, hub.applyObject("new", `spec: {v2: {a: a}}`))
	}
	assert.Equal(t, hub.getObject().GetAnnotations(), stored.GetAnnotations())
	assert.NoError(t, spoke.applyObject("old", `spec: {v1: {a: b}}`))
}
