// Package derive builds the structural schema of a Go type by reflection.
//
// A walker visits the type depth first and returns a graph of [node.Node]. The node
// of each type is built in layers, each of which narrows the previous one:
//
//  1. the JSON encoding of the type (types.go, marshalers.go, structs.go, collections.go)
//  2. a schema that a method or an override declares (declaredschema.go, refine.go)
//  3. the keywords of its markers, tags and overrides (markers.go, tags.go, overrides.go)
//  4. its Enum and JSONSchemaExtend methods (hooks.go, extend.go)
//
// Package writeback then adjusts the finished graph to what a Go client writes back.
//
// The walk continues after an error, so that one call reports all of them.
// controllergen.go holds everything that Options.LikeControllerGen changes.
package derive

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/rulegen"
	"github.com/crdreflect/crdreflect/internal/writeback"
)

// Result is a schema and the errors found while building it. An invalid type or
// keyword leaves a placeholder in the schema, so that later validation can still run.
type Result struct {
	// Root is nil if there is no schema at all, as when it exceeds the size or nesting limit.
	Root *node.Node
	// EmitOptions are the options with which to call node.Emit on Root.
	EmitOptions node.EmitOptions
	Errors      []*diagnostic.Error
}

// BuildSchema derives the schema of t.
func BuildSchema(t reflect.Type, opts Options) Result {
	if t == nil {
		return Result{Errors: []*diagnostic.Error{diagnostic.New("the type is nil", "")}}
	}
	w := newWalker(opts)
	return w.buildResult(w.buildNode(t, typeExpr{}), t)
}

// CollectPackages returns the source of each package that types depend on, and an
// error for each package whose source cannot be loaded.
func CollectPackages(types []reflect.Type, opts Options) ([]*gosource.Package, []*diagnostic.Error) {
	w := newWalker(opts)
	for i, t := range types {
		if t == nil {
			return nil, []*diagnostic.Error{diagnostic.New(fmt.Sprintf("types[%d] is nil", i), "")}
		}
		w.buildNode(t, typeExpr{})
	}
	var sources []*gosource.Package
	var errs []*diagnostic.Error
	for _, pkg := range w.packages {
		if source := cmp.Or(pkg.source, pkg.optionalSource); source != nil {
			sources = append(sources, source)
		}
		if pkg.loadError != nil {
			errs = append(errs, pkg.loadError)
		}
	}
	return sources, errs
}

// buildResult runs the checks that need the complete graph.
func (w *walker) buildResult(root *node.Node, rootType reflect.Type) Result {
	w.reportUnreadMarkers()
	if w.limitError != nil {
		w.reportError(rootType, "", w.limitError)
		return Result{Errors: w.errs}
	}
	nodeErrors, isWithinLimits := node.Measure(root)
	w.errs = append(w.errs, nodeErrors...)
	if !isWithinLimits {
		return Result{Errors: w.errs}
	}
	if w.addsGuards() {
		root = writeback.Close(root, writeback.Options{Policy: w.policy, Report: w.reportLocatedDiagnostic, Kind: w.kindOptions})
		root = rulegen.AddRules(root, w.getRuleOptions())
	}
	return Result{
		Root:        root,
		EmitOptions: node.EmitOptions{Exact: w.addsGuards(), Trim: w.newDescriptionTruncator(rootType)},
		Errors:      w.errs,
	}
}

func (w *walker) reportLocatedDiagnostic(err *diagnostic.Error, severity diagnostic.Severity) {
	w.reportDiagnostic(nil, "", err, severity)
}

func (w *walker) getRuleOptions() rulegen.Options {
	opts := rulegen.Options{Policy: w.policy, Report: w.reportLocatedDiagnostic}
	if w.kindOptions != nil {
		opts.IsKind = true
		opts.RootRules = w.kindOptions.RootRules
	}
	return opts
}
