package roundtrip

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// wholeHours has an encoder that loses the minutes.
type wholeHours struct{ duration time.Duration }

func (h wholeHours) MarshalText() ([]byte, error) {
	return []byte(h.duration.Truncate(time.Hour).String()), nil
}

func (h *wholeHours) UnmarshalText(text []byte) (err error) {
	h.duration, err = time.ParseDuration(string(text))
	return err
}

// hostName keeps the spelling that it decoded, which its Equal method ignores.
type hostName struct{ text string }

func (h hostName) MarshalText() ([]byte, error) { return []byte(strings.ToLower(h.text)), nil }

func (h *hostName) UnmarshalText(text []byte) error {
	h.text = string(text)
	return nil
}

func (h *hostName) Equal(other *hostName) bool { return strings.EqualFold(h.text, other.text) }

func TestCheck_ReportsLossyEncoder(t *testing.T) {
	type spec struct {
		Period wholeHours `json:"period" jsonschema:"pattern=^\\d{1,3}[hs]$|^\\d{1,3}h0m0s$"`
	}
	assert.Contains(t, checkSpec[spec](t), "spec.period: Go rewrites", `as "0s", which changes the value that it decodes`)
}

func TestCheck_ReportsFieldThatGoTypeLacks(t *testing.T) {
	type schemaSpec struct {
		Limits *struct {
			Count int32 `json:"count"`
		} `json:"limits,omitempty"`
	}
	type spec struct{}
	assert.Equal(t, checkTypes[schemaSpec, spec, crd.None](t, crd.Options{}, Options{}),
		"spec.limits.count: Go omits the stored value 1, so an update loses it\n\tobject: "+`{"spec":{"limits":{"count":1}}}`)
}

func TestCheck_ReportsValueThatDefaultReplaces(t *testing.T) {
	type schemaSpec struct {
		Zones []string `json:"zones,omitzero" jsonschema:"default=[\"a\"]"`
	}
	type spec struct {
		Zones []string `json:"zones,omitempty"`
	}
	assert.Equal(t, checkTypes[schemaSpec, spec, crd.None](t, crd.Options{}, Options{}),
		`spec.zones: the stored value is [], and after Go's update the server sets the default ["a"]`+"\n\tobject: "+`{"spec":{"zones":[]}}`)
}

func TestCheck_PassesForEquivalentSpellings(t *testing.T) {
	type Embedded struct {
		Note string `json:"note,omitempty"`
	}
	type spec struct {
		*Embedded
		Size     resource.Quantity `json:"size,omitzero"`
		Timeout  metav1.Duration   `json:"timeout,omitzero"`
		Deadline *metav1.Time      `json:"deadline,omitempty"`
		Count    int32             `json:"count,omitempty,string"`
		Ratio    float32           `json:"ratio,omitempty"`
		Host     hostName          `json:"host"`
		Nested   struct {
			Size resource.Quantity `json:"size"`
		} `json:"nested,omitzero"`
	}
	for seed := range uint64(10) {
		assert.Equal(t, checkTypes[spec, spec, crd.None](t, crd.Options{}, Options{Seed: seed}), "")
	}
}

func TestCheck_PassesForRespelledMapKey(t *testing.T) {
	type spec struct {
		ByID map[int]string `json:"byID" jsonschema:"uncheckedKeys,maxProperties=1" cel:"self.all(key, key == '07' || key == '7')"`
	}
	assert.Equal(t, checkSpec[spec](t), "")
}
