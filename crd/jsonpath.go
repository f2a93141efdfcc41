package crd

import (
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/jsonpath"

	"github.com/crdreflect/crdreflect/internal/derive"
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// resolveJSONPath returns the node under root that jsonPath selects. If the schema does
// not determine one, as inside a free-form value, the result has no type. subject names
// the user of the path in an error.
func resolveJSONPath(root *node.Node, jsonPath, subject string) (*node.Node, *diagnostic.Error) {
	steps, isValid := parseJSONPath(jsonPath)
	if !isValid {
		return nil, diagnostic.New(fmt.Sprintf("%s: %q is not a JSONPath", subject, jsonPath), "write it like .spec.replicas")
	}
	current := root
	for i, step := range steps {
		var err *diagnostic.Error
		current, err = resolveJSONPathStep(current, step, i == 0)
		if err != nil {
			err.Cause = fmt.Errorf("%s: path %s %w", subject, jsonPath, err.Cause)
			return nil, err
		}
		if current == nil {
			return node.NewFreeForm(nil), nil
		}
	}
	return current, nil
}

// parseJSONPath uses the parser with which the server evaluates printer columns.
func parseJSONPath(jsonPath string) (steps []jsonpath.Node, isValid bool) {
	parsed, err := jsonpath.Parse("", "{"+jsonPath+"}")
	if err != nil || !strings.HasPrefix(jsonPath, ".") || len(parsed.Root.Nodes) != 1 {
		return nil, false
	}
	expression, isValid := parsed.Root.Nodes[0].(*jsonpath.ListNode)
	if !isValid {
		return nil, false
	}
	return expression.Nodes, true
}

// resolveJSONPathStep returns the child of parent that step selects, or nil if the
// schema does not determine one.
func resolveJSONPathStep(parent *node.Node, step jsonpath.Node, isRoot bool) (*node.Node, *diagnostic.Error) {
	switch step := step.(type) {
	case *jsonpath.FieldNode:
		if isRoot && step.Value == "metadata" {
			// A CRD's schema does not list the fields of ObjectMeta.
			return derive.BuildSchema(reflect.TypeFor[metav1.ObjectMeta](), derive.Options{}).Root, nil
		}
		return resolveFieldName(parent, step.Value)
	case *jsonpath.ArrayNode, *jsonpath.FilterNode:
		if parent.Type != node.Array && parent.Type != "" {
			return nil, diagnostic.New(fmt.Sprintf("indexes a value of type %s, which is not a list", parent.Type), "")
		}
		return parent.Element.Node, nil
	}
	return nil, nil
}

func resolveFieldName(parent *node.Node, name string) (*node.Node, *diagnostic.Error) {
	if property := parent.FindProperty(name); property != nil {
		return property.Node, nil
	}
	if parent.Type != node.Array && parent.Element.Node != nil {
		return parent.Element.Node, nil
	}
	if parent.PreserveUnknown || parent.Err != nil {
		return nil, nil
	}
	declaredNames := make([]string, len(parent.Properties))
	for i, property := range parent.Properties {
		declaredNames[i] = property.Name
	}
	return nil, diagnostic.New(
		fmt.Sprintf("selects the unknown field %q", name),
		diagnostic.SuggestName(name, declaredNames, "use JSON names"))
}
