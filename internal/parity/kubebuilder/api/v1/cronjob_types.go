// Package v1 is the storage version of a kubebuilder project with two versions.
//
// +kubebuilder:object:generate=true
// +groupName=batch.example.com
package v1

import (
	"encoding/json"
	"net/url"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=crons,scope=Cluster,shortName=cron
// +kubebuilder:printcolumn:name="Schedule",type=string,JSONPath=`.spec.schedule`

// CronJob runs a command on a schedule.
type CronJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec CronJobSpec `json:"spec"`
	// +optional
	Status CronJobStatus `json:"status,omitzero"`
}

// +kubebuilder:object:root=true

// CronJobList is a list of CronJob.
type CronJobList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []CronJob `json:"items"`
}

// CronJobSpec has the constructs that controller-gen accepts and the default mode rejects or changes.
type CronJobSpec struct {
	*retryPolicy `json:",inline"`

	// Image has a tag of another library.
	Image string `json:"image" jsonschema:"the image to run"`

	// Schedule is in cron syntax.
	// +kubebuilder:validation:MinLength=1
	// +k8s:maxLength=64
	Schedule string `json:"schedule"`

	// +optional
	// Timezone string `json:"timezone"`

	// Command gets the marker above the commented-out field.
	Command string `json:"command"`

	// +k8s:required # controller-gen does not recognize a flag with a comment.
	// +k8s:beta(since: "1.37")=+k8s:maxItems=3
	// +k8s:maxItems=8 # It does recognize this.
	Arguments []string `json:"arguments,omitempty"`

	// +kubebuilder:validation:Format=ulid
	// kubebuilder:validation:MaxLength=26
	RunID string `json:"runID,omitempty"`

	Callback    *URL                `json:"callback,omitempty"`
	Mirrors     []URL               `json:"mirrors,omitempty"`
	Priority    Priority            `json:"priority,omitempty"`
	Weights     map[Priority]int32  `json:"weights,omitempty"`
	Owners      map[Shard]string    `json:"owners,omitempty"`
	Policy      Policy              `json:"policy,omitempty"`
	Mount       *VolumeMount        `json:"mount,omitempty"`
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

type retryPolicy struct {
	Retries int32 `json:"retries,omitempty"`
}

// CronJobStatus is the observed state.
type CronJobStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []Condition `json:"conditions,omitempty"`
}

// Condition is defined from a type of metav1.
type Condition metav1.Condition

// VolumeMount is defined from a type of k8s.io/api.
type VolumeMount corev1.VolumeMount

// URL is encoded as a string.
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:Format=uri
type URL url.URL

// MarshalJSON implements json.Marshaler.
func (u *URL) MarshalJSON() ([]byte, error) { return json.Marshal((*url.URL)(u).String()) }

// Priority has no UnmarshalText.
type Priority int32

// MarshalText implements encoding.TextMarshaler.
func (p Priority) MarshalText() ([]byte, error) { return []byte(strconv.Itoa(int(p))), nil }

// Shard has no UnmarshalText.
type Shard struct{ name string }

// MarshalText implements encoding.TextMarshaler.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.name), nil }

// Policy says whether runs may overlap.
// +k8s:enum
type Policy string

// The policies.
const (
	PolicyAllow  Policy = "Allow"
	PolicyForbid Policy = "Forbid"
	// +k8s:enumExclude
	PolicyInternal Policy = "Internal"
)
