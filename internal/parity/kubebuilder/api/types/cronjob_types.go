// Package v2 is in a directory that is not named as the version.
//
// +groupName=batch.example.com
package v2

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true

// CronJob has a status but no status subresource, and leaves its scope and names to v1.
type CronJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   CronJobSpec   `json:"spec,omitempty"`
	Status CronJobStatus `json:"status,omitempty"`
}

// CronJobSpec differs from that of v1, so the kind needs a conversion webhook.
type CronJobSpec struct {
	Schedule Schedule `json:"schedule"`
}

// Schedule has one field for each part of the cron syntax.
type Schedule struct {
	// +kubebuilder:default="*"
	Minute *string `json:"minute,omitempty"`
	Hour   *string `json:"hour,omitempty"`
}

// CronJobStatus is the observed state.
type CronJobStatus struct {
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`
}
