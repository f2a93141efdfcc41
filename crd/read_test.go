package crd_test

import (
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func readFromString(text string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	return crd.Read(strings.NewReader(text))
}

func TestRead_AcceptsEveryLayoutAndEncoding(t *testing.T) {
	widget := buildCRD[fooSpec](t, crd.Options{})
	gadget := crd.Must(crd.For[fooSpec, fooStatus](newGVK("Gadget"), crd.Options{}))
	expected := []*apiextensionsv1.CustomResourceDefinition{widget, gadget}

	widgetYAML := strings.TrimPrefix(writeToString(t, widget), "---\n")
	gadgetYAML := strings.TrimPrefix(writeToString(t, gadget), "---\n")
	widgetJSON := string(assert.Must(json.Marshal(widget))(t))
	gadgetJSON := string(assert.Must(json.MarshalIndent(gadget, "", "\t"))(t))
	_, afterMetadataKey, _ := strings.Cut(widgetJSON, `"metadata"`)
	untypedWidgetJSON := `{"metadata"` + afterMetadataKey
	const namespaceYAML = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n"
	utf16Encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()

	for layout, text := range map[string]string{
		"YAML": writeToString(t, widget, gadget),
		"release bundle": "# License.\n---\n---\n# Empty.\n---\n" + namespaceYAML +
			"---\n" + widgetYAML + "...\n--- # Next.\n" + gadgetYAML + "---\n",
		"end markers":  "---\n" + widgetYAML + "...\n" + gadgetYAML + "... # End.\n",
		"JSON stream":  widgetJSON + "\n" + gadgetJSON + "\n",
		"JSON in YAML": "---\n" + widgetJSON + "\n---\n" + gadgetYAML,
		"List": `{"apiVersion": "v1", "kind": "List", "items": [` +
			widgetJSON + `, {"apiVersion": "v1", "kind": "Pod"}, ` + gadgetJSON + "]}\n",
		"typed list": `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinitionList", "items": [` +
			untypedWidgetJSON + "," + gadgetJSON + "]}",
	} {
		forms := assert.ListSavedForms(text)
		forms["UTF-16"] = assert.Must(utf16Encoder.String(text))(t)
		forms["CR"] = strings.ReplaceAll(text, "\n", "\r")
		for form, savedText := range forms {
			t.Run(layout+", "+form, func(t *testing.T) {
				assert.Equal(t, assert.Must(readFromString(savedText))(t), expected)
			})
		}
	}
}

func TestRead_IgnoresUnknownServerFields(t *testing.T) {
	expected := buildCRD[fooSpec](t, crd.Options{})
	text := strings.Replace(writeToString(t, expected), "\nmetadata:\n", "\nmetadata:\n  uid: a\n  newField: 1\n", 1)
	expected.UID = "a"
	text += "status:\n  newField: 1\n"
	assert.Equal(t, strings.Count(text, "newField"), 2)
	assert.Equal(t, assert.Must(readFromString(text))(t)[0], expected)
}

func TestRead_ErrorsNameLocationAndCause(t *testing.T) {
	valid := writeToString(t, buildCRD[fooSpec](t, crd.Options{}))
	replaceOnce := func(old, replacement string) string { return strings.Replace(valid, old, replacement, 1) }
	for _, testCase := range []struct{ text, expected string }{
		{replaceOnce("k8s.io/v1", "k8s.io/v1beta1"), "line 2: Kubernetes 1.22 removed v1beta1 CRDs"},
		{replaceOnce("k8s.io/v1", "k8s.io/v2"), `must be apiextensions.k8s.io/v1, got "apiextensions.k8s.io/v2"`},
		{replaceOnce("CustomResourceDefinition", "CRD"), `line 2: kind "CRD" does not exist`},
		{"\n\njust text\n" + valid, `line 3: expected a Kubernetes object, got "just text"`},
		{"a: b\n" + valid, "line 1: the object has no kind"},
		{valid + strings.TrimPrefix(valid, "---\n"), `duplicate key "apiVersion", first on line 2`},
		{replaceOnce("metadata:\n", "metadata:\n  lables: {}\n"), "line 5: widgets.example.com: metadata.lables: unknown field"},
		{replaceOnce("required:", "requird:"), ".requird: unknown field"},
		{replaceOnce("served: true", "served: 3"), "spec.versions[0].served: expected a boolean, got an integer"},
		{"kind: List\nitems:\n- kind: Pod\n- 3", "line 4: expected a Kubernetes object, got 3"},
		{`{"kind": "List", "items": 3}`, "line 1: the items of a List must be a list"},
		{"a: caf\xe9", "invalid UTF-8"},
		{`{"kind": "Pod", "a": ` + strings.Repeat("[", 600) + strings.Repeat("]", 600) + "}", "nests more than"},
	} {
		_, err := readFromString(testCase.text)
		assert.ErrorContains(t, err, testCase.expected)
	}
	_, err := crd.Read(nil)
	assert.ErrorContains(t, err, "r is nil")
}

func FuzzRead(f *testing.F) {
	f.Add(writeToString(f, buildCRD[fooSpec](f, crd.Options{})))
	f.Add(`{"kind": "List", "items": [null, {"kind": "CustomResourceDefinition", "apiVersion": "apiextensions.k8s.io/v1"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		defs, _ := readFromString(text)
		for _, def := range defs {
			if crd.Validate(def) == nil {
				roundTripped := assert.Must(readFromString(writeToString(t, def)))(t)
				assert.Equal(t, crd.Compare(def, roundTripped[0]), nil)
			}
		}
	})
}
