// Package gosource reads the doc comments and markers of Go packages, which
// reflection cannot see. A [Source] reads them from embedded files, from the
// directories that the go command lists, or from a JSON snapshot.
package gosource

import (
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/crdreflect/crdreflect/internal/marker"
)

// Package is the part of a package's source that affects schemas. Its JSON form,
// with that of the types below, is the snapshot format: do not change a JSON name.
type Package struct {
	// Path is the import path.
	Path string `json:"path"`
	// Version is the version of the package's module, if that is released and not replaced.
	Version string `json:"version,omitempty"`
	Comments
	// Types maps a name to its declarations. Types declared in functions may share a name.
	Types map[string][]*Type `json:"types,omitempty"`

	// MismatchFix is the fix to report if the source does not match the compiled types.
	MismatchFix string `json:"-"`
	// IsEmbedded reports a package from [Embedded].
	IsEmbedded bool `json:"-"`

	listConstants func() []Constant
}

// HasComments reports false for a package from [TagsOnly].
func (p *Package) HasComments() bool { return p.Types != nil }

// Comments are the doc comment and the markers of a declaration.
type Comments struct {
	// Doc is the doc comment as a schema description.
	Doc string `json:"doc,omitempty"`
	// Position is the file:line of the declaration.
	Position string           `json:"position,omitempty"`
	Markers  []marker.Comment `json:"markers,omitempty"`
	// DetachedMarkers are in or near the declaration, but attached to no field or type.
	DetachedMarkers []marker.Comment `json:"strays,omitempty"`

	parsedMarkers, controllerGenMarkers atomic.Pointer[marker.Set]
}

// emptyMarkerSet is shared by all declarations without markers.
var emptyMarkerSet marker.Set

// ParseMarkers parses the markers and caches the result, which the caller must not modify.
func (c *Comments) ParseMarkers(target marker.Target) *marker.Set {
	return c.parseAndCache(target, marker.Parse, &c.parsedMarkers)
}

func (c *Comments) parseAndCache(
	target marker.Target, parse func(marker.Target, []marker.Comment) *marker.Set, cache *atomic.Pointer[marker.Set],
) *marker.Set {
	if len(c.Markers) == 0 && len(c.DetachedMarkers) == 0 {
		return &emptyMarkerSet
	}
	if cached := cache.Load(); cached != nil {
		return cached
	}
	set := parse(target, c.Markers)
	detached := marker.Parse(marker.Detached, c.DetachedMarkers)
	set.Errors = append(set.Errors, detached.Errors...)
	set.NearMisses = append(set.NearMisses, detached.NearMisses...)
	cache.Store(set)
	return set
}

// Type is a type declaration.
type Type struct {
	Name string `json:"-"`
	Comments
	Alias bool `json:"alias,omitempty"`
	// Local reports a declaration inside a function.
	Local bool `json:"local,omitempty"`
	// Expr is the right-hand side of the declaration.
	Expr *Expr `json:"is"`
}

// Expr is a type expression. It preserves aliases and unnamed structs, which
// reflection cannot trace to a declaration. It is zero for an interface, function or channel literal.
type Expr struct {
	// Package and Name identify a named type. Package is empty for a predeclared one.
	Package string `json:"package,omitempty"`
	Name    string `json:"name,omitempty"`
	// Args are the type arguments of a generic type.
	Args []*Expr `json:"args,omitempty"`
	// Param is the 1-based index of a type parameter of the enclosing declaration.
	Param int `json:"param,omitempty"`
	// Kind is ptr, slice, array, map or struct, as reflect.Kind prints them.
	Kind   string   `json:"kind,omitempty"`
	Elem   *Expr    `json:"elem,omitempty"`
	Fields []*Field `json:"fields,omitempty"`
	// Key is the key type of a map, unless that is predeclared. Snapshot format 1 lacks it.
	Key *Expr `json:"key,omitempty"`
}

// Field is a struct field.
type Field struct {
	Name string `json:"name"`
	Tag  string `json:"tag,omitempty"`
	Comments
	Type *Expr `json:"type"`
}

// basicTypeNames are the predeclared types whose name is also that of their reflect.Kind.
var basicTypeNames = []string{
	"string", "bool", "int32", "int64", "int", "int8", "int16", "uint", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
}

// Matches reports whether t may have been compiled from e. It does not resolve type names.
func (e *Expr) Matches(t reflect.Type) bool {
	switch {
	case e == nil:
		return true
	case e.Kind == "":
		isBasicType := e.Package == "" && slices.Contains(basicTypeNames, e.Name)
		return !isBasicType || e.Name == t.Kind().String()
	case e.Kind != t.Kind().String():
		return false
	case t.Kind() != reflect.Struct:
		return e.Elem.Matches(t.Elem())
	case len(e.Fields) != t.NumField():
		return false
	}
	for i, field := range e.Fields {
		if !field.matchesStructField(t.Field(i)) {
			return false
		}
	}
	return true
}

func (f *Field) matchesStructField(compiled reflect.StructField) bool {
	return f != nil && f.Name == compiled.Name && f.Tag == string(compiled.Tag) && f.Type.Matches(compiled.Type)
}
