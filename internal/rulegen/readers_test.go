package rulegen_test

import (
	"fmt"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRules_SeeDecodedBytes(t *testing.T) {
	bytesType := reflect.TypeFor[[]byte]()
	inner := newStruct(bytesType, `json:"key"`)
	rootRule := crd.Options{XValidations: []apiextensionsv1.ValidationRule{{Rule: "size(self.spec.key) == 4"}}}
	for name, c := range map[string]struct {
		specType reflect.Type
		opts     crd.Options
		format   string
	}{
		"own rule":  {newStruct(bytesType, `json:"key" cel:"size(self) == 4"`), crd.Options{}, `{key: %s}`},
		"immutable": {newStruct(bytesType, `json:"key" cel:"size(self) == 4" jsonschema:"immutable"`), crd.Options{}, `{key: %s}`},
		"pointer":   {newStruct(reflect.TypeFor[*[]byte](), `json:"key" cel:"size(self) == 4"`), crd.Options{}, `{key: %s}`},
		"parent":    {newStruct(inner, `json:"f" cel:"size(self.key) == 4"`), crd.Options{}, `{f: {key: %s}}`},
		"list": {
			newStruct(reflect.TypeFor[[][]byte](), `json:"f" jsonschema:"maxItems=8" cel:"self.all(x, size(x) == 4)"`),
			crd.Options{}, `{f: [%s]}`,
		},
		"option": {inner, rootRule, `{key: %s}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kind := newTestKind(t, c.specType, c.opts)
			kind.checkWriteBack(t, fmt.Sprintf(c.format, "AAAAAA=="))
			kind.checkCreateRejected(t, fmt.Sprintf(c.format, "AAAA"), "failed rule")
		})
	}
}

func TestRules_LeaveUnreadBytesEmptiable(t *testing.T) {
	t.Parallel()
	type credentials struct {
		Key   []byte `json:"key"`
		Other string `json:"other"`
	}
	specType := newStruct(reflect.TypeFor[credentials](), `json:"f" cel:"has(self.key) && self.other != ''"`)
	newTestKind(t, specType, crd.Options{}).checkWriteBack(t, `{f: {key: "", other: a}}`)
}

func TestRules_TestPresenceOfBytesWithoutFormat(t *testing.T) {
	type source struct {
		Bundle []byte `json:"bundle,omitempty"`
		Secret string `json:"secret,omitempty"`
	}
	type selectedSource struct {
		Type   string `json:"type,omitempty" jsonschema:"discriminator,default=Bundle"`
		Bundle []byte `json:"bundle,omitempty" jsonschema:"unionMember=Bundle"`
	}
	for name, specType := range map[string]reflect.Type{
		"exactlyOneOf": newSpecType[source]("", "exactlyOneOf=bundle;secret"),
		"unionMember":  newSpecType[selectedSource]("", ""),
		"has":          newStruct(reflect.TypeFor[source](), `json:"f" cel:"has(self.bundle) != has(self.secret)"`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kind := newTestKind(t, specType, crd.Options{})
			// With the format, a server up to 1.34 rejects the object.
			assert.Equal(t, kind.getSpecSchema().Properties["f"].Properties["bundle"].Format, "")
			kind.checkWriteBack(t, `{f: {bundle: +/+/}}`)
			kind.checkCreateRejected(t, `{f: {bundle: ""}}`, "at least 1")
			kind.checkCreateRejected(t, `{f: {bundle: a}}`, "should match")
		})
	}
}

func TestRules_SeeRawExtension(t *testing.T) {
	t.Parallel()
	type source struct {
		Raw  *runtime.RawExtension `json:"raw,omitempty"`
		Any  any                   `json:"any,omitempty"`
		Open map[string]any        `json:"open,omitempty" jsonschema:"immutable"`
	}
	specType := newStruct(reflect.TypeFor[source](), `json:"f" cel:"has(self.raw)" jsonschema:"atMostOneOf=any;open"`)
	kind := newTestKind(t, specType, crd.Options{})
	assert.Must(kind.createObject(t, `{f: {raw: {a: 1}, any: 1}}`))(t)
	kind.checkCreateRejected(t, `{f: {}}`, "has(self.raw)")
	kind.checkCreateRejected(t, `{f: {raw: {}, any: 1, open: {a: 1}}}`, "at most one")
}
