// Package widgets uses every member of snapshot format 1.
//
// +groupName=example.com
package widgets

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kubebuilder:validation:MinLength=1

// The colors.
const (
	Red  Color = "red"
	Blue       = Color("<blue>")
)

// Constants of the other kinds.
const (
	Enabled = true
	Ratio   = 0.5
	Count   = 1 << 3
	Timeout = time.Second
)

// Color is an enum.
// +enum
type Color string

// Label is an alias.
type Label = string

// Pair is generic.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// +kubebuilder:subresource:status

// Widget has a field of each kind.
type Widget struct {
	metav1.TypeMeta `json:",inline"`

	// Color has a default.
	// +default=ref(Red)
	Color *Color `json:"color,omitempty"`

	Pairs    []Pair[Label, int32] `json:"pairs"` // +optional
	Checksum [4]byte
	Nested   map[string]struct{ Enabled bool }
}

func declareLocalType() {
	// Color is local.
	type Color int
}
