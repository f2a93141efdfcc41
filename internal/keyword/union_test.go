package keyword_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type storageUnion struct {
	Type  string  `json:"type" jsonschema:"discriminator"`
	Disk  *pair   `json:"disk,omitempty" jsonschema:"unionMember"`
	Cloud *string `json:"cloud,omitempty" jsonschema:"optionalUnionMember=S3;GCS"`
}

func testDiscriminator(t *testing.T, _ string) {
	derived := assert.Must(schema.For[storageUnion](schema.Options{}))(t)
	assert.MatchesYAML(t, derived.Properties["type"], `{type: string, enum: [Disk, S3, GCS]}`)
}

func testUnionMember(t *testing.T, _ string) {
	validator := newValidator[storageUnion](t)
	checkAccepted(t, validator, `{type: Disk, disk: {}}`)
	checkRejected(t, validator, `{type: Disk}`)
	checkRejected(t, validator, `{type: S3, disk: {}}`)
}

func testOptionalUnionMember(t *testing.T, _ string) {
	validator := newValidator[storageUnion](t)
	checkAccepted(t, validator, `{type: S3}`)
	checkAccepted(t, validator, `{type: GCS, cloud: a}`)
	checkRejected(t, validator, `{type: Disk, disk: {}, cloud: a}`)
}

func testImplicitUnion(t *testing.T, name string) {
	object := node.New(nil, node.Object)
	object.Properties = []node.Property{{Name: "a", Node: newStringNode()}, {Name: "b", Node: newStringNode()}}
	actual := mustApply(t, object, nil, false, keyword.NewUse(diagnostic.FromMarker, name))
	assert.Equal(t, actual.XValidations[0].Message, "at most one of the fields in [a b] may be set")
}

func TestUnion_KeepsDeclaredEnum(t *testing.T) {
	validator := newValidator[storageUnion](t, schema.OverrideField[storageUnion]("Type", formatTag("enum=None;Disk;S3;GCS")))
	checkAccepted(t, validator, `{type: None}`)
	checkRejected(t, validator, `{type: None, disk: {}}`)
}

type networkUnion struct {
	Mode   string  `json:"mode" jsonschema:"discriminator"`
	Bridge *string `json:"bridge,omitempty" jsonschema:"unionMember"`
}

func TestUnion_IsScopedToItsStruct(t *testing.T) {
	validator := newValidator[struct {
		storageUnion
		networkUnion
	}](t)
	checkAccepted(t, validator, `{type: S3, mode: Bridge, bridge: a}`)
	checkRejected(t, validator, `{type: S3, mode: Bridge}`)

	type members struct {
		Bridge *string `json:"bridge,omitempty" jsonschema:"unionMember"`
	}
	checkRejected(t, newValidator[struct {
		members
		Mode string `json:"mode" jsonschema:"discriminator"`
	}](t), `{mode: Bridge}`)
}

func TestUnion_RejectsInvalidDeclarations(t *testing.T) {
	checkError[int](t, "discriminator", "discriminator applies to a string, but the value is an integer")
	checkError[string](t, "discriminator", "the discriminator has no members")
	checkError[*string](t, "unionMember=A", "the union member has no discriminator")
	checkError[*string](t, "unionMember=''", "requires a value of the discriminator")
	checkError[struct {
		Type     string  `json:"type" jsonschema:"discriminator,enum=Postgres;MySQL"`
		Other    string  `json:"other" jsonschema:"discriminator"`
		Typo     *pair   `json:"typo,omitempty" jsonschema:"unionMember=postgres"`
		Required string  `json:"required" jsonschema:"unionMember=MySQL"`
		ByValue  pair    `json:"byValue,omitempty" jsonschema:"unionMember=MySQL"`
		Default  *string `json:"default,omitempty" jsonschema:"unionMember=MySQL,default=a"`
		Digit    *string `json:"1a,omitempty" jsonschema:"unionMember=MySQL"`
	}](t, "",
		`Other (f): the struct already has the discriminator "type"`,
		`Typo (f): the member's value "postgres" is not in the enum of type, which is Postgres, MySQL; did you mean "Postgres"?`,
		"Required (f): a union member must be optional",
		"ByValue (f): Go always writes this union member",
		"Default (f): the default would always set this union member",
		"Digit (f): CEL cannot refer to")
}
