package marker_test

// The tests of unions read this file as source.

type TaggedUnion struct {
	// +k8s:unionDiscriminator
	Type string `json:"type"`
	// +k8s:beta(since: "1.37")=+k8s:unionMember
	Git *string `json:"git,omitempty"`
	// +k8s:unionMember(memberName: "OCI")
	Image *string `json:"image,omitempty"`

	// +k8s:unionMember(union: "reference")
	Tag string `json:"tag,omitempty"`
	// +k8s:unionMember(union: "reference")
	Digest string `json:"digest,omitempty"`

	// +k8s:zeroOrOneOfMember
	Token *string `json:"token,omitempty"`
	// +k8s:zeroOrOneOfMember
	Password *string `json:"password,omitempty"`
}

// +union
type MarkedUnion struct {
	// +unionDiscriminator
	Type string `json:"type"`
	// +unionMember
	Git *string `json:"git,omitempty"`
	// +unionMember=OCI,optional
	Image *string `json:"image,omitempty"`
	// +unionMember,optional
	HTTP *string `json:"http,omitempty"`
	// +unionDeprecated
	Local  *string `json:"local,omitempty"`
	Shared *string `json:"shared,omitempty"`
}

// +union
type ImplicitUnion struct {
	// +unionDiscriminator
	// +kubebuilder:validation:Enum=git;None
	Type   string  `json:"type"`
	Git    *string `json:"git,omitempty"`
	Shared *string `json:"shared,omitempty"`
}

// +union
type Sources struct {
	Git   *string `json:"git,omitempty"`
	Image *string `json:"image,omitempty"`
}

type EmbeddingUnion struct {
	Sources `json:",inline"`
	Shared  *string `json:"shared,omitempty"`
}

type InvalidUnion struct {
	// +unionDiscriminator
	// +kubebuilder:validation:Enum=Git
	Type string `json:"type"`
	// +unionMember=Gti
	Git *string `json:"git,omitempty"`
	// +unionMember=A,required
	// +k8s:unionMember(name: "a")
	// +k8s:unionMember=A
	Image *string `json:"image,omitempty"`
}
