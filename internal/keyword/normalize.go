package keyword

import (
	"fmt"
	"slices"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

// normalizeUses checks the arity of each use, merges repeated keywords, and sorts the
// result into the order of the keyword table. Of two contradictory uses it keeps the later.
func normalizeUses(uses []Use) ([]Use, []Diagnostic) {
	var diagnostics []Diagnostic
	normalized := make([]Use, 0, len(uses))
	for _, use := range uses {
		def := definitionsByName[use.Name]
		if err := checkArity(def, &use); err != nil {
			diagnostics = append(diagnostics, use.newDiagnostic(err))
			continue
		}
		index := slices.IndexFunc(normalized, use.isRepeatOf)
		if index < 0 || def.arity == arityRepeatable {
			normalized = append(normalized, use)
			continue
		}
		earlier := &normalized[index]
		switch {
		case def.arity == arityList && use.Values[0].Form != JSON:
			// Clip, because the caller owns the backing array.
			earlier.Values = append(slices.Clip(earlier.Values), use.Values...)
		case earlier.Name != use.Name || !slices.Equal(earlier.Values, use.Values):
			cause := fmt.Sprintf("%s contradicts %s", use.formatEntry(), earlier.formatEntry())
			diagnostics = append(diagnostics, use.newDiagnostic(diagnostic.New(cause, "keep one of them")))
			*earlier = use
		}
	}
	slices.SortStableFunc(normalized, func(left, right Use) int {
		return definitionsByName[left.Name].order - definitionsByName[right.Name].order
	})
	return normalized, diagnostics
}

// isRepeatOf reports whether u and earlier set the same thing on the same node. Only
// field keywords compete across names: minimum and exclusiveMinimum combine.
func (u *Use) isRepeatOf(earlier Use) bool {
	if u.ElementPrefix != earlier.ElementPrefix || u.Union != earlier.Union {
		return false
	}
	def := definitionsByName[u.Name]
	return u.Name == earlier.Name || def.isFieldOnly && def.sharesSetting(definitionsByName[earlier.Name])
}

func checkArity(def *definition, use *Use) *diagnostic.Error {
	switch {
	case def.arity == arityFlag && len(use.Values) > 0 && !use.hasBooleanValue():
		return diagnostic.New(fmt.Sprintf("%s takes no value, true or false, got %q", use.formatName(), use.getText()), "")
	case def.arity != arityFlag && len(use.Values) == 0 && use.Rule == nil && !def.hasOptionalValue:
		return diagnostic.New(use.formatName()+" requires a value", "write "+use.formatName()+"=…")
	}
	return nil
}
