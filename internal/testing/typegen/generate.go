package typegen

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

// Feature is something that a generated type may use. Scalars, structs and plain fields are always used.
type Feature string

// The features.
const (
	WellKnownTypes  Feature = "wellKnown"
	ThirdPartyTypes Feature = "thirdParty"
	Pointers        Feature = "pointers"
	Collections     Feature = "collections"
	ListTypes       Feature = "listTypes"
	OmitEmpty       Feature = "omitempty"
	OmitZero        Feature = "omitzero"
	Quoted          Feature = "string"
	Presence        Feature = "presence"
	Nullable        Feature = "nullable"
	Defaults        Feature = "defaults"
	Enums           Feature = "enums"
	Bounds          Feature = "bounds"
	Unions          Feature = "unions"
	Embedded        Feature = "embedded"
	PropertyCounts  Feature = "propertyCounts"
	ListKeys        Feature = "listKeys"
	Immutable       Feature = "immutable"
)

// AllFeatures lists every Feature.
var AllFeatures = []Feature{
	WellKnownTypes, ThirdPartyTypes, Pointers, Collections, ListTypes, OmitEmpty, OmitZero, Quoted,
	Presence, Nullable, Defaults, Enums, Bounds, Unions, Embedded, PropertyCounts, ListKeys, Immutable,
}

// maxDepth is the number of structs and collections that may be nested inside the spec.
const maxDepth = 3

// GenerateKind returns the kind for a seed.
func GenerateKind(seed uint64, features []Feature) *Kind {
	g := generator{random: rand.New(rand.NewPCG(seed, 0)), features: features}
	root := &valueType{kind: reflect.Struct, fields: []*structField{{name: "spec", value: g.generateStruct(maxDepth)}}}
	if g.random.IntN(4) == 0 {
		root.fields = append(root.fields, &structField{name: "status", value: g.generateStruct(maxDepth - 1), options: []string{"omitzero"}})
	}
	return &Kind{root: root}
}

type generator struct {
	random     *rand.Rand
	features   []Feature
	fieldCount int
}

// usesFeature returns true with the given probability, if feature is enabled.
func (g *generator) usesFeature(feature Feature, probability float64) bool {
	return g.random.Float64() < probability && slices.Contains(g.features, feature)
}

func pickItem[T any](g *generator, items []T) T { return items[g.random.IntN(len(items))] }

func (g *generator) generateStruct(remainingDepth int) *valueType {
	value := &valueType{kind: reflect.Struct}
	for range 1 + g.random.IntN(3) {
		value.fields = append(value.fields, g.generateField(remainingDepth))
	}
	hasUnion := true
	switch {
	case len(value.fields) > 1 && g.usesFeature(Unions, 0.1):
		g.addUnion(value)
	case g.usesFeature(Unions, 0.1):
		g.addDiscriminatedUnion(value)
	default:
		hasUnion = false
	}
	if remainingDepth > 0 && g.usesFeature(Embedded, 0.15) {
		value.fields = append(value.fields, g.generateEmbeddedField(remainingDepth-1))
	}
	// A union and a property count can contradict each other.
	if !hasUnion && g.usesFeature(PropertyCounts, 0.15) {
		g.addPropertyCount(value)
	}
	return value
}

func (g *generator) generateEmbeddedField(remainingDepth int) *structField {
	field := g.newField(&valueType{kind: reflect.Struct})
	field.isEmbedded = true
	for range 1 + g.random.IntN(2) {
		field.value.fields = append(field.value.fields, g.generateField(remainingDepth))
	}
	if g.usesFeature(Pointers, 0.7) {
		field.value = &valueType{kind: reflect.Pointer, element: field.value}
	}
	return field
}

