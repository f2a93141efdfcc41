package k8smarkers

import "github.com/crdreflect/crdreflect/internal/keyword"

// keywordLists has the keywords of one declaration for each mode. The generator's
// controllergen.go decides how the two differ.
type keywordLists struct {
	defaultUses, controllerGenUses []keyword.Use
}

func (l *keywordLists) selectUses(controllerGenCompat bool) []keyword.Use {
	if controllerGenCompat {
		return l.controllerGenUses
	}
	return l.defaultUses
}
