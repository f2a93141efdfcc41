package keyword_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func TestRule_KeepsAllAttributes(t *testing.T) {
	tag := `cel:"a, b" celMessage:"m" celMessageExpression:"e" celReason:"FieldValueForbidden" celFieldPath:".p" celOptionalOldSelf:"true"`
	assert.MatchesYAML(t, assert.Must(deriveField[string](schema.Options{}, tag))(t).XValidations,
		`[{rule: "a, b", message: m, messageExpression: e, reason: FieldValueForbidden, fieldPath: .p, optionalOldSelf: true}]`)
}

func TestRule_RejectsInvalidAttributes(t *testing.T) {
	checkTagError[string](t, `cel:" "`, "the CEL rule is empty")
	checkTagError[string](t, `celMessage:"m"`, "without a rule")
	checkTagError[string](t, `cel:"true" celReason:"FieldValueInvalud"`, `did you mean "FieldValueInvalid"?`)
	checkTagError[string](t, `cel:"true" celOptionalOldSelf:"yes"`, `must be true or false, got "yes"`)
}

type alwaysWritten struct {
	Namespace string `json:"namespace" jsonschema:"optional"`
}

func TestFieldGroups_RejectInvalidMembers(t *testing.T) {
	checkError[pair](t, "exactlyOneOf=a;a", `names "a" twice`)
	checkError[port](t, "atMostOneOf=protocl", `did you mean "protocol"?`)
	checkError[port](t, "atLeastOneOf=name;protocol", `"name", which is required`)
	checkError[alwaysWritten](t, "exactlyOneOf=namespace", "which Go always writes")
}

func TestImmutable_RejectsNameThatCELCannotReference(t *testing.T) {
	checkError[struct {
		A string `json:"1a,omitempty" jsonschema:"immutable"`
	}](t, "", `named "1a"; rename the field`)
}

func TestUncheckedKeys_RequiresGuardedKeys(t *testing.T) {
	checkError[map[string]string](t, "uncheckedKeys", "applies to a map with integer, IP address, prefix or UUID keys")
}
