package gosource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/marker"
)

// ResolveKeywords returns set.Uses plus the keyword whose values come from Go constants:
// the default of +default=ref(Const), or the enum of +enum on the type typeName.
// findPackage returns another package by import path, or nil. On an error it still returns set.Uses.
func (p *Package) ResolveKeywords(
	set *marker.Set, typeName string, findPackage func(importPath string) *Package,
) ([]keyword.Use, *diagnostic.Error) {
	defaultRef, enum := set.DefaultRef, set.Enum
	var use keyword.Use
	var err *diagnostic.Error
	switch {
	case defaultRef != nil:
		use = keyword.Use{Name: keyword.Default, Origin: diagnostic.FromMarker, Position: defaultRef.Position}
		use.Values, err = p.resolveConstantReference(defaultRef.Text, findPackage)
	case enum != nil && keyword.FindUse(set.Uses, keyword.Enum) == nil:
		use = keyword.Use{Name: keyword.Enum, Origin: diagnostic.FromMarker, Position: enum.Position}
		use.Values, err = p.listEnumValues(typeName, set.IgnoresEnumExclusions)
	default:
		return set.Uses, nil
	}
	if err != nil {
		err.Position = use.Position
		return set.Uses, err
	}
	// The set is shared between goroutines, so do not append in place.
	return append(slices.Clip(set.Uses), use), nil
}

// resolveConstantReference takes "Name" or "import/path.Name".
func (p *Package) resolveConstantReference(reference string, findPackage func(string) *Package) ([]keyword.Value, *diagnostic.Error) {
	declaringPackage, name := p, reference
	if importPath, unqualified, isQualified := strings.CutLast(reference, "."); isQualified {
		declaringPackage, name = findPackage(importPath), unqualified
	}
	if declaringPackage != nil {
		for _, constant := range declaringPackage.listConstants() {
			if constant.Name == name && constant.JSON != "" {
				return []keyword.Value{{Text: constant.JSON, Form: keyword.JSON}}, nil
			}
		}
	}
	return nil, diagnostic.New(fmt.Sprintf("cannot resolve the value of constant %s from the sources", reference),
		"check its name and import path, or write the value as a literal")
}

// listEnumValues returns the constants of a type: strings sorted, other values in source order.
func (p *Package) listEnumValues(typeName string, ignoresExclusions bool) ([]keyword.Value, *diagnostic.Error) {
	const fix = "list the values with +kubebuilder:validation:Enum"
	var values []keyword.Value
	for _, constant := range p.listConstants() {
		if constant.Type != typeName || constant.IsExcluded && !ignoresExclusions {
			continue
		}
		if constant.JSON == "" {
			return nil, diagnostic.New(fmt.Sprintf("the value of constant %s depends on another package", constant.Name), fix)
		}
		values = append(values, keyword.Value{Text: constant.JSON, Form: keyword.JSON})
	}
	if len(values) == 0 {
		return nil, diagnostic.New(fmt.Sprintf("type %s is marked as an enum, but its package declares no constant of it", typeName), fix)
	}
	if strings.HasPrefix(values[0].Text, `"`) {
		// Without the closing quote, "a" sorts before "a b".
		slices.SortFunc(values, func(left, right keyword.Value) int {
			return strings.Compare(strings.TrimSuffix(left.Text, `"`), strings.TrimSuffix(right.Text, `"`))
		})
	}
	return values, nil
}
