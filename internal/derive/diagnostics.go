package derive

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
)

// diagnosticKey identifies a diagnostic regardless of the JSON path at which it was found.
type diagnosticKey struct {
	message     string
	packagePath string
}

// reportError records an error that leaves t without a correct schema, whichever
// package declares t.
func (w *walker) reportError(t reflect.Type, fieldName string, err *diagnostic.Error) {
	w.reportDiagnostic(t, fieldName, err, diagnostic.SeverityError)
}

// reportKeywordError reports an invalid tag, marker or override of t, with the severity
// that the policy gives it.
func (w *walker) reportKeywordError(t reflect.Type, fieldName string, err *diagnostic.Error, origin diagnostic.Origin) {
	w.reportDiagnostic(t, fieldName, err, w.getSeverity(origin, t))
}

// getSeverity returns the severity of an invalid keyword of t. A struct tag of unknown ownership is
// first-party, since other modules rarely have these tags, whereas many have invalid markers.
func (w *walker) getSeverity(origin diagnostic.Origin, t reflect.Type) diagnostic.Severity {
	pkg := w.findDeclaringPackage(t)
	return w.policy.GetSeverity(origin, pkg == nil || pkg.isFirstParty() || origin == diagnostic.FromTag && pkg.mayBeFirstParty())
}

func (w *walker) reportKeywordErrors(t reflect.Type, fieldName string, errs []keyword.Diagnostic) {
	for _, err := range errs {
		w.reportKeywordError(t, fieldName, err.Error, err.Origin)
	}
}

// reportMarkerError reports an invalid marker in pkg. For the marker of an alias, pkg
// is not the package that declares t.
func (w *walker) reportMarkerError(pkg *goPackage, t reflect.Type, fieldName string, err *diagnostic.Error) {
	w.reportDiagnostic(t, fieldName, err, w.policy.GetSeverity(diagnostic.FromMarker, pkg.isFirstParty()))
}

// reportDiagnostic adds the current location to a copy of err and reports it. It drops
// duplicates, which arise because a type can be walked more than once.
func (w *walker) reportDiagnostic(t reflect.Type, fieldName string, err *diagnostic.Error, severity diagnostic.Severity) {
	if severity == diagnostic.SeverityIgnore {
		return
	}
	located := *err
	located.Path = ""
	if located.Type == nil {
		located.Type, located.Field = t, fieldName
	}
	key := diagnosticKey{message: located.Error()}
	if located.Type != nil {
		key.packagePath = located.Type.PkgPath()
	}
	if w.reported[key] {
		return
	}
	w.reported[key] = true
	located.Path = cmp.Or(err.Path, w.formatPath())
	w.errs = w.policy.Report(w.errs, severity, &located)
}

// isFirstPartyType reports whether the user can edit t.
func (w *walker) isFirstPartyType(t reflect.Type) bool {
	pkg := w.findDeclaringPackage(t)
	return pkg == nil || pkg.isFirstParty()
}

// findDeclaringPackage returns the package of t or, for an unnamed type, that of the innermost
// named type that contains it. It returns nil for an unnamed type that the caller passed.
func (w *walker) findDeclaringPackage(t reflect.Type) *goPackage {
	if t.PkgPath() != "" {
		return w.getPackage(t.PkgPath())
	}
	for _, enclosing := range slices.Backward(w.typeStack) {
		if pkg := w.getPackage(enclosing.PkgPath()); pkg.needsSource {
			return pkg
		}
	}
	return nil
}
