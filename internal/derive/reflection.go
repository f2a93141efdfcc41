package derive

import (
	"fmt"
	"reflect"
	"strings"
)

// dereferenceType removes all unnamed pointers from t.
func dereferenceType(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return t
}

// getBaseName returns the name of t without type arguments.
func getBaseName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

func isNilable(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
}

// hasMethods reports whether *t implements the interface I. It is false for pointers and
// interfaces, whose methods belong to the value that they hold.
func hasMethods[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// callRecovering calls user code, and returns a panic as an error.
func callRecovering[R any](call func() R) (result R, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("%v", recovered)
		}
	}()
	return call(), nil
}
