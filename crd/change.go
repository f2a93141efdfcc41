package crd

import (
	"fmt"
	"strings"
)

// Change is one difference between two CRDs.
type Change struct {
	// Severity classifies the effect of the change on stored objects and on requests.
	Severity Severity
	// Version is the affected API version. It is empty for a change to the CRD as a whole.
	Version string
	// Path is the affected field, such as spec.ports[*].name. It is empty for a change to
	// a CRD or a version as a whole, which includes the root of its schema.
	Path string
	// Message describes the change. Its text may differ between releases; branch on Kind.
	Message string
	// Kind identifies what changed.
	Kind ChangeKind
}

// String formats the change as "Severity: version path: message".
func (c Change) String() string {
	location := strings.TrimSpace(c.Version + " " + c.Path)
	if location == "" {
		return fmt.Sprintf("%s: %s", c.Severity, c.Message)
	}
	return fmt.Sprintf("%s: %s: %s", c.Severity, location, c.Message)
}

// MayInvalidateObjects reports whether a stored object that was valid may fail
// [Validator.ValidateStored] after the change. It is false for a Safe change, and for one
// that affects only requests, such as a removed short name.
func (c Change) MayInvalidateObjects() bool {
	switch c.Kind {
	case PruningEnabled, ScaleSubresourceAdded, ScaleSubresourceChanged,
		FieldAdded, FieldRemoved, UnknownFieldDeclared, ImplicitFieldChanged, TypeChanged, TypeWidened,
		UnknownFieldsPruned, UnknownFieldsMovedToMap, UnknownFieldsRejected, EmbeddedResourceChanged, NestingLimitExceeded,
		RequiredAdded, BoundTightened, MultipleOfChanged, PatternChanged, FormatChanged, EnumNarrowed,
		RuleAdded, RuleChanged, CompositionChanged, NullableChanged, DefaultAdded, DefaultChanged, DefaultRemoved,
		ListTypeChanged, ListMapKeysChanged, UnsupportedKeywordChanged:
		return c.Severity != Safe
	default:
		return false
	}
}

// Severity classifies the effect of a [Change]. A more severe value is greater.
type Severity int

// The severities, in ascending order.
const (
	// Safe changes leave every valid object valid and unmodified, and every valid update valid.
	Safe Severity = iota
	// Breaking changes may make requests fail or stored objects invalid.
	Breaking
	// Destructive changes may lose stored data.
	Destructive
)

// String returns the name of the constant.
func (s Severity) String() string {
	switch s {
	case Safe:
		return "Safe"
	case Breaking:
		return "Breaking"
	case Destructive:
		return "Destructive"
	}
	return fmt.Sprintf("Severity(%d)", int(s))
}

// ChangeKind identifies what a [Change] changes. It does not determine the severity:
// FieldAdded is Safe for an optional field, and Breaking for one that has a default.
type ChangeKind string

// String returns the name of the constant.
func (k ChangeKind) String() string { return string(k) }

// Changes to a CRD as a whole. Change.Version and Change.Path are empty.
const (
	CRDAdded          ChangeKind = "CRDAdded"
	CRDRemoved        ChangeKind = "CRDRemoved"
	GroupChanged      ChangeKind = "GroupChanged"
	ScopeChanged      ChangeKind = "ScopeChanged"
	KindChanged       ChangeKind = "KindChanged"
	PluralChanged     ChangeKind = "PluralChanged"
	SingularChanged   ChangeKind = "SingularChanged"
	ListKindChanged   ChangeKind = "ListKindChanged"
	ShortNamesChanged ChangeKind = "ShortNamesChanged"
	CategoriesChanged ChangeKind = "CategoriesChanged"
	PruningEnabled    ChangeKind = "PruningEnabled"    // spec.preserveUnknownFields becomes false.
	PruningDisabled   ChangeKind = "PruningDisabled"   // spec.preserveUnknownFields becomes true.
	LabelChanged      ChangeKind = "LabelChanged"      // A label is added, removed or given another value.
	AnnotationChanged ChangeKind = "AnnotationChanged" // An annotation is added, removed or given another value.
	WebhookAdded      ChangeKind = "WebhookAdded"
	WebhookChanged    ChangeKind = "WebhookChanged"
	WebhookRemoved    ChangeKind = "WebhookRemoved"
)

