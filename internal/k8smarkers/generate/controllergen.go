package main

import (
	"slices"

	"github.com/crdreflect/crdreflect/internal/gosource"
	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/marker"
)

// resolveBothModes returns, in new slices, the keywords of a declaration by default and under
// LikeControllerGen. field is nil for a type.
//
// The default mode omits what holds only for built-in kinds: a newer cluster accepts more enum
// values than the type has constants, and an immutable field is mutable inside a template.
func (c *collector) resolveBothModes(
	pkg *gosource.Package, declaration *gosource.Type, field *gosource.Field,
) (defaultUses, compatUses []keyword.Use) {
	comments, target := &declaration.Comments, marker.Type
	if field != nil {
		comments, target = &field.Comments, marker.Field
	}
	resolveUses := func(set *marker.Set) []keyword.Use {
		// An invalid marker is skipped, as in any third-party package.
		uses, _ := pkg.ResolveKeywords(set, declaration.Name, c.findPackage)
		return slices.Clone(uses)
	}
	set := comments.ParseMarkers(target)
	compatUses = resolveUses(comments.ParseMarkersLikeControllerGen(target))
	defaultUses = slices.DeleteFunc(resolveUses(set), func(use keyword.Use) bool {
		isFromEnumMarker := set.Enum != nil && use.Position == set.Enum.Position
		isInBothModes := slices.ContainsFunc(compatUses, func(other keyword.Use) bool { return other.Position == use.Position })
		return isFromEnumMarker || use.Name == keyword.Immutable || !isInBothModes && !acceptsWhatGoWrites(use, field)
	})
	return defaultUses, compatUses
}
