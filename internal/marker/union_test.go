package marker_test

import (
	_ "embed"
	"errors"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

//go:embed unionfixture_test.go
var unionFixtureSource string

func newUnionOptions() schema.Options {
	files := fstest.MapFS{"fixture.go": {Data: []byte(unionFixtureSource)}}
	return schema.Options{Sources: []schema.Source{schema.Embedded[TaggedUnion](files)}}
}

// checkUnion takes specs in YAML, each with a substring of its error or "" if it is valid.
func checkUnion[Spec any](t *testing.T, expectedErrors map[string]string) {
	t.Helper()
	gvk := crd.GVK{Group: "example.com", Version: "v1", Kind: "Source"}
	def := assert.Must(crd.For[Spec, crd.None](gvk, crd.Options{Schema: newUnionOptions()}))(t)
	validator := assert.Must(crd.NewValidator(def, ""))(t)
	for spec, expected := range expectedErrors {
		text := "{apiVersion: example.com/v1, kind: Source, metadata: {name: a}, spec: " + spec + "}"
		object := assert.ParseYAML[*unstructured.Unstructured](t, text)
		err := validator.ValidateCreate(t.Context(), object).Errors.ToAggregate()
		if expected == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, expected)
		}
	}
}

func TestUnionTags_DeclareSeveralUnions(t *testing.T) {
	checkUnion[TaggedUnion](t, map[string]string{
		`{type: Git, git: a, tag: a}`:                  "",
		`{type: OCI, image: a, digest: a, token: a}`:   "",
		`{type: Other, tag: a}`:                        "",
		`{type: OCI, tag: a}`:                          "spec.image: Required value: must be set when type is OCI",
		`{type: Other, git: a, tag: a}`:                "spec.git: Forbidden: may be set only when type is Git",
		`{type: Other}`:                                "exactly one of the fields in [tag digest]",
		`{type: Other, tag: a, token: a, password: a}`: "at most one of the fields in [token password]",
	})
}

func TestOlderUnionMarkers_DeclareMembers(t *testing.T) {
	checkUnion[MarkedUnion](t, map[string]string{
		`{type: Git, git: a, shared: a}`: "",
		`{type: OCI}`:                    "",
		`{type: HTTP}`:                   "",
		`{type: Local}`:                  "",
		`{type: Git}`:                    "must be set when type is Git",
		`{type: HTTP, image: a}`:         "only when type is OCI",
		`{type: OCI, http: a}`:           "only when type is HTTP",
		`{type: OCI, local: a}`:          "only when type is Local",
	})
}

func TestUnionMarker_InfersMembers(t *testing.T) {
	checkUnion[ImplicitUnion](t, map[string]string{
		`{type: git}`:             "",
		`{type: None, shared: a}`: "",
		`{type: None, git: a}`:    "only when type is git",
	})
	checkUnion[EmbeddingUnion](t, map[string]string{
		`{}`:                  "",
		`{git: a, shared: a}`: "",
		`{git: a, image: a}`:  "at most one of the fields in [git image]",
	})
}

func TestUnionMarkers_ReportInvalidUses(t *testing.T) {
	_, err := schema.For[InvalidUnion](newUnionOptions())
	assert.ErrorContains(t, err,
		`"Gti" is not in the enum of type`, `unknown option "required"`, `unknown argument "name"`, "expected no value")
}

func TestUnionMarkers_AreIgnoredLikeControllerGen(t *testing.T) {
	var warnings []error
	opts := newUnionOptions()
	opts.LikeControllerGen = true
	opts.Warn = func(err error) { warnings = append(warnings, err) }
	assert.Equal(t, len(assert.Must(schema.For[MarkedUnion](opts))(t).XValidations), 0)
	assert.ErrorContains(t, errors.Join(warnings...), "+union is not applied", "+unionMember is not applied")
}
