package crd

import (
	"fmt"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// setRootKeywords applies Options.Description, XValidations and Name to the root node.
func (b *builder) setRootKeywords() {
	if b.opts.Description != "" {
		b.root.Description = b.opts.Description
		b.root.HasVerbatimDescription = true
	}
	for _, rule := range b.opts.XValidations {
		b.root.Rules = append(b.root.Rules, node.Rule{ValidationRule: rule})
	}
	if b.opts.Name != (NameLimits{}) {
		b.checkNameLimits(b.opts.Name)
		b.setMetadataNode(newMetadataNode(b.opts.Name))
	}
}

func (b *builder) checkNameLimits(limits NameLimits) {
	var cause string
	switch {
	case limits.MinLength < 0:
		cause = fmt.Sprintf("Options.Name.MinLength must not be negative, got %d", limits.MinLength)
	case limits.MaxLength < 0:
		cause = fmt.Sprintf("Options.Name.MaxLength must not be negative, got %d", limits.MaxLength)
	case limits.MaxLength > 0 && limits.MinLength > limits.MaxLength:
		cause = fmt.Sprintf("Options.Name.MinLength %d exceeds MaxLength %d", limits.MinLength, limits.MaxLength)
	default:
		return
	}
	b.reportError(diagnostic.New(cause, "correct the value, or use 0 for no limit"))
}

// newMetadataNode returns the schema of an ObjectMeta whose name is within limits.
func newMetadataNode(limits NameLimits) *node.Node {
	name := node.New(nil, node.String)
	if limits.MinLength > 0 {
		name.Length.TightenMinimum(limits.MinLength)
	}
	if limits.MaxLength > 0 {
		name.Length.TightenMaximum(limits.MaxLength)
	}
	if limits.Pattern != "" {
		name.AddPattern(limits.Pattern)
	}
	metadata := node.New(nil, node.Object)
	metadata.Properties = []node.Property{{Name: "name", Node: name}}
	return metadata
}

// setMetadataNode replaces the schema of the root's metadata property. It adds the
// property if an override removed it, unless the root has no properties at all.
func (b *builder) setMetadataNode(metadata *node.Node) {
	if len(b.root.Properties) == 0 {
		return
	}
	property := b.root.EditProperty("metadata")
	if property == nil {
		b.root.Properties = append(b.root.Properties, node.Property{Name: "metadata", Node: metadata})
		return
	}
	property.Slot = node.Slot{Node: metadata}
	property.Doc = ""
}
