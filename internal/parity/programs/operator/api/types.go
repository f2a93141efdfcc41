// Package api has the kind of a small kubebuilder project.
// +kubebuilder:object:generate=true
// +groupName=example.com
// +versionName=v1
package api

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WidgetSpec is the desired state of a Widget.
type WidgetSpec struct {
	// Image is what each replica runs.
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image"`
	// Replicas is the number of replicas.
	// +kubebuilder:default=1
	Replicas *int32 `json:"replicas,omitempty"`
	// Resources are those of each replica.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
	// Edited is the field that the benchmark renames.
	Edited []string `json:"edited,omitempty"`
}

// WidgetStatus is the observed state of a Widget.
type WidgetStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Widget runs an image.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WidgetSpec   `json:"spec"`
	Status WidgetStatus `json:"status,omitzero"`
}

// WidgetList is a list of Widgets.
// +kubebuilder:object:root=true
type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Widget `json:"items"`
}
