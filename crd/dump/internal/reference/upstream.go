package reference

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/jsonfield"
)

const upstreamReferenceURL = "https://kubernetes.io/docs/reference/generated/kubernetes-api/v1.37/"

// upstreamRoots reach the types of Kubernetes that CRDs commonly have. Package crd links
// their packages anyway.
var upstreamRoots = []reflect.Type{
	reflect.TypeFor[corev1.PodTemplateSpec](), reflect.TypeFor[corev1.PersistentVolumeClaim](), reflect.TypeFor[corev1.ServiceSpec](),
	reflect.TypeFor[corev1.ObjectReference](), reflect.TypeFor[corev1.SecretReference](), reflect.TypeFor[corev1.Taint](),
	reflect.TypeFor[corev1.LoadBalancerStatus](), reflect.TypeFor[metav1.Condition](),
}

// upstreamType is what identifies a Kubernetes type in a CRD, which has no type names.
type upstreamType struct {
	goType reflect.Type
	// descriptionStarts has the first words of the description of each field, by JSON name.
	descriptionStarts map[string]string
}

var listUpstreamTypes = sync.OnceValue(func() []upstreamType {
	var types []upstreamType
	visited := map[reflect.Type]bool{}
	for queue := upstreamRoots; len(queue) > 0; queue = queue[1:] {
		goType := queue[0]
		for goType.Kind() == reflect.Pointer || goType.Kind() == reflect.Slice || goType.Kind() == reflect.Map {
			goType = goType.Elem()
		}
		if goType.Kind() != reflect.Struct || visited[goType] || getSwaggerDoc(goType) == nil {
			continue
		}
		visited[goType] = true
		candidate := upstreamType{goType: goType, descriptionStarts: map[string]string{}}
		for _, field := range jsonfield.Resolve(goType, false).Written {
			candidate.descriptionStarts[field.Name] = getDescriptionStart(getSwaggerDoc(field.DeclaringType)[field.Name])
			queue = append(slices.Clip(queue), field.Type)
		}
		types = append(types, candidate)
	}
	return types
})

func getSwaggerDoc(goType reflect.Type) map[string]string {
	documented, hasDoc := reflect.TypeAssert[interface{ SwaggerDoc() map[string]string }](reflect.Zero(goType))
	if !hasDoc {
		return nil
	}
	return documented.SwaggerDoc()
}

// getDescriptionStart ignores how a description is wrapped, and most of what trimming removes.
func getDescriptionStart(description string) string {
	const wordCount = 4
	words := strings.Fields(strings.ToLower(description))
	return strings.Join(words[:min(wordCount, len(words))], " ")
}

// scoreMatch returns 0 if schema is not the type, and otherwise a higher number for a closer match.
//
// The schema may lack some fields, since it may come from an older Kubernetes. It may have no
// others, since a type that embeds this one must be expanded. A few field names prove
// nothing, so a small type also needs upstream's descriptions.
func (u *upstreamType) scoreMatch(schema *apiextensionsv1.JSONSchemaProps) int {
	const minDistinctiveFieldCount = 5
	propertyCount, fieldCount := len(schema.Properties), len(u.descriptionStarts)
	if 3*propertyCount < 2*fieldCount {
		return 0
	}
	describedCount, matchCount := 0, 0
	for name, property := range schema.Properties {
		expectedStart, isKnown := u.descriptionStarts[name]
		if !isKnown {
			return 0
		}
		if property.Description != "" {
			describedCount++
		}
		if property.Description != "" && getDescriptionStart(property.Description) == expectedStart {
			matchCount++
		}
	}
	hasUpstreamDescriptions := 2*matchCount > describedCount
	if !hasUpstreamDescriptions && (describedCount > 0 || propertyCount < minDistinctiveFieldCount) {
		return 0
	}
	return (1+matchCount)*fieldCountWeight - (fieldCount - propertyCount)
}

// fieldCountWeight exceeds the number of fields of any type, so that missing fields only break ties.
const fieldCountWeight = 1000

// findUpstreamLink returns a link to Kubernetes' reference if schema is one of its types, or else "".
func findUpstreamLink(schema *apiextensionsv1.JSONSchemaProps) string {
	link, bestScore := "", 0
	for _, candidate := range listUpstreamTypes() {
		if score := candidate.scoreMatch(schema); score > bestScore {
			link, bestScore = formatUpstreamLink(candidate.goType), score
		}
	}
	return link
}

func formatUpstreamLink(goType reflect.Type) string {
	group := "core"
	if goType.PkgPath() == reflect.TypeFor[metav1.ObjectMeta]().PkgPath() {
		group = "meta"
	}
	return formatLink(goType.Name(), upstreamReferenceURL+"#"+strings.ToLower(goType.Name())+"-v1-"+group)
}

func formatObjectMetaLink() string { return formatUpstreamLink(reflect.TypeFor[metav1.ObjectMeta]()) }
