// Package upgrade decides how a live CRD is brought to a desired one. It makes no request,
// so crd/install and crd/dump share it, and crd/dump does not link a Kubernetes client.
package upgrade

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

// Action is install.Action.
type Action string

// The actions, which package install documents.
const (
	Created    Action = "created"
	Configured Action = "configured"
	Unchanged  Action = "unchanged"
	Kept       Action = "kept"
)

// Plan is the decision for one CRD.
type Plan struct {
	// Action is empty if planning failed.
	Action Action
	// Changes lead from Live to Target, apart from the annotations in Annotations and DeletionGuards.
	Changes []crd.Change
	// Live is nil if the cluster has no such CRD.
	Live    *apiextensionsv1.CustomResourceDefinition
	Desired *apiextensionsv1.CustomResourceDefinition
	// Target is Desired with the fields of other managers that a write preserves. It is nil if Live is.
	Target *apiextensionsv1.CustomResourceDefinition
	// Annotations has the new values of InstallAnnotations; a write removes the one that it lacks.
	// It is nil if they stay as they are.
	Annotations map[string]string
	// DeletionGuards are the annotations that keep the tools that manage Live from deleting it.
	DeletionGuards map[string]string
	// IsKeptByComparison means that Action is Kept because of the schema of Live, and not its release.
	IsKeptByComparison bool
}

// WritesSpec reports whether the plan creates or replaces the spec.
func (p *Plan) WritesSpec() bool { return p.Action == Created || p.Action == Configured }

// PlanCRD decides what to do with desired, given live, which is nil if the cluster has no
// such CRD. On an error the plan has no Action, and has the Changes if they are known.
func (p *Planner) PlanCRD(live, desired *apiextensionsv1.CustomResourceDefinition) (Plan, error) {
	plan := Plan{Live: live, Desired: desired}
	digest, err := computeSpecDigest(desired)
	if err != nil {
		return plan, err
	}
	if live == nil {
		plan.Action = Created
		plan.Annotations = p.buildAnnotations(desired.Name, digest)
		return plan, nil
	}
	if live.DeletionTimestamp != nil {
		return plan, errors.New("the CRD is being deleted; retry when it is gone, and if it remains, look for finalizers on its objects")
	}
	state, err := readLiveState(live)
	if err != nil {
		return plan, err
	}
	plan.DeletionGuards = buildDeletionGuards(live, desired)
	plan.Target = buildTarget(live, desired, p.fieldManager)
	maps.Copy(plan.Target.Annotations, plan.DeletionGuards)
	plan.Changes = crd.Compare(copyWithAnnotations(live, plan.DeletionGuards), plan.Target)

	action, err := p.selectAction(&plan, &state, digest)
	if err != nil {
		return plan, err
	}
	plan.Action = action
	switch action {
	case Configured:
		plan.Annotations = p.buildAnnotationsAfterUpdate(&plan, digest, &state)
	case Unchanged:
		plan.Annotations = p.buildAnnotationsForSameSpec(live, &state)
	case Kept:
		plan.IsKeptByComparison = state.trustedRelease == nil
	}
	return plan, nil
}

// selectAction implements the table in the documentation of install.Apply.
func (p *Planner) selectAction(plan *Plan, state *liveState, desiredDigest string) (Action, error) {
	losses := listLossesForCRD(p.losses, plan.Desired.Name)
	declared, undeclared := state.record.partitionLosses(plan.Changes, losses)
	isEveryLossDeclared := len(declared) > 0 && len(undeclared) == 0
	// A change below the path of a loss may be a field that a newer chart added.
	hasLossBelowPath := slices.ContainsFunc(declared, func(change crd.Change) bool { return !isCoveredExactly(change, losses) })
	switch {
	case len(plan.Changes) == 0:
		return Unchanged, nil
	case state.trustedRelease != nil && (p.release == nil || compareReleases(state.trustedRelease, p.release) > 0):
		return Kept, checkVersionsServed(plan.Live, plan.Desired, "release "+state.trustedRelease.text)
	case state.recordErr != nil:
		return "", state.recordErr
	case isEveryLossDeclared && (!hasLossBelowPath || p.hasWrittenVersions(plan.Live)):
		return Configured, checkStoredVersions(plan.Live, plan.Target)
	case state.trustedRelease == nil && p.isLiveSchemaNewer(plan, state, desiredDigest):
		return Kept, checkVersionsServed(plan.Live, plan.Desired, "a newer CRD")
	}
	if state.isModified && state.record.SpecDigest == desiredDigest || state.isRolledBack() {
		// Another writer reverted the recorded spec, so its losses are needed again. A change below
		// the path of one may be a field that the writer added, and stays undeclared.
		undeclared = slices.DeleteFunc(undeclared, func(change crd.Change) bool { return isCoveredExactly(change, losses) })
	}
	if len(undeclared) > 0 {
		return "", errors.Join(newLossError(undeclared, losses, state), checkStoredVersions(plan.Live, plan.Target))
	}
	return Configured, checkStoredVersions(plan.Live, plan.Target)
}

