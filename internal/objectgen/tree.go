package objectgen

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

const defaultName = "test"

// node is the generator's state for one schema node. It is a leaf, or a container that
// has properties or an element.
type node struct {
	schema *apiextensionsv1.JSONSchemaProps
	// name is empty for the root and for an element.
	name, path string
	isOptional bool
	// isPinned is set for metadata.name if it can be defaultName.
	isPinned bool

	leaf       *leaf
	properties []*node
	element    *node
	// size is the number of nodes in the subtree.
	size int

	// fixedValues are accepted values, the simplest first. The first is jsonvalue.Absent if the
	// node is optional. Those of a container are only null, the empty value and the example.
	fixedValues []any
	coverage

	// validate is nil unless the node is a container that may reject valid children.
	validate valueValidator
	hints    ruleHints
	// lastAccepted is the fallback for a search that fails. It is nil until a search succeeds.
	lastAccepted any
	// failedSearchCount and lastErrors describe the searches before the first success.
	failedSearchCount int
	lastErrors        field.ErrorList
}

// findChild returns nil if the schema does not declare the child.
func (n *node) findChild(step jsonvalue.Step) *node {
	index, found := slices.BinarySearchFunc(n.properties, step.Key, func(property *node, name string) int {
		return strings.Compare(property.name, name)
	})
	if found {
		return n.properties[index]
	}
	return n.element
}

func (n *node) findDescendant(location jsonvalue.Location) *node {
	for _, step := range location {
		n = n.findChild(step)
		if n == nil {
			return nil
		}
	}
	return n
}

func (n *node) listChildren() []*node {
	if n.element != nil {
		return []*node{n.element}
	}
	return n.properties
}

// RejectsAllValues reports whether schema has `not: {}`, as it does where a recursive type is truncated.
func RejectsAllValues(schema *apiextensionsv1.JSONSchemaProps) bool {
	return reflect.DeepEqual(schema.Not, &apiextensionsv1.JSONSchemaProps{})
}

type treeBuilder struct {
	random *rand.Rand
	// leaves is keyed by the JSON of the schema. A large CRD has few distinct leaves.
	leaves map[string]*leaf
}

func (b *treeBuilder) buildRoot(schema *apiextensionsv1.JSONSchemaProps, validate valueValidator) (*node, error) {
	root := &node{schema: declareRootMetadata(schema), validate: validate, hints: collectRuleHints(schema)}
	if err := b.addChildren(root); err != nil {
		return nil, err
	}
	// The name varies only if the schema or a rule rejects the default one.
	name := root.findDescendant(jsonvalue.Location{{Key: "metadata"}, {Key: "name"}})
	name.isPinned = len(name.leaf.validate(defaultName)) == 0
	return root, nil
}

