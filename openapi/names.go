package openapi

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxModelNameLength keeps a model name plus a generator's suffix within the
// 255-byte limit on file names.
const maxModelNameLength = 180

// assignModelNames derives a model name from each path, such as
// com.example.v1.WidgetSpecPortsItem, and returns the names by [modelPath.formatKey].
//
// When names collide, the shortest path keeps the plain name. The others get a suffix
// that is a hash of their own path, so that an unrelated schema edit does not rename them.
func assignModelNames(paths []modelPath, reservedNames []string) map[string]string {
	usedNames := make(map[string]bool, len(paths)+len(reservedNames))
	for _, name := range reservedNames {
		usedNames[normalizeName(name)] = true
	}
	sortedPaths := slices.SortedFunc(slices.Values(paths), func(left, right modelPath) int {
		return cmp.Or(cmp.Compare(len(left), len(right)), slices.Compare(left, right))
	})
	namesByPath := make(map[string]string, len(paths))
	for _, path := range sortedPaths {
		name := formatModelName(path)
		if len(name) > maxModelNameLength || usedNames[normalizeName(name)] {
			hash := sha256.Sum256([]byte(path.formatKey()))
			name = fmt.Sprintf("%.*s%X", maxModelNameLength, name, hash[:4])
		}
		namesByPath[path.formatKey()] = name
		usedNames[normalizeName(name)] = true
	}
	return namesByPath
}

// formatModelName appends the steps of path, in PascalCase, to the model name of its kind.
func formatModelName(path modelPath) string {
	var name strings.Builder
	name.WriteString(path[0])
	for _, word := range splitWords(strings.Join(path[1:], " ")) {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String()
}

// assignEnumNames returns a constant name for each value of a string enum. It returns
// nil if generators derive valid and distinct identifiers by themselves, which they do
// not for values such as "1x", or "merge" together with "Merge".
func assignEnumNames(values []any) []string {
	names := make([]string, len(values))
	usedNames := map[string]bool{}
	needsExplicitNames := false
	for i, value := range values {
		text, isString := value.(string)
		if !isString {
			return nil
		}
		baseName := strings.ToUpper(strings.Join(splitWords(text), "_"))
		if baseName == "" || unicode.IsDigit(rune(baseName[0])) {
			baseName = strings.TrimSuffix("VALUE_"+baseName, "_")
			needsExplicitNames = true
		}
		name := baseName
		for suffix := 2; usedNames[normalizeName(name)]; suffix++ {
			name = fmt.Sprintf("%s_%d", baseName, suffix)
			needsExplicitNames = true
		}
		names[i] = name
		usedNames[normalizeName(name)] = true
	}
	if !needsExplicitNames {
		return nil
	}
	return names
}

// normalizeName returns the form in which names are compared for collisions. Generators
// drop punctuation, and some file systems are case-insensitive.
func normalizeName(name string) string {
	return strings.ToUpper(strings.Join(splitWords(name), ""))
}

// splitWords returns the runs of ASCII letters and digits in text.
func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
