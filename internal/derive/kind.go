package derive

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/writeback"
)

// KindResult is the schema of a kind, with the CRD settings that its markers declare.
type KindResult struct {
	Result
	// Markers is never nil.
	Markers *marker.Kind
	// Name, Group and Version come from the root type and its package. Each is empty if unknown.
	Name, Group, Version string
	// VersionError says why Version is empty, if the package suggests an ambiguous one.
	VersionError *diagnostic.Error
	// IsFirstParty is set if the user can edit the markers.
	IsFirstParty bool
	// GeneratorPosition is the file:line of the root type, if it has markers for controller-gen.
	GeneratorPosition string
	// IsGeneric is set if the root type is an object.Of.
	IsGeneric bool
}

// BuildKindSchema derives the schema of t, the root struct of the kind kindName.
func BuildKindSchema(t reflect.Type, kindName string, opts Options, kindOptions writeback.KindOptions) KindResult {
	t = dereferenceType(t)
	result := KindResult{Markers: &marker.Kind{}, IsGeneric: t.PkgPath() == objectPackage}
	if !isKindType(t) {
		err := diagnostic.New("the root of a kind needs TypeMeta and ObjectMeta",
			"embed metav1.TypeMeta with `json:\",inline\"` and metav1.ObjectMeta with `json:\"metadata,omitempty\"`, or use crd.For")
		err.Type = t
		result.Errors = []*diagnostic.Error{err}
		return result
	}
	if !result.IsGeneric {
		result.Name = getBaseName(t)
	}

	w := newWalker(opts)
	w.kindType = t
	w.kindOptions = &kindOptions
	root := w.buildNode(t, typeExpr{})
	if decl, found := w.findKindDeclaration(t, kindName); found {
		if result.IsGeneric && decl.source != nil {
			root = w.applyTypeLayer(root, t, decl.getDoc(), w.getDeclarationKeywords(&decl, t))
		}
		w.readKindMarkers(&result, &decl, gosource.GetPackageName(GetDeclaredType(t)))
	}
	result.Result = w.buildResult(root, GetDeclaredType(t))
	return result
}

// readKindMarkers sets the fields of result that come from decl and its package.
func (w *walker) readKindMarkers(result *KindResult, decl *declaration, packageName string) {
	if !decl.pkg.hasComments() {
		return
	}
	result.IsFirstParty = decl.pkg.isFirstParty()
	var typeMarkers *marker.Kind
	if decl.source != nil {
		typeMarkers = w.parseMarkers(&decl.source.Comments, marker.Type).Kind
		if slices.ContainsFunc(decl.source.Markers, marker.IsControllerGenMarker) {
			result.GeneratorPosition = decl.source.Position
		}
	}
	packageMarkers := decl.pkg.markers
	// A package has kind markers only if it is marked as skipped, which takes precedence.
	result.Markers = cmp.Or(packageMarkers.Kind, typeMarkers, result.Markers)

	result.Group, result.Version = packageMarkers.Group, packageMarkers.Version
	if result.Version == "" && result.Group != "" {
		result.Version, result.VersionError = w.inferVersion(decl.pkg.path, packageName)
	}
}

// findKindDeclaration returns the declaration that holds the markers of a kind. For an
// object.Of, that is the type named kindName in the package of the spec; its source is nil
// if there is no such type. It reports false if t has no declaring package.
func (w *walker) findKindDeclaration(t reflect.Type, kindName string) (declaration, bool) {
	declaredType := GetDeclaredType(t)
	if declaredType.PkgPath() == "" {
		return declaration{}, false
	}
	if declaredType == t {
		return w.findDeclaration(t.PkgPath(), getBaseName(t), t, typeExpr{}), true
	}
	decl := declaration{pkg: w.loadPackage(declaredType.PkgPath(), declaredType), name: kindName}
	if !decl.pkg.hasComments() {
		return decl, true
	}
	for _, candidate := range decl.pkg.source.Types[kindName] {
		if isKindExpr(candidate.Expr) {
			decl.source = candidate
		}
	}
	if decl.source == nil {
		w.reportMisnamedAliases(decl.pkg, declaredType, kindName)
	}
	return decl, true
}

// isKindExpr reports whether expr is an object.Of, or a struct that starts with TypeMeta.
func isKindExpr(expr *gosource.Expr) bool {
	return expr.Package == objectPackage || len(expr.Fields) > 0 && expr.Fields[0].Name == "TypeMeta"
}

// reportMisnamedAliases reports each alias of object.Of[specType, …] that has markers,
// given that none is named kindName. Reflection cannot tell whether the caller meant it.
func (w *walker) reportMisnamedAliases(pkg *goPackage, specType reflect.Type, kindName string) {
	for _, name := range slices.Sorted(maps.Keys(pkg.source.Types)) {
		alias := pkg.source.Types[name][0]
		if !isObjectOfSpec(alias.Expr, specType) {
			continue
		}
		markers := alias.ParseMarkers(marker.Type)
		if markers.Kind == nil && len(markers.Uses) == 0 {
			continue
		}
		err := diagnostic.New(fmt.Sprintf("the markers of %s are not read, since the kind is %q", name, kindName),
			"rename one to match, or if these are two kinds declare an alias for each")
		err.Position = alias.Position
		w.reportMarkerError(pkg, specType, "", err)
	}
}

// isObjectOfSpec reports whether expr is object.Of[specType, …].
func isObjectOfSpec(expr *gosource.Expr, specType reflect.Type) bool {
	if expr.Package != objectPackage || expr.Name != "Of" || len(expr.Args) == 0 {
		return false
	}
	return typeExpr{syntax: expr.Args[0]}.isNameOf(specType)
}

// GetDeclaredType returns the type whose package counts as the declaring package of t:
// t without pointers, or for an object.Of its spec or, if that is unnamed, its status.
func GetDeclaredType(t reflect.Type) reflect.Type {
	t = dereferenceType(t)
	if t.PkgPath() != objectPackage || t.Kind() != reflect.Struct {
		return t
	}
	for _, name := range []string{"Spec", "Status"} {
		field, found := t.FieldByName(name)
		if !found {
			continue
		}
		if fieldType := dereferenceType(field.Type); fieldType.PkgPath() != "" {
			return fieldType
		}
	}
	return t
}

// isKindType reports whether t encodes apiVersion, kind and an ObjectMeta as metadata.
func isKindType(t reflect.Type) bool {
	t = dereferenceType(t)
	if t.Kind() != reflect.Struct {
		return false
	}
	layout := jsonfield.Resolve(t, false)
	_, hasKind := layout.FindField("kind")
	_, hasAPIVersion := layout.FindField("apiVersion")
	metadata, hasMetadata := layout.FindField("metadata")
	return hasKind && hasAPIVersion && hasMetadata && isObjectMeta(dereferenceType(metadata.Type))
}

func isObjectMeta(t reflect.Type) bool {
	return t.Name() == "ObjectMeta" && t.PkgPath() == guard.MetaPackage
}

// adjustKindProperty applies the special cases of the top-level fields of a kind.
func adjustKindProperty(property *node.Property, field *jsonfield.Field) {
	switch {
	case property.Name == "metadata":
		// The API server forbids a description here, and adds its own to the published schema.
		property.Doc = ""
		property.MayBeNull = false
	case field.DeclaringType.PkgPath() == objectPackage:
		property.Required = property.Name == "spec"
		property.MayBeNull = false
	}
}
