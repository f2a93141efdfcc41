package crd

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// The results of describeSchemaType for a schema that has no single type.
const (
	intOrStringType = "int-or-string"
	freeFormType    = "free-form"
)

// compareRoots compares the schemas of two versions.
func (c *comparison) compareRoots(fromVersion, toVersion *apiextensionsv1.CustomResourceDefinitionVersion) {
	from, to := manifest.GetSchema(fromVersion), manifest.GetSchema(toVersion)
	if schemapath.ExceedsMaxNesting(from) || schemapath.ExceedsMaxNesting(to) {
		c.addChange(NestingLimitExceeded, Destructive, "the schema nests more than %d levels deep, and is not compared", node.MaxNesting)
		return
	}
	if describeSchemaType(from) == freeFormType && describeSchemaType(to) == node.Object {
		c.addChange(TypeChanged, Safe, "the root gets the type object, which every resource has")
		from = new(*from)
		from.Type = node.Object
	}
	c.compareSchemas(from, to)
}

// compareSchemas compares two schemas recursively. This file covers their structure, which
// determines what the API server prunes; compareKeywords covers what it accepts.
func (c *comparison) compareSchemas(from, to *apiextensionsv1.JSONSchemaProps) {
	c.newSchemas = append(c.newSchemas, to)
	defer func() { c.newSchemas = c.newSchemas[:len(c.newSchemas)-1] }()

	fromType, toType := describeSchemaType(from), describeSchemaType(to)
	isSameType := fromType == toType
	if !isSameType {
		if !acceptsType(to, fromType) {
			severity := Destructive
			if fromType == freeFormType && preservesWholeValue(to) && (to.Nullable || !from.Nullable) {
				// Nothing is pruned: a stored value of another type only becomes invalid.
				severity = Breaking
			}
			compareValue(c, TypeChanged, severity, "the type", fromType, toType)
			return
		}
		c.reportWidenedType(from, to)
	}
	c.compareUnknownFields(from, to)
	c.compareEmbeddedResource(from, to)
	c.compareKeywords(from, to)
	if isSameType || fromType == node.Object {
		c.compareProperties(from, to)
		c.compareRequired(from, to)
		c.compareMapValues(from, to)
	}
	if isSameType || fromType == node.Array {
		c.compareItems(from, to)
	}
}

// getSeverity returns the highest severity of the changes between two schemas of the
// current node, without recording them.
func (c *comparison) getSeverity(from, to *apiextensionsv1.JSONSchemaProps) Severity {
	recordedCount := len(c.changes)
	c.compareSchemas(from, to)
	severity := Safe
	for _, change := range c.changes[recordedCount:] {
		severity = max(severity, change.Severity)
	}
	c.changes = c.changes[:recordedCount]
	return severity
}

// visitChild calls compare with step appended to the current path.
func (c *comparison) visitChild(step string, compare func()) {
	c.pathSteps = append(c.pathSteps, step)
	compare()
	c.pathSteps = c.pathSteps[:len(c.pathSteps)-1]
}

// preservesWholeValue reports whether the API server prunes nothing from a value of schema.
func preservesWholeValue(schema *apiextensionsv1.JSONSchemaProps) bool {
	declaresMembers := len(schema.Properties) > 0 || schema.AdditionalProperties != nil || schema.XEmbeddedResource
	if declaresMembers || !schemapath.PreservesUnknownFields(schema) {
		return false
	}
	items := schemapath.GetElement(schema)
	return items == nil || preservesWholeValue(items)
}

func describeSchemaType(schema *apiextensionsv1.JSONSchemaProps) string {
	if schema.XIntOrString {
		return intOrStringType
	}
	return cmp.Or(schema.Type, freeFormType)
}

// acceptsType reports whether the type of schema has every value of valueType, which is a
// result of describeSchemaType.
func acceptsType(schema *apiextensionsv1.JSONSchemaProps, valueType string) bool {
	switch schemaType := describeSchemaType(schema); schemaType {
	case valueType, freeFormType:
		return true
	case node.Number:
		return valueType == node.Integer
	case intOrStringType:
		return valueType == node.Integer || valueType == node.String
	}
	return false
}

func (c *comparison) reportWidenedType(from, to *apiextensionsv1.JSONSchemaProps) {
	fromType, toType := describeSchemaType(from), describeSchemaType(to)
	switch {
	case c.isReadByRule(readsValue):
		c.addChange(TypeWidened, Breaking, "the type widens from %s to %s, which a rule that reads the field may not expect", fromType, toType)
	case toType == freeFormType && to.Format != "" && fromType != node.String:
		c.addChange(TypeWidened, Breaking, "the type widens from %s to %s, but the format %s may require a string", fromType, toType, to.Format)
	default:
		c.addChange(TypeWidened, Safe, "the type widens from %s to %s", fromType, toType)
	}
}

