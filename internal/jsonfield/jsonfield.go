// Package jsonfield determines which keys encoding/json encodes for a struct.
package jsonfield

import (
	"reflect"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/memo"
)

// Field is a declared or promoted struct field.
type Field struct {
	// DeclaringType is the struct that declares the field.
	DeclaringType reflect.Type
	Type          reflect.Type
	GoName        string
	Tag           reflect.StructTag
	// Index is the index of the field in DeclaringType.
	Index int
	// Name is the JSON key.
	Name string
	// UnsupportedOption is a part of the tag that encoding/json applies and that
	// Kubernetes' decoder, a fork of an older version, ignores.
	UnsupportedOption string
	// UnknownOption is an option that encoding/json ignores.
	UnknownOption string

	OmitEmpty, OmitZero bool
	// Quoted reports that the option "string" takes effect.
	Quoted bool
	// Inline reports the option "inline", which encoding/json ignores.
	Inline bool
	// ViaPointer reports that the field is promoted through an embedded pointer.
	ViaPointer          bool
	Exported, Anonymous bool

	// depth is the number of embedded structs through which the field is promoted.
	depth      int
	hasTagName bool
	// pointerPath names the embedded pointers through which the field is promoted, such as "Outer.Inner.".
	pointerPath string
}

// AllocatesPointerOf reports whether decoding f allocates the embedded pointers through which
// other, a field of the same object, is promoted.
func (f *Field) AllocatesPointerOf(other *Field) bool {
	return strings.HasPrefix(f.pointerPath, other.pointerPath)
}

// HasIsZeroMethod reports whether omitzero would call a method of the field's type.
func (f *Field) HasIsZeroMethod() bool {
	return reflect.PointerTo(Indirect(f.Type)).Implements(reflect.TypeFor[interface{ IsZero() bool }]())
}

// Layout classifies the fields of a struct, and of the structs that it embeds. Each
// list is in order of embedding depth.
type Layout struct {
	// Written fields have a JSON key.
	Written []Field
	// Embedded fields are structs whose own fields are promoted.
	Embedded []Field
	// Shadowed fields are not encoded, because another field has the same key.
	Shadowed []Field
	// Skipped fields are blank, unexported or tagged "-".
	Skipped []Field
}

// Resolve returns the layout of structType. If inlineNamed is true, a named struct
// field with the option "inline" counts as embedded, as it does in controller-gen.
// The layout is cached, so the caller must not modify its lists.
func Resolve(structType reflect.Type, inlineNamed bool) Layout {
	return getLayout(layoutKey{structType: structType, inlineNamed: inlineNamed})
}

type layoutKey struct {
	structType  reflect.Type
	inlineNamed bool
}

var getLayout = memo.Memoize(func(key layoutKey) Layout { return buildLayout(key.structType, key.inlineNamed) })

func buildLayout(structType reflect.Type, inlineNamed bool) Layout {
	layout := Layout{Written: make([]Field, 0, structType.NumField())}
	layout.addFields(structType, nil, inlineNamed)
	layout.addPromotedFields(structType, inlineNamed)
	layout.resolveNameConflicts()
	return layout
}

// addPromotedFields adds the fields of embedded structs, breadth first. A struct counts
// only at the lowest depth at which it is embedded. If it is embedded twice at that
// depth, its declared fields are added twice, so that they conflict.
func (l *Layout) addPromotedFields(rootType reflect.Type, inlineNamed bool) {
	const rootDepth = -1
	depthsByType := map[reflect.Type]int{rootType: rootDepth}
	// The loop appends to l.Embedded.
	for i := 0; i < len(l.Embedded); i++ {
		embedded := l.Embedded[i]
		embeddedType := Indirect(embedded.Type)
		depth, isVisited := depthsByType[embeddedType]
		switch {
		case !isVisited:
			depthsByType[embeddedType] = embedded.depth
			l.addFields(embeddedType, &embedded, inlineNamed)
		case depth == embedded.depth:
			var duplicate Layout
			duplicate.addFields(embeddedType, &embedded, inlineNamed)
			l.Written = append(l.Written, duplicate.Written...)
		}
	}
}

// addFields adds the fields that structType declares. parent is the field that embeds
// structType, or nil for the root struct.
func (l *Layout) addFields(structType reflect.Type, parent *Field, inlineNamed bool) {
	for i := range structType.NumField() {
		field := newField(structType, i, parent)
		isStruct := Indirect(field.Type).Kind() == reflect.Struct
		isAccessible := field.Exported || (field.Anonymous && isStruct)
		tag := field.Tag.Get("json")
		if tag == "-" || !isAccessible {
			l.Skipped = append(l.Skipped, field)
			continue
		}
		field.parseTag(tag)
		isInlined := (field.Anonymous && !field.hasTagName) || (inlineNamed && field.Inline)
		if isStruct && isInlined {
			l.Embedded = append(l.Embedded, field)
		} else {
			l.Written = append(l.Written, field)
		}
	}
}

func newField(structType reflect.Type, index int, parent *Field) Field {
	declared := structType.Field(index)
	field := Field{
		DeclaringType: structType,
		Type:          declared.Type,
		GoName:        declared.Name,
		Tag:           declared.Tag,
		Index:         index,
		Exported:      declared.IsExported(),
		Anonymous:     declared.Anonymous,
	}
	if parent != nil {
		field.depth = parent.depth + 1
		field.pointerPath = parent.pointerPath
		if parent.Type.Kind() == reflect.Pointer {
			field.pointerPath += parent.GoName + "."
		}
		field.ViaPointer = field.pointerPath != ""
	}
	return field
}

// resolveNameConflicts moves to Shadowed each field that does not take precedence over
// all others with the same key.
func (l *Layout) resolveNameConflicts() {
	const ambiguous = -1
	type candidate struct{ rank, index int }
	dominantByName := make(map[string]candidate, len(l.Written))
	for i := range l.Written {
		name, rank := l.Written[i].Name, l.Written[i].getRank()
		dominant, found := dominantByName[name]
		switch {
		case !found || rank < dominant.rank:
			dominantByName[name] = candidate{rank: rank, index: i}
		case rank == dominant.rank:
			dominantByName[name] = candidate{rank: rank, index: ambiguous}
		}
	}
	written := l.Written[:0]
	for i, field := range l.Written {
		if dominantByName[field.Name].index == i {
			written = append(written, field)
		} else {
			l.Shadowed = append(l.Shadowed, field)
		}
	}
	l.Written = written
}

// getRank orders the fields with one key. The lowest rank takes precedence: the lowest
// depth, and at equal depth a name from a tag.
func (f *Field) getRank() int {
	if f.hasTagName {
		return 2 * f.depth
	}
	return 2*f.depth + 1
}

// FindField returns the written field with the JSON key name.
func (l *Layout) FindField(name string) (Field, bool) {
	index := slices.IndexFunc(l.Written, func(field Field) bool { return field.Name == name })
	if index < 0 {
		return Field{}, false
	}
	return l.Written[index], true
}

// Indirect removes one unnamed pointer from t, as the encoder does for an embedded
// field and for the option "string".
func Indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return t.Elem()
	}
	return t
}
