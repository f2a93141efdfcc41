package conversion

import (
	"cmp"
	"encoding/json/jsontext"
)

// checkRequiredFields reports each required hub field for which a valid spoke object may have no value.
func (c *compiler) checkRequiredFields(hub *field) {
	if !hub.isTraversed() {
		return
	}
	for _, child := range hub.listChildren() {
		_, hasAddition := c.additions[child]
		if child.required && child.schema.Default == nil && !hasAddition && !child.isImplied() && !isSuppliedByPeer(child) {
			c.reportError("%s is required in %s, but an object of %s may have no value for it; add conversion.AddField(%q, value)",
				child.path, c.hubVersion, c.spokeVersion, child.path)
		}
		c.checkRequiredFields(child)
	}
}

// isSuppliedByPeer reports whether the peer of target is set whenever conversion creates target's parent.
func isSuppliedByPeer(target *field) bool {
	if target.peer == nil {
		return false
	}
	for _, cause := range listCauses(target.parent) {
		// The peer is set if every field between it and a common ancestor with the cause is always set.
		for f := target.peer; f != cause && !f.isAncestorOf(cause.path); f = f.parent {
			if !f.isAlwaysSet() {
				return false
			}
		}
	}
	return true
}

// listCauses returns the fields of the other version whose presence makes conversion create the object target.
func listCauses(target *field) []*field {
	causes := listPeers(target)
	if target.isImplied() {
		causes = append(causes, listCauses(target.parent)...)
	}
	return causes
}

func listPeers(f *field) (peers []*field) {
	if f.peer != nil {
		peers = append(peers, f.peer)
	}
	for _, property := range f.properties {
		peers = append(peers, listPeers(property)...)
	}
	return peers
}

// addZeroFallbacks gives a zero value to each required spoke field that a hub object may lack, as a Go client would.
func addZeroFallbacks(spoke *field) {
	if !spoke.isTraversed() {
		return
	}
	for _, child := range spoke.listChildren() {
		addZeroFallbacks(child)
		if !child.required || child.schema.Default != nil || child.isImplied() || isSuppliedByPeer(child) {
			continue
		}
		if zero, err := child.getValidator().sanitizeValue(buildZeroValue(child)); err == nil {
			child.fallback = applyDefaults(zero, child).getText()
			child.isFallbackOptional = child.peer != nil
		}
	}
}

var zeroValues = map[string]string{"string": `""`, "boolean": "false", "array": "[]"}

func buildZeroValue(f *field) *value {
	if f.schema.Type != "object" {
		return newValue([]byte(cmp.Or(zeroValues[f.schema.Type], "0")))
	}
	object := &value{kind: jsontext.KindBeginObject}
	for _, property := range f.properties {
		if property.required && property.schema.Default == nil {
			object.setMember(property.name, buildZeroValue(property))
		}
	}
	return object
}
