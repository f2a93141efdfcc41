package node

import "slices"

// IsOpenObject reports whether n is an object that declares no keys and preserves all.
func (n *Node) IsOpenObject() bool {
	return n.Type == Object && n.PreserveUnknown && len(n.Properties) == 0 && n.Element.Node == nil
}

// HasCELType reports whether CEL's type checker knows n. It does not know a free-form
// value, nor a collection of them. Such a node cannot have rules, and the rules of its
// parent reach it only through dyn().
func (n *Node) HasCELType() bool {
	if n.Element.Node != nil {
		return n.Element.HasCELType()
	}
	return n.Type != "" || n.IntOrString
}

// HasCELFormat reports whether n is a string that CEL converts to another type.
func (n *Node) HasCELFormat() bool {
	return n.Type == String && IsCELFormat(n.Format)
}

// IsCELFormat reports whether a string with this format is bytes, a timestamp or a duration in CEL.
func IsCELFormat(format string) bool {
	return slices.Contains([]string{"byte", "date", "date-time", "duration"}, format)
}
