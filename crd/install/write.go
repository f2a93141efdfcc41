package install

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// writeState says how far a write of the spec got.
type writeState int

const (
	specNotWritten writeState = iota
	// specPartlyWritten means that the merge patch succeeded, and the apply after it failed.
	specPartlyWritten
	// specWritten includes a write whose response was lost.
	specWritten
)

// writeCRD makes the writes of plan. It returns the last known live CRD, also with an error.
func (in *installer) writeCRD(ctx context.Context, plan *upgrade.Plan) (*apiextensionsv1.CustomResourceDefinition, writeState, error) {
	finishVersionRemoval, err := in.prepareVersionRemoval(ctx, plan)
	if err != nil {
		return plan.Live, specNotWritten, err
	}
	defer finishVersionRemoval()

	state := specNotWritten
	live, err := in.writeAnnotations(ctx, plan)
	if err == nil && plan.WritesSpec() {
		live, state, err = in.writeSpec(ctx, plan, live)
	}
	if err == nil && upgrade.FindHelmManager(plan.Live) != "" && !in.dryRun {
		live, err = in.releaseOwnership(ctx, plan, live)
		err = tolerateRejection(ctx, err, "cannot return the ownership of fields to Helm, whose next upgrade may report a conflict")
	}
	return live, state, err
}

// writeAnnotations writes the missing deletion guards, and the release of an unchanged CRD. The
// server may reject that, because a CRD that is Unchanged or Kept needs only read access.
func (in *installer) writeAnnotations(ctx context.Context, plan *upgrade.Plan) (*apiextensionsv1.CustomResourceDefinition, error) {
	recordsRelease := plan.Action == upgrade.Unchanged && plan.Annotations != nil
	isHelmManaged := upgrade.FindHelmManager(plan.Live) != ""
	annotations := map[string]*string{}
	if recordsRelease && !isHelmManaged {
		annotations = buildInstallAnnotationPatch(plan)
	}
	for key, value := range plan.ListMissingDeletionGuards() {
		annotations[key] = &value
	}

	live, err := plan.Live, error(nil)
	if len(annotations) > 0 {
		live, err = in.patchCRD(ctx, live, in.newMergePatch(plan, map[string]any{"annotations": annotations}))
	}
	if err == nil && recordsRelease && isHelmManaged {
		live, err = in.applyCRD(ctx, plan, live)
	}
	return live, tolerateRejection(ctx, err, "cannot update the annotations")
}

// tolerateRejection turns the permanent error of an optional write into a warning.
func tolerateRejection(ctx context.Context, err error, failure string) error {
	if err == nil || isTransient(err) || ctx.Err() != nil {
		return err
	}
	addWarning(ctx, "%s: %v", failure, err)
	return nil
}

func (in *installer) writeSpec(
	ctx context.Context, plan *upgrade.Plan, live *apiextensionsv1.CustomResourceDefinition,
) (*apiextensionsv1.CustomResourceDefinition, writeState, error) {
	if !plan.RemovesFields() {
		live, err := in.applyCRD(ctx, plan, live)
		return live, getWriteState(err), err
	}
	// A dry run does not store the transfer, so it checks the same spec with the merge patch.
	if upgrade.FindHelmManager(plan.Live) != "" && !in.dryRun {
		return in.transferAndApply(ctx, plan, live)
	}
	live, err := in.replaceSpec(ctx, plan, live)
	// The apply is valid only after the merge patch, so it has no dry run.
	if err != nil || in.dryRun {
		return live, getWriteState(err), err
	}
	live, err = in.applyCRD(ctx, plan, live)
	if err != nil {
		return live, specPartlyWritten, err
	}
	return live, specWritten, nil
}

