package deepcopy

import (
	"reflect"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestGetPlan_SelectsStrategy(t *testing.T) {
	type promotesMethod struct{ metav1.LabelSelector }
	for goType, expected := range map[reflect.Type]strategy{
		reflect.TypeFor[[2]struct{ A string }](): keepShallowCopy,
		reflect.TypeFor[time.Time]():             keepShallowCopy,
		reflect.TypeFor[metav1.Condition]():      keepShallowCopy,
		reflect.TypeFor[metav1.ObjectMeta]():     copyFields,
		reflect.TypeFor[metav1.LabelSelector]():  callMethod,
		reflect.TypeFor[copyCounter]():           callMethod,
		reflect.TypeFor[promotesMethod]():        copyFields,
		reflect.TypeFor[[2]*int]():               copyArray,
		reflect.TypeFor[*complex128]():           copyPointer,
		reflect.TypeFor[*copyCounter]():          copyPointer,
		reflect.TypeFor[*corev1.Protocol]():      copyStringPointer,
		reflect.TypeFor[*time.Duration]():        copyScalarPointer,
		reflect.TypeFor[[]byte]():                copySlice,
		reflect.TypeFor[[]corev1.Protocol]():     copyStringSlice,
		reflect.TypeFor[map[any]int]():           copyMap,
		reflect.TypeFor[map[string]string]():     copyStringMap,
		reflect.TypeFor[error]():                 copyInterface,
		reflect.TypeFor[sync.Mutex]():            resetToZero,
		reflect.TypeFor[map[*int]int]():          rejectValue,
		reflect.TypeFor[func()]():                rejectValue,
	} {
		if actual := getPlan(goType).strategy; actual != expected {
			t.Errorf("%s: expected strategy %d, actual %d", goType, expected, actual)
		}
	}
}

func TestGetRootPlan_IgnoresTheMethodOfTheRoot(t *testing.T) {
	assert.Equal(t, getRootPlan(reflect.TypeFor[metav1.ObjectMeta]()).strategy, copyFields)
}
