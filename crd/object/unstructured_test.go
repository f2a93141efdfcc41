package object_test

import (
	"encoding/json"
	"math"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func FuzzOf_ToUnstructuredMatchesKubernetesDecoder(f *testing.F) {
	for _, seed := range []string{unusualJSON, `[[],{},null,true,false,"\u00e9\n"]`, `[1,-0,1.0,1e2,9223372036854775808]`, `1e999`, `{`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		obj := &object.Of[json.RawMessage, struct{}]{Spec: json.RawMessage(spec)}
		var expected map[string]any
		data, expectedErr := json.Marshal(obj)
		if expectedErr == nil {
			expectedErr = kjson.UnmarshalCaseSensitivePreserveInts(data, &expected)
		}
		actual, actualErr := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		assert.Equal(t, actualErr == nil, expectedErr == nil)
		if expectedErr == nil {
			assert.Equal(t, actual, expected)
		}
	})
}

func TestOf_ToUnstructuredReturnsEncodingError(t *testing.T) {
	_, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&object.Of[float64, struct{}]{Spec: math.NaN()})
	assert.ErrorContains(t, err, "NaN")
}
