package selection

import (
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file has the topology of Kubernetes' own types. Package k8smarkers has it too, but would
// link the API extensions into every user of package object. Tests compare the two.

// upstreamListExceptions are the lists whose markers differ from their patch tags.
var upstreamListExceptions = map[string]listTopology{
	"batch/v1.JobStatus.Conditions":               {},
	"core/v1.Container.Ports":                     {keys: []string{"containerPort", "protocol"}},
	"core/v1.EphemeralContainerCommon.Ports":      {keys: []string{"containerPort", "protocol"}},
	"core/v1.PodSpec.TopologySpreadConstraints":   {keys: []string{"topologyKey", "whenUnsatisfiable"}},
	"core/v1.PodStatus.HostIPs":                   {},
	"core/v1.PodVolumeHealth.HealthConditions":    {keys: []string{"status", "reason"}},
	"core/v1.ServiceSpec.Ports":                   {keys: []string{"port", "protocol"}},
	"core/v1.VolumeHealthStatus.HealthConditions": {keys: []string{"status", "reason"}},
}

// optionalKeyLists are the map lists, in every API version, whose key is optional. A CRD
// cannot have such a key, so they are atomic there.
var optionalKeyLists = []string{
	"DaemonSetStatus.Conditions", "DeploymentStatus.Conditions", "ReplicaSetStatus.Conditions",
	"ServiceAccount.Secrets", "StatefulSetStatus.Conditions",
}

// upstreamAtomicStructs has the types with +structType=atomic, by the directory of their group.
var upstreamAtomicStructs = map[string][]string{
	"admissionregistration": {"MatchResources", "NamedRuleWithOperations", "ParamKind", "ParamRef", "Variable"},
	"autoscaling":           {"CrossVersionObjectReference"},
	"core": {
		"ConfigMapKeySelector", "EndpointAddress", "EndpointPort", "EvictionResponder", "FileKeySelector", "LocalObjectReference",
		"NodeSelector", "NodeSelectorTerm", "ObjectFieldSelector", "ObjectReference", "ResourceFieldSelector", "ScopeSelector",
		"SecretKeySelector", "SecretReference", "TopologySelectorTerm", "TypedLocalObjectReference",
	},
	"discovery":  {"EndpointPort"},
	"lifecycle":  {"Requester", "TargetResponder"},
	"networking": {"ServiceBackendPort"},
	"rbac":       {"RoleRef", "Subject"},
}

const upstreamAPIPrefix = "k8s.io/api/"

func isUpstreamType(goType reflect.Type) bool {
	return strings.HasPrefix(goType.PkgPath(), upstreamAPIPrefix) || strings.HasPrefix(goType.PkgPath(), "k8s.io/apimachinery/")
}

// isUpstreamAtomicStruct also reports true for a type that is defined from one of the two in metav1.
func isUpstreamAtomicStruct(structType reflect.Type) bool {
	if groupVersion, isAPIType := strings.CutPrefix(structType.PkgPath(), upstreamAPIPrefix); isAPIType {
		group, _, _ := strings.Cut(groupVersion, "/")
		return slices.Contains(upstreamAtomicStructs[group], structType.Name())
	}
	return structType.ConvertibleTo(reflect.TypeFor[metav1.LabelSelector]()) ||
		structType.ConvertibleTo(reflect.TypeFor[metav1.OwnerReference]())
}

func isAtomicInCRD(field *structField) bool {
	return isUpstreamType(field.DeclaringType) && slices.Contains(optionalKeyLists, field.DeclaringType.Name()+"."+field.GoName)
}

func findUpstreamListTopology(field *structField) listTopology {
	name := strings.TrimPrefix(field.DeclaringType.PkgPath(), upstreamAPIPrefix) + "." + field.DeclaringType.Name() + "." + field.GoName
	if topology, isException := upstreamListExceptions[name]; isException {
		return topology
	}
	if key := field.Tag.Get("patchMergeKey"); key != "" {
		return listTopology{keys: []string{key}}
	}
	return listTopology{isSet: field.Tag.Get("patchStrategy") == "merge"}
}
