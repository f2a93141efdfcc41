package crd_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// This file has the checks of the differential tests of Compare.

// servedSchema is a valid CRD with a generated schema, and the server's validation of its objects.
type servedSchema struct {
	// schema is that of spec or, if isRoot, that of the whole object.
	schema    jsonObject
	isRoot    bool
	def       *apiextensionsv1.CustomResourceDefinition
	validator *crd.Validator
	// objects are valid, in the form in which the server stores them.
	objects []*unstructured.Unstructured
	// requests[i] is stored as objects[i]. It has no unknown fields, but may have nulls and lack defaults.
	requests []*unstructured.Unstructured
}

func newCRDWithSpec(t *testing.T, spec jsonObject) *apiextensionsv1.CustomResourceDefinition {
	return newCRDWithRoot(t, jsonObject{"type": "object", "properties": jsonObject{"spec": spec}})
}

func newCRDWithRoot(t *testing.T, root jsonObject) *apiextensionsv1.CustomResourceDefinition {
	var validation apiextensionsv1.CustomResourceValidation
	assert.NoError(t, json.Unmarshal([]byte(formatJSON(t, root)), &validation.OpenAPIV3Schema))
	return &apiextensionsv1.CustomResourceDefinition{Name: "widgets.example.com", Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group:    "example.com",
		Scope:    apiextensionsv1.ClusterScoped,
		Names:    apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{Name: "v1", Served: true, Storage: true, Schema: &validation}},
	}}
}

// serveSchema returns nil if the server rejects a CRD with the schema spec.
func serveSchema(t *testing.T, spec jsonObject) *servedSchema {
	return serveSpecOrRoot(t, spec, false)
}

func serveSpecOrRoot(t *testing.T, schema jsonObject, isRoot bool) *servedSchema {
	newCRD := newCRDWithSpec
	if isRoot {
		// The server accepts these keywords at the root, and can then store no object.
		if schema["x-kubernetes-int-or-string"] != nil || schema["default"] != nil {
			return nil
		}
		newCRD = newCRDWithRoot
	}
	def := newCRD(t, schema)
	if crd.Validate(def) != nil {
		return nil
	}
	return &servedSchema{schema: schema, isRoot: isRoot, def: def, validator: assert.Must(crd.NewValidator(def, ""))(t)}
}

func formatJSON[T any](t *testing.T, value T) string {
	return string(assert.Must(json.Marshal(value))(t))
}

// newObject returns an object that has value where s.schema applies.
func (s *servedSchema) newObject(value any) *unstructured.Unstructured {
	object := jsonObject{"spec": value}
	if fields, isObject := value.(jsonObject); isObject && s.isRoot {
		object = maps.Clone(fields)
	}
	maps.Copy(object, jsonObject{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": jsonObject{"name": "a"}})
	return &unstructured.Unstructured{Object: object}
}

// addObjects adds an object for each of values that is valid.
func (s *servedSchema) addObjects(t *testing.T, values []any) {
	for _, value := range values {
		request := s.newObject(value)
		stored := s.validator.ValidateStored(t.Context(), request)
		if stored.Object == nil {
			continue
		}
		if len(stored.Pruned) > 0 {
			request = stored.Object
		}
		s.objects = append(s.objects, stored.Object)
		s.requests = append(s.requests, request)
	}
}

// containsData reports whether after has all that before has, apart from fields that are null.
func containsData(after, before any) bool {
	switch before := before.(type) {
	case nil:
		return true
	case jsonObject:
		afterObject, _ := after.(jsonObject)
		for key, value := range before {
			if !containsData(afterObject[key], value) {
				return false
			}
		}
		return afterObject != nil
	case []any:
		afterList, isList := after.([]any)
		return isList && slices.EqualFunc(afterList, before, containsData)
	}
	return after == before
}

// soundnessChecker checks the promises of each severity, and records what its inputs covered.
type soundnessChecker struct {
	t *testing.T
	// safeKinds were Safe for a schema with valid objects.
	safeKinds sets.Set[crd.ChangeKind]
	// invalidatingKinds invalidated an object.
	invalidatingKinds sets.Set[crd.ChangeKind]
}

func newSoundnessChecker(t *testing.T) *soundnessChecker {
	return &soundnessChecker{t: t, safeKinds: sets.New[crd.ChangeKind](), invalidatingKinds: sets.New[crd.ChangeKind]()}
}

func (c *soundnessChecker) checkChange(from, to *servedSchema) []crd.Change {
	t := c.t
	changes := crd.Compare(from.def, to.def)
	severity := getMaxSeverity(changes)
	fail := func(problem string, objects ...*unstructured.Unstructured) {
		t.Fatalf("%s\nfrom:    %s\nto:      %s\nobjects: %s\nchanges: %v",
			problem, formatJSON(t, from.schema), formatJSON(t, to.schema), formatJSON(t, objects), changes)
	}
	for i, object := range from.objects {
		read := to.validator.ValidateStored(t.Context(), object)
		if len(read.Errors) > 0 {
			if !slices.ContainsFunc(changes, crd.Change.MayInvalidateObjects) {
				fail("an object becomes invalid, but no change reports MayInvalidateObjects: "+read.Errors[0].Error(), object)
			}
			if len(changes) == 1 {
				c.invalidatingKinds.Insert(changes[0].Kind)
			}
			read = to.validator.PruneAndDefault(object)
		}
		if severity < crd.Destructive && (read.Object == nil || !containsData(read.Object.Object, object.Object)) {
			fail("an object is pruned, but no change is Destructive", object)
		}
		if severity > crd.Safe {
			continue
		}
		c.safeKinds.Insert(listChangeKinds(changes)...)
		if !reflect.DeepEqual(read.Object, object) {
			fail("an object is modified, but every change is Safe", object, read.Object)
		}
		// Adjacent values are often equal in CEL, such as 1h and 60m.
		request, nextRequest := from.requests[i], from.requests[(i+1)%len(from.requests)]
		for _, updated := range []*unstructured.Unstructured{request, nextRequest} {
			if len(to.validator.ValidateUpdate(t.Context(), object, updated).Errors) > 0 &&
				len(from.validator.ValidateUpdate(t.Context(), object, updated).Errors) == 0 {
				fail("an update becomes invalid, but every change is Safe", object, updated)
			}
		}
		if len(to.validator.ValidateCreate(t.Context(), request).Errors) > 0 &&
			len(from.validator.ValidateCreate(t.Context(), request).Errors) == 0 {
			fail("a creation becomes invalid, but every change is Safe", request)
		}
	}
	return changes
}

// checkEveryPair returns the changes from each of schemas to each other one.
func (c *soundnessChecker) checkEveryPair(schemas []*servedSchema) []crd.Change {
	var changes []crd.Change
	for _, from := range schemas {
		for _, to := range schemas {
			if from != to {
				changes = append(changes, c.checkChange(from, to)...)
			}
		}
	}
	return changes
}

func (c *soundnessChecker) checkCoverage(safeKinds, invalidatingKinds []crd.ChangeKind) {
	assert.Equal(c.t, sets.List(sets.New(safeKinds...).Difference(c.safeKinds)), []crd.ChangeKind{})
	assert.Equal(c.t, sets.List(sets.New(invalidatingKinds...).Difference(c.invalidatingKinds)), []crd.ChangeKind{})
}
