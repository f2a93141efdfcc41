package crd

import (
	"cmp"
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/node"
)

// scalePath is one JSONPath of the scale subresource.
type scalePath struct {
	// fieldName is its key in the CRD, such as specReplicasPath.
	fieldName    string
	jsonPath     string
	expectedType string
}

// buildScale returns the scale subresource from the options, or else the tags, or else
// the marker. It returns nil if there is none, or if that from options or tags is invalid.
func (b *builder) buildScale(taggedFields map[string]node.FieldPath) *apiextensionsv1.CustomResourceSubresourceScale {
	scale := b.opts.Scale.DeepCopy()
	if scale == nil {
		scale = b.buildScaleFromTags(taggedFields)
	}
	if scale == nil {
		return b.buildScaleFromMarker()
	}
	isValid := true
	for _, path := range listScalePaths(scale) {
		if err := b.bindScalePath(path); err != nil {
			b.reportError(err)
			isValid = false
		}
	}
	if !isValid {
		return nil
	}
	return scale
}

// buildScaleFromMarker keeps an invalid path, because its error may be only a warning.
func (b *builder) buildScaleFromMarker() *apiextensionsv1.CustomResourceSubresourceScale {
	if b.markers.Scale == nil {
		return nil
	}
	for _, path := range listScalePaths(b.markers.Scale) {
		if err := b.bindScalePath(path); err != nil {
			b.reportMarkerError(err, path.jsonPath)
		}
	}
	return b.markers.Scale.DeepCopy()
}

// buildScaleFromTags takes the paths that no tag declares from the marker. It returns
// nil if no field has a scale tag, or if a required path is missing.
func (b *builder) buildScaleFromTags(taggedFields map[string]node.FieldPath) *apiextensionsv1.CustomResourceSubresourceScale {
	if len(taggedFields) == 0 {
		return nil
	}
	specField, statusField, selectorField := taggedFields["spec"], taggedFields["status"], taggedFields["selector"]
	scale := cmp.Or(b.markers.Scale.DeepCopy(), &apiextensionsv1.CustomResourceSubresourceScale{})
	if specField != nil {
		scale.SpecReplicasPath = formatSimplePath(specField)
	}
	if statusField != nil {
		scale.StatusReplicasPath = formatSimplePath(statusField)
	}
	if selectorField != nil {
		scale.LabelSelectorPath = new(formatSimplePath(selectorField))
	}
	if scale.SpecReplicasPath == "" || scale.StatusReplicasPath == "" {
		firstField := node.FieldPath(cloneFirstNonEmpty(specField, statusField, selectorField))
		b.reportError(firstField.Annotate(diagnostic.New(
			"the scale subresource requires both scale=spec and scale=status",
			"tag an integer field of the spec with scale=spec, and one of the status with scale=status")))
		return nil
	}
	return scale
}

func listScalePaths(scale *apiextensionsv1.CustomResourceSubresourceScale) []scalePath {
	paths := []scalePath{
		{fieldName: "specReplicasPath", jsonPath: scale.SpecReplicasPath, expectedType: node.Integer},
		{fieldName: "statusReplicasPath", jsonPath: scale.StatusReplicasPath, expectedType: node.Integer},
	}
	if scale.LabelSelectorPath != nil {
		paths = append(paths, scalePath{fieldName: "labelSelectorPath", jsonPath: *scale.LabelSelectorPath, expectedType: node.String})
	}
	return paths
}

// bindScalePath checks the type of the field at path. It also makes the field
// non-nullable, because the server rejects null there whatever the schema says.
func (b *builder) bindScalePath(path scalePath) *diagnostic.Error {
	subject := "scale " + path.fieldName
	target, err := resolveJSONPath(b.root, path.jsonPath, subject)
	if err != nil {
		return err
	}
	if target.Type != "" && target.Type != path.expectedType {
		return diagnostic.New(
			fmt.Sprintf("%s requires type %s, but %s has type %s", subject, path.expectedType, path.jsonPath, target.Type),
			"choose another field")
	}
	if b.conventions.rejectsNullAtScalePaths {
		setNonNullable(b.root, strings.Split(path.jsonPath, ".")[1:])
	}
	return nil
}

// setNonNullable sets nullable to false on the property under root that propertyNames
// lead to, if it is declared. It clones the nodes on the way, since other fields share them.
func setNonNullable(root *node.Node, propertyNames []string) {
	current := root
	for _, name := range propertyNames {
		property := current.EditProperty(name)
		if property == nil {
			return
		}
		property.Node = property.Clone()
		current = property.Node
	}
	current.Nullable = node.False
}
