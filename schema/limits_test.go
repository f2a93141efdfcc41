package schema_test

import (
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// Each level doubles the schema. They are declared one by one, since
// go vet takes minutes on the same shape in nested generic types.
type (
	level0     struct{ A, B *level1 }
	level1     struct{ A, B *level2 }
	level2     struct{ A, B *level3 }
	level3     struct{ A, B *level4 }
	level4     struct{ A, B *level5 }
	level5     struct{ A, B *level6 }
	level6     struct{ A, B *level7 }
	level7     struct{ A, B *level8 }
	level8     struct{ A, B *level9 }
	level9     struct{ A, B *level10 }
	level10    struct{ A, B *level11 }
	level11    struct{ A, B *level12 }
	level12    struct{ A, B *level13 }
	level13    struct{ A, B *level14 }
	level14    struct{ A, B *level15 }
	level15    struct{ A, B *level16 }
	level16    struct{ A, B *level17 }
	level17    struct{ A, B *level18 }
	level18    struct{ A, B *level19 }
	level19    struct{ A, B *level20 }
	level20    struct{ A, B *level21 }
	level21    struct{ A, B *level22 }
	level22    struct{ A, B *level23 }
	level23    struct{ A, B *level24 }
	level24    struct{ A, B *level25 }
	level25    struct{ A, B *level26 }
	level26    struct{ A, B *level27 }
	level27    struct{ A, B *level28 }
	level28    struct{ A, B *level29 }
	level29    struct{ A, B *level30 }
	level30    string
	binaryTree struct{ Left, Right *binaryTree }
)

func TestFor_RejectsTooManyNodes(t *testing.T) {
	assert.ErrorContains(t, getSchemaError[level0](schema.Options{}), "more than 200000 nodes")
	assert.ErrorContains(t, getSchemaError[binaryTree](schema.Options{MaxDepth: 30}), "more than 200000 nodes")
}

func TestFor_RejectsDeepNesting(t *testing.T) {
	nested := reflect.TypeFor[string]()
	for range 2000 {
		nested = reflect.SliceOf(nested)
	}
	_, err := schema.ForType(nested, schema.Options{})
	assert.ErrorContains(t, err, "nests more than 250 levels")
}

func BenchmarkFor_TooManyNodes(b *testing.B) {
	for b.Loop() {
		assert.ErrorContains(b, getSchemaError[level0](schema.Options{}), "more than")
	}
}
