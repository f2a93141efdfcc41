package keyword

import (
	"fmt"
	"strings"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/node"
)

// This file has the bounds of durations and quantities. JSON Schema cannot bound a
// string, so package rulegen turns them into a CEL rule.

// boundSide holds what differs between a minimum and a maximum.
type boundSide struct {
	keyword, exclusiveKeyword string
	// tighterOrder is the result of comparing a tighter bound with a looser one.
	tighterOrder int
	getBound     func(*node.Details) **node.ValueBound
}

var (
	lowerSide = boundSide{"minimum", "exclusiveMinimum", 1, func(d *node.Details) **node.ValueBound { return &d.ValueMinimum }}
	upperSide = boundSide{"maximum", "exclusiveMaximum", -1, func(d *node.Details) **node.ValueBound { return &d.ValueMaximum }}
)

func isBoundKeyword(def *definition) bool {
	return def.setting == lowerSide.keyword || def.setting == upperSide.keyword
}

func (t *target) applyValueBound(use *Use, side boundSide) *diagnostic.Error {
	details := t.Details
	current := side.getBound(&details)
	bound, err := t.parseValueBound(use, side, *current)
	if err != nil || bound == nil {
		return err
	}
	if *current != nil {
		order := bound.Value.Cmp((*current).Value.DeepCopy())
		if order != side.tighterOrder && (order != 0 || !bound.Exclusive) {
			return nil
		}
	}
	*current = bound
	if err := checkValueRange(details.ValueMinimum, details.ValueMaximum); err != nil {
		return err
	}
	t.Details = details
	return t.checkDefaultInValueBounds()
}

// parseValueBound returns the bound that use declares, or nil if use has no effect of its own.
func (t *target) parseValueBound(use *Use, side boundSide, current *node.ValueBound) (*node.ValueBound, *diagnostic.Error) {
	if use.isExclusiveFlag() {
		switch {
		case !use.IsEnabled() || FindUse(t.uses, side.keyword) != nil:
			return nil, nil
		case current == nil:
			return nil, diagnostic.New(use.formatEntry()+" requires a "+side.keyword, "add "+side.keyword+"=…")
		}
		return &node.ValueBound{Text: current.Text, Value: current.Value.DeepCopy(), Exclusive: true}, nil
	}
	value, err := guard.ParseValue(t.Node, use.getText())
	if err != nil {
		expected := "a quantity such as 500m or 10Gi"
		if t.Encoding == node.DurationEncoding {
			expected = "a duration such as 90s or 24h, in the units h, m, s, ms, us or ns"
		}
		return nil, diagnostic.New(fmt.Sprintf("%s must be %s, got %q", use.Name, expected, use.getText()), "")
	}
	return &node.ValueBound{Text: use.getText(), Value: value, Exclusive: t.isExclusive(use, side.exclusiveKeyword)}, nil
}

func checkValueRange(minimum, maximum *node.ValueBound) *diagnostic.Error {
	if minimum == nil || maximum == nil {
		return nil
	}
	lowest := minimum.Value.DeepCopy()
	order := lowest.Cmp(maximum.Value.DeepCopy())
	if order < 0 || order == 0 && !minimum.Exclusive && !maximum.Exclusive {
		return nil
	}
	return diagnostic.New(fmt.Sprintf("no value satisfies both minimum %s and maximum %s", minimum.Text, maximum.Text), "fix the bounds")
}

// checkDefaultInValueBounds does not leave the check to the server, which misses it if the
// rule is on the parent.
func (t *target) checkDefaultInValueBounds() *diagnostic.Error {
	if t.Default == "" || !guard.TakesValueBounds(t.Node) {
		return nil
	}
	text := strings.Trim(t.Default, `"`)
	if value, err := guard.ParseValue(t.Node, text); err != nil || t.IsInValueBounds(value) {
		return nil
	}
	return diagnostic.New("the default "+text+" violates the minimum or the maximum", "change the default or the bounds")
}
