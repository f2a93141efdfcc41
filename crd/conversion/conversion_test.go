package conversion_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestConvertObject_RoundTrips(t *testing.T) {
	converter := newMeterConverter(t)
	for _, test := range []struct {
		name, from, input, expected string
		hasAnnotation               bool
	}{
		{"absent stays absent", "v1", `{}`, `{}`, false},
		{"added value and default", "v1", `spec: {}`, `spec: {tier: basic, retries: 3}`, false},
		{
			"renames and moves", "v1",
			`spec: {host: a, ports: [{id: p, number: 1}], zones: {z: {size: 2}}}`,
			`spec: {tier: basic, retries: 3, endpoint: {host: a}, listeners: [{name: p, number: 1}], zones: {z: {replicas: 2}}}`, false,
		},
		{"exact function", "v1", `status: {cores: 1.5}`, `status: {millicores: 1500}`, false},
		{"rounding function", "v1", `status: {cores: 0.12345}`, `status: {millicores: 123}`, true},
		{"failing function", "v1", `status: {cores: 2000000000.5}`, `status: {}`, true},
		{"removed field", "v1", `spec: {legacy: "<a\u2028\">"}`, `spec: {tier: basic, retries: 3}`, true},
		{"default needs no annotation", "v2", `spec: {tier: basic, retries: 3}`, `spec: {}`, false},
		{"hub-only fields", "v2", `spec: {tier: premium, retries: 0, tls: {issuer: i}}`, `spec: {tls: {}}`, true},
		{"empty parent of a moved field", "v2", `spec: {tier: basic, retries: 3, endpoint: {}}`, `spec: {}`, true},
		{"out of range", "v2", `spec: {tier: basic, retries: 3, limit: 9223372036854775807}`, `spec: {}`, true},
		{"in range", "v2", `spec: {tier: basic, retries: 3, limit: 7}`, `spec: {limit: 7}`, false},
		{
			"item outside the enum", "v2",
			`spec: {tier: basic, retries: 3, modes: [admin, read, admin, write]}`, `spec: {modes: [read, write]}`, true,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			input := newObject(t, test.from, test.input)
			converted := convertObject(t, converter, input, map[string]string{"v1": "v2", "v2": "v1"}[test.from])
			assertContent(t, converted, test.expected)
			assert.Equal(t, getAnnotation(converted) != "", test.hasAnnotation)
			assert.Equal(t, input, newObject(t, test.from, test.input))
			assert.Equal(t, convertObject(t, converter, converted, test.from), input)
		})
	}
}

