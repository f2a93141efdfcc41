package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestReadObjects_FlattensLists(t *testing.T) {
	objects := assert.Must(ReadObjects(strings.NewReader(`apiVersion: v1
kind: List
items:
  - {kind: Pod}
  - apiVersion: example.com/v1
    kind: WidgetList
    items:
      - metadata: {name: a}
  - {kind: List, items: null}
  - {apiVersion: example.com/v1, kind: AllowList}
  - text
`)))(t)
	var actual []string
	for _, object := range objects {
		actual = append(actual, fmt.Sprintf("%d %s %s", object.Line, object.APIVersion, object.Kind))
	}
	assert.Equal(t, actual, []string{"4  Pod", "8 example.com/v1 Widget", "10 example.com/v1 AllowList", "11  "})
}
