package writeback_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/invopop/jsonschema"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type (
	tlsConfig struct {
		Secret string `json:"secret" jsonschema:"minLength=1"`
	}
	ruleConfig struct {
		Rule struct{} `json:"-" cel:"has(self.host)"`
		Host string   `json:"host,omitempty"`
	}
	partlyDefaulted struct {
		Name string `json:"name"`
		Port *int   `json:"port,omitempty" jsonschema:"default=443"`
	}
	strictLevel struct{ name string }

	Credentials struct {
		User     string `json:"user" jsonschema:"minLength=1"`
		Password string `json:"password"`
	}
	OptionalCredentials struct {
		User     string `json:"user,omitzero" jsonschema:"minLength=1"`
		Password string `json:"password"`
	}
)

func (l strictLevel) MarshalText() ([]byte, error) {
	if l.name == "" {
		return nil, errors.New("no level")
	}
	return []byte(l.name), nil
}

func (l *strictLevel) UnmarshalText(text []byte) error {
	l.name = string(text)
	return nil
}

func newOmitZeroCase[T any](jsonOptions, keywords string) errorCase {
	return errorCase{newSpecType[T](jsonOptions, keywords), newSpecType[T](",omitzero", keywords), "omitzero", "{}"}
}

func TestClose_ReportsRejectedZeroOfAbsentField(t *testing.T) {
	checkErrors(t, map[string]errorCase{
		"struct":          newOmitZeroCase[tlsConfig](",omitempty", ""),
		"CEL rule":        newOmitZeroCase[ruleConfig](",omitempty", ""),
		"upstream struct": newOmitZeroCase[corev1.PodSpec](",omitempty", ""),
		"inner default":   newOmitZeroCase[partlyDefaulted](",omitempty", ""),
		"array":           newOmitZeroCase[[2]tlsConfig](",omitempty", ""),
		"array set":       newOmitZeroCase[[2]int](",omitempty", "listType=set"),
		"integer":         newOmitZeroCase[int]("", "optional,minimum=1"),
		"quoted integer":  newOmitZeroCase[int](",string", "optional,enum=1;2"),
		"string format":   newOmitZeroCase[string]("", "optional,format=ipv4"),
		"quantity":        newOmitZeroCase[resource.Quantity](",omitempty", "pattern=Gi$"),
		"marshaler error": newOmitZeroCase[strictLevel](",omitempty", ""),
		"embedded pointer": {
			reflect.TypeFor[struct{ *Credentials }](), reflect.TypeFor[struct{ *OptionalCredentials }](), "omitzero", "{password: a}",
		},
		"nullable": {newSpecType[int]("", "nullable,minimum=1"), newSpecType[*int]("", "nullable,minimum=1"), "pointer", "{f: null}"},
		"nullable item": {
			newSpecType[[]int]("", "items.nullable,items.minimum=1"), newSpecType[[]*int]("", "items.nullable,items.minimum=1"),
			"pointers", "{f: [null]}",
		},
	})
}

func TestClose_ReportsZeroThatHidesDefault(t *testing.T) {
	const keywords = "default=45s"
	checkErrors(t, map[string]errorCase{
		"duration": {
			newSpecType[metav1.Duration](",omitempty", keywords), newSpecType[*metav1.Duration](",omitempty", keywords), "pointer", "{}",
		},
	})
}

func TestClose_ReportsFieldThatGoAddsToLimitedObject(t *testing.T) {
	type pair[T any] struct {
		A T       `json:"a,omitempty"`
		B *string `json:"b"`
	}
	type branches[T any] struct {
		A T       `json:"a,omitempty" jsonschema:"oneof_required=a"`
		B *string `json:"b,omitempty" jsonschema:"oneof_required=b"`
	}
	type fixedBranches = branches[*struct{}]
	checkErrors(t, map[string]errorCase{
		"maxProperties": {
			newSpecType[pair[struct{}]]("", "maxProperties=1"), newSpecType[pair[*struct{}]]("", "maxProperties=1"),
			"omitzero", "{f: {a: {}}}",
		},
		"oneOf": {reflect.TypeFor[branches[struct{}]](), reflect.TypeFor[fixedBranches](), "omitzero", "{b: x}"},
	})
}