func (b *treeBuilder) buildNode(schema *apiextensionsv1.JSONSchemaProps, name, path string, isOptional bool) (*node, error) {
	n := &node{schema: schema, name: name, path: path, isOptional: isOptional}
	if schema.XEmbeddedResource {
		n.schema = declareEmbeddedMetadata(schema)
	}
	if err := b.addChildren(n); err != nil {
		return nil, err
	}
	if isOptional {
		n.fixedValues = []any{jsonvalue.Absent}
	}
	var err error
	if len(n.listChildren()) == 0 {
		err = b.initializeLeaf(n)
	} else {
		err = initializeContainer(n, schema)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	n.attemptCounts = make([]int, len(n.fixedValues))
	return n, nil
}

func (b *treeBuilder) addChildren(n *node) error {
	n.size = 1
	if _, maxSize := getSizeRange(n.schema); maxSize == 0 || RejectsAllValues(n.schema) {
		return nil
	}
	for step, schema := range schemapath.IterateChildren(n.schema) {
		isElement := schema == schemapath.GetElement(n.schema)
		name := step
		if isElement {
			name = ""
		}
		isOptional := !isElement && (schema.Default != nil || !slices.Contains(n.schema.Required, name))
		child, err := b.buildNode(schema, name, schemapath.Join(n.path, step), isOptional)
		if err != nil {
			return err
		}
		n.size += child.size
		if isElement {
			n.element = child
		} else {
			n.properties = append(n.properties, child)
		}
	}
	return nil
}

func (b *treeBuilder) initializeLeaf(n *node) error {
	undescribed := *n.schema
	undescribed.Description = ""
	key := jsonvalue.Encode(undescribed)
	if b.leaves[key] == nil {
		created, err := newLeaf(n.schema, b.random)
		if err != nil {
			return err
		}
		b.leaves[key] = created
	}
	n.leaf = b.leaves[key]
	n.fixedValues = append(n.fixedValues, n.leaf.values...)
	n.lastErrors = n.leaf.lastErrors
	return nil
}

// initializeContainer takes the schema as the CRD declares it.
func initializeContainer(n *node, schema *apiextensionsv1.JSONSchemaProps) error {
	var candidates []any
	if minSize, _ := getSizeRange(schema); minSize == 0 && len(n.schema.Required) == 0 {
		candidates = append(candidates, newEmptyContainer(schema))
	}
	if schema.Nullable {
		candidates = append(candidates, nil)
	}
	if hasOwnConstraints(schema) {
		validate, err := newValueValidator(schema)
		if err != nil {
			return err
		}
		n.validate = validate
		n.hints = collectRuleHints(schema)
		candidates = append(candidates, listDeclaredValues(schema)...)
		candidates = slices.DeleteFunc(candidates, func(value any) bool { return len(validate(value)) > 0 })
	}
	n.fixedValues = append(n.fixedValues, candidates...)
	return nil
}

func newEmptyContainer(schema *apiextensionsv1.JSONSchemaProps) any {
	if schema.Type == "array" {
		return []any{}
	}
	return map[string]any{}
}

// hasOwnConstraints reports whether a container needs validation although its children are valid.
func hasOwnConstraints(schema *apiextensionsv1.JSONSchemaProps) bool {
	return len(listCreateRules(schema)) > 0 || len(listSubschemas(schema)) > 1 || len(schema.Enum) > 0 ||
		schema.MinProperties != nil || schema.MaxProperties != nil || hasUniqueItems(schema) ||
		schema.XEmbeddedResource || schema.Example != nil
}

func hasUniqueItems(schema *apiextensionsv1.JSONSchemaProps) bool {
	return schema.XListType != nil && *schema.XListType != "atomic"
}

// declareRootMetadata returns a schema that has metadata.name, and neither apiVersion nor kind.
func declareRootMetadata(root *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	name := root.Properties["metadata"].Properties["name"]
	name.Type = "string"
	name.AllOf = append(slices.Clip(name.AllOf), apiextensionsv1.JSONSchemaProps{Pattern: `^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`})
	declared := declareProperty(root, "metadata", true, apiextensionsv1.JSONSchemaProps{
		Type:       "object",
		Required:   []string{"name"},
		Properties: map[string]apiextensionsv1.JSONSchemaProps{"name": name},
	})
	delete(declared.Properties, "apiVersion")
	delete(declared.Properties, "kind")
	return declared
}

// declareEmbeddedMetadata returns a schema with the fields that x-kubernetes-embedded-resource implies.
func declareEmbeddedMetadata(schema *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	isFreeForm := len(schema.Properties) == 0
	for name, value := range map[string]string{"apiVersion": `"example.com/v1"`, "kind": `"Embedded"`} {
		property := schema.Properties[name]
		if len(property.Enum)+len(property.XValidations) == 0 && property.Pattern == "" {
			property = apiextensionsv1.JSONSchemaProps{Type: "string", Enum: []apiextensionsv1.JSON{{Raw: []byte(value)}}}
		}
		schema = declareProperty(schema, name, true, property)
	}
	if isFreeForm {
		return declareProperty(schema, "spec", false, apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)})
	}
	return schema
}

// declareProperty returns a shallow copy of schema with one property added or replaced.
func declareProperty(
	schema *apiextensionsv1.JSONSchemaProps, name string, isRequired bool, property apiextensionsv1.JSONSchemaProps,
) *apiextensionsv1.JSONSchemaProps {
	declared := *schema
	declared.Properties = map[string]apiextensionsv1.JSONSchemaProps{}
	maps.Copy(declared.Properties, schema.Properties)
	declared.Properties[name] = property
	if isRequired {
		declared.Required = append(slices.Clip(schema.Required), name)
	}
	return &declared
}
