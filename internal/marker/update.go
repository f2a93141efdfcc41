package marker

import (
	"fmt"
	"slices"

	"k8s.io/gengo/v2/codetags"

	"github.com/crdreflect/crdreflect/internal/keyword"
)

// updateConstraints are the values of +k8s:update.
var updateConstraints = []string{"NoSet", "NoUnset", "NoModify", "NoAddItem", "NoRemoveItem"}

// updateTag is one +k8s:update of a declaration.
type updateTag struct {
	constraint string
	comment    Comment
}

func (p *parser) addUpdateConstraint(tag codetags.Tag) error {
	if !slices.Contains(updateConstraints, tag.Value) {
		return fmt.Errorf("unknown constraint %.140q", tag.Value)
	}
	p.updateTags = append(p.updateTags, updateTag{constraint: tag.Value, comment: p.comment})
	return nil
}

func (p *parser) hasUpdateConstraint(constraint string) bool {
	return slices.ContainsFunc(p.updateTags, func(tag updateTag) bool { return tag.constraint == constraint })
}

// applyUpdateConstraints applies NoModify with NoUnset, which together mean the keyword
// immutable. It reports the other constraints, for which no keyword exists.
func (p *parser) applyUpdateConstraints() {
	isImmutable := p.hasUpdateConstraint("NoModify") && p.hasUpdateConstraint("NoUnset")
	for _, tag := range p.updateTags {
		p.comment = tag.comment
		switch {
		case isImmutable && tag.constraint == "NoModify":
			p.addUse("", keyword.Immutable)
		case !isImmutable || tag.constraint != "NoUnset":
			p.reportUnapplied("k8s:update="+tag.constraint, "only NoModify and NoUnset together are applied; "+ruleFix)
		}
	}
}
