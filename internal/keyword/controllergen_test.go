package keyword_test

import (
	"reflect"
	"testing"

	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

var controllerGenOptions = schema.Options{LikeControllerGen: true}

func TestControllerGenDialect_AcceptsKeywordsThatContradictTheGoType(t *testing.T) {
	opts := controllerGenOptions
	checkSchemaWith[string](t, opts, "type=integer", `{type: integer}`)
	checkSchemaWith[string](t, opts, "intOrString", `{type: string, x-kubernetes-int-or-string: true}`)
	checkSchemaWith[string](t, opts, "oneof_type=string;integer", `{type: string, x-kubernetes-int-or-string: true}`)
	checkSchemaWith[bool](t, opts, "format=datetme", `{type: boolean, format: datetme}`)
	checkSchemaWith[string](t, opts, "enum=a,nullable", `{type: string, enum: [a], nullable: true}`)
	checkSchemaWith[struct{}](t, opts, "uncheckedKeys", `{type: object}`)
}

func TestControllerGenDialect_InfersNothing(t *testing.T) {
	opts := controllerGenOptions
	checkSchemaWith[[]struct{}](t, opts, "listType=set", `{type: array, x-kubernetes-list-type: set, items: {type: object}}`)
	checkSchemaWith[port](t, opts, "schemaless", `{}`)
	checkSchemaWith[port](t, opts, "schemaless,mapType=atomic", `{x-kubernetes-map-type: atomic}`)
}

func TestControllerGenDialect_KeepsEnumOfTheType(t *testing.T) {
	opts := newTypeOverride[color]("enum=red;green")
	opts.LikeControllerGen = true
	checkSchemaWith[color](t, opts, "enum=green", `{type: string, enum: [red, green]}`)
}

func TestControllerGenDialect_LeavesReservedWordsUnescaped(t *testing.T) {
	actual := assert.Must(deriveField[alwaysWritten](controllerGenOptions, formatTag("atLeastOneOf=namespace")))(t)
	assert.Equal(t, actual.XValidations[0].Rule, "has(self.namespace)")
}

func TestControllerGenDialect_AppliesNonEmptyThroughPointers(t *testing.T) {
	assert.MatchesYAML(t, applyNonEmpty[*string](t, newStringNode(), true), `{type: string, minLength: 1}`)
	integer := node.New(reflect.TypeFor[count](), node.Integer)
	assert.MatchesYAML(t, applyNonEmpty[count](t, integer, true), `{type: integer, minProperties: 1}`)
}