func TestClose_AcceptsHarmlessZeros(t *testing.T) {
	type Single struct {
		Name string `json:"name" jsonschema:"minLength=1"`
	}
	checkSpecs(t, map[string]specCase{
		"valid zero":     {specType: newSpecType[corev1.SecretKeySelector](",omitempty", ""), accepted: []string{"{}"}},
		"null time":      {specType: newSpecType[metav1.Time](",omitempty", ""), accepted: []string{"{}", "{f: null}"}},
		"pruned null":    {specType: newSpecType[[]int]("", "optional,minItems=1"), accepted: []string{"{}"}},
		"lone promotion": {specType: reflect.TypeFor[struct{ *Single }](), accepted: []string{"{}", "{name: a}"}},
	})
}

func TestClose_ScaffoldedRootNeedsNoEdit(t *testing.T) {
	type scaffolded struct {
		metav1.TypeMeta   `json:",inline"`
		metav1.ObjectMeta `json:"metadata,omitempty"`
		Spec              tlsConfig `json:"spec,omitempty"`
		Status            tlsConfig `json:"status,omitempty"`
	}
	kind := deriveKind(t, reflect.TypeFor[scaffolded]())
	kind.checkWriteBack(t, "{secret: a}")
	assert.ErrorContains(t, kind.createObject(t, "").Errors.ToAggregate(), "spec: Required value")

	// Without the subresource, an update writes the zero status.
	_, err := crd.ForObject[scaffolded](testGVK, crd.Options{NoStatusSubresource: true})
	assert.ErrorContains(t, err, "scaffolded.Status (status)", "omitzero")
}

func TestClose_LeavesControllerGenOutputUnchanged(t *testing.T) {
	opts := crd.Options{Schema: schema.Options{LikeControllerGen: true}}
	_, err := crd.ForType(newRootType(newSpecType[tlsConfig](",omitempty", "")), testGVK, opts)
	assert.NoError(t, err)
}

func TestClose_DoesNotReportZeroForRuleThatDoesNotCompile(t *testing.T) {
	type broken struct {
		Rule struct{} `json:"-" cel:"self.missing > 0"`
	}
	_, err := crd.ForType(newRootType(newSpecType[broken](",omitempty", "")), testGVK, crd.Options{})
	assert.ErrorContains(t, err, "undefined field 'missing'")
	assert.Equal(t, len(schema.ListErrors(err)), 1)
}

type FileSource struct {
	File string `json:"file" jsonschema:"minLength=1"`
}

type URLSource struct {
	URL string `json:"url" jsonschema:"minLength=1"`
}

func TestClose_TellsEmbeddedPointersApart(t *testing.T) {
	type source struct {
		*FileSource
		*URLSource
	}
	checkSpecs(t, map[string]specCase{
		"one field each": {specType: reflect.TypeFor[source](), accepted: []string{`{}`, `{file: a}`, `{file: a, url: b}`}},
	})
}

type Polling struct {
	Interval metav1.Duration `json:"interval,omitempty" jsonschema:"default=1m"`
}

func TestClose_ReportsHiddenDefaultInEmbeddedPointer(t *testing.T) {
	_, err := schema.For[struct{ *Polling }](schema.Options{})
	assert.ErrorContains(t, err, `the default "1m" is not applied`, "make the field a pointer")
}

// alternatives has a oneOf that only its hook declares.
type alternatives struct {
	Omitted *string `json:"omitted,omitempty"`
	Written *string `json:"written"`
}

func (alternatives) JSONSchemaExtend(s *jsonschema.Schema) {
	s.OneOf = []*jsonschema.Schema{{Required: []string{"omitted"}}, {Required: []string{"written"}}}
}

func TestClose_KeepsNullOutOfRequiredLists(t *testing.T) {
	checkSpecs(t, map[string]specCase{"oneOf": {
		specType: reflect.TypeFor[alternatives](),
		accepted: []string{`{omitted: a}`, `{written: a}`, `{omitted: null, written: a}`},
		rejected: []string{`{omitted: null}`, `{written: null}`},
	}})
}
