package schema_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/crdreflect/crdreflect/schema"
)

// These examples are the snippets of docs/tags.md.

// printFields prints the schema of each field of T on one line, or the error.
func printFields[T any]() {
	derived, err := schema.For[T](schema.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(derived.Properties)) {
		fmt.Printf("%s: ", name)
		printJSON(derived.Properties[name])
	}
}

func printJSON[T any](value T) {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		fmt.Println(err)
	}
}

// printSchema prints the schema of T as YAML, or the error.
func printSchema[T any]() {
	derived, err := schema.For[T](schema.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	text, err := yaml.Marshal(derived)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(string(text))
}

// customJSON has a JSON encoding that reflection cannot see.
type customJSON struct{ raw json.RawMessage }

func (c customJSON) MarshalJSON() ([]byte, error)     { return json.Marshal(c.raw) }
func (c *customJSON) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &c.raw) }

func Example_tags() {
	type Spec struct {
		Image string `json:"image" jsonschema:"minLength=1" description:"Image to run."`
		Mode  string `json:"mode,omitempty" jsonschema:"enum=fast;safe,default=safe"`
	}
	printSchema[Spec]()
	// Output:
	// properties:
	//   image:
	//     description: Image to run.
	//     minLength: 1
	//     type: string
	//   mode:
	//     default: safe
	//     enum:
	//     - fast
	//     - safe
	//     type: string
	// required:
	// - image
	// type: object
}

func Example_tagsForAnyValue() {
	type Spec struct {
		Region  string   `json:"region" jsonschema:"title=Region,description=Where to run,example=eu-1"`
		Retries *int32   `json:"retries,omitempty" jsonschema:"default=3"`
		Zones   []string `json:"zones,omitzero" jsonschema:"default=[\"a\",\"b\"]"`
		Note    string   `json:"note" jsonschema:"nullable"`
		Class   string   `json:"class" jsonschema:"immutable"`
	}
	printFields[Spec]()
	// Output:
	// class: {"type":"string","x-kubernetes-validations":[{"rule":"self == oldSelf","message":"field is immutable"}]}
	// note: {"type":"string","nullable":true}
	// region: {"description":"Where to run","type":"string","title":"Region","example":"eu-1"}
	// retries: {"type":"integer","format":"int32","default":3,"maximum":2147483647,"minimum":-2147483648}
	// zones: {"type":"array","default":["a","b"],"items":{"type":"string"}}
}

func Example_tagsForStrings() {
	type Spec struct {
		Name string `json:"name" jsonschema:"minLength=1,maxLength=63"`
		Zone string `json:"zone" jsonschema:"pattern=^[a-z]{1,3}\\d$"`
		ID   string `json:"id,omitempty" jsonschema:"format=uuid"`
		Tier string `json:"tier" jsonschema:"enum=gold;silver"`
	}
	printFields[Spec]()
	// Output:
	// id: {"type":"string","format":"uuid","not":{"maxLength":0,"minLength":1}}
	// name: {"type":"string","maxLength":63,"minLength":1}
	// tier: {"type":"string","enum":["gold","silver"]}
	// zone: {"type":"string","pattern":"^[a-z]{1,3}\\d$"}
}

func Example_tagsForNumbers() {
	type Spec struct {
		Port    int32         `json:"port" jsonschema:"minimum=1,maximum=65535"`
		Ratio   float64       `json:"ratio" jsonschema:"exclusiveMinimum=0,exclusiveMaximum=1"`
		Blocks  int64         `json:"blocks" jsonschema:"multipleOf=512"`
		Timeout time.Duration `json:"timeout" jsonschema:"maximum=5s"`
	}
	printFields[Spec]()
	// Output:
	// blocks: {"type":"integer","format":"int64","multipleOf":512}
	// port: {"type":"integer","format":"int32","maximum":65535,"minimum":1}
	// ratio: {"type":"number","maximum":1,"exclusiveMaximum":true,"minimum":0,"exclusiveMinimum":true}
	// timeout: {"type":"integer","format":"int64","maximum":5000000000}
}

func Example_tagsForLists() {
	type Port struct {
		Name string `json:"name"`
	}
	type Spec struct {
		Args  []string `json:"args,omitempty" jsonschema:"minItems=1,maxItems=8"`
		Hosts []string `json:"hosts,omitempty" jsonschema:"uniqueItems,items.maxLength=253"`
		Ports []Port   `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=name"`
	}
	printSchema[Spec]()
	// Output:
	// properties:
	//   args:
	//     items:
	//       type: string
	//     maxItems: 8
	//     minItems: 1
	//     type: array
	//   hosts:
	//     items:
	//       maxLength: 253
	//       type: string
	//     type: array
	//     x-kubernetes-list-type: set
	//   ports:
	//     items:
	//       properties:
	//         name:
	//           type: string
	//       required:
	//       - name
	//       type: object
	//     type: array
	//     x-kubernetes-list-map-keys:
	//     - name
	//     x-kubernetes-list-type: map
	// type: object
}

func Example_tagsForMaps() {
	type Spec struct {
		Labels   map[string]string `json:"labels,omitempty" jsonschema:"minProperties=1,maxProperties=16"`
		Selector map[string]string `json:"selector,omitempty" jsonschema:"mapType=atomic,values.maxLength=63"`
		Shards   map[int32]string  `json:"shards,omitempty" jsonschema:"uncheckedKeys"`
	}
	printFields[Spec]()
	// Output:
	// labels: {"type":"object","maxProperties":16,"minProperties":1,"additionalProperties":{"type":"string"}}
	// selector: {"type":"object","additionalProperties":{"type":"string","maxLength":63},"x-kubernetes-map-type":"atomic"}
	// shards: {"type":"object","additionalProperties":{"type":"string"}}
}

