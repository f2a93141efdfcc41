package selection

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	smdschema "sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// collectListFields adds the list fields of goType and of the types that it reaches.
func collectListFields(goType reflect.Type, fields map[reflect.Type][]structField) {
	switch goType.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		collectListFields(goType.Elem(), fields)
	case reflect.Struct:
		if _, isVisited := fields[goType]; isVisited {
			return
		}
		fields[goType] = nil
		for _, field := range getTypeInfo(goType).fields {
			if field.Type.Kind() == reflect.Slice {
				fields[goType] = append(fields[goType], field)
			}
			collectListFields(field.Type, fields)
		}
	}
}

func getMarkedTopology(field structField) listTopology {
	var topology listTopology
	declaringType := field.DeclaringType
	for _, use := range k8smarkers.FindTypeMarkers(declaringType.PkgPath(), declaringType.Name()).GetKeywords(field.GoName, false) {
		for _, value := range use.Values {
			topology.isSet = topology.isSet || use.Name == "listType" && value.Text == "set"
			if use.Name == "listMapKey" && !slices.Contains(topology.keys, value.Text) {
				topology.keys = append(topology.keys, value.Text)
			}
		}
	}
	return topology
}

func collectUpstreamListFields() map[reflect.Type][]structField {
	fieldsByType := map[reflect.Type][]structField{}
	for _, goType := range scheme.Scheme.AllKnownTypes() {
		collectListFields(goType, fieldsByType)
	}
	return fieldsByType
}

func TestFindUpstreamListTopology_MatchesMarkers(t *testing.T) {
	keyedCount := 0
	for _, fields := range collectUpstreamListFields() {
		for _, field := range fields {
			actual, expected := findUpstreamListTopology(&field), getMarkedTopology(field)
			if len(actual.keys) > 0 {
				keyedCount++
			}
			// An unknown topology is an error for the user, and never a wrong apply.
			if (actual.isSet || len(actual.keys) > 0) && !reflect.DeepEqual(actual, expected) {
				t.Errorf("%s.%s.%s: expected %+v, got %+v", field.DeclaringType.PkgPath(), field.DeclaringType.Name(), field.GoName, expected, actual)
			}
		}
	}
	if keyedCount < 100 {
		t.Errorf("expected at least 100 map lists, got %d", keyedCount)
	}
}

// checkAgainstSchema checks that no pointer may select part of a value that derived declares atomic.
// With isExact, it also checks the converse.
func checkAgainstSchema(t *testing.T, l *location, goType reflect.Type, derived *apiextensionsv1.JSONSchemaProps, isExact bool) {
	t.Helper()
	goType = jsonfield.Indirect(goType)
	if kind := goType.Kind(); kind != reflect.Struct && kind != reflect.Map && kind != reflect.Slice || getTypeInfo(goType).isOpaque {
		return
	}
	if goType.Kind() == reflect.Slice {
		actual := (&builder{InfersConditionKeys: true}).findListTopology(l, goType)
		expected := listTopology{isSet: ptr.Deref(derived.XListType, "") == "set", keys: derived.XListMapKeys}
		if (isExact || actual.isSet || len(actual.keys) > 0) && !reflect.DeepEqual(actual, expected) {
			field, _ := l.findDeclaringField()
			t.Errorf("%s in %s: expected %+v, got %+v", l, field.DeclaringType, expected, actual)
		}
		if derived.Items != nil && !expected.isSet {
			checkAgainstSchema(t, &location{parent: l, isItem: true}, goType.Elem(), derived.Items.Schema, isExact)
		}
		return
	}
	actual, expected := isAtomicObject(l, goType), ptr.Deref(derived.XMapType, "") == "atomic"
	if actual != expected && (isExact || expected) {
		t.Errorf("%s of type %s: expected isAtomicObject to be %t", l, goType, expected)
	}
	if goType.Kind() == reflect.Map && derived.AdditionalProperties != nil {
		checkAgainstSchema(t, &location{parent: l, name: "key"}, goType.Elem(), derived.AdditionalProperties.Schema, isExact)
	}
}

func checkFieldsAgainstSchema(t *testing.T, structType reflect.Type, isExact bool) {
	t.Helper()
	derived := assert.Must(schema.ForType(structType, schema.Options{MaxDepth: 1, Warn: func(error) {}}))(t)
	for _, field := range getTypeInfo(structType).fields {
		checkAgainstSchema(t, &location{field: &field, name: field.Name}, field.Type, new(derived.Properties[field.Name]), isExact)
	}
}

func TestTopology_MatchesSchemaOfKubernetesTypes(t *testing.T) {
	for structType := range collectUpstreamListFields() {
		isAPIType := strings.HasPrefix(structType.PkgPath(), upstreamAPIPrefix)
		if isAPIType && !getTypeInfo(structType).isOpaque && !strings.HasSuffix(structType.Name(), "List") {
			checkFieldsAgainstSchema(t, structType, false)
		}
	}
}

