package schema_test

import (
	"fmt"
	"math/big"

	"github.com/invopop/jsonschema"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/schema"
)

func ExampleListErrors() {
	type Spec struct {
		Size int32 `json:"size" jsonschema:"minimun=1"`
	}
	_, err := schema.For[Spec](schema.Options{})
	for _, e := range schema.ListErrors(err) {
		fmt.Printf("%s (%s): %v; %s\n", e.Field, e.Path, e.Cause, e.Fix)
	}
	// Output:
	// Size (size): unknown keyword "minimun"; did you mean "minimum"?
}

func ExampleFor_nestedDefaults() {
	type Retry struct {
		Limit *int32 `json:"limit,omitempty" jsonschema:"default=3"`
	}
	type Spec struct {
		Retry    Retry  `json:"retry,omitzero"`     // If omitted, it is stored as {limit: 3}.
		Fallback *Retry `json:"fallback,omitempty"` // If omitted, it stays nil.
	}
	s, err := schema.For[Spec](schema.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(string(s.Properties["retry"].Default.Raw), s.Properties["fallback"].Default == nil)
	// Output: {} true
}

type Protocol string

func (Protocol) Enum() []Protocol { return []Protocol{"HTTP", "GRPC"} }

type Checksum string

func (Checksum) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Pattern: "^[0-9a-f]{64}$"}
}

func ExampleFor_methods() {
	protocol, err := schema.For[Protocol](schema.Options{})
	fmt.Println(len(protocol.Enum), err)
	checksum, err := schema.For[Checksum](schema.Options{})
	fmt.Println(checksum.Pattern, err)
	// Output:
	// 2 <nil>
	// ^[0-9a-f]{64}$ <nil>
}

func ExampleOverride() {
	type Spec struct {
		Container corev1.Container `json:"container"`
		OwnerUID  types.UID        `json:"ownerUID"`
		Serial    *big.Int         `json:"serial"`
	}
	opts := schema.Options{Overrides: []schema.Override{
		schema.OverrideField[corev1.Container]("Image", `jsonschema:"required"`),
		schema.OverrideType[types.UID](`jsonschema:"maxLength=36"`),
		schema.OmitField[corev1.Container]("Lifecycle"),
		schema.ReplaceType[big.Int](apiextensionsv1.JSONSchemaProps{Type: "integer"}),
	}}
	s, err := schema.For[Spec](opts)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(s.Properties["container"].Required, *s.Properties["ownerUID"].MaxLength, s.Properties["serial"].Type)
	// Output: [image name] 36 integer
}
