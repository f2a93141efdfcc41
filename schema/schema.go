package schema

import (
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/derive"
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// NoDescriptions as a description length in [Options] removes the descriptions.
const NoDescriptions = -1

// Options adjust how a schema is derived. The zero value reads tags only.
type Options struct {
	// Sources provide doc comments and markers. If there is any source, every package
	// that the type depends on needs one, except the standard library, k8s.io/api and
	// k8s.io/apimachinery.
	Sources []Source

	// LikeControllerGen follows controller-gen's conventions, for a migration with
	// an empty diff. The schema may then accept values that Go cannot decode.
	LikeControllerGen bool

	// Warn receives the problems that do not prevent a schema, such as an invalid marker
	// in a third-party package. Each is an [*Error]. If Warn is nil they go to package log.
	Warn func(error)

	// Overrides change the schemas of types and fields that you cannot edit. They take
	// precedence over tags and markers.
	Overrides []Override

	// MaxDepth is how many levels of a recursive type the schema accepts. Deeper
	// values are rejected. At 0 a recursive type is an error.
	MaxDepth int

	// MaxDescriptionLength truncates each description to that many bytes, after a
	// sentence if possible. 0 means no limit, and [NoDescriptions] removes them.
	MaxDescriptionLength int

	// MaxImportedDescriptionLength does the same for third-party types.
	MaxImportedDescriptionLength int

	// EmbeddedObjectMeta is controller-gen's generateEmbeddedObjectMeta. It matters
	// only with LikeControllerGen: by default nested metadata is kept whole.
	EmbeddedObjectMeta bool
}

// toInternal converts o for package derive.
func (o Options) toInternal() derive.Options {
	o.Warn = diagnostic.ConvertWarnings[Error](o.Warn)
	return derive.Options(o)
}

// For returns the schema of T. The caller may modify the result, which shares no memory
// with any other. The error joins one [*Error] for each problem; see [ListErrors].
func For[T any](opts Options) (*apiextensionsv1.JSONSchemaProps, error) {
	return ForType(reflect.TypeFor[T](), opts)
}

// ForType is [For] with the type as a value.
func ForType(t reflect.Type, opts Options) (*apiextensionsv1.JSONSchemaProps, error) {
	result := derive.BuildSchema(t, opts.toInternal())
	if len(result.Errors) > 0 {
		return nil, diagnostic.JoinAs[Error](result.Errors)
	}
	return node.Emit(result.Root, result.EmitOptions), nil
}
