package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

const (
	objectPageSize = 250
	// maxReportedObjects applies to decodable and to undecodable objects separately.
	maxReportedObjects = 100
	// maxObjectsInMessage bounds the objects that an error or the log names.
	maxObjectsInMessage = 20
	// A conversion webhook is often served by the program that is still starting, so these limit the
	// retries of a page that may need it.
	listAttemptsWithWebhook = 5
	listTimeoutWithWebhook  = 10 * time.Second
)

// objectReport is the outcome of checking the stored objects of one CRD.
type objectReport struct {
	objects          []InvalidObject
	decodableCount   int
	undecodableCount int
}

func (r *objectReport) addObject(object InvalidObject) {
	count := &r.decodableCount
	if object.DecodeErr != nil {
		count = &r.undecodableCount
	}
	*count++
	if *count <= maxReportedObjects {
		r.objects = append(r.objects, object)
	}
}

// buildError returns nil if Go can decode every object.
func (r *objectReport) buildError() error {
	if r.undecodableCount == 0 {
		return nil
	}
	errs := []error{fmt.Errorf("nothing is written, because the Go type could not decode %d of the stored objects, "+
		"which would stop every list and informer; update or delete them", r.undecodableCount)}
	for _, object := range r.objects {
		if object.DecodeErr != nil && len(errs) <= maxObjectsInMessage {
			errs = append(errs, fmt.Errorf("\t%s (%s): %w", path.Join(object.Namespace, object.Name), object.Version, object.DecodeErr))
		}
	}
	return errors.Join(errs...)
}

// checkStoredObjects validates the stored objects in each version whose schema may reject one.
func (in *installer) checkStoredObjects(ctx context.Context, plan *upgrade.Plan) (objectReport, error) {
	var report objectReport
	// A CRD that is kept by comparison may be the older one, under a program with narrower types.
	if plan.Action != upgrade.Configured && !plan.IsKeptByComparison {
		return report, nil
	}
	for i := range plan.Target.Spec.Versions {
		version := &plan.Target.Spec.Versions[i]
		isAffected := slices.ContainsFunc(plan.Changes, func(change crd.Change) bool {
			// A change of the whole CRD has no version.
			return cmp.Or(change.Version, version.Name) == version.Name && needsObjectCheck(plan.Action, change)
		})
		if !version.Served || !isAffected {
			continue
		}
		err := in.checkObjectsOfVersion(ctx, plan, version, &report)
		isUnlistable := apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || manifest.HasWebhook(plan.Live)
		switch {
		case err == nil:
		case isUnlistable && ctx.Err() == nil:
			addWarning(ctx, "cannot check the stored objects against version %s: %v", version.Name, err)
		default:
			return report, fmt.Errorf("checking the stored objects: %w", err)
		}
	}
	return report, report.buildError()
}

func needsObjectCheck(action upgrade.Action, change crd.Change) bool {
	switch change.Kind {
	case crd.VersionAdded:
		return change.Severity != crd.Safe
	case crd.FieldRemoved:
		// Of a CRD that is kept only decoding matters, and Go ignores an unknown field.
		return action != upgrade.Kept
	}
	return change.MayInvalidateObjects()
}

// findVersionToList returns the live version in which to read objects that are checked against
// targetVersion, or nil if only the desired conversion webhook could produce them.
func findVersionToList(plan *upgrade.Plan, targetVersion string) *apiextensionsv1.CustomResourceDefinitionVersion {
	if version, err := manifest.FindVersion(plan.Live, targetVersion); err == nil && version.Served {
		return version
	}
	if storage, err := manifest.FindVersion(plan.Live, ""); err == nil && storage.Served && !manifest.HasWebhook(plan.Target) {
		return storage
	}
	return nil
}

func (in *installer) checkObjectsOfVersion(
	ctx context.Context, plan *upgrade.Plan, version *apiextensionsv1.CustomResourceDefinitionVersion, report *objectReport,
) error {
	listedVersion := findVersionToList(plan, version.Name)
	if listedVersion == nil {
		addWarning(ctx, "cannot check the stored objects against version %s: the live CRD does not serve it", version.Name)
		return nil
	}
	validator, err := crd.NewValidator(plan.Target, version.Name)
	if err != nil {
		return err
	}
	checker := &objectChecker{
		gvk:           schema.GroupVersionKind{Group: plan.Target.Spec.Group, Version: version.Name, Kind: plan.Target.Spec.Names.Kind},
		liveSchema:    manifest.GetSchema(listedVersion),
		desiredSchema: manifest.GetSchema(version),
		validator:     validator,
		scheme:        in.scheme,
	}
	return in.visitObjectPages(ctx, plan.Live, listedVersion.Name, func(page []unstructured.Unstructured) {
		outcomes, _ := parallel.Map(page, func(object unstructured.Unstructured) (InvalidObject, error) {
			return checker.checkObject(ctx, &object), nil
		})
		for _, outcome := range outcomes {
			if outcome.DecodeErr != nil || len(outcome.Errors) > 0 {
				report.addObject(outcome)
			}
		}
	})
}

// visitObjectPages lists the objects of live in all namespaces, and holds one page at a time.
func (c *client) visitObjectPages(
	ctx context.Context, live *apiextensionsv1.CustomResourceDefinition, version string, visit func([]unstructured.Unstructured),
) error {
	dynamicClient, err := dynamic.NewForConfigAndClient(c.config, c.httpClient)
	if err != nil {
		return err
	}
	resource := schema.GroupVersionResource{Group: live.Spec.Group, Version: version, Resource: live.Spec.Names.Plural}
	objects := dynamicClient.Resource(resource)
	for continueToken := ""; ; {
		page, err := c.listObjectPage(ctx, objects, continueToken, manifest.HasWebhook(live))
		if err != nil {
			return addRBACHint(err, newObjectRule(live, "list"))
		}
		visit(page.Items)
		continueToken = page.GetContinue()
		if continueToken == "" {
			return ctx.Err()
		}
	}
}

func (c *client) listObjectPage(
	ctx context.Context, objects dynamic.ResourceInterface, continueToken string, hasWebhook bool,
) (*unstructured.UnstructuredList, error) {
	maxAttempts := unlimitedAttempts
	if hasWebhook {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(listTimeoutWithWebhook, c.stepTimeout))
		defer cancel()
		maxAttempts = listAttemptsWithWebhook
	}
	var page *unstructured.UnstructuredList
	err := retryTransient(ctx, maxAttempts, func() (err error) {
		page, err = listServedVersion(ctx, objects.List, metav1.ListOptions{Limit: objectPageSize, Continue: continueToken})
		replacement, isExpired := findReplacementToken(err)
		if !isExpired || replacement == "" {
			return err
		}
		continueToken = replacement
		return errListExpired
	})
	return page, err
}
