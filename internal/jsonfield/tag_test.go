package jsonfield

import (
	"reflect"
	"testing"
)

func TestParseTag_SetsNameAndOptions(t *testing.T) {
	for tag, expected := range map[string]Field{
		"":                         {Name: "Size"},
		"-,":                       {Name: "-", hasTagName: true},
		"a.b/c,omitempty,omitzero": {Name: "a.b/c", hasTagName: true, OmitEmpty: true, OmitZero: true},
		",inline,,":                {Name: "Size", Inline: true},
		",omitEmpty":               {Name: "Size", UnknownOption: "omitEmpty"},
		",embed":                   {Name: "Size", UnsupportedOption: "embed"},
		"size,embed":               {Name: "size", hasTagName: true, UnknownOption: "embed"},
		",format:hex":              {Name: "Size", UnsupportedOption: "format:hex"},
		"€":                        {Name: "Size", UnsupportedOption: "€"},
	} {
		expected.GoName = "Size"
		actual := Field{GoName: "Size"}
		actual.parseTag(tag)
		if actual != expected {
			t.Errorf("tag %q: expected %+v, got %+v", tag, expected, actual)
		}
	}
}

func TestParseTag_QuotesOnlyScalars(t *testing.T) {
	for fieldType, expected := range map[reflect.Type]bool{
		reflect.TypeFor[bool]():     true,
		reflect.TypeFor[*uint8]():   true,
		reflect.TypeFor[float64]():  true,
		reflect.TypeFor[string]():   true,
		reflect.TypeFor[**int]():    false,
		reflect.TypeFor[[]int]():    false,
		reflect.TypeFor[struct{}](): false,
	} {
		field := Field{Type: fieldType}
		field.parseTag(",string")
		if field.Quoted != expected {
			t.Errorf("%v: expected Quoted to be %v", fieldType, expected)
		}
	}
}
