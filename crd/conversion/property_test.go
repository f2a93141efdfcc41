package conversion_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// generator produces a hub schema, spokes that differ from it at random, and objects.
type generator struct {
	*rand.Rand
	rules []conversion.Rule
}

func (g *generator) generateHubSchema(depth int) apiextensionsv1.JSONSchemaProps {
	kindCount := 7
	if depth == 0 {
		kindCount = 2
	}
	switch g.IntN(kindCount) {
	case 0:
		return g.constrainSchema(apiextensionsv1.JSONSchemaProps{Type: "integer"})
	case 1:
		return g.constrainSchema(apiextensionsv1.JSONSchemaProps{Type: "string"})
	case 2:
		values := g.generateHubSchema(depth - 1)
		values.Default = nil
		return apiextensionsv1.JSONSchemaProps{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Schema: &values}}
	case 3:
		items := g.generateHubSchema(depth - 1)
		items.Default = nil
		return apiextensionsv1.JSONSchemaProps{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &items}}
	case 4:
		items := g.generateHubObject(depth - 1)
		items.Properties["key"] = apiextensionsv1.JSONSchemaProps{Type: "string"}
		items.Required = []string{"key"}
		return apiextensionsv1.JSONSchemaProps{
			Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &items}, XListType: new("map"), XListMapKeys: []string{"key"},
		}
	}
	return g.constrainSchema(g.generateHubObject(depth - 1))
}

func (g *generator) generateHubObject(depth int) apiextensionsv1.JSONSchemaProps {
	object := apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{}}
	for _, name := range []string{"a", "b", "c"}[:1+g.IntN(3)] {
		object.Properties[name] = g.generateHubSchema(depth)
	}
	return object
}

// constrainSchema replaces the bounds, default and nullability.
func (g *generator) constrainSchema(schema apiextensionsv1.JSONSchemaProps) apiextensionsv1.JSONSchemaProps {
	schema.Nullable = g.IntN(6) == 0
	schema.Default = nil
	if g.IntN(4) == 0 {
		defaults := map[string]string{"integer": strconv.Itoa(g.IntN(2)), "string": `"d"`, "object": `{}`, "array": `[]`}
		schema.Default = &apiextensionsv1.JSON{Raw: []byte(defaults[schema.Type])}
	}
	limit := []*int64{nil, nil, new(int64(2))}[g.IntN(3)]
	switch schema.Type {
	case "integer":
		schema.Maximum = []*float64{nil, new(2.0)}[g.IntN(2)]
	case "string":
		schema.MaxLength = limit
	case "array":
		schema.MaxItems = limit
	}
	return schema
}

// deriveSpokeSchema returns a variant of hub, and adds the rules for its descendants.
func (g *generator) deriveSpokeSchema(hub apiextensionsv1.JSONSchemaProps, spokePath, hubPath string) apiextensionsv1.JSONSchemaProps {
	spoke := *hub.DeepCopy()
	switch {
	case hub.Items != nil:
		items := g.deriveSpokeSchema(*hub.Items.Schema, spokePath+"[*]", hubPath+"[*]")
		spoke.Items.Schema = &items
		spoke.XListMapKeys = items.Required
		if g.IntN(4) == 0 {
			spoke.XListType = nil
			spoke.XListMapKeys = nil
		}
	case hub.AdditionalProperties != nil:
		spoke.AdditionalProperties.Schema = new(g.deriveSpokeSchema(*hub.AdditionalProperties.Schema, spokePath+"[*]", hubPath+"[*]"))
	case hub.Type == "object":
		spoke.Properties = map[string]apiextensionsv1.JSONSchemaProps{}
		for _, name := range slices.Sorted(maps.Keys(hub.Properties)) {
			g.deriveProperty(&spoke, hub.Properties[name], name, spokePath, hubPath+"."+name)
		}
		if g.IntN(3) == 0 {
			spoke.Properties["removed"] = g.generateHubSchema(1)
			g.rules = append(g.rules, conversion.RemoveField(spokePath+".removed"))
		}
	}
	return spoke
}

func (g *generator) deriveProperty(
	parent *apiextensionsv1.JSONSchemaProps, hub apiextensionsv1.JSONSchemaProps, name, parentPath, hubPath string,
) {
	choice := g.IntN(7)
	switch {
	case name == "key":
		name = []string{"key", "id"}[choice%2]
		parent.Required = []string{name}
		parent.Properties[name] = hub
		g.rules = append(g.rules, conversion.RenameField(parentPath+"."+name, hubPath))
	case choice == 0: // Only the hub has the field.
	case choice == 1:
		path := parentPath + ".group" + name + ".moved"
		moved := map[string]apiextensionsv1.JSONSchemaProps{"moved": g.deriveSpokeSchema(hub, path, hubPath)}
		parent.Properties["group"+name] = apiextensionsv1.JSONSchemaProps{Type: "object", Properties: moved}
		g.rules = append(g.rules, conversion.RenameField(path, hubPath))
	case choice == 2 && hub.Type == "integer":
		parent.Properties[name] = g.constrainSchema(apiextensionsv1.JSONSchemaProps{Type: "string"})
		formatHalf := func(number int) (string, error) { return strconv.Itoa(number / 2), nil }
		g.rules = append(g.rules, conversion.ConvertField(parentPath+"."+name, hubPath, strconv.Atoi, formatHalf))
	case choice <= 3:
		parent.Properties["old"+name] = g.constrainSchema(g.deriveSpokeSchema(hub, parentPath+".old"+name, hubPath))
		g.rules = append(g.rules, conversion.RenameField(parentPath+".old"+name, hubPath))
	default:
		parent.Properties[name] = g.deriveSpokeSchema(hub, parentPath+"."+name, hubPath)
	}
}

