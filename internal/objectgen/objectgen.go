// Package objectgen generates random objects that the API server accepts for a CRD, and
// shrinks them.
//
// Values are built from the leaves up. A leaf takes boundary values, non-canonical spellings,
// strings that match its pattern, and the literals in its CEL rules. An object or a list
// that has constraints of its own is mutated until the server's validator accepts it.
package objectgen

import (
	"context"
	"fmt"
	"math/rand/v2"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

// valueBudget is the number of values in a random object after which optional fields are omitted.
const valueBudget = 200

// Generator generates the objects of one version of a CRD. It is not safe for concurrent use.
type Generator struct {
	gvk                  crd.GVK
	validator            *crd.Validator
	hasStatusSubresource bool
	root                 *node
	random               *rand.Rand
	objectCount          int

	// strategy applies to the value that is being generated.
	strategy strategy
}

// strategy decides which values are selected.
type strategy struct {
	// prefersUncovered selects the fixed values that no accepted object has had yet.
	prefersUncovered bool
	// density is the probability that an optional field is present. At 0, the simplest value is selected.
	density float64
	// remainingValues counts down from valueBudget.
	remainingValues int
}

// New returns a Generator for the named version of def, or for its storage version if
// version is empty. The same seed gives the same sequence of objects.
func New(def *apiextensionsv1.CustomResourceDefinition, version string, seed uint64) (*Generator, error) {
	validator, err := crd.NewValidator(def, version)
	if err != nil {
		return nil, err
	}
	selected, err := manifest.FindVersion(def, version)
	if err != nil {
		return nil, err
	}
	g := &Generator{
		gvk:                  crd.GVK{Group: def.Spec.Group, Version: selected.Name, Kind: def.Spec.Names.Kind},
		validator:            validator,
		hasStatusSubresource: selected.Subresources != nil && selected.Subresources.Status != nil,
		random:               rand.New(rand.NewPCG(seed, 0)),
	}
	builder := treeBuilder{random: g.random, leaves: map[string]*leaf{}}
	g.root, err = builder.buildRoot(manifest.GetSchema(selected), func(content any) field.ErrorList {
		_, errs := g.storeContent(content)
		return errs
	})
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", def.Name, selected.Name, err)
	}
	return g, nil
}

// GenerateObject returns an object as the server stores it after a create and, if there is a
// status subresource, a status update: with defaults, and with the status.
//
// The first object is minimal. Most of the following ones, about 60 for a large schema, are dense
// and together give each field each of its boundary values. The rest are random. Every object
// is named "test" if the schema allows that.
func (g *Generator) GenerateObject() (*unstructured.Unstructured, error) {
	g.strategy = g.selectStrategy()
	g.objectCount++
	content, found := g.generateContainer(g.root)
	if !found {
		return nil, g.root.explainFailure()
	}
	g.root.recordCoverage(content)
	stored, errs := g.storeContent(content)
	return stored, errs.ToAggregate()
}

func (g *Generator) selectStrategy() strategy {
	if g.objectCount == 0 {
		return strategy{}
	}
	if g.objectCount%4 != 0 && g.root.refreshCoverage() {
		return strategy{prefersUncovered: true, density: 0.2, remainingValues: valueBudget}
	}
	return strategy{density: 0.2 + 0.8*g.random.Float64(), remainingValues: valueBudget}
}

// ListUncoveredPaths returns the topmost fields that were in none of the objects so far.
func (g *Generator) ListUncoveredPaths() []string {
	return g.root.appendUncoveredPaths(nil)
}

// ListFixedValues returns values that the schema at location accepts, the simplest first.
// A rule of an ancestor may still reject them.
func (g *Generator) ListFixedValues(location jsonvalue.Location) []any {
	n := g.root.findDescendant(location)
	if n == nil {
		return nil
	}
	return n.fixedValues
}

// storeContent returns the object that the server stores for content, whose apiVersion and
// kind it sets. A pruned field counts as an error.
func (g *Generator) storeContent(content any) (*unstructured.Unstructured, field.ErrorList) {
	content = jsonvalue.Location{{Key: "apiVersion"}}.Replace(content, g.gvk.GroupVersion().String())
	content = jsonvalue.Location{{Key: "kind"}}.Replace(content, g.gvk.Kind)
	object := &unstructured.Unstructured{Object: content.(map[string]any)}
	result := g.validator.ValidateCreate(context.Background(), object)
	if _, hasStatus := object.Object["status"]; hasStatus && g.hasStatusSubresource && result.Object != nil {
		result = g.validator.ValidateStatusUpdate(context.Background(), result.Object, object)
	}
	return result.Object, listErrors(result)
}
