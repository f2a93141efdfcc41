package objectgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// A search makes up to maxMutations mutations to each of its initial values. It has more
	// initial values as long as there is no earlier result to fall back on.
	maxMutations             = 60
	initialValueCount        = 2
	firstSearchInitialValues = 20
	// maxFailedSearches is the number of searches after which a node counts as unsatisfiable.
	maxFailedSearches = 2
)

func (n *node) isUnsatisfiable() bool {
	return n.lastAccepted == nil && n.failedSearchCount >= maxFailedSearches
}

// searchContainer finds a value that n.validate accepts, by hill climbing with restarts.
func (g *Generator) searchContainer(n *node) (value any, found bool) {
	if n.isUnsatisfiable() {
		return nil, false
	}
	value, found = g.assembleContainer(n)
	if found {
		if accepted, isAccepted := g.searchWithMember(n, value); isAccepted {
			n.lastAccepted = accepted
			return accepted, true
		}
	}

	outerStrategy := g.strategy
	defer func() { g.strategy = outerStrategy }()
	attemptCount := initialValueCount
	if n.lastAccepted == nil {
		attemptCount = firstSearchInitialValues
	}
	for range attemptCount {
		g.strategy = strategy{density: 0.05 + 0.6*g.random.Float64(), remainingValues: valueBudget}
		if found {
			if accepted, isAccepted := g.mutateUntilAccepted(n, value, func(candidate any) any { return candidate }); isAccepted {
				n.lastAccepted = accepted
				return accepted, true
			}
		}
		value, found = g.assembleContainer(n)
	}
	n.failedSearchCount++
	return n.lastAccepted, n.lastAccepted != nil
}

// mutateUntilAccepted passes value and each mutation of it through constrain.
func (g *Generator) mutateUntilAccepted(n *node, value any, constrain func(any) any) (accepted any, isAccepted bool) {
	value = constrain(value)
	errs := n.validate(value)
	for range maxMutations {
		if len(errs) == 0 {
			break
		}
		g.strategy.remainingValues = valueBudget
		mutation := mutation{Generator: g, hints: &n.hints, errs: errs}
		candidate := constrain(mutation.mutateContainer(n, value))
		// An equal score is accepted too, since one rule may need several changes.
		if candidateErrs := n.validate(candidate); scoreErrors(candidateErrs) <= scoreErrors(errs) {
			value, errs = candidate, candidateErrs
		}
	}
	n.lastErrors = errs
	return value, len(errs) == 0
}

// scoreErrors weights the errors after which the server skips the CEL rules, and so hides rule errors.
func scoreErrors(errs field.ErrorList) int {
	score := len(errs)
	for _, err := range errs {
		switch err.Type {
		case field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong,
			field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid:
			score += 100
		}
	}
	return score
}

// explainFailure names the deepest mandatory node for which no value was found.
func (n *node) explainFailure() error {
	if cause := n.findFailedDescendant(); cause != nil {
		n = cause
	}
	var details []string
	for _, err := range n.lastErrors {
		details = append(details, err.ErrorBody())
	}
	return fmt.Errorf("%s: cannot find a value that the schema accepts (last errors: %s); "+
		"check that its constraints can be satisfied, or declare an example for it",
		cmp.Or(n.path, "the root"), strings.Join(slices.Compact(details), "; "))
}

func (n *node) findFailedDescendant() *node {
	for _, child := range n.listChildren() {
		if len(child.fixedValues) > 0 || child.lastAccepted != nil {
			continue
		}
		if descendant := child.findFailedDescendant(); descendant != nil {
			return descendant
		}
		if len(child.lastErrors) > 0 {
			return child
		}
	}
	return nil
}
