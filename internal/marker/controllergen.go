package marker

import (
	"fmt"
	"slices"
	"strings"
)

// controllerGenTags are the declarative validation tags that controller-gen applies, and where.
var controllerGenTags = map[string]Target{
	"k8s:required":   Field,
	"k8s:optional":   Field,
	"k8s:immutable":  Field,
	"k8s:minimum":    Field,
	"k8s:maximum":    Field,
	"k8s:maxItems":   Field,
	"k8s:listType":   Field | Type,
	"k8s:listMapKey": Field | Type,
	"k8s:enum":       Type,
}

// ParseLikeControllerGen is [Parse] for the markers that controller-gen applies. It also
// applies those above commented-out code to the next declaration, as controller-gen does.
func ParseLikeControllerGen(target Target, comments []Comment) *Set {
	p := parser{target: target}
	for _, comment := range comments {
		p.comment = comment
		if name, isIgnored := findIgnoredTag(target, comment); isIgnored {
			p.addWarning(fmt.Sprintf("marker +%s is not applied, since controller-gen ignores it", name),
				"remove LikeControllerGen to apply it, or write a +kubebuilder marker")
			continue
		}
		p.parseComment()
	}
	p.DefaultRef = nil
	if p.Enum != nil && p.Enum.Text == "+enum" {
		p.Enum = nil
	}
	p.IgnoresEnumExclusions = true
	return &p.Set
}

// findIgnoredTag reports whether comment is a tag that [Parse] applies and controller-gen does not.
func findIgnoredTag(target Target, comment Comment) (name string, isIgnored bool) {
	def := findDefinition(comment.Text)
	if def == nil || def.isUnsupported || def.targets&target == 0 || comment.LacksPlus {
		return "", false
	}
	if !strings.HasPrefix(def.name, tagPrefix) {
		return def.name, slices.Contains(olderUnionMarkers, def.name)
	}
	// For controller-gen the name extends to the "=", so it does not recognize a flag with a # comment.
	beforeValue, _, _ := strings.Cut(comment.Text[1:], "=")
	return def.name, controllerGenTags[beforeValue]&target == 0
}

// IsControllerGenMarker reports whether comment, on a root type, shows that the type was written for controller-gen.
func IsControllerGenMarker(comment Comment) bool {
	return strings.HasPrefix(comment.Text, "+kubebuilder:") || strings.HasPrefix(comment.Text, "+k8s:deepcopy-gen:interfaces=")
}
