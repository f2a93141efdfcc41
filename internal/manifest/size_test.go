package manifest

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestMeasureJSONSize_EqualsEncodedLength(t *testing.T) {
	def := newSampleCRD(t)
	expected := len(assert.Must(MarshalJSON(def))(t))
	assert.Equal(t, assert.Must(NewTree(def))(t).MeasureJSONSize(), expected)
	assert.Equal(t, assert.Must(MeasureSizeOverLimit(def, expected-1))(t), expected)
	assert.Equal(t, assert.Must(MeasureSizeOverLimit(def, expected))(t), 0)
}
