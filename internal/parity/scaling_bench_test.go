package parity

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/internal/parity/specs"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/openapi"
	"github.com/crdreflect/crdreflect/schema"
)

// call prepares a public call on finished CRDs.
type call struct {
	name    string
	prepare prepareFunc
}

// prepareFunc returns the operation to measure on defs.
type prepareFunc func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) func()

func prepareForEach(operation func(*testing.B, *apiextensionsv1.CustomResourceDefinition)) prepareFunc {
	return prepareForAll(func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) {
		for _, def := range defs {
			operation(b, def)
		}
	})
}

func prepareForAll(operation func(*testing.B, []*apiextensionsv1.CustomResourceDefinition)) prepareFunc {
	return func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) func() {
		return func() { operation(b, defs) }
	}
}

var calls = []call{
	{"Validate", prepareForEach(func(b *testing.B, def *apiextensionsv1.CustomResourceDefinition) {
		assert.NoError(b, crd.Validate(def))
	})},
	{"Merge", prepareForEach(func(b *testing.B, def *apiextensionsv1.CustomResourceDefinition) {
		assert.Must(crd.Merge(crd.MergeOptions{}, def))(b)
	})},
	{"Compare", func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) func() {
		copies := assert.Must(crd.Read(bytes.NewReader(marshalYAML(b, defs))))(b)
		return func() {
			for i := range defs {
				crd.Compare(defs[i], copies[i])
			}
		}
	}},
	{"Write", prepareForAll(func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) {
		assert.NoError(b, crd.Write(io.Discard, defs...))
	})},
	{"Read", func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) func() {
		text := marshalYAML(b, defs)
		return func() { assert.Must(crd.Read(bytes.NewReader(text)))(b) }
	}},
	{"V2", prepareForAll(func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) {
		assert.Must(openapi.V2(openapi.Options{}, defs...))(b)
	})},
	{"V3", prepareForAll(func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) {
		assert.Must(openapi.V3(openapi.Options{}, defs...))(b)
	})},
	{"JSONSchema", prepareForEach(func(b *testing.B, def *apiextensionsv1.CustomResourceDefinition) {
		assert.Must(openapi.JSONSchema(def, ""))(b)
	})},
	{"crdtest", prepareForEach(func(b *testing.B, def *apiextensionsv1.CustomResourceDefinition) {
		crdtest.New(b, def).Create(b, "spec: {}")
	})},
}

func marshalYAML(t testing.TB, defs []*apiextensionsv1.CustomResourceDefinition) []byte {
	var text bytes.Buffer
	assert.NoError(t, crd.Write(&text, defs...))
	return text.Bytes()
}

func BenchmarkCalls(b *testing.B) {
	monitoring, _ := apis[0].deriveCRDs(b, schema.Options{})
	gateway, _ := apis[7].deriveCRDs(b, schema.Options{})
	unchanged := call{"ApplyUnchanged", func(b *testing.B, defs []*apiextensionsv1.CustomResourceDefinition) func() {
		config := testserver.New(b).Config
		apply := func() { assert.Must(install.Apply(b.Context(), config, install.Options{}, defs...))(b) }
		apply()
		return apply
	}}
	for _, c := range append(calls, unchanged) {
		for i, defs := range [][]*apiextensionsv1.CustomResourceDefinition{newSmallCRDs(1), monitoring, gateway} {
			b.Run(c.name+"/"+[]string{"small", "monitoring", "gateway"}[i], func(b *testing.B) {
				for operation := c.prepare(b, defs); b.Loop(); {
					operation()
				}
			})
		}
	}
}

type chain struct {
	Name string `json:"name" jsonschema:"maxLength=63" description:"What to call it."`
	Next *chain `json:"next,omitempty"`
}

func newWideStruct(fields int) reflect.Type {
	list := make([]reflect.StructField, fields)
	for i := range list {
		list[i] = reflect.StructField{
			Name: fmt.Sprint("F", i),
			Type: reflect.TypeFor[string](),
			Tag:  `json:",omitempty" jsonschema:"maxLength=63" description:"What to call it."`,
		}
	}
	return reflect.StructOf(list)
}

// placeholderSpec takes the schema of a type that is made at run time.
type placeholderSpec struct{}

func newGVK(version string) crd.GVK {
	return crd.GVK{Group: "example.com", Version: version, Kind: "Widget"}
}

// scalingInputs make CRDs toolse size is in proportion to n.
var scalingInputs = []struct {
	name       string
	deriveCRDs func(b *testing.B, n int) []*apiextensionsv1.CustomResourceDefinition
}{
	{"fields", func(b *testing.B, n int) []*apiextensionsv1.CustomResourceDefinition {
		def := crd.Must(crd.For[placeholderSpec, crd.None](newGVK("v1"), crd.Options{}))
		def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"] = *assert.Must(schema.ForType(newWideStruct(200*n), schema.Options{}))(b)
		return []*apiextensionsv1.CustomResourceDefinition{def}
	}},
	{"depth", func(_ *testing.B, n int) []*apiextensionsv1.CustomResourceDefinition {
		return []*apiextensionsv1.CustomResourceDefinition{
			crd.Must(crd.For[chain, crd.None](newGVK("v1"), crd.Options{Schema: schema.Options{MaxDepth: 10 * n}})),
		}
	}},
	{"versions", func(b *testing.B, n int) []*apiextensionsv1.CustomResourceDefinition {
		var versions []*apiextensionsv1.CustomResourceDefinition
		for i := range 2 * n {
			versions = append(
				versions,
				crd.Must(crd.For[specs.Small, crd.None](newGVK(fmt.Sprint("v", i+1)), crd.Options{Description: fmt.Sprint(i)})),
			)
		}
		return []*apiextensionsv1.CustomResourceDefinition{assert.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1"}, versions...))(b)}
	}},
	{"CRDs", func(_ *testing.B, n int) []*apiextensionsv1.CustomResourceDefinition { return newSmallCRDs(4 * n) }},
}

func reportGrowth(b *testing.B, small, large func()) {
	costs := measureInTurns(b, small, large)
	b.ReportMetric(costs[1].nanoseconds, "ns/op")
	b.ReportMetric(costs[1].nanoseconds/costs[0].nanoseconds, "x-time")
	b.ReportMetric(costs[1].bytes/costs[0].bytes, "x-memory")
}

func BenchmarkScaling(b *testing.B) {
	for _, g := range scalingInputs {
		b.Run(g.name+"/derive", func(b *testing.B) { reportGrowth(b, func() { g.deriveCRDs(b, 1) }, func() { g.deriveCRDs(b, 10) }) })
		for _, c := range calls {
			b.Run(g.name+"/"+c.name, func(b *testing.B) {
				reportGrowth(b, c.prepare(b, g.deriveCRDs(b, 1)), c.prepare(b, g.deriveCRDs(b, 10)))
			})
		}
	}
}
