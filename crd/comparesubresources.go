package crd

import (
	"math"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/node"
)

func (c *comparison) compareSubresources(fromVersion, toVersion *apiextensionsv1.CustomResourceDefinitionVersion) {
	var none apiextensionsv1.CustomResourceSubresources
	from, to := ptr.Deref(fromVersion.Subresources, none), ptr.Deref(toVersion.Subresources, none)
	oldRoot := manifest.GetSchema(fromVersion)
	hadStatus := c.findFieldSchema(oldRoot, "status") != nil
	switch {
	case (from.Status == nil) == (to.Status == nil):
	case to.Status == nil && hadStatus:
		c.addChange(StatusSubresourceRemoved, Destructive, "the status subresource is removed, so any write can overwrite the status")
	case to.Status == nil:
		c.addChange(StatusSubresourceRemoved, Breaking, "the status subresource is removed from a version that had no status")
	case hadStatus:
		c.addChange(StatusSubresourceAdded, Destructive, "the status subresource is added, so the server drops the status from ordinary writes")
	default:
		c.addChange(StatusSubresourceAdded, Safe, "the status subresource is added to a version that had no status")
	}

	switch {
	case equality.Semantic.DeepEqual(from.Scale, to.Scale):
	case to.Scale == nil:
		c.addChange(ScaleSubresourceRemoved, Breaking, "the scale subresource is removed")
	case from.Scale != nil:
		c.addChange(ScaleSubresourceChanged, Breaking, "a path of the scale subresource changes")
	case c.satisfiesScale(oldRoot, to.Scale):
		c.addChange(ScaleSubresourceAdded, Safe, "the scale subresource is added")
	default:
		c.addChange(ScaleSubresourceAdded, Breaking,
			"the scale subresource is added, so the server rejects a replica count that is null, negative or above int32")
	}
}

// isScalePath reports whether the scale subresource of the new version reads the current node.
func (c *comparison) isScalePath() bool {
	if c.newSubresources == nil || c.newSubresources.Scale == nil {
		return false
	}
	jsonPath := "." + c.formatPath()
	return slices.ContainsFunc(listScalePaths(c.newSubresources.Scale), func(path scalePath) bool { return path.jsonPath == jsonPath })
}

// satisfiesScale reports whether every object that root accepts passes the server's checks of
// the values at the paths of scale.
func (c *comparison) satisfiesScale(root *apiextensionsv1.JSONSchemaProps, scale *apiextensionsv1.CustomResourceSubresourceScale) bool {
	isReplicaCount := func(field *apiextensionsv1.JSONSchemaProps) bool {
		// The format int32 is no substitute for a maximum, because older servers ignore it.
		fitsInt32 := ptr.Deref(field.Maximum, math.Inf(1)) <= math.MaxInt32
		return describeSchemaType(field) == node.Integer && ptr.Deref(field.Minimum, -1) >= 0 && fitsInt32
	}
	isSelector := func(field *apiextensionsv1.JSONSchemaProps) bool { return describeSchemaType(field) == node.String }
	return c.isAbsentOrMatching(root, scale.SpecReplicasPath, isReplicaCount) &&
		c.isAbsentOrMatching(root, scale.StatusReplicasPath, isReplicaCount) &&
		(scale.LabelSelectorPath == nil || c.isAbsentOrMatching(root, *scale.LabelSelectorPath, isSelector))
}

// isAbsentOrMatching reports whether root stores no field at jsonPath, or one that is not
// nullable and satisfies matches.
func (c *comparison) isAbsentOrMatching(
	root *apiextensionsv1.JSONSchemaProps, jsonPath string, matches func(*apiextensionsv1.JSONSchemaProps) bool,
) bool {
	field := root
	for name := range strings.SplitSeq(strings.TrimPrefix(jsonPath, "."), ".") {
		if field.Type != node.Object {
			return false
		}
		field = c.findFieldSchema(field, name)
		if field == nil {
			return true
		}
	}
	return !field.Nullable && matches(field)
}
