package diagnostic

import (
	"errors"
	"reflect"
)

// The public type schema.Error repeats the fields of Error so that godoc shows them.
// Package schema imports this package, so the functions below take it as a type argument.

// errorFields is the underlying type of Error and of schema.Error.
type errorFields = struct {
	Type     reflect.Type
	Field    string
	Path     string
	Position string
	Cause    error
	Fix      string
}

// errorPointer is *schema.Error.
type errorPointer[E any] interface {
	*E
	error
}

// JoinAs is [Join] for a public function: it converts each element of errs to *E.
func JoinAs[E ~errorFields, P errorPointer[E]](errs []*Error) error {
	converted := make([]error, len(errs))
	for i, err := range errs {
		converted[i] = P(new(E(*err)))
	}
	return errors.Join(converted...)
}

// ConvertWarnings returns a function that converts each *Error to *E and passes it to
// warn. It returns nil if warn is nil.
func ConvertWarnings[E ~errorFields, P errorPointer[E]](warn func(error)) func(error) {
	if warn == nil {
		return nil
	}
	return func(warning error) {
		if err, ok := errors.AsType[*Error](warning); ok {
			warning = P(new(E(*err)))
		}
		warn(warning)
	}
}
