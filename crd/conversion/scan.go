package conversion

import "slices"

// hasNewerFields reports whether input, a value of f, has a member at any depth that requires a newer schema.
func hasNewerFields(input *value, f *field) bool {
	if !input.isComposite() {
		return false
	}
	if input.members == nil {
		return scanForNewerFields(input.text, f)
	}
	return slices.ContainsFunc(input.members, func(child member) bool {
		if childField := f.findChild(child.name); childField != nil {
			return hasNewerFields(child.value, childField)
		}
		return input.isObject() && f.requiresNewerSchema(child.name)
	})
}

// scanForNewerFields is hasNewerFields for valid JSON text. Every conversion calls it for the subtrees that it copies,
// and parsing those would take several times as long.
func scanForNewerFields(text []byte, f *field) bool {
	// Both are nil within a value that has no schema.
	var parent, next *field = nil, f
	ancestors := make([]*field, 0, 16)
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			ancestors = append(ancestors, parent)
			parent = next
			next = parent.findChild(nil)
		case '}', ']':
			parent = ancestors[len(ancestors)-1]
			ancestors = ancestors[:len(ancestors)-1]
			next = parent.findChild(nil)
		case '"':
			quoted := text[i : i+measureString(text[i:])]
			i += len(quoted) - 1
			if parent == nil || !startsWithColon(text[i+1:]) {
				continue
			}
			name := unquoteString(quoted)
			next = parent.findChild(name)
			if next == nil && parent.requiresNewerSchema(name) {
				return true
			}
		}
	}
	return false
}

// measureString returns the length of the valid JSON string at the start of text, with its quotes.
func measureString(text []byte) int {
	end := 1
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	return end + 1
}

func startsWithColon(text []byte) bool {
	for _, character := range text {
		if character > ' ' {
			return character == ':'
		}
	}
	return false
}
