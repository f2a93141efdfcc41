package conversion

import (
	"runtime"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestReadAnnotation_RejectsEmptyEntriesEarly(t *testing.T) {
	document := `{"format":1,"values":[` + strings.Repeat("{},", 1<<20) + `{}]}`
	annotation := compressText(annotationContent{}.appendHeader(nil), []byte(document))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readAnnotation(annotation)
	runtime.ReadMemStats(&after)
	if size := after.TotalAlloc - before.TotalAlloc; size > 10*uint64(len(document)) {
		t.Errorf("reading a document of %d bytes allocates %d bytes", len(document), size)
	}
	assert.ErrorContains(t, err, "no version or path")
}

// A recursive traversal that parsed one level at a time would scan the text once per level.
func TestValue_ParsesDescendantsOnce(t *testing.T) {
	grandchild := newValue([]byte(`{"a":{"b":[1]}}`)).listMembers()[0].value.members
	assert.Equal(t, len(grandchild), 1)
}

// The cost estimate of a CEL rule holds only for values within the size limits.
func TestValidator_SkipsRulesForOversizedValue(t *testing.T) {
	errs := newValidator(&apiextensionsv1.JSONSchemaProps{
		Type: "string", MaxLength: new(int64(1)), XValidations: apiextensionsv1.ValidationRules{{Rule: "self == 'a'"}},
	}, false).listErrors("ab")
	assert.Equal(t, len(errs), 1)
}
