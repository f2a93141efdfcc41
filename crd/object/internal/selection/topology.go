package selection

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
)

// listTopology says how the server merges a list. The zero value is atomic or unknown.
type listTopology struct {
	isSet bool
	keys  []string
}

// findListTopology returns the topology of the list at l, which has the type listType.
func (b *builder) findListTopology(l *location, listType reflect.Type) listTopology {
	field, prefix := l.findDeclaringField()
	switch {
	case l.isInsideSchemaless(), !b.isBuiltIn && isAtomicInCRD(field):
		return listTopology{}
	case isUpstreamType(field.DeclaringType) && prefix == "":
		return findUpstreamListTopology(field)
	}
	// A CRD ignores patch tags, so only the keywords count.
	keywords := parseKeywords(field.Tag, prefix)
	switch {
	case keywords.listType == "set":
		return listTopology{isSet: true}
	case keywords.listType == "atomic":
		return listTopology{}
	case len(keywords.listMapKeys) == 0 && b.InfersConditionKeys && isCondition(jsonfield.Indirect(listType.Elem())):
		return listTopology{keys: []string{"type"}}
	}
	return listTopology{keys: keywords.listMapKeys}
}

func isCondition(goType reflect.Type) bool {
	return goType.Kind() == reflect.Struct && goType.ConvertibleTo(reflect.TypeFor[metav1.Condition]())
}

// isAtomicObject reports whether the server replaces the struct or map at l as a whole.
func isAtomicObject(l *location, objectType reflect.Type) bool {
	return findMapType(l, objectType) == "atomic"
}

// findMapType returns the mapType that a tag or Kubernetes declares for the struct or map at l, or "".
func findMapType(l *location, objectType reflect.Type) string {
	field, prefix := l.findDeclaringField()
	return cmp.Or(parseKeywords(field.Tag, prefix).mapType, getTypeInfo(objectType).mapType)
}

// findStructMapType returns the mapType that a struct declares for itself, or "". As in its
// schema, it inherits that of the structs that it embeds.
func findStructMapType(structType reflect.Type, embeddedFields []jsonfield.Field) string {
	mapType := findOwnMapType(structType)
	for _, field := range embeddedFields {
		mapType = cmp.Or(mapType, parseKeywords(field.Tag, "").mapType, findOwnMapType(jsonfield.Indirect(field.Type)))
	}
	return mapType
}

func findOwnMapType(structType reflect.Type) string {
	for field := range structType.Fields() {
		isStructLevel := field.Name == "_" || field.Type == reflect.TypeFor[struct{}]() && field.Tag.Get("json") == "-"
		if mapType := parseKeywords(field.Tag, "").mapType; isStructLevel && mapType != "" {
			return mapType
		}
	}
	if isUpstreamAtomicStruct(structType) {
		return "atomic"
	}
	return ""
}

// keywords are the parts of a struct tag that affect server-side apply.
type keywords struct {
	listType, mapType string
	defaultValue      string
	listMapKeys       []string
	isSchemaless      bool
}

// parseKeywords reads the keywords that have prefix, such as "items.", from a tag that package schema
// has validated. That package's parser would link the API extensions into every user of package object.
func parseKeywords(tag reflect.StructTag, prefix string) keywords {
	var result keywords
	for _, tagKey := range []string{"jsonschema", "jsonschema_extras"} {
		for entry := range strings.SplitSeq(tag.Get(tagKey), ",") {
			if unprefixed, hasPrefix := strings.CutPrefix(strings.TrimSpace(entry), prefix); hasPrefix {
				name, value, _ := strings.Cut(unprefixed, "=")
				result.addKeyword(strings.TrimSpace(name), strings.ReplaceAll(value, "'", ""))
			}
		}
	}
	return result
}

func (k *keywords) addKeyword(name, value string) {
	switch name {
	case "listType", "x-kubernetes-list-type":
		k.listType = value
	case "uniqueItems":
		if value != "false" {
			k.listType = cmp.Or(k.listType, "set")
		}
	case "listMapKey":
		for key := range strings.SplitSeq(value, ";") {
			if key := strings.TrimSpace(key); !slices.Contains(k.listMapKeys, key) {
				k.listMapKeys = append(k.listMapKeys, key)
			}
		}
	case "mapType", "x-kubernetes-map-type":
		k.mapType = value
	case "default":
		k.defaultValue = value
	case "schemaless":
		k.isSchemaless = value != "false"
	}
}
