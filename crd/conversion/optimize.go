package conversion

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// markCopies selects byCopy for each subtree whose values are valid and mean the same in both versions.
// With onlyScalars, objects, lists and maps stay traversed, except in the metadata of an embedded resource, whose schema
// does not rule out an invalid restored value.
func markCopies(spoke *field, onlyScalars bool) {
	hub := spoke.peer
	isCopy := hub != nil && spoke.parent != nil && spoke.fromPeer == nil && spoke.fallback == nil && hub.fallback == nil
	if !spoke.isTraversed() {
		isCopy = isCopy && reflect.DeepEqual(extractConstraints(spoke.schema), extractConstraints(hub.schema))
	} else {
		isCopy = isCopy && (!onlyScalars || spoke.isEmbeddedMetadata)
		for _, child := range spoke.listChildren() {
			markCopies(child, onlyScalars)
			isCopy = isCopy && child.strategy == byCopy && child.peer.parent == hub && child.peer.name == child.name
		}
		isCopy = isCopy && len(spoke.properties) == len(hub.properties) && spoke.schema.Nullable == hub.schema.Nullable
		isCopy = isCopy && (spoke.element == nil || reflect.DeepEqual(extractConstraints(spoke.schema), extractConstraints(hub.schema)))
	}
	if isCopy {
		spoke.strategy = byCopy
		hub.strategy = byCopy
	}
}

// extractConstraints returns schema without its children and the keywords that validation ignores.
func extractConstraints(schema *apiextensionsv1.JSONSchemaProps) apiextensionsv1.JSONSchemaProps {
	constraints := *schema
	constraints.Properties = nil
	constraints.Items = nil
	constraints.AdditionalProperties = nil
	constraints.Title = ""
	constraints.Description = ""
	constraints.Default = nil
	constraints.Example = nil
	constraints.ExternalDocs = nil
	constraints.XMapType = nil
	return constraints
}

// selectKeyFields decides, for the lists and maps at and below f, how elements are identified and checked.
func selectKeyFields(f *field) {
	if !f.isTraversed() {
		return
	}
	for _, child := range f.listChildren() {
		selectKeyFields(child)
	}
	if f.strategy != byElement {
		return
	}
	keyFields := listMapKeyFields(f)
	var peerKeyFields []*field // The keys of the other version's list, as fields of this version.
	for _, peerKey := range listMapKeyFields(f.peer) {
		peerKeyFields = append(peerKeyFields, peerKey.peer)
	}
	switch {
	case !f.isList():
		f.checksMapKeys = len(f.schema.XValidations) > 0 && !reflect.DeepEqual(f.schema.XValidations, f.peer.schema.XValidations)
	case f.getListType() == "map":
		f.keyFields = keyFields
		f.checksKeys = !slices.Equal(keyFields, peerKeyFields) ||
			slices.ContainsFunc(keyFields, func(key *field) bool { return key.strategy != byCopy })
	case f.getListType() == "set":
		f.checksKeys = true
	case !slices.Contains(peerKeyFields, nil):
		f.keyFields = peerKeyFields
	}
}

func listMapKeyFields(list *field) (keyFields []*field) {
	for _, name := range list.schema.XListMapKeys {
		keyFields = append(keyFields, list.element.byName[name])
	}
	return keyFields
}
