package jsonvalue

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

var secondPortName = Location{{Key: "ports"}, {Index: 1, IsIndex: true}, {Key: "name"}}

func TestLocation_ReplacesWithoutModifyingRoot(t *testing.T) {
	const text = `{"ports":[1,{"name":"a"},3]}`
	root := mustParse(t, text)
	assert.Equal(t, Encode(secondPortName.Replace(root, "b")), `{"ports":[1,{"name":"b"},3]}`)
	assert.Equal(t, Encode(secondPortName.Replace(root, Absent)), `{"ports":[1,{},3]}`)
	assert.Equal(t, Encode(secondPortName[:2].Replace(root, Absent)), `{"ports":[1,3]}`)
	assert.Equal(t, Encode(Location{{Key: "ports"}, {Index: 3, IsIndex: true}}.Replace(root, nil)), `{"ports":[1,{"name":"a"},3,null]}`)
	assert.Equal(t, Encode(root), text)
}

func TestLocation_GetReturnsAbsentForMissingValue(t *testing.T) {
	assert.Equal(t, secondPortName.Get(mustParse(t, `{"ports":[1,{"name":null}]}`)), nil)
	for _, text := range []string{`null`, `{"ports":[1]}`, `{"ports":{"":{"name":1}}}`, `{"ports":[1,[2]]}`} {
		assert.Equal(t, secondPortName.Get(mustParse(t, text)), Absent)
	}
}

func TestLocation_IsolateCreatesAncestors(t *testing.T) {
	assert.Equal(t, Encode(secondPortName.Isolate("a")), `{"ports":[{"name":"a"}]}`)
	assert.Equal(t, secondPortName.String(), "ports[1].name")
}
