package derive

import (
	"fmt"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/writeback"
)

// The limits of the walk are looser than those of the schema, which node.Measure
// enforces, because pointers and aliases add visits and levels that the schema lacks.
const (
	maxVisitCount = 2 * node.MaxNodes
	maxWalkDepth  = 4 * node.MaxNesting
)

// elementSegment is the path segment of an array item or a map value.
const elementSegment = "[*]"

// walker holds the state of one traversal of a Go type.
type walker struct {
	options Options
	policy  diagnostic.Policy
	// kindType, the root struct, and kindOptions are set only in BuildKindSchema.
	kindType    reflect.Type
	kindOptions *writeback.KindOptions

	tagOverrides    map[overrideTarget][]keyword.Use
	schemaOverrides map[reflect.Type]*apiextensionsv1.JSONSchemaProps
	omittedFields   []overrideTarget

	// nodeCache holds the node of each named type, which all its occurrences share.
	nodeCache map[reflect.Type]*node.Node
	// packages is in order of first use, which makes the order of errors deterministic.
	packages []*goPackage

	// typeStack holds the named types that are being built, outermost first.
	typeStack []reflect.Type
	// path holds the segments of the JSON path of the current value.
	path []string

	visitCount int
	depth      int
	// truncationCount counts the recursions that Options.MaxDepth has ended.
	truncationCount int
	// limitError is set once the walk exceeds maxVisitCount or maxWalkDepth.
	limitError *diagnostic.Error

	errs     []*diagnostic.Error
	reported map[diagnosticKey]bool
}

func newWalker(opts Options) *walker {
	w := &walker{
		options:         opts,
		policy:          opts.NewPolicy(),
		tagOverrides:    map[overrideTarget][]keyword.Use{},
		schemaOverrides: map[reflect.Type]*apiextensionsv1.JSONSchemaProps{},
		nodeCache:       map[reflect.Type]*node.Node{},
		reported:        map[diagnosticKey]bool{},
	}
	if opts.MaxDepth < 0 {
		cause := fmt.Sprintf("schema.Options.MaxDepth must not be negative, got %d", opts.MaxDepth)
		w.reportError(nil, "", diagnostic.New(cause, ""))
	}
	for i, override := range opts.Overrides {
		w.addOverride(i, override)
	}
	return w
}

// enterLevel counts one visit and reports whether the walk is within its limits.
// If it is, the caller must call leaveLevel.
func (w *walker) enterLevel() bool {
	if w.limitError != nil {
		return false
	}
	w.visitCount++
	isTooDeep := w.depth > maxWalkDepth
	if isTooDeep || w.visitCount > maxVisitCount {
		w.limitError = node.NewLimitError(isTooDeep)
		return false
	}
	w.depth++
	return true
}

func (w *walker) leaveLevel() { w.depth-- }

func (w *walker) pushPath(segment string) { w.path = append(w.path, segment) }

func (w *walker) popPath() { w.path = w.path[:len(w.path)-1] }

// formatPath returns the current JSON path, such as spec.ports[*].name.
func (w *walker) formatPath() string {
	return strings.ReplaceAll(strings.Join(w.path, "."), "."+elementSegment, elementSegment)
}
