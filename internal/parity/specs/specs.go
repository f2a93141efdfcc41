// Package specs has the types, with tags only, on which schema.For is timed.
package specs

import corev1 "k8s.io/api/core/v1"

// Small is a spec of a dozen fields.
type Small struct {
	Image    string            `json:"image" jsonschema:"minLength=1" jsonschema_description:"Image to run."`
	Replicas *int32            `json:"replicas,omitempty" jsonschema:"minimum=0,default=1"`
	Tier     string            `json:"tier,omitempty" jsonschema:"enum=Standard,enum=Premium"`
	Paused   bool              `json:"paused,omitempty"`
	Args     []string          `json:"args,omitempty" jsonschema:"maxItems=32"`
	Labels   map[string]string `json:"labels,omitempty"`
	Ports    []Port            `json:"ports,omitempty"`
	Limits   *Limits           `json:"limits,omitempty"`
}

// Port is part of Small.
type Port struct {
	Name string `json:"name" jsonschema:"maxLength=15,pattern=^[a-z]+$"`
	Port int32  `json:"port" jsonschema:"minimum=1,maximum=65535"`
}

// Limits is part of Small.
type Limits struct {
	CPU    float64 `json:"cpu"`
	Memory int64   `json:"memory"`
}

// WithPod is Small with a pod template.
type WithPod struct {
	Small
	Template corev1.PodTemplateSpec `json:"template"`
}