// isLiveSchemaNewer orders two CRDs by their schemas, for a live one that has no trusted release.
// APIs grow, so the live one is newer if it stores or accepts more, and lacks nothing.
func (p *Planner) isLiveSchemaNewer(plan *Plan, state *liveState, desiredDigest string) bool {
	reverseChanges := crd.Compare(plan.Target, plan.Live)
	_, hasReleaseAnnotation := plan.Live.Annotations[ReleaseAnnotation]
	switch {
	// spec.preserveUnknownFields cannot be set through apiextensions.k8s.io/v1.
	case plan.Live.Spec.PreserveUnknownFields || slices.ContainsFunc(reverseChanges, isRemoval):
		return false
	case slices.ContainsFunc(plan.Changes, isRemoval):
		return true
	case !slices.ContainsFunc(plan.Changes, isNarrowing):
		return false
	case p.release != nil && !hasReleaseAnnotation && p.hasWrittenVersions(plan.Live):
		// This program wrote the live spec before it had a release.
		return false
	}
	return !slices.ContainsFunc(reverseChanges, isNarrowing) || slices.Contains(state.record.ReplacedDigests, desiredDigest)
}

// hasWrittenVersions reports whether spec.versions of live is still what this program applied.
func (p *Planner) hasWrittenVersions(live *apiextensionsv1.CustomResourceDefinition) bool {
	return getAppliedFields(live, p.fieldManager)["f:spec"]["f:versions"] != nil
}

// buildAnnotations returns the InstallAnnotations of a fresh install of the spec with digest.
func (p *Planner) buildAnnotations(crdName, digest string) map[string]string {
	if p.release == nil {
		return map[string]string{}
	}
	written := record{Release: p.release.text, SpecDigest: digest, SpentLosses: listLossesForCRD(p.losses, crdName)}
	return written.buildAnnotations()
}

func (p *Planner) buildAnnotationsAfterUpdate(plan *Plan, digest string, state *liveState) map[string]string {
	if p.release != nil {
		// They do not depend on the live CRD, so a chart can carry the same ones.
		return p.buildAnnotations(plan.Desired.Name, digest)
	}
	written := record{SpecDigest: digest, ReplacedDigests: state.record.ReplacedDigests}
	// Only a spec that would narrow this one has to be recognized when an old replica restarts.
	if digest != state.specDigest && slices.ContainsFunc(crd.Compare(plan.Target, plan.Live), isNarrowing) {
		written.ReplacedDigests = state.record.listDigestsAfterReplacing(state.specDigest)
	}
	if len(written.ReplacedDigests) == 0 {
		return map[string]string{}
	}
	return written.buildAnnotations()
}

// buildAnnotationsForSameSpec returns nil if the annotations of live are current, or those of a higher release.
func (p *Planner) buildAnnotationsForSameSpec(live *apiextensionsv1.CustomResourceDefinition, state *liveState) map[string]string {
	if p.release == nil || state.recordErr != nil {
		return nil
	}
	written := record{Release: p.release.text, SpecDigest: state.specDigest, SpentLosses: listLossesForCRD(p.losses, live.Name)}
	if state.trustedRelease != nil {
		switch compareReleases(state.trustedRelease, p.release) {
		case 1:
			return nil
		case 0:
			written.Release = state.trustedRelease.text // Such as v1.4.0 for 1.4.0.
		}
	}
	annotations := written.buildAnnotations()
	if len(subtractAnnotations(annotations, live.Annotations)) == 0 {
		return nil
	}
	return annotations
}

// isNarrowing reports whether change restricts requests. Unlike crd.Change.MayInvalidateObjects, it is
// false for additions such as a default, which are no sign of an older CRD.
func isNarrowing(change crd.Change) bool {
	switch change.Kind {
	case crd.ServedChanged, crd.SelectableFieldRemoved, crd.ScaleSubresourceRemoved,
		crd.RequiredAdded, crd.BoundTightened, crd.MultipleOfChanged, crd.PatternChanged, crd.FormatChanged, crd.EnumNarrowed,
		crd.RuleAdded, crd.RuleChanged, crd.CompositionChanged, crd.NullableChanged,
		crd.UnknownFieldsRejected, crd.ListTypeChanged, crd.ListMapKeysChanged:
		return change.Severity != crd.Safe
	}
	return false
}

func isDestructive(change crd.Change) bool { return change.Severity == crd.Destructive }

// isRemoval is isDestructive without the serving of a lossy version, which is no sign of an older CRD.
func isRemoval(change crd.Change) bool {
	return isDestructive(change) && change.Kind != crd.LossyVersionServed
}

// checkVersionsServed checks that a live CRD that is kept serves every version that desired serves.
func checkVersionsServed(live, desired *apiextensionsv1.CustomResourceDefinition, liveDescription string) error {
	for _, desiredVersion := range desired.Spec.Versions {
		liveVersion, err := manifest.FindVersion(live, desiredVersion.Name)
		if desiredVersion.Served && (err != nil || !liveVersion.Served) {
			return fmt.Errorf("the cluster has %s, which does not serve %s; run a release that is as new, or serve that version again",
				liveDescription, desiredVersion.Name)
		}
	}
	return nil
}

// checkStoredVersions checks that target has every version in the status.storedVersions of live.
func checkStoredVersions(live, target *apiextensionsv1.CustomResourceDefinition) error {
	for _, stored := range live.Status.StoredVersions {
		if _, err := manifest.FindVersion(target, stored); err != nil {
			return fmt.Errorf("objects may still be stored as %s, so that version cannot be removed yet; "+
				"to migrate them, install a release that has both versions and stores the new one, and run install.Migrate", stored)
		}
	}
	return nil
}
