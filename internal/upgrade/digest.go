package upgrade

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

// The types in this file define the spec digest of record format 1. Changing them needs a new format.
//
// They list only fields that every supported API server stores, so that a digest computed from a
// manifest equals that of the live CRD. They leave out:
//   - fields behind a feature gate (selectableFields, optionalOldSelf), and any added in future;
//   - spec.conversion, whose caBundle and namespace other tools set;
//   - descriptions, which charts often strip, and the rest of what is only displayed, such as printer columns.

type digestedSpec struct {
	ShortNames []string                   `json:"shortNames,omitempty"`
	Categories []string                   `json:"categories,omitempty"`
	Versions   map[string]digestedVersion `json:"versions"`
}

type digestedVersion struct {
	Served     bool            `json:"served,omitzero"`
	Storage    bool            `json:"storage,omitzero"`
	Status     bool            `json:"status,omitzero"`
	ScalePaths []string        `json:"scalePaths,omitempty"`
	Schema     *digestedSchema `json:"schema"`
}

type digestedSchema struct {
	Type                  string                     `json:"type,omitzero"`
	Format                string                     `json:"format,omitzero"`
	Nullable              bool                       `json:"nullable,omitzero"`
	Default               jsontext.Value             `json:"default,omitzero"`
	Enum                  []jsontext.Value           `json:"enum,omitempty"`
	Pattern               string                     `json:"pattern,omitzero"`
	Minimum               *float64                   `json:"minimum,omitzero"`
	Maximum               *float64                   `json:"maximum,omitzero"`
	ExclusiveMinimum      bool                       `json:"exclusiveMinimum,omitzero"`
	ExclusiveMaximum      bool                       `json:"exclusiveMaximum,omitzero"`
	MultipleOf            *float64                   `json:"multipleOf,omitzero"`
	MinLength             *int64                     `json:"minLength,omitzero"`
	MaxLength             *int64                     `json:"maxLength,omitzero"`
	MinItems              *int64                     `json:"minItems,omitzero"`
	MaxItems              *int64                     `json:"maxItems,omitzero"`
	MinProperties         *int64                     `json:"minProperties,omitzero"`
	MaxProperties         *int64                     `json:"maxProperties,omitzero"`
	Required              []string                   `json:"required,omitempty"`
	Rules                 []string                   `json:"rules,omitempty"`
	PreserveUnknownFields bool                       `json:"preserveUnknownFields,omitzero"`
	EmbeddedResource      bool                       `json:"embeddedResource,omitzero"`
	IntOrString           bool                       `json:"intOrString,omitzero"`
	ListType              string                     `json:"listType,omitzero"`
	ListMapKeys           []string                   `json:"listMapKeys,omitempty"`
	MapType               string                     `json:"mapType,omitzero"`
	Properties            map[string]*digestedSchema `json:"properties,omitempty"`
	Items                 *digestedSchema            `json:"items,omitzero"`
	AdditionalProperties  *digestedSchema            `json:"additionalProperties,omitzero"`
	AllowsAdditional      *bool                      `json:"allowsAdditional,omitzero"`
	AllOf                 []*digestedSchema          `json:"allOf,omitempty"`
	AnyOf                 []*digestedSchema          `json:"anyOf,omitempty"`
	OneOf                 []*digestedSchema          `json:"oneOf,omitempty"`
	Not                   *digestedSchema            `json:"not,omitzero"`
}

// computeSpecDigest returns the first 128 bits of the SHA-256 of the digestedSpec of def, in hexadecimal.
func computeSpecDigest(def *apiextensionsv1.CustomResourceDefinition) (string, error) {
	spec := digestedSpec{
		ShortNames: def.Spec.Names.ShortNames,
		Categories: def.Spec.Names.Categories,
		Versions:   map[string]digestedVersion{},
	}
	for i := range def.Spec.Versions {
		spec.Versions[def.Spec.Versions[i].Name] = newDigestedVersion(&def.Spec.Versions[i])
	}
	hash := sha256.New()
	// The last three options normalize defaults and enum values, which the API server re-encodes.
	err := json.MarshalWrite(hash, spec, json.Deterministic(true), jsontext.AllowInvalidUTF8(true),
		jsontext.ReorderRawObjects(true), jsontext.CanonicalizeRawInts(true), jsontext.CanonicalizeRawFloats(true))
	if err != nil {
		return "", fmt.Errorf("cannot encode the spec as JSON: %w", err)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16]), nil
}