// transferAndApply removes fields from a CRD that Helm manages. Helm would conflict with the owner of a merge patch.
func (in *installer) transferAndApply(
	ctx context.Context, plan *upgrade.Plan, live *apiextensionsv1.CustomResourceDefinition,
) (*apiextensionsv1.CustomResourceDefinition, writeState, error) {
	entries, err := plan.TransferRemovedFields(live)
	if err != nil {
		return live, specNotWritten, err
	}
	live, err = in.patchCRD(ctx, live, in.newMergePatch(plan, map[string]any{"managedFields": entries}))
	if err != nil {
		return live, specNotWritten, err
	}
	live, err = in.applyCRD(ctx, plan, live)
	return live, getWriteState(err), err
}

func getWriteState(err error) writeState {
	if apierrors.IsConflict(err) {
		return specNotWritten
	}
	return specWritten
}

// applyCRD writes the desired CRD and its annotations with server-side apply.
func (in *installer) applyCRD(
	ctx context.Context, plan *upgrade.Plan, live *apiextensionsv1.CustomResourceDefinition,
) (*apiextensionsv1.CustomResourceDefinition, error) {
	fieldManager, buildConfiguration := in.fieldManager, plan.BuildApplyConfiguration
	if helmManager := upgrade.FindHelmManager(plan.Live); helmManager != "" {
		fieldManager, buildConfiguration = helmManager, plan.BuildHelmApplyConfiguration
	}
	body, err := manifest.NewTree(buildConfiguration(fieldManager))
	if err != nil {
		return live, err
	}
	patch := crdPatch{name: plan.Desired.Name, patchType: types.ApplyPatchType, fieldManager: fieldManager, body: body}
	return in.patchCRD(ctx, live, patch)
}

// replaceSpec sets the whole spec and the annotations in one merge patch, which unlike a
// server-side apply also removes the fields of other managers.
func (in *installer) replaceSpec(
	ctx context.Context, plan *upgrade.Plan, live *apiextensionsv1.CustomResourceDefinition,
) (*apiextensionsv1.CustomResourceDefinition, error) {
	specPatch, err := createSpecMergePatch(live, manifest.CopyWithDefaults(plan.Target))
	if err != nil {
		return live, err
	}
	patch := in.newMergePatch(plan, map[string]any{"annotations": buildInstallAnnotationPatch(plan)})
	if specPatch != nil {
		patch.body["spec"] = specPatch
	}
	return in.patchCRD(ctx, live, patch)
}

// releaseOwnership rewrites the managedFields of a CRD that Helm manages, if Helm could conflict with them.
func (in *installer) releaseOwnership(
	ctx context.Context, plan *upgrade.Plan, live *apiextensionsv1.CustomResourceDefinition,
) (*apiextensionsv1.CustomResourceDefinition, error) {
	current, isStale := live, false
	// A new plan would not know which fields Helm had before the write, so this retries on its own.
	err := retryTransient(ctx, unlimitedAttempts, func() (err error) {
		if isStale {
			current, err = in.readLiveCRD(ctx, live.Name)
			if err != nil || current == nil {
				return err
			}
		}
		isStale = true
		entries, err := plan.ReleaseOwnership(current, in.fieldManager)
		if err == nil && entries != nil {
			current, err = in.patchCRD(ctx, current, in.newMergePatch(plan, map[string]any{"managedFields": entries}))
		}
		return err
	})
	switch {
	case err != nil:
		return live, err
	case !hasSameGeneration(current, live):
		return live, errConcurrentChange
	}
	return current, nil
}

func (in *installer) newMergePatch(plan *upgrade.Plan, metadata map[string]any) crdPatch {
	return crdPatch{
		name:         plan.Desired.Name,
		patchType:    types.MergePatchType,
		fieldManager: in.fieldManager,
		body:         map[string]any{"metadata": metadata},
	}
}

// buildInstallAnnotationPatch has nil, which removes the key, for each annotation that plan does not set.
func buildInstallAnnotationPatch(plan *upgrade.Plan) map[string]*string {
	patch := map[string]*string{}
	for _, key := range upgrade.InstallAnnotations {
		patch[key] = nil
		if value, found := plan.Annotations[key]; found {
			patch[key] = &value
		}
	}
	return patch
}
