package derive

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/k8smarkers"
	"github.com/crdreflect/crdreflect/internal/marker"
)

// objectPackage declares object.Of, the root type of crd.For.
const objectPackage = "github.com/crdreflect/crdreflect/crd/object"

// goPackage is the walker's record of one Go package.
type goPackage struct {
	path      string
	ownership gosource.Ownership
	// isUpstream is set for Kubernetes' own packages, whose markers are in package k8smarkers.
	isUpstream bool
	// needsSource is false for upstream packages, the standard library and objectPackage.
	needsSource bool

	// isLoaded is set once loadPackage has searched Options.Sources. It then has set either
	// source and markers, or loadError.
	isLoaded  bool
	source    *gosource.Package
	markers   *marker.Set
	loadError *diagnostic.Error
	// optionalSource is set by loadOptionalSource.
	optionalSource *gosource.Package

	// isAnnotated is set once a type of the package has a crdreflect tag or a schema hook.
	isAnnotated bool
	// unreadMarkersError is reported after the walk unless isAnnotated is set.
	unreadMarkersError *diagnostic.Error
}

// isFirstParty reports whether the user can edit the package. Without build information,
// embedded files are the evidence, since go:embed does not cross modules.
func (p *goPackage) isFirstParty() bool {
	return p.ownership == gosource.FirstParty || p.ownership == gosource.UnknownOwnership && p.source != nil && p.source.IsEmbedded
}

// mayBeFirstParty also reports true if the program does not record the module of the package.
func (p *goPackage) mayBeFirstParty() bool {
	return p.isFirstParty() || !p.isUpstream && p.ownership == gosource.UnknownOwnership
}

// listMarkerErrors omits the near misses of a third-party package, which may belong to another tool.
func (p *goPackage) listMarkerErrors(markers *marker.Set) []*diagnostic.Error {
	if len(markers.NearMisses) > 0 && p.mayBeFirstParty() {
		return slices.Concat(markers.Errors, markers.NearMisses)
	}
	return markers.Errors
}

func (p *goPackage) hasComments() bool { return p.source != nil && p.source.HasComments() }

// isOptionalByDefault reports the package marker +kubebuilder:validation:Optional. p may be nil.
func (p *goPackage) isOptionalByDefault() bool {
	return p != nil && p.markers != nil && p.markers.OptionalByDefault
}

// getPackage returns the record of a package without loading its source.
func (w *walker) getPackage(path string) *goPackage {
	for _, pkg := range w.packages {
		if pkg.path == path {
			return pkg
		}
	}
	pkg := &goPackage{path: path, ownership: gosource.GetOwnership(path), isUpstream: k8smarkers.CoversPackage(path)}
	pkg.needsSource = !pkg.isUpstream && path != "" && path != objectPackage && !gosource.IsStandardLibrary(path)
	w.packages = append(w.packages, pkg)
	return pkg
}

// loadPackage returns the record of a package whose markers affect the schema of t, with
// its source loaded. It reports an error if Options.Sources is set and lacks the package.
func (w *walker) loadPackage(path string, t reflect.Type) *goPackage {
	pkg := w.getPackage(path)
	if pkg.isLoaded || !pkg.needsSource || len(w.options.Sources) == 0 {
		return pkg
	}
	pkg.isLoaded = true
	pkg.source, pkg.loadError = findPackageSource(w.options.Sources, path, t)
	if pkg.loadError != nil {
		w.reportError(t, "", pkg.loadError)
		return pkg
	}
	pkg.markers = pkg.source.ParseMarkers(marker.Package)
	for _, err := range pkg.listMarkerErrors(pkg.markers) {
		wrapped := *err
		wrapped.Cause = fmt.Errorf("in package %s: %w", path, err.Cause)
		w.reportMarkerError(pkg, nil, "", &wrapped)
	}
	return pkg
}

// loadOptionalSource returns the source of a package that Options.Sources need not cover, or nil.
func (w *walker) loadOptionalSource(path string) *gosource.Package {
	pkg := w.getPackage(path)
	// If the package is needed after all, loadPackage reports the error.
	pkg.optionalSource, _ = gosource.FindPackage(w.options.Sources, path, "")
	return pkg.optionalSource
}

func findPackageSource(sources []gosource.Source, path string, t reflect.Type) (*gosource.Package, *diagnostic.Error) {
	packageName, typeName := "", "T"
	if t.PkgPath() == path {
		packageName, typeName = gosource.GetPackageName(t), diagnostic.FormatType(t)
	}
	source, err := gosource.FindPackage(sources, path, packageName)
	if err != nil {
		return nil, &diagnostic.Error{Cause: fmt.Errorf("cannot read the source of package %s: %w", path, err)}
	}
	if source == nil {
		cause := fmt.Sprintf("no source covers package %s, so its comments and markers would be lost", path)
		return nil, diagnostic.New(cause, formatMissingSourceFix(typeName))
	}
	return source, nil
}

func formatMissingSourceFix(typeName string) string {
	return "add schema.Embedded, schema.GoPackages or schema.Snapshot to Sources, " +
		"or schema.TagsOnly[" + typeName + "]() if it has no markers"
}

// detectGeneratedPackage prepares pkg.unreadMarkersError if t declares DeepCopyInto and
// there are no sources. That method suggests a package written for controller-gen.
func (w *walker) detectGeneratedPackage(t reflect.Type, pkg *goPackage) {
	if len(w.options.Sources) > 0 || !pkg.needsSource || pkg.isAnnotated || pkg.unreadMarkersError != nil {
		return
	}
	_, hasDeepCopyInto := lookupDeepCopyInto(reflect.PointerTo(t))
	if !hasDeepCopyInto || !declaresMethod(t, lookupDeepCopyInto) {
		return
	}
	pkg.unreadMarkersError = &diagnostic.Error{
		Type: t,
		Path: w.formatPath(),
		Cause: fmt.Errorf("package %s has generated DeepCopyInto methods and no crdreflect tags, "+
			"and with no source its markers would be lost", pkg.path),
		Fix: formatMissingSourceFix(diagnostic.FormatType(t)),
	}
}

func (w *walker) reportUnreadMarkers() {
	for _, pkg := range w.packages {
		if pkg.unreadMarkersError != nil && !pkg.isAnnotated {
			w.errs = append(w.errs, pkg.unreadMarkersError)
		}
	}
}
