package conversion_test

import (
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestNew_ReportsEveryMissingRule(t *testing.T) {
	_, err := conversion.New(
		newDefinition(t, "v2", `spec: {type: object, required: [tier, size], properties: {
  tier: {type: boolean}, size: {type: integer}, hostname: {type: string}, ratio: {type: integer}}}`),
		conversion.Spoke{
			Definition: newDefinition(t, "v1", `spec: {type: object, properties: {
  host: {type: string}, size: {type: integer}, ratio: {type: number}}}`),
			Rules: []conversion.Rule{conversion.RemoveField("spec.ratoi")},
		})
	assert.ErrorContains(t, err,
		`spoke v1: RemoveField("spec.ratoi"): v1 has no convertible field "spec.ratoi"; did you mean "spec.ratio"?`,
		`spec.host has no counterpart in v2; add conversion.RenameField("spec.host", "spec.hostname")`,
		`spec.ratio has type number, but spec.ratio in v2 has type integer; add conversion.ConvertField("spec.ratio", "spec.ratio"`,
		`conversion.AddField("spec.size", value)`, `conversion.AddField("spec.tier", value)`)
	assert.Equal(t, strings.Count(err.Error(), "\n"), 4)
}

func TestNew_RejectsInvalidRules(t *testing.T) {
	const properties = `{a: {type: string}, b: {type: string}, list: {type: array, items: {type: object, properties: {c: {type: string}}}}}`
	keepList := func(list []any) ([]any, error) { return list, nil }
	for expected, rules := range map[string][]conversion.Rule{
		"zero Rule":                     {{}},
		"both apply to a":               {conversion.RemoveField("a"), conversion.RenameField("a", "b")},
		"cannot move into or out of":    {conversion.RenameField("list[*].c", "a")},
		"must end in a field name":      {conversion.RemoveField("list[*]")},
		"value 1 is invalid in v2":      {conversion.AddField("a", 1)},
		"unsupported type":              {conversion.AddField("a", func() {})},
		"must not be nil":               {conversion.ConvertField[string, string]("a", "a", nil, nil)},
		"Go type float64 cannot hold a": {conversion.ConvertField("a", "a", toMillicores, toCores)},
		"no convertible field":          {conversion.RemoveField("metadata")},
		"has no effect, because list":   {conversion.ConvertField("list", "list", keepList, keepList), conversion.RemoveField("list[*].c")},
	} {
		t.Run(expected, func(t *testing.T) {
			spoke := conversion.Spoke{Definition: newDefinition(t, "v1", properties), Rules: rules}
			_, err := conversion.New(newDefinition(t, "v2", properties), spoke)
			assert.ErrorContains(t, err, expected)
		})
	}
}

func TestNew_RequiresSiblingOfMovedField(t *testing.T) {
	hub := newDefinition(t, "v2", `endpoint: {type: object, required: [host, port],
  properties: {host: {type: string}, port: {type: integer}}}`)
	spoke := conversion.Spoke{
		Definition: newDefinition(t, "v1", `host: {type: string}`),
		Rules:      []conversion.Rule{conversion.RenameField("host", "endpoint.host")},
	}
	_, err := conversion.New(hub, spoke)
	assert.ErrorContains(t, err, `AddField("endpoint.port", value)`)

	spoke.Rules = append(spoke.Rules, conversion.AddField("endpoint.port", 80))
	converter := assert.Must(conversion.New(hub, spoke))(t)
	assertContent(t, convertObject(t, converter, newObject(t, "v1", `host: a`), "v2"), `endpoint: {host: a, port: 80}`)
	assertContent(t, convertObject(t, converter, newObject(t, "v1", `{}`), "v2"), `{}`)
}

func TestNew_RejectsInvalidDefinitions(t *testing.T) {
	hub := newDefinition(t, "v2", `{}`)
	otherKind := newDefinition(t, "v1", `{}`)
	otherKind.Spec.Names.Kind = "Gauge"
	merged := newDefinition(t, "v1", `{}`)
	merged.Spec.Versions = append(merged.Spec.Versions, hub.Spec.Versions...)
	_, err := conversion.New(hub, conversion.Spoke{}, conversion.Spoke{Definition: hub},
		conversion.Spoke{Definition: otherKind}, conversion.Spoke{Definition: merged})
	assert.ErrorContains(t, err, "spokes[0].Definition: the CRD is nil", "v2 is given twice", "Gauge.example.com", "has 2 versions")
	_, err = conversion.New(nil)
	assert.ErrorContains(t, err, "hub: the CRD is nil")
}
