package api

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/object"
)

// Fleet keeps a number of Workers.
// +kubebuilder:resource:shortName=fl
type Fleet = object.Of[FleetSpec, FleetStatus]

// FleetSpec is what the user asks for.
type FleetSpec struct {
	// Image is what each worker runs.
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image"`

	// Replicas is the number of workers.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	Replicas *int32 `json:"replicas,omitempty" jsonschema:"scale=spec,column=Desired"`

	// Storage is where each worker keeps its data.
	Storage Storage `json:"storage,omitzero"`

	// HealthCheck says how workers are probed.
	HealthCheck HealthCheck `json:"healthCheck,omitzero"`
}

// Storage is a union: type says which other field is set.
type Storage struct {
	// Type is the kind of storage.
	Type string `json:"type,omitempty" jsonschema:"discriminator,enum=Ephemeral;Volume,default=Ephemeral"`

	// Volume is a persistent volume for each worker.
	Volume *Volume `json:"volume,omitempty" jsonschema:"unionMember=Volume"`
}

// Volume is a persistent volume.
type Volume struct {
	// Size is the capacity of the volume.
	Size resource.Quantity `json:"size" jsonschema:"minimum=1Gi,maximum=1Ti"`
}

// HealthCheck has a default for each field, which applies also if the whole struct is omitted.
type HealthCheck struct {
	// Interval is the time between two probes.
	Interval *metav1.Duration `json:"interval,omitempty" jsonschema:"minimum=5s,maximum=1h,default=30s"`
}

// FleetStatus is what the operator has seen.
type FleetStatus struct {
	// Replicas is the number of workers that exist.
	// +optional
	Replicas int32 `json:"replicas" jsonschema:"scale=status,column=Current"`

	// Conditions has Ready, which is true when the workers match the spec.
	Conditions []metav1.Condition `json:"conditions,omitempty" jsonschema:"conditionColumn=Ready"`
}

// Worker is one member of a Fleet.
type Worker = object.Of[WorkerSpec, crd.None]

// WorkerList is a list of Workers.
type WorkerList = object.List[WorkerSpec, crd.None]

// WorkerSpec is set by the operator.
type WorkerSpec struct {
	// Image is what the worker runs.
	Image string `json:"image" jsonschema:"column=Image"`

	// Storage is that of the Fleet.
	Storage Storage `json:"storage,omitzero"`

	// HealthCheck is that of the Fleet.
	HealthCheck HealthCheck `json:"healthCheck,omitzero"`
}
