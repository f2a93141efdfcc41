package selection

import (
	"encoding"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/memo"
)

// typeInfo is the JSON layout of a struct, list or map type.
type typeInfo struct {
	// isOpaque is set if no pointer can select a part of the type's JSON.
	isOpaque bool
	fields   []structField
	embedded []embeddedStruct
	// mapType is "atomic" or "granular" if a struct declares it.
	mapType string
}

// structField is a field that has a JSON name, declared or promoted.
type structField struct {
	jsonfield.Field
	// indexPath leads to the field from the outer struct.
	indexPath []int
}

type embeddedStruct struct {
	indexPath     []int
	promotedNames []string
}

var getTypeInfo = memo.Memoize(newTypeInfo)

func newTypeInfo(goType reflect.Type) *typeInfo {
	info := &typeInfo{isOpaque: hasMarshaler(goType)}
	switch goType.Kind() {
	case reflect.Struct:
		info.addFields(goType)
	case reflect.Slice:
		info.isOpaque = info.isOpaque || isByteSlice(goType)
	case reflect.Map:
		// The values of a map have no address, so only what they refer to can be selected.
		info.isOpaque = info.isOpaque || goType.Elem().Kind() == reflect.String
	}
	return info
}

func isByteSlice(goType reflect.Type) bool {
	return goType.Kind() == reflect.Slice && goType.Elem().Kind() == reflect.Uint8 && !hasMarshaler(goType.Elem())
}

func hasMarshaler(goType reflect.Type) bool {
	return slices.ContainsFunc([]reflect.Type{
		reflect.TypeFor[json.Marshaler](), reflect.TypeFor[jsonv2.MarshalerTo](),
		reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextAppender](),
	}, reflect.PointerTo(goType).Implements)
}

func (info *typeInfo) addFields(structType reflect.Type) {
	layout := jsonfield.Resolve(structType, false)
	info.mapType = findStructMapType(structType, layout.Embedded)
	// layout.Embedded is in breadth-first order, and a struct counts where it first occurs.
	indexPaths := map[reflect.Type][]int{structType: nil}
	for _, field := range layout.Embedded {
		embeddedType := jsonfield.Indirect(field.Type)
		if _, isKnown := indexPaths[embeddedType]; !isKnown {
			indexPaths[embeddedType] = slices.Concat(indexPaths[field.DeclaringType], []int{field.Index})
			info.embedded = append(info.embedded, embeddedStruct{indexPath: indexPaths[embeddedType]})
		}
	}
	for _, field := range layout.Written {
		indexPath := slices.Concat(indexPaths[field.DeclaringType], []int{field.Index})
		info.fields = append(info.fields, structField{Field: field, indexPath: indexPath})
		for i := range info.embedded {
			embedded := &info.embedded[i]
			if slices.Equal(embedded.indexPath, indexPath[:min(len(embedded.indexPath), len(indexPath))]) {
				embedded.promotedNames = append(embedded.promotedNames, field.Name)
			}
		}
	}
}
