package install

import (
	"context"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// prepareVersionRemoval moves managedFields out of the versions that plan removes. An error must stop the write.
// Call finish after the write, whatever its outcome: it moves the entries that clients have added meanwhile.
func (in *installer) prepareVersionRemoval(ctx context.Context, plan *upgrade.Plan) (finish func(), err error) {
	finish = func() {}
	removedVersions := listRemovedVersions(plan)
	if len(removedVersions) == 0 || in.dryRun {
		return finish, nil
	}
	warnAboutManagedFields := func(cause error) {
		addWarning(ctx, "server-side apply fails for objects whose managedFields name the removed versions %v, "+
			"until install.Migrate has run: %v", removedVersions, cause)
	}
	outcome, err := in.moveManagedFields(ctx, plan.Live, listVersionNames(plan.Target))
	switch {
	case apierrors.IsForbidden(err):
		// Apply must also work for a program that may not list the objects.
		warnAboutManagedFields(err)
		return finish, nil
	case err != nil:
		return finish, fmt.Errorf("checking managedFields before removing %v: %w", removedVersions, err)
	case len(outcome.failures) > 0:
		// The failures are not wrapped, so that the caller does not retry them again.
		return finish, fmt.Errorf("%v cannot be removed yet, because %d objects name it in managedFields and cannot be patched; "+
			"fix them, or run install.Migrate while their admission webhooks are serving\n%s",
			removedVersions, len(outcome.failures), joinFailures(outcome.failures).Error())
	}
	return func() {
		if err := in.finishVersionRemoval(ctx, plan, removedVersions); err != nil {
			warnAboutManagedFields(err)
		}
	}, nil
}

func (in *installer) finishVersionRemoval(ctx context.Context, plan *upgrade.Plan, removedVersions []string) error {
	var live *apiextensionsv1.CustomResourceDefinition
	err := retryTransient(ctx, maxListAttempts, func() (err error) {
		live, err = in.readLiveCRD(ctx, plan.Live.Name)
		return err
	})
	if err != nil || live == nil || slices.Contains(listVersionNames(live), removedVersions[0]) {
		return err
	}
	for _, version := range removedVersions {
		if err := in.waitUntilVersionIsGone(ctx, live, version); err != nil {
			return err
		}
	}
	outcome, err := in.moveManagedFields(ctx, live, listVersionNames(live))
	if err != nil {
		return err
	}
	return joinFailures(outcome.failures)
}

func listRemovedVersions(plan *upgrade.Plan) []string {
	if plan.Live == nil || !plan.WritesSpec() {
		return nil
	}
	targetVersions := listVersionNames(plan.Target)
	return slices.DeleteFunc(listVersionNames(plan.Live), func(name string) bool { return slices.Contains(targetVersions, name) })
}

func listVersionNames(def *apiextensionsv1.CustomResourceDefinition) []string {
	names := make([]string, len(def.Spec.Versions))
	for i, version := range def.Spec.Versions {
		names[i] = version.Name
	}
	return names
}

// moveManagedFields moves the entries to one of keptVersions that current, the CRD on the server, serves.
// It prefers the storage version, which needs no conversion webhook, and does nothing if there is no such version.
func (in *installer) moveManagedFields(
	ctx context.Context, current *apiextensionsv1.CustomResourceDefinition, keptVersions []string,
) (rewriteOutcome, error) {
	mover := &fieldMover{keptVersions: keptVersions}
	targetVersion := ""
	for _, version := range current.Spec.Versions {
		if version.Served && slices.Contains(keptVersions, version.Name) && (targetVersion == "" || version.Storage) {
			targetVersion = version.Name
		}
	}
	if targetVersion == "" {
		return rewriteOutcome{}, nil
	}
	mover.targetAPIVersion = current.Spec.Group + "/" + targetVersion
	for _, converter := range in.converters {
		if converter != nil && converter.GetCRDName() == current.Name {
			mover.converter = converter
		}
	}
	rewriter, err := in.newRewriter(current, targetVersion, mover)
	if err != nil {
		return rewriteOutcome{}, err
	}
	return rewriter.rewriteAll(ctx, nil)
}

func (c *client) waitUntilVersionIsGone(ctx context.Context, def *apiextensionsv1.CustomResourceDefinition, version string) error {
	removed, err := c.newRewriter(def, version, nil)
	if err != nil {
		return err
	}
	return retryTransient(ctx, maxListAttempts, func() error {
		_, err := removed.objects.List(ctx, metav1.ListOptions{Limit: 1})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return pendingError("the API server to stop serving " + version)
	})
}