// addPropertyCount limits the number of properties of a struct, so that each can still be set.
func (g *generator) addPropertyCount(value *valueType) {
	if g.random.IntN(2) == 0 {
		value.keywords = append(value.keywords, fmt.Sprint("minProperties=", 1+g.random.IntN(len(value.fields))))
		return
	}
	fields := value.listPromotedFields()
	for _, field := range fields {
		field.keywords = []string{"optional"}
		target := field.value.dereferencePointer()
		target.keywords = removeEntry(target.keywords, "default")
	}
	value.keywords = append(value.keywords, fmt.Sprint("maxProperties=", max(1, len(fields)-1)))
}

// generateListKey returns a key field, which the server needs to be required or defaulted.
func (g *generator) generateListKey() *structField {
	key := g.newField(&valueType{leaf: reflect.TypeFor[string]()})
	if !g.usesFeature(ListKeys, 0.7) {
		return key
	}
	key.value.leaf = pickItem(g, []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[int32]()})
	key.options = []string{pickItem(g, []string{"omitempty", "omitzero"})}
	key.value.keywords = []string{pickItem(g, []string{"required", "default=0", "default=3"})}
	return key
}

// addUnion makes the first two fields of a struct omittable, and the members of a union.
func (g *generator) addUnion(value *valueType) {
	for _, member := range value.fields[:2] {
		member.keywords = nil
		member.options = addEntry(member.options, "omitzero")
		member.value.dereferencePointer().keywords = removeEntry(member.value.dereferencePointer().keywords, "default")
	}
	keyword := pickItem(g, []string{"exactlyOneOf", "atMostOneOf", "atLeastOneOf"})
	value.keywords = append(value.keywords, fmt.Sprintf("%s=%s;%s", keyword, value.fields[0].name, value.fields[1].name))
}

// addDiscriminatedUnion makes the fields of a struct omittable, and the members of a union.
func (g *generator) addDiscriminatedUnion(value *valueType) {
	for _, member := range value.fields {
		member.keywords = []string{pickItem(g, []string{"unionMember", "optionalUnionMember"}) + "=" + pickItem(g, []string{"A", "B", "A;C"})}
		member.options = addEntry(member.options, "omitzero")
		member.value.dereferencePointer().keywords = removeEntry(member.value.dereferencePointer().keywords, "default")
	}
	discriminator := g.newField(&valueType{leaf: reflect.TypeFor[string]()})
	discriminator.keywords = []string{"discriminator"}
	switch g.random.IntN(4) {
	case 0:
		discriminator.options = []string{"omitempty"}
	case 1:
		discriminator.keywords = append(discriminator.keywords, "optional")
	case 2:
		discriminator.options = []string{"omitempty"}
		discriminator.value.keywords = []string{"enum=A;B;C;None", "default=None"}
	}
	value.fields = append(value.fields, discriminator)
}

func (g *generator) newField(value *valueType) *structField {
	g.fieldCount++
	return &structField{name: fmt.Sprint("f", g.fieldCount), value: value}
}

func (g *generator) generateField(remainingDepth int) *structField {
	field := g.newField(nil)
	field.value = g.generateValue(remainingDepth, field)
	if g.usesFeature(OmitEmpty, 0.45) {
		field.options = append(field.options, "omitempty")
	}
	if g.usesFeature(OmitZero, 0.25) {
		field.options = append(field.options, "omitzero")
	}
	if g.usesFeature(Presence, 0.25) {
		field.keywords = append(field.keywords, pickItem(g, []string{"required", "optional"}))
	}
	target := field.value.dereferencePointer()
	if g.usesFeature(Immutable, 0.2) {
		target.keywords = append(target.keywords, "immutable")
	} else if !slices.ContainsFunc(target.keywords, isEnum) && g.usesFeature(Nullable, 0.1) {
		target.keywords = append(target.keywords, "nullable")
	}
	return field
}

func isEnum(keyword string) bool { return strings.HasPrefix(keyword, "enum=") }