func TestConvertObject_RestoresAfterEdits(t *testing.T) {
	converter := newMeterConverter(t)
	const filled = "tier: basic, retries: 3, "
	for _, test := range []struct{ name, from, input, edited, expected string }{
		{"changed value wins", "v1", `status: {cores: 0.12345}`, `status: {millicores: 200}`, `status: {cores: 0.2}`},
		{"removed value stays removed", "v1", `status: {cores: 0.12345}`, `status: {phase: Up}`, `status: {}`},
		{"other edits keep the value", "v1", `status: {cores: 0.12345}`, `status: {millicores: 123, phase: Up}`, `status: {cores: 0.12345}`},
		{"omitted value is set", "v2", `spec: {` + filled + `limit: 5000000000}`, `spec: {limit: 0}`, `spec: {` + filled + `limit: 0}`},
		{"removed parent", "v2", `spec: {` + filled + `tls: {enabled: true, issuer: i}}`, `spec: {}`, `spec: {` + filled + `}`},
		{"omitted empty struct", "v2", `spec: {` + filled + `tls: {issuer: i}}`, `spec: {}`, `spec: {` + filled + `tls: {issuer: i}}`},
		{"omitted empty list", "v2", `spec: {` + filled + `modes: [admin]}`, `spec: {}`, `spec: {` + filled + `modes: [admin]}`},
		{"omitted empty status", "v2", `status: {phase: Up}`, `{}`, `status: {phase: Up}`},
		{"removed status", "v2", `status: {phase: Up, millicores: 1}`, `{}`, `{}`},
		{
			"map list by renamed key", "v2",
			`spec: {` + filled + `listeners: [{name: a, weight: 1}, {name: b, weight: 2}, {name: c, weight: 3}]}`,
			`spec: {ports: [{id: c, number: 9}, {id: d}, {id: a}]}`,
			`spec: {` + filled + `listeners: [{name: c, number: 9, weight: 3}, {name: d}, {name: a, weight: 1}]}`,
		},
		{
			"map by key", "v2", `spec: {` + filled + `zones: {a: {spot: true}, b: {spot: true}}}`,
			`spec: {zones: {b: {size: 1}, c: {}}}`, `spec: {` + filled + `zones: {b: {replicas: 1, spot: true}, c: {}}}`,
		},
		{
			"atomic list by content, despite defaults", "v2",
			`spec: {` + filled + `steps: [{run: a, timeout: 1}, {run: b, timeout: 2}]}`,
			`spec: {steps: [{run: c}, {run: a, shell: sh}]}`, `spec: {` + filled + `steps: [{run: c}, {run: a, timeout: 1}]}`,
		},
		{
			"equal items by order", "v2", `spec: {` + filled + `steps: [{run: a, timeout: 1}, {run: a, timeout: 2}]}`,
			`spec: {steps: [{run: b}, {run: a}, {run: a}]}`, `spec: {` + filled + `steps: [{run: b}, {run: a, timeout: 1}, {run: a, timeout: 2}]}`,
		},
		{
			"one of two equal items removed", "v2", `spec: {` + filled + `steps: [{run: a, timeout: 1}, {run: a, timeout: 2}]}`,
			`spec: {steps: [{run: a}]}`, `spec: {` + filled + `steps: [{run: a}]}`,
		},
		{"hidden item", "v2", `spec: {` + filled + `modes: [read, admin]}`, `spec: {modes: []}`, `spec: {` + filled + `modes: [admin]}`},
		{"removed list with a hidden item", "v2", `spec: {` + filled + `modes: [read, admin]}`, `spec: {}`, `spec: {` + filled + `}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			converted := convertObject(t, converter, newObject(t, test.from, test.input), map[string]string{"v1": "v2", "v2": "v1"}[test.from])
			assertContent(t, convertObject(t, converter, replaceContent(t, converted, test.edited), test.from), test.expected)
		})
	}
}

func TestConvertObject_KeepsValuesOfSeveralVersions(t *testing.T) {
	converter := newMeterConverter(t)
	original := newObject(t, "v1", `{spec: {host: a, legacy: l, ports: [{id: p, number: 1, note: x}]}, status: {cores: 0.12345}}`)
	alpha := convertObject(t, converter, original, "v1alpha1")
	assertContent(t, alpha, `spec: {address: a, listeners: [{name: p}]}`)
	assert.Equal(t, convertObject(t, converter, alpha, "v1"), original)

	const edited = `spec: {address: b, debug: true, listeners: [{name: q}, {name: p, alias: z}]}`
	spoke := convertObject(t, converter, replaceContent(t, alpha, edited), "v1")
	assertContent(t, spoke, `{spec: {host: b, legacy: l, ports: [{id: q}, {id: p, number: 1, note: x}]}, status: {cores: 0.12345}}`)
	assertContent(t, convertObject(t, converter, spoke, "v1alpha1"), edited)
}

func TestConvertObject_ForgetsItemRemovedInThirdVersion(t *testing.T) {
	converter := newMeterConverter(t)
	alpha := convertObject(t, converter, newObject(t, "v1", `spec: {ports: [{id: p, note: x}]}`), "v1alpha1")
	hub := convertObject(t, converter, replaceContent(t, alpha, `spec: {}`), "v2")
	assert.Equal(t, getAnnotation(hub), "")
}

func TestConvertObject_HandlesStructuralDifferences(t *testing.T) {
	for _, test := range []struct {
		name, spoke, hub string
		rules            []conversion.Rule
		input, expected  string
	}{
		{
			name:  "move into a parent that both versions have",
			spoke: `{a: {type: object, properties: {x: {type: string}}}, b: {type: object, properties: {z: {type: string}}}}`,
			hub:   `{a: {type: object}, b: {type: object, properties: {x: {type: string}, z: {type: string}}}}`,
			rules: []conversion.Rule{conversion.RenameField("a.x", "b.x")},
			input: `a: {x: v}`, expected: `{a: {}, b: {x: v}}`,
		},
		{
			name:  "swapped names",
			spoke: `{a: {type: string}, b: {type: integer}}`, hub: `{a: {type: integer}, b: {type: string}}`,
			rules: []conversion.Rule{conversion.RenameField("a", "b"), conversion.RenameField("b", "a")},
			input: `{a: v, b: 1}`, expected: `{a: 1, b: v}`,
		},
		{
			name:  "scalar moved into an object of its name",
			spoke: `{a: {type: string}}`, hub: `{a: {type: object, properties: {name: {type: string}}}}`,
			rules: []conversion.Rule{conversion.RenameField("a", "a.name")},
			input: `a: v`, expected: `a: {name: v}`,
		},
		{
			name:  "null in a field that is no longer nullable",
			spoke: `{a: {type: string, nullable: true}, b: {type: object, nullable: true}}`, hub: `{a: {type: string}, b: {type: object}}`,
			input: `{a: null, b: null}`, expected: `{}`,
		},
		{
			name:  "optional field that becomes required",
			spoke: `{s: {type: object, properties: {a: {type: string}}}}`,
			hub:   `{s: {type: object, required: [a], properties: {a: {type: string}}}}`,
			rules: []conversion.Rule{conversion.AddField("s.a", "v")},
			input: `s: {}`, expected: `s: {a: v}`,
		},
		{
			name:  "duplicates in a list that becomes a set with a limit",
			spoke: `{a: {type: array, items: {type: string}}}`,
			hub:   `{a: {type: array, maxItems: 2, x-kubernetes-list-type: set, items: {type: string}}}`,
			input: `a: [p, p, q, r]`, expected: `a: [p, q]`,
		},
		{
			name:  "map keys that the hub cannot decode",
			spoke: `{a: {type: object, additionalProperties: {type: string}}}`,
			hub: `{a: {type: object, maxProperties: 9, additionalProperties: {type: string},
                   x-kubernetes-validations: [{rule: "self.all(k, k.startsWith('1'))"}]}}`,
			input: `a: {"1": p, other: q}`, expected: `a: {"1": p}`,
		},
		{
			name:  "unknown field that the hub declares",
			spoke: `{a: {type: object, x-kubernetes-preserve-unknown-fields: true}}`,
			hub:   `{a: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {size: {type: integer}}}}`,
			input: `a: {size: large, other: [1]}`, expected: `a: {other: [1]}`,
		},
		{
			name: "required spoke fields get zero values",
			spoke: `s: {type: object, required: [a, b, c], properties: {a: {type: string}, b: {type: integer},
                   c: {type: object, required: [d], properties: {d: {type: boolean}}}}}`,
			hub:   `s: {type: object, properties: {a: {type: string}}}`,
			rules: []conversion.Rule{conversion.RemoveField("s.b"), conversion.RemoveField("s.c")},
			input: `s: {a: "", b: 0, c: {d: false}}`, expected: `s: {a: ""}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			converter := newConverter(t, test.spoke, test.hub, test.rules...)
			input := newObject(t, "v1", test.input)
			converted := convertObject(t, converter, input, "v2")
			assertContent(t, converted, test.expected)
			assert.Equal(t, convertObject(t, converter, converted, "v1"), input)
		})
	}
}

