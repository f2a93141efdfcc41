package crd

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/crdreflect/crdreflect/crd/internal/topology"
	"github.com/crdreflect/crdreflect/internal/jsonfield"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// recordTopology lets object.NewApplyConfiguration reject a part of any value that is atomic in def,
// which has one version.
func recordTopology(rootType reflect.Type, def *apiextensionsv1.CustomResourceDefinition) {
	version := &def.Spec.Versions[0]
	gvk := GVK{Group: def.Spec.Group, Version: version.Name, Kind: def.Spec.Names.Kind}
	kind := topology.Kind{RootType: jsonfield.Indirect(rootType), GVK: gvk}
	topology.StoreRoot(kind, buildTopology(*version.Schema.OpenAPIV3Schema))
}

// buildTopology takes a value and ranges over the properties itself, because the sorting and
// the heap copies of schemapath.IterateChildren would be a noticeable part of deriving a small CRD.
func buildTopology(schema apiextensionsv1.JSONSchemaProps) *topology.Node {
	listType := ptr.Deref(schema.XListType, "")
	isMergedList := listType == "map" || listType == "set"
	switch {
	case ptr.Deref(schema.XMapType, "") == "atomic":
		return &topology.Node{IsAtomic: true}
	case schema.Type == "array" && !isMergedList:
		return nil
	}
	result := topology.Node{ListMapKeys: slices.Clone(schema.XListMapKeys)}
	if element := schemapath.GetElement(&schema); element != nil {
		result.Element = buildTopology(*element)
	}
	for name, property := range schema.Properties {
		if child := buildTopology(property); child != nil {
			if result.Properties == nil {
				result.Properties = map[string]*topology.Node{}
			}
			result.Properties[name] = child
		}
	}
	if !isMergedList && result.Properties == nil && result.Element == nil {
		return nil
	}
	return new(result)
}
