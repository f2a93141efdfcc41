package schemapath_test

import (
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// newSampleSchema returns a schema in which the title of each node is its path.
func newSampleSchema(t *testing.T) *apiextensionsv1.JSONSchemaProps {
	t.Helper()
	return assert.ParseYAML[*apiextensionsv1.JSONSchemaProps](t, `
allOf: [{title: a branch has no path}]
properties:
  ports:
    title: ports
    items:
      title: ports[*]
      properties: {name: {title: "ports[*].name"}}
  port: {title: port, additionalProperties: true}
  labels:
    title: labels
    additionalProperties: {title: "labels[*]"}
  example.com/key: {title: example.com/key}
`)
}

var samplePaths = []string{"", "example.com/key", "labels", "labels[*]", "port", "ports", "ports[*]", "ports[*].name"}

func TestJoin_OmitsDotAtRootAndBeforeElement(t *testing.T) {
	assert.Equal(t, schemapath.Join("", "spec"), "spec")
	assert.Equal(t, schemapath.Join("spec", "ports"), "spec.ports")
	assert.Equal(t, schemapath.Join("spec.ports", schemapath.ElementStep), "spec.ports[*]")
}

func TestPreservesUnknownFields_RequiresTrue(t *testing.T) {
	for value, expected := range map[*bool]bool{nil: false, new(false): false, new(true): true} {
		assert.Equal(t, schemapath.PreservesUnknownFields(&apiextensionsv1.JSONSchemaProps{XPreserveUnknownFields: value}), expected)
	}
}

func TestIterateChildren_StopsOnBreak(t *testing.T) {
	var steps []string
	for step := range schemapath.IterateChildren(newSampleSchema(t)) {
		steps = append(steps, step)
		if step == "labels" {
			break
		}
	}
	assert.Equal(t, steps, []string{"example.com/key", "labels"})
}

func TestWalk_VisitsNodesInSortedPreOrder(t *testing.T) {
	var paths []string
	schemapath.Walk(newSampleSchema(t), "", func(path string, schema *apiextensionsv1.JSONSchemaProps) bool {
		assert.Equal(t, schema.Title, path)
		paths = append(paths, path)
		return true
	})
	assert.Equal(t, paths, samplePaths)
}

func TestWalk_SkipsChildrenWhenVisitorReturnsFalse(t *testing.T) {
	var paths []string
	schemapath.Walk(newSampleSchema(t), "spec", func(path string, _ *apiextensionsv1.JSONSchemaProps) bool {
		paths = append(paths, path)
		return path == "spec"
	})
	assert.Equal(t, paths, []string{"spec", "spec.example.com/key", "spec.labels", "spec.port", "spec.ports"})
}

func TestTransform_StoresChangesInEveryNode(t *testing.T) {
	root := newSampleSchema(t)
	schemapath.Transform(root, "", func(path string, schema *apiextensionsv1.JSONSchemaProps) bool {
		schema.Description = "visited " + path
		return path != "labels"
	})
	for _, path := range samplePaths {
		expected := "visited " + path
		if path == "labels[*]" {
			expected = ""
		}
		assert.Equal(t, schemapath.Find(root, path).Description, expected)
	}
}

func TestTransform_DistinguishesPropertyNamedLikeElementStep(t *testing.T) {
	root := assert.ParseYAML[*apiextensionsv1.JSONSchemaProps](t, `{properties: {"[*]": {title: a}}, items: {title: b}}`)
	schemapath.Transform(root, "", func(_ string, schema *apiextensionsv1.JSONSchemaProps) bool {
		schema.Title += "!"
		return true
	})
	assert.MatchesYAML(t, root, `{title: "!", properties: {"[*]": {title: a!}}, items: {title: b!}}`)
}

func TestFind_ResolvesEveryPath(t *testing.T) {
	for _, path := range samplePaths {
		assert.Equal(t, schemapath.Find(newSampleSchema(t), path).Title, path)
	}
}

func TestFind_ReturnsNilForUnknownPath(t *testing.T) {
	for _, path := range []string{"missing", "example", "port[*]", "ports.name", "ports[*].", ".ports"} {
		if actual := schemapath.Find(newSampleSchema(t), path); actual != nil {
			t.Errorf("Find(%q) = the node at %q, expected nil", path, actual.Title)
		}
	}
}

func TestExceedsMaxNesting_CountsEveryKindOfChild(t *testing.T) {
	for keyword, setChild := range map[string]func(parent, child *apiextensionsv1.JSONSchemaProps){
		"properties": func(parent, child *apiextensionsv1.JSONSchemaProps) {
			parent.Properties = map[string]apiextensionsv1.JSONSchemaProps{"a": *child}
		},
		"items": func(parent, child *apiextensionsv1.JSONSchemaProps) {
			parent.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: child}
		},
		"additionalProperties": func(parent, child *apiextensionsv1.JSONSchemaProps) {
			parent.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Schema: child}
		},
		"allOf": func(parent, child *apiextensionsv1.JSONSchemaProps) { parent.AllOf = append(parent.AllOf, *child) },
		"anyOf": func(parent, child *apiextensionsv1.JSONSchemaProps) { parent.AnyOf = append(parent.AnyOf, *child) },
		"oneOf": func(parent, child *apiextensionsv1.JSONSchemaProps) { parent.OneOf = append(parent.OneOf, *child) },
		"not":   func(parent, child *apiextensionsv1.JSONSchemaProps) { parent.Not = child },
	} {
		t.Run(keyword, func(t *testing.T) {
			var root *apiextensionsv1.JSONSchemaProps
			for depth := 1; depth <= node.MaxNesting+1; depth++ {
				assert.Equal(t, schemapath.ExceedsMaxNesting(root), false)
				parent := &apiextensionsv1.JSONSchemaProps{}
				if root != nil {
					setChild(parent, root)
				}
				root = parent
			}
			assert.Equal(t, schemapath.ExceedsMaxNesting(root), true)
		})
	}
}

func TestExceedsMaxNesting_DetectsCycle(t *testing.T) {
	schema := &apiextensionsv1.JSONSchemaProps{}
	schema.Not = schema
	assert.Equal(t, schemapath.ExceedsMaxNesting(schema), true)
}