func TestConvertObject_DistinguishesImplicitValuesFromEdits(t *testing.T) {
	converter := newConverter(t,
		`s: {type: object, required: [b], properties: {a: {type: integer, maximum: 9, default: 1}, b: {type: integer, maximum: 9}}}`,
		`s: {type: object, required: [b], properties: {a: {type: integer}, b: {type: integer}}}`)
	spoke := convertObject(t, converter, newObject(t, "v2", `s: {a: 50, b: 60}`), "v1")
	// The server adds the default of a, and a Go client the zero value of b.
	assertContent(t, convertObject(t, converter, replaceContent(t, spoke, `s: {a: 1, b: 0}`), "v2"), `s: {a: 50, b: 60}`)
	assertContent(t, convertObject(t, converter, replaceContent(t, spoke, `s: {a: 2, b: 3}`), "v2"), `s: {a: 2, b: 3}`)
}

func TestConvertObject_RejectsUnknownKindOrVersion(t *testing.T) {
	converter := newMeterConverter(t)
	_, err := converter.ConvertObject(newObject(t, "v1", `{}`), "v9")
	assert.ErrorContains(t, err, `"v9"`, "v2, v1, v1alpha1")
	_, err = converter.ConvertObject(newObject(t, "v8", `{}`), "v1")
	assert.ErrorContains(t, err, `"example.com/v8"`)
	other := newObject(t, "v1", `{}`)
	other.SetKind("Gauge")
	_, err = converter.ConvertObject(other, "v2")
	assert.ErrorContains(t, err, `kind is "Gauge", expected "Meter"`)
	_, err = converter.ConvertObject(nil, "v2")
	assert.ErrorContains(t, err, "obj is nil")
}

