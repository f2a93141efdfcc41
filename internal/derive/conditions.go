package derive

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/node"
)

// setConditionKeys makes a list of metav1.Condition, or of a type defined as one, a map
// list keyed by type, as Kubernetes' API conventions require. A keyword can override it.
func setConditionKeys(list *node.Node) {
	itemType := dereferenceType(list.GoType.Elem())
	conditionType := reflect.TypeFor[metav1.Condition]()
	if itemType.Kind() != reflect.Struct || !itemType.ConvertibleTo(conditionType) {
		return
	}
	// An override or a schema method may have changed the key.
	if key := list.Element.FindProperty("type"); key == nil || !key.Required || key.IsNullable() {
		return
	}
	list.ListType = "map"
	list.ListMapKeys = []string{"type"}
	list.Element.RejectNull()
}