func Example_tagsForPresence() {
	type Spec struct {
		Replicas *int32 `json:"replicas" jsonschema:"required"`
		Comment  string `json:"comment" jsonschema:"optional"`
	}
	printSchema[Spec]()
	// Output:
	// properties:
	//   comment:
	//     type: string
	//   replicas:
	//     format: int32
	//     maximum: 2147483647
	//     minimum: -2147483648
	//     type: integer
	// required:
	// - replicas
	// type: object
}

func Example_tagsForFieldGroups() {
	type Source struct {
		ExactlyOne struct{} `json:"-" jsonschema:"exactlyOneOf=git;image"`
		AtMostOne  struct{} `json:"-" jsonschema:"atMostOneOf=tag;digest,atLeastOneOf=tag;digest;git"`

		Git    string `json:"git,omitempty"`
		Image  string `json:"image,omitempty"`
		Tag    string `json:"tag,omitempty"`
		Digest string `json:"digest,omitempty"`
	}
	printSchema[Source]()
	// Output:
	// properties:
	//   digest:
	//     minLength: 1
	//     type: string
	//   git:
	//     minLength: 1
	//     type: string
	//   image:
	//     minLength: 1
	//     type: string
	//   tag:
	//     minLength: 1
	//     type: string
	// type: object
	// x-kubernetes-validations:
	// - message: at most one of the fields in [tag digest] may be set
	//   rule: (has(self.tag)?1:0)+(has(self.digest)?1:0) <= 1
	// - message: exactly one of the fields in [git image] must be set
	//   rule: (has(self.git)?1:0)+(has(self.image)?1:0) == 1
	// - message: at least one of the fields in [tag digest git] must be set
	//   rule: has(self.tag)||has(self.digest)||has(self.git)
}

func Example_tagsForRequiredGroups() {
	type Login struct {
		User     string `json:"user,omitempty" jsonschema:"oneof_required=basic"`
		Password string `json:"password,omitempty" jsonschema:"oneof_required=basic"`
		Token    string `json:"token,omitempty" jsonschema:"oneof_required=bearer"`
		Email    string `json:"email,omitempty" jsonschema:"anyof_required=email"`
		Phone    string `json:"phone,omitempty" jsonschema:"anyof_required=phone"`
	}
	printSchema[Login]()
	// Output:
	// anyOf:
	// - required:
	//   - email
	// - required:
	//   - phone
	// oneOf:
	// - required:
	//   - user
	//   - password
	// - required:
	//   - token
	// properties:
	//   email:
	//     minLength: 1
	//     type: string
	//   password:
	//     minLength: 1
	//     type: string
	//   phone:
	//     minLength: 1
	//     type: string
	//   token:
	//     minLength: 1
	//     type: string
	//   user:
	//     minLength: 1
	//     type: string
	// type: object
}

func Example_tagsForRules() {
	type Range struct {
		MinBelowMax struct{} `json:"-" cel:"self.min <= self.max" celMessage:"min exceeds max" celFieldPath:".min"`

		Min int64 `json:"min"`
		Max int64 `json:"max" cel:"self >= oldSelf" celMessage:"must not decrease" celReason:"FieldValueForbidden"`
	}
	printSchema[Range]()
	// Output:
	// properties:
	//   max:
	//     format: int64
	//     type: integer
	//     x-kubernetes-validations:
	//     - message: must not decrease
	//       reason: FieldValueForbidden
	//       rule: self >= oldSelf
	//   min:
	//     format: int64
	//     type: integer
	// required:
	// - max
	// - min
	// type: object
	// x-kubernetes-validations:
	// - fieldPath: .min
	//   message: min exceeds max
	//   rule: self.min <= self.max
}

func Example_tagsForCustomEncodings() {
	type Spec struct {
		Version customJSON `json:"version" jsonschema:"type=string"`
		Port    customJSON `json:"port" jsonschema:"intOrString"`
		Limit   customJSON `json:"limit" jsonschema:"oneof_type=string;integer"`
		Weight  customJSON `json:"weight" jsonschema:"anyof_type=string;integer"`
		Config  customJSON `json:"config" jsonschema:"schemaless"`
		Values  customJSON `json:"values" jsonschema:"type=object,preserveUnknownFields"`

		Template runtime.RawExtension `json:"template,omitzero" jsonschema:"embeddedResource"`
	}
	printFields[Spec]()
	// Output:
	// config: {"nullable":true,"x-kubernetes-preserve-unknown-fields":true}
	// limit: {"anyOf":[{"type":"integer"},{"type":"string"}],"x-kubernetes-int-or-string":true}
	// port: {"anyOf":[{"type":"integer"},{"type":"string"}],"x-kubernetes-int-or-string":true}
	// template: {"type":"object","x-kubernetes-preserve-unknown-fields":true,"x-kubernetes-embedded-resource":true}
	// values: {"type":"object","x-kubernetes-preserve-unknown-fields":true}
	// version: {"type":"string"}
	// weight: {"anyOf":[{"type":"integer"},{"type":"string"}],"x-kubernetes-int-or-string":true}
}

func Example_tagsForExtensions() {
	type Spec struct {
		Hosts []string `json:"hosts,omitempty" jsonschema_extras:"x-kubernetes-list-type=set"`
	}
	printFields[Spec]()
	// Output:
	// hosts: {"type":"array","items":{"type":"string"},"x-kubernetes-list-type":"set"}
}
