package upgrade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdreflect/crdreflect/crd"
)

// lossLocation is what a crd.Loss covers in one CRD.
type lossLocation struct {
	Path          string `json:"path,omitempty"`
	Version       string `json:"version,omitempty"`
	Webhook       bool   `json:"webhook,omitempty"`
	UnknownFields bool   `json:"unknownFields,omitempty"`
}

// spentLoss is a crd.Loss as a record stores it.
type spentLoss struct {
	lossLocation
	Revision int `json:"revision,omitempty"`
}

func getLossLocation(loss crd.Loss) lossLocation {
	return lossLocation{
		Path:          strings.TrimPrefix(loss.Path, "."),
		Version:       loss.Version,
		Webhook:       loss.Webhook,
		UnknownFields: loss.UnknownFields,
	}
}

// findChangeLocation returns the zero location for a change that no loss can cover.
func findChangeLocation(change crd.Change) lossLocation {
	switch {
	case change.Path != "":
		return lossLocation{Path: change.Path}
	case change.Version != "":
		return lossLocation{Version: change.Version}
	}
	return lossLocation{Webhook: change.Kind == crd.WebhookRemoved, UnknownFields: change.Kind == crd.PruningEnabled}
}

func (l lossLocation) coversChange(change crd.Change) bool {
	switch {
	case change.Version == "":
		return l.Webhook && change.Kind == crd.WebhookRemoved || l.UnknownFields && change.Kind == crd.PruningEnabled
	case l.Path == "":
		return change.Path == "" && change.Version == l.Version
	case l.Version != "" && l.Version != change.Version:
		return false
	}
	return change.Path == l.Path || strings.HasPrefix(change.Path, l.Path+".") || strings.HasPrefix(change.Path, l.Path+"[")
}

// coversExactly is coversChange without the changes below Path.
func (l lossLocation) coversExactly(change crd.Change) bool {
	return l.coversChange(change) && (change.Path == "" || change.Path == l.Path)
}

func validateLosses(losses []crd.Loss) error {
	for i, loss := range losses {
		if getLossLocation(loss) == (lossLocation{}) {
			return fmt.Errorf("AllowLoss[%d] needs a Path, a Version, Webhook or UnknownFields", i)
		}
		if loss.Revision < 0 {
			return fmt.Errorf("AllowLoss[%d].Revision must not be negative, got %d", i, loss.Revision)
		}
	}
	return nil
}

// listLossesForCRD returns the losses that apply to the named CRD, in an order that does not depend on that of losses.
func listLossesForCRD(losses []crd.Loss, crdName string) []spentLoss {
	var selected []spentLoss
	for _, loss := range losses {
		if loss.CRD == "" || loss.CRD == crdName {
			selected = append(selected, spentLoss{getLossLocation(loss), loss.Revision})
		}
	}
	slices.SortFunc(selected, func(left, right spentLoss) int {
		return cmp.Compare(formatLoss(left.toLoss()), formatLoss(right.toLoss()))
	})
	return slices.Compact(selected)
}

func (l spentLoss) toLoss() crd.Loss {
	return crd.Loss{Path: l.Path, Version: l.Version, Webhook: l.Webhook, UnknownFields: l.UnknownFields, Revision: l.Revision}
}

// getNextRevision returns the lowest unspent revision of a loss at location.
func (r *record) getNextRevision(location lossLocation) int {
	next := 0
	for _, spent := range r.SpentLosses {
		if spent.lossLocation == location {
			next = max(next, spent.Revision+1)
		}
	}
	return next
}

