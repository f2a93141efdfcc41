package manifest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// MeasureJSONSize returns the size of t in bytes, encoded as Kubernetes does with
// encoding/json.
func (t Tree) MeasureJSONSize() int {
	var counter byteCounter
	// This cannot fail: a Tree holds only JSON values.
	_ = json.MarshalWrite(&counter, map[string]any(t),
		jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return int(counter)
}

// MeasureSizeOverLimit returns the JSON size of def in bytes if it exceeds limit, and
// otherwise 0.
func MeasureSizeOverLimit(def *apiextensionsv1.CustomResourceDefinition, limit int) (int, error) {
	tree, err := NewTree(def)
	if err != nil {
		return 0, err
	}
	if size := tree.MeasureJSONSize(); size > limit {
		return size, nil
	}
	return 0, nil
}

// byteCounter is an io.Writer that counts and discards its input.
type byteCounter int

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}
