package conversion

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	smdvalue "sigs.k8s.io/structured-merge-diff/v6/value"
)

// ConvertFieldSet translates the paths of a managedFields entry from one version to another, so that
// the manager keeps owning renamed and moved fields. Each version is a name or an apiVersion.
//
// It omits the paths that toVersion lacks. The owner of a list that is atomic in fromVersion and
// granular in toVersion owns the list but not its items, whose keys the set does not contain.
func (c *Converter) ConvertFieldSet(fields *fieldpath.Set, fromVersion, toVersion string) (*fieldpath.Set, error) {
	source, err := c.resolveVersion(fromVersion)
	if err != nil {
		return nil, err
	}
	target, err := c.resolveVersion(toVersion)
	if err != nil {
		return nil, err
	}
	if fields == nil {
		return fieldpath.NewSet(), nil
	}
	if source == target {
		return fields.Copy(), nil
	}
	if source != c.versions[0] {
		fields = translateFieldSet(fields, c.plans[source].spoke)
	}
	if target != c.versions[0] {
		fields = translateFieldSet(fields, c.plans[target].hub)
	}
	return fields, nil
}

func translateFieldSet(fields *fieldpath.Set, sourceRoot *field) *fieldpath.Set {
	translator := pathTranslator{result: fieldpath.NewSet()}
	for path := range fields.All() {
		translator.translatePath(sourceRoot, path, nil)
	}
	return translator.result
}

// pathTranslator collects target paths. In its methods, elements has the target's path element for
// each enclosing list or map, outermost first.
type pathTranslator struct {
	result *fieldpath.Set
}

// translatePath translates the path that continues with rest from the source field f.
func (t pathTranslator) translatePath(f *field, rest fieldpath.Path, elements []fieldpath.PathElement) {
	switch {
	case f.fromPeer != nil:
		t.insertSubtree(f.peer, elements)
	case len(rest) == 0 && f.isAtomic():
		for _, peer := range listPeers(f) {
			t.insertPath(peer, elements, nil)
		}
	case len(rest) == 0:
		t.insertPath(f.peer, elements, nil)
	case f.element != nil && f.peer != nil:
		if element, ok := translateElement(f, rest[0]); ok {
			t.translatePath(f.element, rest[1:], append(slices.Clip(elements), element))
		}
	case rest[0].FieldName != nil && f.byName[*rest[0].FieldName] != nil:
		t.translatePath(f.byName[*rest[0].FieldName], rest[1:], elements)
	case f.peer != nil && (rest[0].FieldName == nil || f.peer.byName[*rest[0].FieldName] == nil):
		t.insertPath(f.peer, elements, rest) // Metadata or an unknown field.
	}
}

// insertSubtree inserts target and its declared properties, all of which a ConvertField function writes.
func (t pathTranslator) insertSubtree(target *field, elements []fieldpath.PathElement) {
	t.insertPath(target, elements, nil)
	for _, property := range target.properties {
		t.insertSubtree(property, elements)
	}
}

// insertPath inserts the path of target followed by rest, up to the first atomic field. target may be nil.
func (t pathTranslator) insertPath(target *field, elements []fieldpath.PathElement, rest fieldpath.Path) {
	if target == nil {
		return
	}
	var ancestry []*field
	for f := target; f.parent != nil; f = f.parent {
		ancestry = append(ancestry, f)
	}
	var path fieldpath.Path
	for _, f := range slices.Backward(ancestry) {
		if f == f.scope {
			path = append(path, elements[0])
			elements = elements[1:]
		} else {
			path = append(path, fieldpath.FieldNameElement(f.name))
		}
		if f.isAtomic() {
			rest = nil
			break
		}
	}
	t.result.Insert(append(path, rest...).Copy())
}

// translateElement returns the path element that selects the same element of the list or map in the other version.
func translateElement(source *field, element fieldpath.PathElement) (fieldpath.PathElement, bool) {
	target := source.peer
	switch {
	case !target.isList() || target.isAtomic():
		return element, true
	case target.getListType() == "set" && element.Value != nil:
		var b builder
		converted, _ := b.buildField(target.element, scope{source: encodeValue((*element.Value).Unstructured())})
		return newValueElement(converted)
	case target.getListType() == "map" && element.Key != nil:
		return translateKey(target, *element.Key)
	}
	return fieldpath.PathElement{}, false
}

func newValueElement(item *value) (fieldpath.PathElement, bool) {
	if item == nil {
		return fieldpath.PathElement{}, false
	}
	decoded, err := item.decodeUnstructured()
	return fieldpath.ValueElement(smdvalue.NewValueInterface(decoded)), err == nil
}

// translateKey converts an item that has only the source's key fields, and reads the target's keys from it.
func translateKey(target *field, sourceKey smdvalue.FieldList) (fieldpath.PathElement, bool) {
	sourceItem := map[string]any{}
	for _, key := range sourceKey {
		sourceItem[key.Name] = key.Value.Unstructured()
	}
	var b builder
	item, _ := b.buildField(target.element, scope{source: encodeValue(sourceItem)})
	var targetKey smdvalue.FieldList
	for _, key := range listMapKeyFields(target) {
		keyValue := newValue(findKey(key, item))
		if keyValue == nil {
			return fieldpath.PathElement{}, false
		}
		decoded, err := keyValue.decodeUnstructured()
		if err != nil {
			return fieldpath.PathElement{}, false
		}
		targetKey = append(targetKey, smdvalue.Field{Name: key.name, Value: smdvalue.NewValueInterface(decoded)})
	}
	targetKey.Sort()
	return fieldpath.PathElement{Key: &targetKey}, true
}
