package manifest

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Object is a document or a list item. Its Kind is empty if it is not a Kubernetes object.
type Object struct {
	metav1.TypeMeta
	Document
}

// ReadObjects is [ReadDocuments] with each list, such as a List, replaced by its items.
func ReadObjects(r io.Reader) ([]Object, error) {
	documents, err := ReadDocuments(r)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for _, document := range documents {
		objects, err = appendObjects(objects, document, metav1.TypeMeta{})
		if err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// CheckKind returns an error if o has no kind.
func (o Object) CheckKind() error {
	switch {
	case o.Kind != "":
		return nil
	case o.JSON[0] == '{':
		return fmt.Errorf("line %d: the object has no kind", o.Line)
	default:
		firstLine, _, _ := bytes.Cut(o.JSON, []byte("\n"))
		return fmt.Errorf("line %d: expected a Kubernetes object, got %.40s", o.Line, firstLine)
	}
}

// appendObjects appends document, or its items if it is a list. defaultType applies when
// document omits apiVersion or kind, as the items of a typed list do.
func appendObjects(objects []Object, document Document, defaultType metav1.TypeMeta) ([]Object, error) {
	if document.JSON[0] != '{' {
		return append(objects, Object{Document: document}), nil
	}
	members := document.indexMembers()
	object := Object{
		APIVersion: cmp.Or(members["apiVersion"].decodeString(), defaultType.APIVersion),
		Kind:       cmp.Or(members["kind"].decodeString(), defaultType.Kind),
		Document:   document,
	}
	itemKind, hasListSuffix := strings.CutSuffix(object.Kind, "List")
	items, hasItems := members["items"]
	switch {
	case !hasListSuffix || !hasItems:
		return append(objects, object), nil
	case string(items.JSON) == "null":
		return objects, nil
	case items.JSON[0] != '[':
		return nil, fmt.Errorf("line %d: the items of a %s must be a list", items.Line, object.Kind)
	}
	itemType := metav1.TypeMeta{}
	if itemKind != "" {
		itemType = metav1.TypeMeta{APIVersion: object.APIVersion, Kind: itemKind}
	}
	for _, item := range items.listChildren() {
		extended, err := appendObjects(objects, item, itemType)
		if err != nil {
			return nil, err
		}
		objects = extended
	}
	return objects, nil
}

// listChildren returns the items of an array, or the alternating keys and values of an object.
func (d Document) listChildren() []Document {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(d.JSON))
	lines := lineCounter{data: d.JSON, line: d.Line}
	_, _ = decoder.ReadToken() // The opening bracket.
	var children []Document
	for {
		child, err := readJSONDocument(decoder, &lines)
		if err != nil {
			return children // The closing bracket is not a value.
		}
		children = append(children, child)
	}
}

func (d Document) indexMembers() map[string]Document {
	members := map[string]Document{}
	children := d.listChildren()
	for i := 0; i < len(children); i += 2 {
		members[children[i].decodeString()] = children[i+1]
	}
	return members
}

// decodeString returns "" if d is not a string.
func (d Document) decodeString() string {
	text, err := jsontext.AppendUnquote(nil, d.JSON)
	if err != nil {
		return ""
	}
	return string(text)
}