// partitionLosses splits the Destructive changes by whether an unspent one of losses covers them.
func (r *record) partitionLosses(changes []crd.Change, losses []spentLoss) (declared, undeclared []crd.Change) {
	var unspent, possiblySpent []spentLoss
	for _, loss := range losses {
		switch {
		// A program that wrote no record had no Revision either.
		case r.isMissing && loss.Revision == 0:
			possiblySpent = append(possiblySpent, loss)
		case loss.Revision >= r.getNextRevision(loss.lossLocation):
			unspent = append(unspent, loss)
		}
	}
	for _, change := range changes {
		switch {
		case !isDestructive(change):
		case isCovered(change, unspent) || isCoveredExactly(change, possiblySpent):
			declared = append(declared, change)
		default:
			undeclared = append(undeclared, change)
		}
	}
	return declared, undeclared
}

func isCovered(change crd.Change, losses []spentLoss) bool {
	return slices.ContainsFunc(losses, func(loss spentLoss) bool { return loss.coversChange(change) })
}

func isCoveredExactly(change crd.Change, losses []spentLoss) bool {
	return slices.ContainsFunc(losses, func(loss spentLoss) bool { return loss.coversExactly(change) })
}

// listMissingLosses returns the entries that would cover the undeclared changes.
func (r *record) listMissingLosses(undeclared []crd.Change) []crd.Loss {
	var missing []crd.Loss
	for _, change := range undeclared {
		if location := findChangeLocation(change); location != (lossLocation{}) {
			missing = append(missing, spentLoss{location, r.getNextRevision(location)}.toLoss())
		}
	}
	slices.SortFunc(missing, func(left, right crd.Loss) int { return cmp.Compare(formatLoss(left), formatLoss(right)) })
	return slices.Compact(missing)
}

// FormatLosses returns losses as the elements of a Go slice literal: {Path: "spec.a"}, {Version: "v1"}.
func FormatLosses(losses []crd.Loss) string {
	entries := make([]string, len(losses))
	for i, loss := range losses {
		entries[i] = formatLoss(loss)
	}
	return strings.Join(entries, ", ")
}

func formatLoss(loss crd.Loss) string {
	var fields []string
	addField := func(isSet bool, format string, args ...any) {
		if isSet {
			fields = append(fields, fmt.Sprintf(format, args...))
		}
	}
	addField(loss.CRD != "", "CRD: %q", loss.CRD)
	addField(loss.Path != "", "Path: %q", loss.Path)
	addField(loss.Version != "", "Version: %q", loss.Version)
	addField(loss.Webhook, "Webhook: true")
	addField(loss.UnknownFields, "UnknownFields: true")
	addField(loss.Revision != 0, "Revision: %d", loss.Revision)
	return "{" + strings.Join(fields, ", ") + "}"
}

// newLossError reports Destructive changes that no unspent loss covers, with the fix.
func newLossError(undeclared []crd.Change, losses []spentLoss, state *liveState) error {
	var text strings.Builder
	for _, change := range undeclared {
		text.WriteString("\n\t" + change.String())
		switch {
		case isCovered(change, state.record.SpentLosses):
			fmt.Fprintf(&text, " (the AllowLoss entry that covers it is spent: release %s already declared it)", state.record.Release)
		case isCovered(change, losses):
			fmt.Fprintf(&text, " (the AllowLoss entry of an enclosing field may be spent: the CRD has no annotation %s)", RecordAnnotation)
		}
	}
	isImmutable := func(change crd.Change) bool { return findChangeLocation(change) == lossLocation{} }
	fix := "if that is intended, set Options.Release and AllowLoss: []install.Loss{" +
		FormatLosses(state.record.listMissingLosses(undeclared)) + "}"
	switch {
	case slices.ContainsFunc(undeclared, isImmutable):
		fix = "the scope, plural and kind are immutable; keep them, or create a new CRD"
	case state.isModified && state.trustedRelease == nil:
		fix = "another writer changed the CRD after its last install; run a release that has those fields, or undo that change; " +
			"if the writer restored an older CRD, set its annotation " + ReleaseAnnotation + " to 0.0.0"
	}
	return fmt.Errorf("nothing is written, because these changes may lose data:%s\n%s", &text, fix)
}
