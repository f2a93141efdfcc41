package keyword_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestListType_MakesObjectItemsOfSetAtomic(t *testing.T) {
	checkSchema[[]*struct{}](t, "listType=set",
		`{type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}`)
}

func TestListType_RejectsInvalidTopology(t *testing.T) {
	checkError[[]string](t, "listType=sett", `listType must be one of atomic, set, map, got "sett"`)
	checkError[[]string](t, "listType=atomic,uniqueItems", "contradicts listType=atomic")
	checkError[[]port](t, "listType=map", "requires a key")
	checkError[[]port](t, "listMapKey=name", "requires listType=map")
	checkError[[]port](t, "listType=map,listMapKey=nme", `did you mean "name"?`)
	checkError[[]port](t, "listType=map,listMapKey=name;protocol", `"protocol" is an optional field`)
	checkError[pair](t, "mapType=set", "mapType must be one of atomic, granular")
}

func TestListType_FallsBackToAtomicForInvalidUpstreamKeys(t *testing.T) {
	list := node.New(nil, node.Array)
	list.Element.Node = node.New(nil, node.Object)
	actual := mustApply(t, list, nil, false,
		keyword.NewUse(diagnostic.FromUpstream, "listType", "map"),
		keyword.NewUse(diagnostic.FromUpstream, "listMapKey", "name"))
	assert.MatchesYAML(t, actual, `{type: array, x-kubernetes-list-type: atomic, items: {type: object}}`)
}
