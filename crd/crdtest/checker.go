package crdtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

// Checker processes objects as the API server does, with a [crd.Validator]: pruning,
// defaulting, validation, list types, and CEL with transition rules and ratcheting.
// It is safe for concurrent use.
//
// An object is YAML or JSON in a string or []byte, or else a Go value that is encoded
// as JSON. An empty apiVersion, kind, name or namespace is filled in. An apiVersion
// that names another version of the CRD selects that version's schema; nothing is
// converted. An object that cannot be parsed ends the test.
type Checker struct {
	def               *apiextensionsv1.CustomResourceDefinition
	storageAPIVersion string
	// versions is keyed by apiVersion.
	versions map[string]checkedVersion
}

type checkedVersion struct {
	hasStatusSubresource bool
	// getValidator compiles the schema on first use.
	getValidator func() (*crd.Validator, error)
}

// New returns a Checker for def. It ends the test if a server would reject def.
func New(t testing.TB, def *apiextensionsv1.CustomResourceDefinition) *Checker {
	t.Helper()
	return NewWithOptions(t, def, crd.ValidationOptions{})
}

// NewWithOptions is [New] for the API server of opts.KubernetesVersion.
func NewWithOptions(t testing.TB, def *apiextensionsv1.CustomResourceDefinition, opts crd.ValidationOptions) *Checker {
	t.Helper()
	if err := crd.ValidateWithOptions(def, opts); err != nil {
		t.Fatal(err)
	}
	c := &Checker{
		def:               def.DeepCopy(),
		storageAPIVersion: def.Spec.Group + "/" + mustFindVersion(t, def, "").Name,
		versions:          map[string]checkedVersion{},
	}
	for _, version := range c.def.Spec.Versions {
		c.versions[def.Spec.Group+"/"+version.Name] = checkedVersion{
			hasStatusSubresource: version.Subresources != nil && version.Subresources.Status != nil,
			getValidator: sync.OnceValues(func() (*crd.Validator, error) {
				return crd.NewValidatorWithOptions(c.def, version.Name, opts)
			}),
		}
	}
	return c
}

// Create checks the creation of an object. With a status subresource the server drops
// the status unchecked; see [Checker.UpdateStatus].
func (c *Checker) Create(t testing.TB, object any) Result {
	t.Helper()
	parsed := c.mustParseObject(t, object)
	return Result(c.mustGetValidator(t, parsed).ValidateCreate(context.Background(), parsed))
}

// Update checks an update. old is the stored object and need not be valid, so
// ratcheting can be tested.
func (c *Checker) Update(t testing.TB, old, updated any) Result {
	t.Helper()
	parsedOld, parsed := c.mustParseObject(t, old), c.mustParseObject(t, updated)
	return Result(c.mustGetValidator(t, parsed).ValidateUpdate(context.Background(), parsedOld, parsed))
}

// UpdateStatus is [Checker.Update] through the status subresource.
func (c *Checker) UpdateStatus(t testing.TB, old, updated any) Result {
	t.Helper()
	parsedOld, parsed := c.mustParseObject(t, old), c.mustParseObject(t, updated)
	if !c.selectVersion(parsed).hasStatusSubresource {
		t.Fatalf("%s has no status subresource", c.def.Name)
	}
	return Result(c.mustGetValidator(t, parsed).ValidateStatusUpdate(context.Background(), parsedOld, parsed))
}

// Accepts is [Checker.Create] and [Result.Accepted].
func (c *Checker) Accepts(t testing.TB, object any) Result {
	t.Helper()
	return c.Create(t, object).Accepted(t)
}

// Rejects is [Checker.Create] and [Result.Rejected].
func (c *Checker) Rejects(t testing.TB, object any, reasons ...string) Result {
	t.Helper()
	return c.Create(t, object).Rejected(t, reasons...)
}

// selectVersion returns the storage version for an unknown apiVersion, which its validator then rejects.
func (c *Checker) selectVersion(object *unstructured.Unstructured) checkedVersion {
	if version, found := c.versions[object.GetAPIVersion()]; found {
		return version
	}
	return c.versions[c.storageAPIVersion]
}

func (c *Checker) mustGetValidator(t testing.TB, object *unstructured.Unstructured) *crd.Validator {
	t.Helper()
	validator, err := c.selectVersion(object).getValidator()
	if err != nil {
		t.Fatal(err)
	}
	return validator
}

// mustParseObject parses object, and fills in its empty identifying fields.
func (c *Checker) mustParseObject(t testing.TB, object any) *unstructured.Unstructured {
	t.Helper()
	parsed, err := parseObject(object)
	if err != nil {
		t.Fatalf("cannot parse the object: %v", err)
	}
	if parsed.Object["metadata"] == nil {
		delete(parsed.Object, "metadata")
	}
	setIfEmpty(parsed, c.storageAPIVersion, "apiVersion")
	setIfEmpty(parsed, c.def.Spec.Names.Kind, "kind")
	if parsed.GetGenerateName() == "" {
		setIfEmpty(parsed, "test", "metadata", "name")
	}
	if c.def.Spec.Scope == apiextensionsv1.NamespaceScoped {
		setIfEmpty(parsed, metav1.NamespaceDefault, "metadata", "namespace")
	}
	return parsed
}

// setIfEmpty ignores the errors of malformed metadata, which the validator reports.
func setIfEmpty(object *unstructured.Unstructured, value string, path ...string) {
	current, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	if current == nil || current == "" {
		_ = unstructured.SetNestedField(object.Object, value, path...)
	}
}

func parseObject(object any) (*unstructured.Unstructured, error) {
	data, err := convertToJSON(object)
	if err != nil {
		return nil, err
	}
	parsed := &unstructured.Unstructured{}
	err = kjson.UnmarshalCaseSensitivePreserveInts(data, &parsed.Object)
	if err != nil || parsed.Object == nil {
		return nil, fmt.Errorf("%.60s is not a JSON object", data)
	}
	return parsed, nil
}

func convertToJSON(object any) ([]byte, error) {
	switch object := object.(type) {
	case string:
		return readSingleDocument([]byte(object))
	case []byte:
		return readSingleDocument(object)
	case unstructured.Unstructured:
		return json.Marshal(object.Object)
	}
	return json.Marshal(object)
}

func readSingleDocument(text []byte) ([]byte, error) {
	documents, err := manifest.ReadDocuments(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, fmt.Errorf("the text has %d documents, expected 1", len(documents))
	}
	return documents[0].JSON, nil
}
