package diagnostic

import (
	"errors"
	"io"
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

type (
	spec           struct{}
	generic[T any] struct{}
)

func TestError_OmitsEmptyParts(t *testing.T) {
	specType := reflect.TypeFor[spec]()
	for expected, err := range map[string]*Error{
		"EOF":                       {},
		"spec.size: EOF":            {Path: "spec.size"},
		"diagnostic.spec: EOF":      {Type: specType},
		"diagnostic.spec.Size: EOF": {Type: specType, Field: "Size"},
		"a.go:3: diagnostic.spec.Size (spec.size): EOF; add data": {
			Type: specType, Field: "Size", Path: "spec.size", Position: "a.go:3", Fix: "add data",
		},
	} {
		err.Cause = io.EOF
		assert.Equal(t, err.Error(), expected)
	}
}

func TestJoin_KeepsEachErrorAndCause(t *testing.T) {
	assert.NoError(t, Join(nil))
	err := Join([]*Error{New("first", ""), {Cause: io.EOF}})
	assert.Equal(t, err.Error(), "first\nEOF")
	assert.Equal(t, errors.Is(err, io.EOF), true)
}

func TestFormatType_AbbreviatesStructBodiesAndTypeArguments(t *testing.T) {
	assert.Equal(t, FormatType(reflect.TypeFor[[]struct{ A int }]()), "[]struct{…}")
	assert.Equal(t, FormatType(reflect.TypeFor[generic[int]]()), "diagnostic.generic[int]")
	assert.Equal(t, FormatType(reflect.TypeFor[generic[spec]]()), "diagnostic.generic[…]")
}