// Changes to a version as a whole. Change.Path is empty.
const (
	VersionAdded             ChangeKind = "VersionAdded"
	VersionRemoved           ChangeKind = "VersionRemoved"
	StorageVersionChanged    ChangeKind = "StorageVersionChanged" // Change.Version is the previous storage version.
	ServedChanged            ChangeKind = "ServedChanged"
	LossyVersionServed       ChangeKind = "LossyVersionServed" // A newly served version lacks a stored field, and has no webhook.
	DeprecationChanged       ChangeKind = "DeprecationChanged" // deprecated or deprecationWarning
	PrinterColumnsChanged    ChangeKind = "PrinterColumnsChanged"
	SelectableFieldAdded     ChangeKind = "SelectableFieldAdded"
	SelectableFieldRemoved   ChangeKind = "SelectableFieldRemoved"
	StatusSubresourceAdded   ChangeKind = "StatusSubresourceAdded"
	StatusSubresourceRemoved ChangeKind = "StatusSubresourceRemoved"
	ScaleSubresourceAdded    ChangeKind = "ScaleSubresourceAdded"
	ScaleSubresourceChanged  ChangeKind = "ScaleSubresourceChanged"
	ScaleSubresourceRemoved  ChangeKind = "ScaleSubresourceRemoved"
)

// Changes to the structure of the schema at Change.Path, which determines what is stored.
const (
	FieldAdded              ChangeKind = "FieldAdded"
	FieldRemoved            ChangeKind = "FieldRemoved"
	UnknownFieldDeclared    ChangeKind = "UnknownFieldDeclared"    // A field is added where undeclared fields were stored.
	ImplicitFieldChanged    ChangeKind = "ImplicitFieldChanged"    // Only one schema of a resource declares apiVersion or kind.
	TypeChanged             ChangeKind = "TypeChanged"             // The new type lacks some values of the old one.
	TypeWidened             ChangeKind = "TypeWidened"             // The new type has every value of the old one.
	UnknownFieldsPreserved  ChangeKind = "UnknownFieldsPreserved"  // x-kubernetes-preserve-unknown-fields is set.
	UnknownFieldsPruned     ChangeKind = "UnknownFieldsPruned"     // x-kubernetes-preserve-unknown-fields is unset.
	UnknownFieldsMovedToMap ChangeKind = "UnknownFieldsMovedToMap" // It is replaced by additionalProperties.
	UnknownFieldsRejected   ChangeKind = "UnknownFieldsRejected"   // additionalProperties: false is set.
	UnknownFieldsAllowed    ChangeKind = "UnknownFieldsAllowed"    // additionalProperties: false is unset.
	EmbeddedResourceChanged ChangeKind = "EmbeddedResourceChanged"
	NestingLimitExceeded    ChangeKind = "NestingLimitExceeded" // The schema is too deep to compare.
)

// Changes to the other keywords of the schema at Change.Path.
const (
	RequiredAdded             ChangeKind = "RequiredAdded"
	RequiredRemoved           ChangeKind = "RequiredRemoved"
	BoundTightened            ChangeKind = "BoundTightened" // minimum, maximum, or a bound on length, items or properties
	BoundLoosened             ChangeKind = "BoundLoosened"
	MultipleOfChanged         ChangeKind = "MultipleOfChanged"
	PatternChanged            ChangeKind = "PatternChanged"
	FormatChanged             ChangeKind = "FormatChanged"
	EnumNarrowed              ChangeKind = "EnumNarrowed" // An enum is added, or loses values.
	EnumWidened               ChangeKind = "EnumWidened"  // An enum is removed, or gains values.
	RuleAdded                 ChangeKind = "RuleAdded"
	RuleChanged               ChangeKind = "RuleChanged"
	RuleRemoved               ChangeKind = "RuleRemoved"
	RuleMessageChanged        ChangeKind = "RuleMessageChanged" // message, messageExpression, reason or fieldPath
	CompositionChanged        ChangeKind = "CompositionChanged" // allOf, anyOf, oneOf or not
	NullableChanged           ChangeKind = "NullableChanged"
	DefaultAdded              ChangeKind = "DefaultAdded"
	ZeroDefaultAdded          ChangeKind = "ZeroDefaultAdded" // The default is "", 0 or false, and cannot invalidate an object.
	DefaultChanged            ChangeKind = "DefaultChanged"
	DefaultRemoved            ChangeKind = "DefaultRemoved"
	ListTypeChanged           ChangeKind = "ListTypeChanged"
	ListMapKeysChanged        ChangeKind = "ListMapKeysChanged"
	MapTypeChanged            ChangeKind = "MapTypeChanged"
	DocumentationChanged      ChangeKind = "DocumentationChanged"      // description, title, example or externalDocs
	UnsupportedKeywordChanged ChangeKind = "UnsupportedKeywordChanged" // A keyword that the API server rejects, such as $ref.
)