func TestTopology_MatchesSchemaOfTaggedTypes(t *testing.T) {
	type item struct {
		Name string `json:"name"`
		Port int32  `json:"port"`
	}
	type AtomicItem struct {
		Rules struct{} `json:"-" jsonschema:"mapType=atomic"`
		Name  string   `json:"name"`
	}
	type embedding struct{ AtomicItem }
	type conditions []metav1.Condition
	type selector metav1.LabelSelector
	type tagged struct {
		Plain      []item             `json:"plain" patchStrategy:"merge" patchMergeKey:"name"`
		OneKey     []item             `json:"oneKey" jsonschema:"maxItems=3,listType=map,listMapKey=name"`
		Repeated   []item             `json:"repeated" jsonschema:"listType=map,listMapKey=name,listMapKey=port"`
		Semicolon  []item             `json:"semicolon" jsonschema:"listType=map,listMapKey=name; port"`
		Set        []string           `json:"set" jsonschema:"listType=set"`
		Unique     []string           `json:"unique" jsonschema:"uniqueItems"`
		Nested     [][]string         `json:"nested" jsonschema:"items.listType=set"`
		Conditions []metav1.Condition `json:"conditions" jsonschema:"listType=atomic"`
		Extension  []metav1.Condition `json:"extension" jsonschema_extras:"x-kubernetes-list-type=atomic"`
		Schemaless []metav1.Condition `json:"schemaless" jsonschema:"schemaless"`
		Named      conditions         `json:"named"`

		Struct      item             `json:"struct"`
		Atomic      *item            `json:"atomic" jsonschema:"mapType=atomic"`
		AtomicMap   map[string]*item `json:"atomicMap" jsonschema_extras:"x-kubernetes-map-type=atomic"`
		AtomicItems []item           `json:"atomicItems" jsonschema:"items.mapType=atomic"`
		AtomicValue map[string]*item `json:"atomicValue" jsonschema:"values.mapType=atomic"`
		AtomicType  AtomicItem       `json:"atomicType"`
		Granular    AtomicItem       `json:"granular" jsonschema:"mapType=granular"`
		Embedding   embedding        `json:"embedding"`
		Selector    selector         `json:"selector"`
	}
	checkFieldsAgainstSchema(t, reflect.TypeFor[tagged](), true)
}

// builtInChecker compares the topology of built-in kinds with the schema by which the server merges them.
type builtInChecker struct {
	t           *testing.T
	models      *smdschema.Schema
	visited     map[reflect.Type]bool
	atomicCount int
}

func (c *builtInChecker) checkValue(l *location, goType reflect.Type, reference smdschema.TypeRef) {
	goType = jsonfield.Indirect(goType)
	atom, _ := c.models.Resolve(reference)
	switch kind := goType.Kind(); {
	case kind != reflect.Struct && kind != reflect.Map && kind != reflect.Slice, getTypeInfo(goType).isOpaque:
	case kind == reflect.Slice && atom.List != nil:
		actual := (&builder{isBuiltIn: true}).findListTopology(l, goType)
		isMerged := atom.List.ElementRelationship == smdschema.Associative
		if (actual.isSet || len(actual.keys) > 0) && (!isMerged || !slices.Equal(actual.keys, atom.Keys)) {
			c.t.Errorf("%s: expected a list that is %s with the keys %q, got %+v", l, atom.List.ElementRelationship, atom.Keys, actual)
		}
		if len(actual.keys) > 0 {
			c.checkValue(&location{parent: l, isItem: true}, goType.Elem(), atom.List.ElementType)
		}
	case atom.Map == nil:
	case atom.Map.ElementRelationship == smdschema.Atomic:
		c.atomicCount++
		if !isAtomicObject(l, goType) {
			c.t.Errorf("%s of type %s: expected isAtomicObject to be true", l, goType)
		}
	case kind == reflect.Map:
		c.checkValue(&location{parent: l, name: "key"}, goType.Elem(), atom.Map.ElementType)
	case !c.visited[goType]:
		c.visited[goType] = true
		for _, field := range getTypeInfo(goType).fields {
			if model, isDeclared := atom.FindField(field.Name); isDeclared {
				c.checkValue(&location{parent: l, field: &field, name: field.Name}, field.Type, model.Type)
			}
		}
	}
}

func TestTopology_MatchesMergeSchemaOfBuiltInKinds(t *testing.T) {
	converter := applyconfigurations.NewTypeConverter(scheme.Scheme)
	checker := builtInChecker{t: t, visited: map[reflect.Type]bool{}}
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		obj := assert.Must(scheme.Scheme.New(gvk))(t)
		obj.GetObjectKind().SetGroupVersionKind(gvk)
		// Lists, options and reviews have no schema, because they cannot be applied.
		if typedValue, err := converter.ObjectToTyped(obj); err == nil {
			checker.models = typedValue.Schema()
			checker.checkValue(nil, goType, typedValue.TypeRef())
		}
	}
	if checker.atomicCount < 50 {
		t.Errorf("expected at least 50 atomic fields, got %d", checker.atomicCount)
	}
}