func (g *generator) generateConverter(t *testing.T) *conversion.Converter {
	newVersion := func(version string, spec apiextensionsv1.JSONSchemaProps) *apiextensionsv1.CustomResourceDefinition {
		return newDefinition(t, version, "spec: "+string(assert.Must(json.Marshal(spec))(t)))
	}
	hub := g.generateHubObject(3)
	var spokes []conversion.Spoke
	for _, version := range []string{"v1", "v2"} {
		g.rules = nil
		definition := newVersion(version, g.deriveSpokeSchema(hub, "spec", "spec"))
		spokes = append(spokes, conversion.Spoke{Definition: definition, Rules: g.rules})
	}
	return assert.Must(conversion.New(newVersion("v3", hub), spokes...))(t)
}

// generateValue returns a valid value that keeps some parts of previous, which may be nil.
func (g *generator) generateValue(schema *apiextensionsv1.JSONSchemaProps, previous any) any {
	switch {
	case previous != nil && g.IntN(2) == 0:
		return previous
	case schema.Nullable && g.IntN(4) == 0:
		return nil
	case schema.Type == "integer" && schema.Maximum != nil:
		return g.Int64N(3)
	case schema.Type == "integer":
		return g.Int64N(8)
	case schema.Type == "string" && schema.MaxLength != nil:
		return []string{"", "d", "1", "07"}[g.IntN(4)]
	case schema.Type == "string":
		return []string{"", "d", "5", "é\"<\n"}[g.IntN(4)]
	case schema.Type == "array":
		previousItems, _ := previous.([]any)
		return g.generateItems(schema, previousItems)
	}
	previousObject, _ := previous.(map[string]any)
	children := schema.Properties
	if values := schema.AdditionalProperties; values != nil {
		children = map[string]apiextensionsv1.JSONSchemaProps{"x": *values.Schema, "y.z": *values.Schema}
	}
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		if g.IntN(4) > 0 || slices.Contains(schema.Required, name) {
			object[name] = g.generateValue(new(children[name]), previousObject[name])
		}
	}
	return object
}

func (g *generator) generateItems(schema *apiextensionsv1.JSONSchemaProps, previous []any) []any {
	items := []any{}
	count := g.IntN(4)
	if schema.MaxItems != nil {
		count = min(count, int(*schema.MaxItems))
	}
	usedKeys := map[any]bool{}
	for range count {
		var previousItem any
		if len(previous) > 0 {
			previousItem = previous[g.IntN(len(previous))]
		}
		item := g.generateValue(schema.Items.Schema, previousItem)
		if len(schema.XListMapKeys) > 0 {
			key := item.(map[string]any)[schema.XListMapKeys[0]]
			if usedKeys[key] {
				continue
			}
			usedKeys[key] = true
		}
		items = append(items, item)
	}
	return items
}

// TestConvertObject_IsLosslessForGeneratedSchemas edits an object in one version after another. Each
// result must be valid, and must come back unchanged from every other version.
func TestConvertObject_IsLosslessForGeneratedSchemas(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
			converter := g.generateConverter(t)
			defs := converter.ListDefinitions()
			var validators []*crd.Validator
			for _, def := range defs {
				validators = append(validators, assert.Must(crd.NewValidator(def, ""))(t))
			}
			// readObject returns the object as the API server reads it from storage.
			readObject := func(object *unstructured.Unstructured, index int) *unstructured.Unstructured {
				result := validators[index].ValidateStored(t.Context(), convertObject(t, converter, object, defs[index].Spec.Versions[0].Name))
				if len(result.Errors) > 0 || len(result.Pruned) > 0 {
					t.Fatalf("%v\nbecame %v\nwith errors %v and unknown fields %v", object, result.Object, result.Errors, result.Pruned)
				}
				return result.Object
			}
			object := newObject(t, "v3", `{}`)
			for range 12 {
				index := g.IntN(len(defs))
				object = readObject(object, index)
				specSchema := defs[index].Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
				object.Object["spec"] = g.generateValue(&specSchema, object.Object["spec"])
				object = readObject(object, index)
				if annotation := getAnnotation(object); strings.Contains(annotation, `"hidden"`) || strings.Contains(annotation, `"value":{}`) {
					// An item that exceeded maxItems appears in a shortened list, and an omitted empty object returns.
					for otherIndex := range defs {
						object = readObject(readObject(object, otherIndex), index)
					}
				}
				other := readObject(readObject(object, g.IntN(len(defs))), g.IntN(len(defs)))
				assert.Equal(t, readObject(other, index).Object["spec"], object.Object["spec"])
				if t.Failed() {
					t.Fatalf("%s\ncame back changed from\n%s", assert.Must(object.MarshalJSON())(t), assert.Must(other.MarshalJSON())(t))
				}
			}
		})
	}
}