func TestConvertObject_FillsRequiredSpokeFields(t *testing.T) {
	converter := newConverter(t,
		`s: {type: object, required: [a, b, c], properties: {a: {type: string}, b: {type: integer}, c: {type: integer, minimum: 1}}}`,
		`s: {type: object, properties: {a: {type: string}}}`, conversion.RemoveField("s.b"), conversion.RemoveField("s.c"))
	hub := newObject(t, "v2", `s: {}`)
	spoke := convertObject(t, converter, hub, "v1")
	assertContent(t, spoke, `s: {a: "", b: 0}`)
	assert.Equal(t, convertObject(t, converter, spoke, "v2"), hub)
}

func TestConvertField_RecoversFromPanic(t *testing.T) {
	converter := newConverter(t, `a: {type: string}`, `a: {type: integer}`, conversion.ConvertField("a", "a",
		func(string) (int, error) { panic("bug") }, func(int) (string, error) { return "", nil }))
	input := newObject(t, "v1", `a: v`)
	_, err := converter.ConvertObject(input, "v2")
	assert.ErrorContains(t, err, "a: ConvertField function panicked: bug")
	converted := reviewObjects(t, converter, "v2", input)[0]
	assertContent(t, converted, `{}`)
	assert.Equal(t, reviewObjects(t, converter, "v1", converted)[0], input)
}

func TestConvertObject_DropsValuesOfRemovedPointer(t *testing.T) {
	converter := newConverter(t, `tls: {type: object, nullable: true}`,
		`tls: {type: object, nullable: true, properties: {issuer: {type: string}}}`)
	spoke := convertObject(t, converter, newObject(t, "v2", `tls: {issuer: i}`), "v1")
	assertContent(t, convertObject(t, converter, replaceContent(t, spoke, `{}`), "v2"), `{}`)
}

func TestConvertObject_RestoresNullGroupOfDefaultedField(t *testing.T) {
	converter := newConverter(t, `host: {type: string, default: localhost}`,
		`endpoint: {type: object, nullable: true, properties: {host: {type: string}}}`, conversion.RenameField("host", "endpoint.host"))
	hub := newObject(t, "v2", `endpoint: null`)
	spoke := convertObject(t, converter, hub, "v1")
	assertContent(t, spoke, `host: localhost`)
	assert.Equal(t, convertObject(t, converter, spoke, "v2"), hub)
	assertContent(t, convertObject(t, converter, replaceContent(t, spoke, `host: h`), "v2"), `endpoint: {host: h}`)
}
