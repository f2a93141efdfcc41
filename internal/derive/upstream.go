package derive

import (
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/memo"
)

// This file handles a type that is defined from one of Kubernetes' own, as in
// "type Condition metav1.Condition". It inherits no SwaggerDoc method, and reflection
// cannot reach the original type.

type swaggerDocProvider interface{ SwaggerDoc() map[string]string }

// metaTypes are the structs of metav1 that APIs define their own types from.
var metaTypes = []swaggerDocProvider{
	metav1.Condition{}, metav1.LabelSelector{}, metav1.LabelSelectorRequirement{}, metav1.FieldSelectorRequirement{},
	metav1.OwnerReference{}, metav1.Preconditions{}, metav1.Status{}, metav1.StatusCause{}, metav1.StatusDetails{},
}

// findMetaType returns the element of metaTypes that has the same fields and tags as t, or nil.
var findMetaType = memo.Memoize(func(t reflect.Type) swaggerDocProvider {
	for _, candidate := range metaTypes {
		if candidateType := reflect.TypeOf(candidate); candidateType != t && haveEqualFields(t, candidateType) {
			return candidate
		}
	}
	return nil
})

func haveEqualFields(t, structType reflect.Type) bool {
	if !t.ConvertibleTo(structType) {
		return false
	}
	// Conversion ignores tags.
	for i := range t.NumField() {
		if t.Field(i).Tag != structType.Field(i).Tag {
			return false
		}
	}
	return true
}

// appendMetaDeclaration extends a chain that has no source to show it, if t is defined from one of metaTypes.
func (w *walker) appendMetaDeclaration(chain declarationChain, t reflect.Type) declarationChain {
	underlying := chain.getUnderlying()
	if underlying.source != nil || underlying.pkg.isUpstream {
		return chain
	}
	original := findMetaType(t)
	if original == nil {
		w.reportUnknownOriginal(t, underlying.pkg)
		return chain
	}
	return append(chain, w.findDeclaration(guard.MetaPackage, reflect.TypeOf(original).Name(), t, typeExpr{}))
}

// reportUnknownOriginal warns if t, which has no source, appears to be defined from a type of
// k8s.io/api: it has protobuf tags, but none of the methods that their generators write.
func (w *walker) reportUnknownOriginal(t reflect.Type, pkg *goPackage) {
	if !pkg.needsSource || !hasUpstreamTags(t) {
		return
	}
	for _, lookup := range []methodLookup{lookupDeepCopyInto, lookupReset} {
		if _, hasMethod := lookup(reflect.PointerTo(t)); hasMethod && declaresMethod(t, lookup) {
			return
		}
	}
	w.reportMarkerError(pkg, t, "", diagnostic.NewWarning(
		"the type appears to be defined from one of Kubernetes' own, whose markers and descriptions are lost without a source",
		"embed that type instead, or add schema.Embedded or schema.Snapshot to Sources"))
}

func lookupReset(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Reset") }

// hasUpstreamTags reports whether each named field of t has a protobuf tag and no crdreflect tag.
// A list of conditions alone proves nothing, since users copy that line with its tags.
func hasUpstreamTags(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	hasEvidence := false
	for field := range t.Fields() {
		hasProtobufTag := field.Tag.Get("protobuf") != ""
		if !hasProtobufTag && !field.Anonymous || hasKeywords(field.Tag) {
			return false
		}
		hasEvidence = hasEvidence || hasProtobufTag && !field.Anonymous && field.Type != reflect.TypeFor[[]metav1.Condition]()
	}
	return hasEvidence
}

// findUpstreamDescriptions returns the SwaggerDoc of the upstream struct that t is defined
// from, or nil if there is none.
func (w *walker) findUpstreamDescriptions(t reflect.Type, chain declarationChain) map[string]string {
	if len(chain) < 2 || !chain.getUnderlying().pkg.isUpstream || t.Kind() != reflect.Struct || findMarshalers(t).canMarshal() {
		return nil
	}
	if original := findMetaType(t); original != nil {
		return original.SwaggerDoc()
	}
	underlying := chain.getUnderlying()
	if guard.NewWellKnown(t, underlying.pkg.path, underlying.name) != nil {
		return nil
	}
	if source := w.loadOptionalSource(underlying.pkg.path); source != nil && len(source.Types[underlying.name]) > 0 {
		return listDescriptions(source.Types[underlying.name][0])
	}
	cause := fmt.Sprintf("the type is defined from %s.%s, whose descriptions are lost without its source",
		underlying.pkg.path, underlying.name)
	w.reportMarkerError(chain[0].pkg, t, "", diagnostic.NewWarning(cause, "embed that type instead, or add schema.Snapshot to Sources"))
	return nil
}

// listDescriptions returns the doc comments of a struct in the form of SwaggerDoc.
func listDescriptions(declaration *gosource.Type) map[string]string {
	descriptions := map[string]string{"": declaration.Doc}
	for _, field := range declaration.Expr.Fields {
		if jsonName, _, _ := strings.Cut(reflect.StructTag(field.Tag).Get("json"), ","); jsonName != "" {
			descriptions[jsonName] = field.Doc
		}
	}
	return descriptions
}
