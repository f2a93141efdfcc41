package gadgets

// +k8s:enum
type Mode string

const (
	Fast Mode = "Fast"
	// +k8s:enumExclude
	Internal Mode = "Internal"
)

type Gadget struct {
	// kubebuilder:validation:MaxLength=8
	Name string `json:"name"`

	// +optional
	// Old string `json:"old"`
}