func (c *comparison) compareProperties(from, to *apiextensionsv1.JSONSchemaProps) {
	isResource := len(c.pathSteps) == 0 || from.XEmbeddedResource && to.XEmbeddedResource
	for _, name := range listSortedKeyUnion(from.Properties, to.Properties) {
		fromProperty, inFrom := from.Properties[name]
		toProperty, inTo := to.Properties[name]
		c.visitChild(name, func() {
			switch {
			case isResource && name == "metadata":
				c.compareMetadataSchemas(fromProperty, toProperty)
			case inFrom && inTo:
				c.compareSchemas(&fromProperty, &toProperty)
			case isResource && implicitFieldSchemas[name] != nil:
				c.reportImplicitField(findTypeMetaSchema(from, name), findTypeMetaSchema(to, name))
			case inFrom:
				c.reportRemovedField(&fromProperty, c.findFieldSchema(to, name))
			default:
				c.reportAddedField(c.findFieldSchema(from, name), &toProperty)
			}
		})
	}
}

func (c *comparison) compareRequired(from, to *apiextensionsv1.JSONSchemaProps) {
	for _, name := range subtractValues(to.Required, from.Required) {
		// The root is exempt, because the server drops the status of a new object after defaulting.
		isAlwaysPresent := hasDefault(new(from.Properties[name])) && hasDefault(new(to.Properties[name])) && len(c.pathSteps) > 0
		c.visitChild(name, func() {
			if isAlwaysPresent {
				c.addChange(RequiredAdded, Safe, "the field becomes required, and already had a default")
			} else {
				c.addChange(RequiredAdded, Breaking, "the field becomes required")
			}
		})
	}
	for _, name := range subtractValues(from.Required, to.Required) {
		_, inFrom := from.Properties[name]
		_, inTo := to.Properties[name]
		// A removed property has been reported already.
		if inTo || !inFrom {
			c.visitChild(name, func() { c.addChange(RequiredRemoved, Safe, "the field becomes optional") })
		}
	}
}

// reportRemovedField reports a field that only the old schema declares. undeclared is the
// schema by which the server stores it now, or nil.
func (c *comparison) reportRemovedField(field, undeclared *apiextensionsv1.JSONSchemaProps) {
	if undeclared != nil && c.getSeverity(field, undeclared) < Destructive {
		c.addChange(FieldRemoved, Breaking, "the field is removed, and kept only as an unknown one")
		return
	}
	c.addChange(FieldRemoved, Destructive, "the field is removed")
}

// reportAddedField reports a field that only the new schema declares. undeclared is the
// schema by which the server stored it before, or nil.
func (c *comparison) reportAddedField(undeclared, field *apiextensionsv1.JSONSchemaProps) {
	switch {
	case undeclared != nil && c.getSeverity(undeclared, field) == Destructive:
		c.addChange(UnknownFieldDeclared, Destructive,
			"the field is declared where unknown fields were kept, so what is stored under it may not fit its schema")
	case undeclared != nil:
		c.addChange(UnknownFieldDeclared, Breaking, "the field is declared where unknown fields were kept")
	case hasDefault(field):
		c.addChange(FieldAdded, Breaking, "the field is added with the default %s", field.Default.Raw)
	default:
		c.addChange(FieldAdded, Safe, "the field is added")
	}
}

func (c *comparison) compareMapValues(from, to *apiextensionsv1.JSONSchemaProps) {
	fromValues, toValues := getMapValueSchema(from), getMapValueSchema(to)
	c.visitChild(schemapath.ElementStep, func() {
		switch {
		case fromValues != nil && toValues != nil:
			c.compareSchemas(fromValues, toValues)
		case fromValues != nil:
			c.reportRemovedField(fromValues, c.getUndeclaredFieldSchema(to))
		case toValues != nil:
			c.reportAddedField(c.getUndeclaredFieldSchema(from), toValues)
		}
	})
}

func (c *comparison) compareItems(from, to *apiextensionsv1.JSONSchemaProps) {
	if from.Items == nil && to.Items == nil {
		return
	}
	fromItems, toItems := getItemSchema(from), getItemSchema(to)
	c.visitChild(schemapath.ElementStep, func() {
		switch {
		case from.Items == nil:
			c.reportAddedField(fromItems, toItems)
		case to.Items == nil:
			c.reportRemovedField(fromItems, toItems)
		default:
			c.compareSchemas(fromItems, toItems)
		}
	})
}

// isMapValue reports whether the current node is the value of a map in the new schema.
func (c *comparison) isMapValue() bool {
	depth := len(c.pathSteps)
	return depth > 0 && c.pathSteps[depth-1] == schemapath.ElementStep && c.newSchemas[depth-1].AdditionalProperties != nil
}

// hasAncestor reports whether the new schema of an ancestor of the current node satisfies matches.
func (c *comparison) hasAncestor(matches func(*apiextensionsv1.JSONSchemaProps) bool) bool {
	return slices.ContainsFunc(c.newSchemas[:len(c.pathSteps)], matches)
}
