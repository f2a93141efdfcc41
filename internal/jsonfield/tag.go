package jsonfield

import (
	"cmp"
	"reflect"
	"strings"
	"unicode"
)

// parseTag sets the name and the options of f from the value of its json tag.
func (f *Field) parseTag(tag string) {
	name, options, _ := strings.Cut(tag, ",")
	if strings.ContainsFunc(name, isInvalidNameRune) {
		f.UnsupportedOption = name
		name = ""
	}
	f.Name = cmp.Or(name, f.GoName)
	f.hasTagName = name != ""
	for option := range strings.SplitSeq(options, ",") {
		f.setOption(option)
	}
}

func (f *Field) setOption(option string) {
	switch {
	case option == "omitempty":
		f.OmitEmpty = true
	case option == "omitzero":
		f.OmitZero = true
	case option == "inline":
		f.Inline = true
	case option == "string":
		f.Quoted = isQuotable(Indirect(f.Type).Kind())
	case option == "embed" && !f.hasTagName, strings.HasPrefix(option, "format:"):
		f.UnsupportedOption = option
	case option != "":
		f.UnknownOption = option
	}
}

// isQuotable reports whether kind is a string, a bool, an integer or a float.
func isQuotable(kind reflect.Kind) bool {
	return kind == reflect.String || (reflect.Bool <= kind && kind <= reflect.Float64)
}

// isInvalidNameRune reports whether Kubernetes' decoder ignores a tag name that contains r.
func isInvalidNameRune(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" !#$%&()*+-./:;<=>?@[]^_{|}~", r)
}