func newDigestedVersion(version *apiextensionsv1.CustomResourceDefinitionVersion) digestedVersion {
	subresources := ptr.Deref(version.Subresources, apiextensionsv1.CustomResourceSubresources{})
	digested := digestedVersion{
		Served:  version.Served,
		Storage: version.Storage,
		Status:  subresources.Status != nil,
		Schema:  newDigestedSchema(manifest.GetSchema(version)),
	}
	if scale := subresources.Scale; scale != nil {
		digested.ScalePaths = []string{scale.SpecReplicasPath, scale.StatusReplicasPath, ptr.Deref(scale.LabelSelectorPath, "")}
	}
	return digested
}

func newDigestedSchema(schema *apiextensionsv1.JSONSchemaProps) *digestedSchema {
	if schema == nil {
		return nil
	}
	digested := &digestedSchema{
		Type:                  schema.Type,
		Format:                schema.Format,
		Nullable:              schema.Nullable,
		Pattern:               schema.Pattern,
		Minimum:               schema.Minimum,
		Maximum:               schema.Maximum,
		ExclusiveMinimum:      schema.ExclusiveMinimum,
		ExclusiveMaximum:      schema.ExclusiveMaximum,
		MultipleOf:            schema.MultipleOf,
		MinLength:             schema.MinLength,
		MaxLength:             schema.MaxLength,
		MinItems:              schema.MinItems,
		MaxItems:              schema.MaxItems,
		MinProperties:         schema.MinProperties,
		MaxProperties:         schema.MaxProperties,
		Required:              slices.Sorted(slices.Values(schema.Required)),
		PreserveUnknownFields: ptr.Deref(schema.XPreserveUnknownFields, false),
		EmbeddedResource:      schema.XEmbeddedResource,
		IntOrString:           schema.XIntOrString,
		ListType:              ptr.Deref(schema.XListType, ""),
		ListMapKeys:           schema.XListMapKeys,
		MapType:               ptr.Deref(schema.XMapType, ""),
		AllOf:                 newDigestedBranches(schema.AllOf),
		AnyOf:                 newDigestedBranches(schema.AnyOf),
		OneOf:                 newDigestedBranches(schema.OneOf),
		Not:                   newDigestedSchema(schema.Not),
	}
	// The API server drops a null default.
	if schema.Default != nil && getRawValue(*schema.Default).Kind() != 'n' {
		digested.Default = schema.Default.Raw
	}
	for _, value := range schema.Enum {
		digested.Enum = append(digested.Enum, getRawValue(value))
	}
	for _, rule := range schema.XValidations {
		digested.Rules = append(digested.Rules, rule.Rule)
	}
	if len(schema.Properties) > 0 {
		digested.Properties = make(map[string]*digestedSchema, len(schema.Properties))
	}
	for name, property := range schema.Properties {
		digested.Properties[name] = newDigestedSchema(&property)
	}
	if schema.Items != nil {
		digested.Items = newDigestedSchema(schema.Items.Schema)
	}
	if additional := schema.AdditionalProperties; additional != nil {
		digested.AdditionalProperties = newDigestedSchema(additional.Schema)
		digested.AllowsAdditional = new(additional.Allows || additional.Schema != nil)
	}
	return digested
}

func newDigestedBranches(branches []apiextensionsv1.JSONSchemaProps) []*digestedSchema {
	var digested []*digestedSchema
	for i := range branches {
		digested = append(digested, newDigestedSchema(&branches[i]))
	}
	return digested
}

// getRawValue allows for apiextensionsv1.JSON decoding null as no bytes.
func getRawValue(value apiextensionsv1.JSON) jsontext.Value {
	if len(value.Raw) == 0 {
		return jsontext.Value("null")
	}
	return value.Raw
}
