package keyword_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"k8s.io/apimachinery/pkg/util/intstr"
)

func TestFieldKeywords_RejectInvalidValues(t *testing.T) {
	checkError[string](t, "column=", "column requires a name")
	checkError[float64](t, "selectable", "but the value is a number")
	checkError[intstr.IntOrString](t, "selectable", "selectable applies to")
	checkError[int32](t, "scale=stats", `did you mean "status"?`)
	checkError[string](t, "scale=spec", "scale=spec applies to an integer")
	checkError[int32](t, "scale=selector", "scale=selector applies to a string")
}

func TestFieldKeywords_RejectNull(t *testing.T) {
	for _, keywords := range []string{"required", "scale=selector", "oneof_required=a", "anyof_required=a"} {
		checkSchema[*string](t, keywords, `{type: string}`)
	}
}

func TestColumn_RejectsListsAndObjects(t *testing.T) {
	checkError[[]string](t, "column=Hosts", "column applies to a string, number or bool, but the value is a list", "AdditionalPrinterColumns")
	checkError[pair](t, "column=Pair", "but the value is an object")
	checkError[[]metav1.Condition](t, "column=Ready", "would print the whole list", "conditionColumn=Type")
}

func TestConditionColumn_RejectsInvalidUses(t *testing.T) {
	checkError[[]pair](t, "conditionColumn=Ready", "items have the string fields type and status")
	checkError[string](t, "conditionColumn=Ready", "items have the string fields type and status")
	checkError[[]metav1.Condition](t, `conditionColumn=a"b`, "must be the type of a condition")
}
