package node_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestAnnotate_NamesLastGoField(t *testing.T) {
	ports := node.Property{Name: "ports", GoName: "Ports", DeclaringType: reflect.TypeFor[struct{}](), Position: "types.go:7"}
	path := node.FieldPath{{Property: &ports}, {}, {Property: &node.Property{Name: "name"}}}
	err := path.Annotate(diagnostic.New("invalid", ""))
	assert.Equal(t, []string{err.Path, err.Field, err.Position}, []string{"ports[*].name", "Ports", "types.go:7"})
}

func TestVisitBindings_PassesRetainablePaths(t *testing.T) {
	leaf := node.New(nil, node.String)
	item := newObject(newProperty("a", leaf), newProperty("b", leaf), newProperty("c", leaf))
	item.Properties[0].EditBindings().Selectable = true
	item.Properties[2].EditBindings().Column = "C"
	root := newObject(newProperty("spec", newObject(newProperty("items", newArray(item)))), newProperty("status", item))
	node.Measure(root)

	var paths []node.FieldPath
	node.VisitBindings(root, func(path node.FieldPath) { paths = append(paths, path) })
	assert.Equal(t, fmt.Sprint(paths), "[spec.items[*].a spec.items[*].c status.a status.c]")
}
