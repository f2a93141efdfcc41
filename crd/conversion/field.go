package conversion

import (
	"cmp"
	"encoding/json/jsontext"
	"math"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// field is a node of one version's schema. The plan for a spoke is two trees of fields, the
// spoke's and the hub's, linked by peer. It is read-only once compiled.
type field struct {
	name      string
	nameBytes []byte
	path      string
	schema    *apiextensionsv1.JSONSchemaProps
	required  bool
	// keepsUnknownFields is set if the API server does not prune the undeclared members of a value.
	keepsUnknownFields bool
	// isEmbeddedMetadata is set at and below the apiVersion, kind and metadata of an embedded resource.
	isEmbeddedMetadata bool

	parent     *field
	properties []*field
	byName     map[string]*field
	// descendants is indexed by path. Only the root has it.
	descendants map[string]*field
	// element is the items of a list or the values of a map.
	element *field
	// scope is the nearest element among the field and its ancestors, or else the root.
	// A field and its peer are in scopes that are peers.
	scope *field

	// peer is the counterpart in the other version, or nil.
	peer *field
	// movedPeers are the peers of those descendants that move out of the field, or of peer if there is one.
	movedPeers []*field
	strategy   strategy
	// fromPeer is the ConvertField function that produces this field's value.
	fromPeer function
	// fallback is the JSON value to use when the other version supplies none.
	fallback []byte
	// isFallbackOptional is set if a conversion within a write omits the fallback; see builder.getFallback.
	isFallbackOptional bool
	// substitute is the fallback or else the default. It stands for a value of the other version that cannot be converted.
	substitute []byte
	// keyFields identify the items of a list. If there are none, an item's whole content does.
	keyFields []*field
	// checksKeys is set on a map list or set whose converted items may have missing or duplicate keys.
	checksKeys bool
	// checksMapKeys is set on a map whose CEL rules differ from its peer's.
	checksMapKeys bool

	// getValidator checks a whole value, and getShallowValidator only the field's own constraints.
	getValidator, getShallowValidator func() *validator
}

// strategy says how the value of a field is produced from its peer's.
type strategy int

const (
	// byTransfer treats the value as a unit: it is passed through fromPeer, if set, and validated.
	// It also applies to a field with no peer, whose value comes from the annotation or the fallback.
	byTransfer strategy = iota
	// byCopy reuses the text, because both versions have the same structure and value constraints.
	byCopy
	// byProperty builds an object property by property. The object has no peer if it only groups moved fields.
	byProperty
	// byElement builds a list or map element by element.
	byElement
)

// buildFieldTree returns the root of the tree for schema, and all fields by path.
func buildFieldTree(schema *apiextensionsv1.JSONSchemaProps) (*field, map[string]*field) {
	byPath := map[string]*field{}
	root := &field{schema: schema, descendants: byPath}
	root.scope = root
	root.addChildren(byPath)
	return root, byPath
}

func (f *field) addChildren(byPath map[string]*field) {
	f.getValidator = sync.OnceValue(func() *validator { return newValidator(f.schema, false) })
	f.getShallowValidator = sync.OnceValue(func() *validator { return newShallowValidator(f.schema, f.parent == nil) })
	f.byName = map[string]*field{}
	f.keepsUnknownFields = schemapath.PreservesUnknownFields(f.schema) || f.schema.AdditionalProperties != nil ||
		f.parent != nil && f.parent.isList() && f.parent.keepsUnknownFields
	for step, schema := range schemapath.IterateChildren(f.schema) {
		if f.parent == nil && isMetadataField(step) {
			continue
		}
		child := &field{
			name: step, nameBytes: []byte(step), path: schemapath.Join(f.path, step), schema: schema,
			parent: f, scope: f.scope, strategy: byTransfer,
			isEmbeddedMetadata: f.isEmbeddedMetadata || f.schema.XEmbeddedResource && isMetadataField(step),
		}
		if schema == schemapath.GetElement(f.schema) {
			child.scope = child
			f.element = child
		} else {
			child.required = slices.Contains(f.schema.Required, step)
			f.properties = append(f.properties, child)
			f.byName[step] = child
		}
		byPath[child.path] = child
		child.addChildren(byPath)
	}
}

// isMetadataField reports whether name is a top-level field that is the same in every version.
func isMetadataField(name string) bool {
	return name == "apiVersion" || name == "kind" || name == "metadata"
}

// listChildren returns the properties or the element.
func (f *field) listChildren() []*field {
	if f.element != nil {
		return []*field{f.element}
	}
	return f.properties
}

// findChild returns the field of a member of f's value, or nil if it is undeclared. f may be nil.
func (f *field) findChild(memberName []byte) *field {
	switch {
	case f == nil:
		return nil
	case f.element != nil:
		return f.element
	}
	return f.byName[string(memberName)]
}

// getSizeLimit returns the maximum number of elements of a list or map.
func (f *field) getSizeLimit() int64 {
	if limit := cmp.Or(f.schema.MaxItems, f.schema.MaxProperties); limit != nil {
		return *limit
	}
	return math.MaxInt64
}

func (f *field) hasLowerSizeLimit() bool {
	return f.getSizeLimit() < f.peer.getSizeLimit()
}

func (f *field) isTraversed() bool {
	return f.strategy == byProperty || f.strategy == byElement
}

func (f *field) isList() bool {
	return f.schema.Type == "array"
}

// isResource reports whether a value of f has apiVersion, kind and metadata.
func (f *field) isResource() bool {
	return f.parent == nil || f.schema.XEmbeddedResource
}

// isStruct reports whether f is an object that is not a map.
func (f *field) isStruct() bool {
	return f.schema.Type == "object" && f.element == nil
}

// getCompositeKind returns the JSON kind of a traversed field's values.
func (f *field) getCompositeKind() jsontext.Kind {
	if f.isList() {
		return jsontext.KindBeginArray
	}
	return jsontext.KindBeginObject
}

func (f *field) getListType() string {
	if f.schema.XListType == nil {
		return "atomic"
	}
	return *f.schema.XListType
}

// isAtomic reports whether server-side apply tracks a list or object as a unit.
func (f *field) isAtomic() bool {
	return f.isList() && f.getListType() == "atomic" || f.schema.XMapType != nil && *f.schema.XMapType == "atomic"
}

// getDefault returns the schema's default as JSON, or nil.
func (f *field) getDefault() []byte {
	if f.schema.Default == nil {
		return nil
	}
	return f.schema.Default.Raw
}

// isAlwaysSet reports whether an object that the API server has accepted has f wherever it has f's parent.
func (f *field) isAlwaysSet() bool {
	return f.required || f.schema.Default != nil
}

// isImplied reports whether f is an object with no peer that is created whenever its parent is.
func (f *field) isImplied() bool {
	return f.peer == nil && f.strategy == byProperty && (f.required || string(f.getDefault()) == "{}")
}

// isAncestorOf reports whether path is that of a descendant of f.
func (f *field) isAncestorOf(path string) bool {
	rest, hasPrefix := strings.CutPrefix(path, f.path)
	return hasPrefix && rest != "" && (f.path == "" || rest[0] == '.' || rest[0] == '[')
}

// findValue returns the value of f, given the value of f.scope. f may be nil.
func (f *field) findValue(scopeValue *value) *value {
	if f == nil {
		return nil
	}
	if f == f.scope {
		return scopeValue
	}
	return f.parent.findValue(scopeValue).getMember(f.name)
}

// hasSource reports whether peerScopeValue, in the other version, has a value for f or a descendant.
func (f *field) hasSource(peerScopeValue *value) bool {
	if f.peer.findValue(peerScopeValue) != nil {
		return true
	}
	return f.strategy == byProperty && slices.ContainsFunc(f.properties, func(property *field) bool {
		return property.hasSource(peerScopeValue)
	})
}

// receivesFallback reports whether f has a fallback, and its parent exists in scopeValue. f may be nil.
func (f *field) receivesFallback(scopeValue *value) bool {
	return f != nil && f.fallback != nil && f.parent.findValue(scopeValue).isObject()
}
