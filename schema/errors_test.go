package schema_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type twoInvalidFields struct {
	Size   int      `json:"size" jsonschema:"minimun=1"`
	Events chan int `json:"events"`
}

func TestListErrors_ReturnsEveryErrorThroughWrappers(t *testing.T) {
	err := getSchemaError[twoInvalidFields](schema.Options{})
	for _, wrapped := range []error{err, fmt.Errorf("deriving: %w", err), errors.Join(io.EOF, err)} {
		var locations []string
		for _, listed := range schema.ListErrors(wrapped) {
			if listed.Type != reflect.TypeFor[twoInvalidFields]() || listed.Fix == "" || !errors.Is(wrapped, listed.Cause) {
				t.Errorf("expected a type, a fix and a reachable cause, got %#v", listed)
			}
			locations = append(locations, listed.Field+" "+listed.Path)
		}
		assert.Equal(t, locations, []string{"Size size", "Events events"})
	}
}

func TestListErrors_ReturnsNilForOtherErrors(t *testing.T) {
	for _, err := range []error{nil, io.EOF, fmt.Errorf("reading: %w", io.EOF)} {
		if actual := schema.ListErrors(err); actual != nil {
			t.Errorf("ListErrors(%v): expected nil, got %v", err, actual)
		}
	}
}

func TestWarn_ReceivesSchemaErrors(t *testing.T) {
	var warnings []*schema.Error
	mustDerive[struct {
		Name string `json:"name,omitempy"` //nolint:staticcheck // The typo causes the warning.
	}](t, schema.Options{
		LikeControllerGen: true,
		Warn:              func(err error) { warnings = append(warnings, schema.ListErrors(err)...) },
	})
	if len(warnings) != 1 || warnings[0].Field != "Name" {
		t.Errorf("expected one warning about Name, got %v", warnings)
	}
}
