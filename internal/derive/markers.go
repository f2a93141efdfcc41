package derive

import (
	"reflect"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/marker"
)

// getDeclarationKeywords returns the keywords of the markers of decl, which declares t
// or an alias of t.
func (w *walker) getDeclarationKeywords(decl *declaration, t reflect.Type) []keyword.Use {
	if decl.source == nil {
		return w.getUpstreamKeywords(decl.upstreamMarkers, "")
	}
	markers := w.parseMarkers(&decl.source.Comments, marker.Type)
	if markers.Kind != nil && !isKindType(t) {
		markerName, _, _ := strings.Cut(markers.Kind.First.Text, "=")
		err := diagnostic.New("the marker "+markerName+" applies to the root type of a kind",
			"move it there, or use crd.Options; with crd.For the root is an alias of object.Of that is named as the kind")
		err.Position = markers.Kind.First.Position
		w.reportMarkerError(decl.pkg, t, "", err)
	}
	return w.getMarkerKeywords(decl.pkg, markers, decl.name, t, "")
}

// getMarkerKeywords returns the keywords of markers, and reports the invalid ones. The
// markers are in pkg, on the declaration typeName or on the field fieldName of t.
func (w *walker) getMarkerKeywords(
	pkg *goPackage, markers *marker.Set, typeName string, t reflect.Type, fieldName string,
) []keyword.Use {
	for _, err := range pkg.listMarkerErrors(markers) {
		w.reportMarkerError(pkg, t, fieldName, err)
	}
	uses, err := pkg.source.ResolveKeywords(markers, typeName, func(path string) *gosource.Package {
		return w.loadConstantSource(path, t)
	})
	if err != nil {
		w.reportMarkerError(pkg, t, fieldName, err)
	}
	return uses
}

// loadConstantSource returns the source of the package of a constant that a marker of t
// refers to with ref(…), or nil.
func (w *walker) loadConstantSource(path string, t reflect.Type) *gosource.Package {
	if w.getPackage(path).needsSource {
		return w.loadPackage(path, t).source
	}
	// ResolveKeywords reports the constant if the source is missing.
	return w.loadOptionalSource(path)
}
