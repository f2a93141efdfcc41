package schema

import (
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

// Error is one problem with a Go type, a tag, a marker or an option. [For] joins all that
// it finds into one error: [ListErrors] returns them, and errors.As the first. Fields that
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

// Error returns "position: Type.Field (path): cause; fix", without the empty parts.
func (e *Error) Error() string { return (*diagnostic.Error)(e).Error() }

// Unwrap returns e.Cause.
func (e *Error) Unwrap() error { return e.Cause }

// ListErrors returns each [*Error] that err is, wraps or joins, in the order of their
// messages in err. It returns nil if there is none.
func ListErrors(err error) []*Error {
	switch err := err.(type) { //nolint:errorlint // errors.As stops at the first match.
	case *Error:
		return []*Error{err}
	case interface{ Unwrap() error }:
		return ListErrors(err.Unwrap())
	case interface{ Unwrap() []error }:
		var errs []*Error
		for _, joined := range err.Unwrap() {
			errs = append(errs, ListErrors(joined)...)
		}
		return errs
	}
	return nil
}
