package crd

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

const (
	kibibyte = 1024
	// etcdRequestLimit is the default of etcd's --max-request-bytes.
	etcdRequestLimit = 1536 * kibibyte
	// maxStoredSize reserves space for the status and metadata that the server adds. A
	// CRD just under etcd's limit can be created, but never becomes established.
	maxStoredSize = etcdRequestLimit - 16*kibibyte
)

// maxJSONBytesPerProtobufByte bounds the ratio of the two encodings of a CRD. An escaped character
// has the ratio 6. "x-kubernetes-preserve-unknown-fields":true, has the highest, 44 bytes to 3.
const maxJSONBytesPerProtobufByte = 16

// mayExceedStoredSize is a cheap precondition of checkStoredSize that does not encode def.
func mayExceedStoredSize(def *apiextensionsv1.CustomResourceDefinition) bool {
	return def.Size() > maxStoredSize/maxJSONBytesPerProtobufByte
}

// checkStoredSize returns an error if def is too large for etcd.
func checkStoredSize(def *apiextensionsv1.CustomResourceDefinition) *diagnostic.Error {
	stored := copyAsStored(def)
	size, err := manifest.MeasureSizeOverLimit(stored, maxStoredSize)
	if err != nil {
		return &diagnostic.Error{Cause: err}
	}
	if size == 0 {
		return nil
	}
	return diagnostic.New(
		fmt.Sprintf("the CRD's size of %d KiB exceeds the %d KiB that etcd can store; its largest subtrees are %s",
			size/kibibyte, maxStoredSize/kibibyte, describeLargestSubtrees(stored, size)),
		"shorten descriptions with MaxImportedDescriptionLength or MaxDescriptionLength, "+
			`or make a field free-form with jsonschema:"schemaless"`)
}

// copyAsStored returns a shallow copy of def in which a schema that all versions share
// occurs once, as it does in etcd.
func copyAsStored(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	stored := manifest.CopyWithoutServerFields(def)
	versions := slices.Clone(def.Spec.Versions)
	for i := 1; i < len(versions); i++ {
		if !reflect.DeepEqual(versions[i].Schema, versions[0].Schema) {
			return stored
		}
		versions[i].Schema = nil
	}
	stored.Spec.Versions = versions
	return stored
}

// subtreeSize is the size of the schema at path.
type subtreeSize struct {
	path          string
	protobufBytes int
}

// describeLargestSubtrees lists the largest subtrees of def with their estimated sizes.
// It scales their protobuf sizes, which are cheap to compute, to the total of jsonBytes.
func describeLargestSubtrees(def *apiextensionsv1.CustomResourceDefinition, jsonBytes int) string {
	const maxListedSubtrees = 5
	var subtrees []subtreeSize
	for i := range def.Spec.Versions {
		version := &def.Spec.Versions[i]
		for _, subtree := range measureSubtrees(manifest.GetSchema(version)) {
			if len(def.Spec.Versions) > 1 {
				subtree.path = version.Name + " " + subtree.path
			}
			subtrees = append(subtrees, subtree)
		}
	}
	slices.SortStableFunc(subtrees, func(left, right subtreeSize) int {
		return cmp.Compare(right.protobufBytes, left.protobufBytes)
	})
	totalProtobufBytes := int64(def.Size())
	var descriptions []string
	for _, subtree := range subtrees[:min(maxListedSubtrees, len(subtrees))] {
		estimatedBytes := int64(subtree.protobufBytes) * int64(jsonBytes) / totalProtobufBytes
		descriptions = append(descriptions, fmt.Sprintf("%s (about %d KiB)", subtree.path, estimatedBytes/kibibyte))
	}
	return strings.Join(descriptions, ", ")
}

// measureSubtrees splits root into disjoint subtrees. It descends into the root, spec,
// status, and any node in which one child accounts for over three quarters of the size.
func measureSubtrees(root *apiextensionsv1.JSONSchemaProps) []subtreeSize {
	var subtrees []subtreeSize
	schemapath.Walk(root, "", func(path string, visited *apiextensionsv1.JSONSchemaProps) bool {
		size := visited.Size()
		largestChildSize := 0
		for _, child := range schemapath.IterateChildren(visited) {
			largestChildSize = max(largestChildSize, child.Size())
		}
		isWrapper := visited == root || path == "spec" || path == "status" || largestChildSize > size*3/4
		if isWrapper && largestChildSize > 0 {
			return true
		}
		subtrees = append(subtrees, subtreeSize{path: path, protobufBytes: size})
		return false
	})
	return subtrees
}