// generateValue returns the type of field, or of an element if field is nil.
func (g *generator) generateValue(remainingDepth int, field *structField) *valueType {
	var value *valueType
	switch {
	case remainingDepth > 0 && g.random.IntN(4) == 0:
		value = g.generateStruct(remainingDepth - 1)
		if field != nil && g.usesFeature(Defaults, 0.1) {
			value.keywords = append(value.keywords, "default={}")
		}
	case remainingDepth > 0 && g.usesFeature(Collections, 0.3):
		value = g.generateCollection(remainingDepth-1, field)
	default:
		value = g.generateLeaf(field)
	}
	if g.usesFeature(Pointers, 0.25) {
		return &valueType{kind: reflect.Pointer, element: value}
	}
	return value
}

func (g *generator) generateCollection(remainingDepth int, field *structField) *valueType {
	kind := pickItem(g, []reflect.Kind{reflect.Slice, reflect.Slice, reflect.Slice, reflect.Map, reflect.Map, reflect.Array})
	value := &valueType{kind: kind}
	switch {
	case kind == reflect.Slice && g.usesFeature(ListTypes, 0.2):
		key := g.generateListKey()
		value.element = g.generateStruct(remainingDepth)
		value.element.keywords = removeEntry(value.element.keywords, "maxProperties") // The key would exceed it.
		value.element.fields = append(value.element.fields, key)
		value.keywords = append(value.keywords, "listType=map", "listMapKey="+key.name)
	case kind == reflect.Slice && g.usesFeature(ListTypes, 0.1):
		value.element = &valueType{leaf: pickItem(g, []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[int32]()})}
		value.keywords = append(value.keywords, "listType=set")
	case kind != reflect.Array && field != nil && g.usesFeature(Defaults, 0.2):
		value.element = &valueType{leaf: reflect.TypeFor[string]()}
		defaults := map[reflect.Kind][]string{reflect.Slice: {`["a"]`, `[]`}, reflect.Map: {`{"key":"a"}`, `{}`}}
		value.keywords = append(value.keywords, "default="+pickItem(g, defaults[kind]))
		return value
	default:
		value.element = g.generateValue(remainingDepth, nil)
		if value.element.leaf == reflect.TypeFor[uint8]() {
			value.element.leaf = reflect.TypeFor[int8]() // A slice of uint8 is encoded as a string.
		}
	}
	if kind != reflect.Array && g.usesFeature(Bounds, 0.3) {
		bounds := map[reflect.Kind][]string{reflect.Slice: {"minItems=1", "maxItems=3"}, reflect.Map: {"minProperties=1", "maxProperties=3"}}
		value.keywords = append(value.keywords, pickItem(g, bounds[kind]))
	}
	return value
}

func (g *generator) generateLeaf(field *structField) *valueType {
	leaf := pickItem(g, scalarLeaves)
	if g.usesFeature(WellKnownTypes, 0.4) {
		leaf = pickItem(g, wellKnownLeaves)
	} else if g.usesFeature(ThirdPartyTypes, 0.1) {
		leaf = pickItem(g, thirdPartyLeaves)
	}
	value := &valueType{leaf: leaf.goType}
	isQuoted := field != nil && leaf.isQuotable && g.usesFeature(Quoted, 0.15)
	if isQuoted {
		field.options = append(field.options, "string")
	}
	if len(leaf.enums) > 0 && g.usesFeature(Enums, 0.2) {
		value.keywords = append(value.keywords, "enum="+pickItem(g, leaf.enums))
	} else if len(leaf.bounds) > 0 && !isQuoted && g.usesFeature(Bounds, 0.35) {
		value.keywords = append(value.keywords, pickItem(g, leaf.bounds))
	}
	defaults := leaf.defaults
	if leaf.zeroDefault != "" && len(value.keywords) == 0 {
		defaults = slices.Concat(defaults, []string{leaf.zeroDefault})
	}
	if field != nil && len(defaults) > 0 && g.usesFeature(Defaults, 0.25) {
		value.keywords = append(value.keywords, "default="+pickItem(g, defaults))
	}
	return value
}
