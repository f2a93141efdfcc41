// Package diagnostic has the error type that locates a problem in Go code, the
// policy that makes it an error or a warning, and suggestions for misspelled names.
package diagnostic

import (
	"errors"
	"reflect"
	"strings"
)

// Error is one problem with a Go type, a tag, a marker or an option. Fields that
// are unknown or do not apply are zero.
type Error struct {
	// Type is the Go type that has the problem, or the struct that declares Field.
	Type reflect.Type
	// Field is the Go name of the field.
	Field string
	// Path is the JSON path, such as spec.ports[*].name.
	Path string
	// Position is the file:line of the marker or declaration.
	Position string
	// Cause says what is wrong.
	Cause error
	// Fix says how to correct it.
	Fix string
}

// New returns an error that has no location yet. fix may be empty.
func New(cause, fix string) *Error {
	return &Error{Cause: errors.New(cause), Fix: fix}
}

// Error returns "position: Type.Field (path): cause; fix", without the empty parts.
func (e *Error) Error() string {
	text := e.Cause.Error()
	if location := e.formatLocation(); location != "" {
		text = location + ": " + text
	}
	if e.Position != "" {
		text = e.Position + ": " + text
	}
	if e.Fix != "" {
		text += "; " + e.Fix
	}
	return text
}

func (e *Error) formatLocation() string {
	if e.Type == nil {
		return e.Path
	}
	location := FormatType(e.Type)
	if e.Field != "" {
		location += "." + e.Field
	}
	if e.Path != "" {
		location += " (" + e.Path + ")"
	}
	return location
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// Join returns one error with a line for each element of errs, or nil if errs is empty.
func Join(errs []*Error) error {
	joined := make([]error, len(errs))
	for i, err := range errs {
		joined[i] = err
	}
	return errors.Join(joined...)
}

// FormatType returns the name of t without the body of a struct or long type arguments.
func FormatType(t reflect.Type) string {
	name := t.String()
	if t.Name() == "" {
		if prefix, _, isStruct := strings.Cut(name, "struct {"); isStruct {
			return prefix + "struct{…}"
		}
		return name
	}
	baseName, typeArguments, _ := strings.Cut(name, "[")
	if strings.ContainsAny(typeArguments, "/{") {
		return baseName + "[…]"
	}
	return name
}
