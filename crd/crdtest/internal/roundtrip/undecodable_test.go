package roundtrip

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// evenNumber has a decoder that its schema does not describe.
type evenNumber int

func (e *evenNumber) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*int)(e)); err != nil {
		return err
	}
	if *e%2 != 0 {
		return fmt.Errorf("%s is odd", data)
	}
	return nil
}

// fraction has a decoder that needs both fields at once.
type fraction struct {
	Numerator   int32 `json:"numerator"`
	Denominator int32 `json:"denominator" jsonschema:"minimum=1"`
}

func (f *fraction) UnmarshalJSON(data []byte) error {
	type withoutMethods fraction
	if err := json.Unmarshal(data, (*withoutMethods)(f)); err != nil {
		return err
	}
	_ = f.Numerator / f.Denominator
	if f.Numerator < 0 {
		return errors.New("the numerator is negative")
	}
	return nil
}

var controllerGenOptions = crd.Options{Schema: schema.Options{LikeControllerGen: true, Warn: func(error) {}}}

func TestCheck_ReportsEveryUndecodableField(t *testing.T) {
	type spec struct {
		Timeout metav1.Duration   `json:"timeout"`
		Size    resource.Quantity `json:"size"`
		Small   uint8             `json:"small"`
		ByID    map[int]bool      `json:"byID,omitempty"`
		Quoted  int               `json:"quoted,string"`
	}
	assert.Contains(t, checkTypes[spec, spec, crd.None](t, controllerGenOptions, Options{}),
		`spec.timeout: the schema accepts "", which Go cannot decode`,
		"spec.size: the schema accepts",
		"spec.small: the schema accepts -1, which Go cannot decode",
		"spec.byID[*]: the schema accepts the entry {",
		"spec.quoted: the schema accepts 0")
	assert.Equal(t, checkSpec[spec](t), "")
}

func TestCheck_ReportsValueThatUserDecoderRejects(t *testing.T) {
	type spec struct {
		Counts []evenNumber `json:"counts"`
	}
	assert.Equal(t, checkSpec[spec](t),
		"spec.counts[*]: the schema accepts 1, which Go cannot decode: 1 is odd\n\tobject: "+`{"spec":{"counts":[1]}}`)
}

func TestCheck_ReportsUndecodableMapKey(t *testing.T) {
	type spec struct {
		Routes map[netip.Prefix]bool `json:"routes" jsonschema:"uncheckedKeys"`
	}
	assert.Contains(t, checkSpec[spec](t), "spec.routes[*]: the schema accepts the entry", "netip.ParsePrefix")
}

func TestCheck_DoesNotSplitValueOfUserDecoder(t *testing.T) {
	type spec struct {
		Ratio *fraction `json:"ratio,omitempty"`
	}
	assert.Equal(t, checkSpec[spec](t), `spec.ratio: the schema accepts {"denominator":1,"numerator":-1}, which Go cannot decode: `+
		"the numerator is negative\n\tobject: "+`{"spec":{"ratio":{"denominator":1,"numerator":-1}}}`)
}

func TestCheck_PassesIfEnclosingRuleRejectsUndecodableValue(t *testing.T) {
	type spec struct {
		Limits struct {
			Count evenNumber `json:"count"`
		} `json:"limits" cel:"self.count % 2 == 0"`
	}
	assert.Equal(t, checkSpec[spec](t), "")
}

// token decodes none of the generated strings.
type token string

func (*token) UnmarshalText([]byte) error { return errors.New("invalid token") }

func TestCheck_ContinuesPastIgnoredUndecodableField(t *testing.T) {
	type spec struct {
		Token   token `json:"token"`
		Enabled bool  `json:"enabled,omitempty"`
	}
	type frozenSpec struct {
		Inner struct {
			Enabled bool `json:"enabled,omitempty"`
		} `json:"inner" cel:"self == oldSelf"`
		Token token `json:"token"`
	}
	opts := Options{Ignore: []string{"spec.token"}}
	assert.Equal(t, checkTypes[spec, spec, crd.None](t, crd.Options{}, opts), "")
	assert.Contains(t, checkTypes[frozenSpec, frozenSpec, crd.None](t, crd.Options{}, opts),
		"spec.inner.enabled: Go omits the stored value false")
}
