package crd

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// zeroValuesByJSON has the zero value of each scalar type, as the server decodes it.
var zeroValuesByJSON = map[string]any{`""`: "", `0`: int64(0), `false`: false}

func (c *comparison) compareNullable(from, to *apiextensionsv1.JSONSchemaProps) {
	switch {
	case from.Nullable == to.Nullable:
	case from.Nullable && !hasDefault(to) && c.isMapValue():
		c.addChange(NullableChanged, Destructive, "the values are no longer nullable, so the keys with a null value are pruned")
	case from.Nullable || c.isNullSignificant(to):
		compareValue(c, NullableChanged, Breaking, "nullable", from.Nullable, to.Nullable)
	default:
		compareValue(c, NullableChanged, Safe, "nullable", from.Nullable, to.Nullable)
	}
}

// isNullSignificant reports whether a request with a null at the current node may have another
// result if the server keeps that null, instead of dropping or defaulting it.
func (c *comparison) isNullSignificant(schema *apiextensionsv1.JSONSchemaProps) bool {
	switch {
	case hasDefault(schema) || len(schema.XValidations) > 0 || len(schema.Enum) > 0:
		// Null bypasses the default and the rules, and fails an enum.
		return true
	case c.isScalePath():
		// The server rejects null there.
		return true
	case c.isMapValue():
		return c.isPresenceConstrained(readsValueOrPresence)
	case len(c.pathSteps) > 0 && c.pathSteps[len(c.pathSteps)-1] == schemapath.ElementStep:
		// The server never drops a list item.
		return false
	}
	// has() is false for a property that is null.
	return c.isPresenceConstrained(readsValue)
}

func hasDefault(schema *apiextensionsv1.JSONSchemaProps) bool {
	return formatOptionalJSON(schema.Default) != unsetJSON
}

func (c *comparison) compareDefaults(from, to *apiextensionsv1.JSONSchemaProps) {
	fromDefault, toDefault := formatOptionalJSON(from.Default), formatOptionalJSON(to.Default)
	kind := DefaultChanged
	switch {
	case fromDefault == toDefault:
		return
	case !hasDefault(from) && acceptsZeroDefault(to) && !c.isPresenceConstrained(readsValueOrPresence):
		kind = ZeroDefaultAdded
	case !hasDefault(from):
		kind = DefaultAdded
	case !hasDefault(to):
		kind = DefaultRemoved
	}
	compareValue(c, kind, Breaking, "the default", fromDefault, toDefault)
}

// acceptsZeroDefault reports whether the default of schema is a zero value that schema accepts.
// The server does not validate the defaults inside the values of a map.
func acceptsZeroDefault(schema *apiextensionsv1.JSONSchemaProps) bool {
	zeroValue, isZero := zeroValuesByJSON[formatOptionalJSON(schema.Default)]
	if !isZero {
		return false
	}
	converted, err := manifest.ConvertToStructural(schema)
	if err != nil {
		return false
	}
	validator, err := kubeversion.GetLinked().NewSchemaValidator(converted.Internal)
	return err == nil && validator.Validate(zeroValue).IsValid()
}

// isPresenceConstrained reports whether setting the current field may violate a constraint of an
// ancestor, or a rule that has the given access to the field.
func (c *comparison) isPresenceConstrained(access ruleAccess) bool {
	constrainsDescendants := func(ancestor *apiextensionsv1.JSONSchemaProps) bool {
		hasComposition := len(ancestor.AllOf)+len(ancestor.AnyOf)+len(ancestor.OneOf) > 0 || ancestor.Not != nil
		return hasComposition || len(ancestor.Enum) > 0 || ptr.Deref(ancestor.XListType, "") == "set"
	}
	depth := len(c.pathSteps)
	limitsPropertyCount := depth > 0 && c.newSchemas[depth-1].MaxProperties != nil
	return limitsPropertyCount || c.hasAncestor(constrainsDescendants) || c.isReadByRule(access)
}
