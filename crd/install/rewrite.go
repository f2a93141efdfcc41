package install

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"path"
	"sync"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/parallel"
)

const (
	defaultRewritePageSize    = 500
	defaultRewriteConcurrency = 8
	// With these numbers of attempts, a request outlasts transient errors of some seconds.
	maxObjectAttempts = 12
	maxListAttempts   = 25
	maxNamedFailures  = 20
)

// rewriter patches the objects of one CRD, page by page.
type rewriter struct {
	objects     metadata.Getter
	rbacRule    rbacv1.PolicyRule
	fieldMover  *fieldMover
	pageSize    int64
	concurrency int
	// migrated is nil if only the objects whose managedFields change are to be patched.
	// Otherwise every object that it lacks is patched, which stores it in the storage version.
	migrated *revisionSet
}

// newRewriter returns a rewriter that accesses the objects through the served version.
func (c *client) newRewriter(def *apiextensionsv1.CustomResourceDefinition, version string, mover *fieldMover) (*rewriter, error) {
	metadataClient, err := metadata.NewForConfigAndClient(c.config, c.httpClient)
	if err != nil {
		return nil, err
	}
	resource := schema.GroupVersionResource{Group: def.Spec.Group, Version: version, Resource: def.Spec.Names.Plural}
	return &rewriter{
		objects:     metadataClient.Resource(resource),
		rbacRule:    newObjectRule(def, migrateVerbs...),
		fieldMover:  mover,
		pageSize:    defaultRewritePageSize,
		concurrency: defaultRewriteConcurrency,
	}, nil
}

type rewriteOutcome struct {
	// succeededCount includes the objects that needed no patch.
	succeededCount int
	failures       []Failure
}

// rewriteAll makes one pass over the objects. afterPage may be nil.
func (r *rewriter) rewriteAll(ctx context.Context, afterPage func(rewriteOutcome) error) (rewriteOutcome, error) {
	var outcome rewriteOutcome
	continueToken := ""
	for {
		page, isFirstPage, err := r.listPage(ctx, continueToken)
		if err != nil {
			return outcome, err
		}
		if isFirstPage {
			outcome = rewriteOutcome{}
		}
		forbiddenCount := r.rewritePage(ctx, page.Items, &outcome)
		if ctx.Err() != nil {
			return outcome, ctx.Err()
		}
		if afterPage != nil {
			if err := afterPage(outcome); err != nil {
				return outcome, err
			}
		}
		// If a whole page is forbidden, the other pages would only repeat that.
		if page.Continue == "" || forbiddenCount > 0 && forbiddenCount == len(page.Items) {
			return outcome, nil
		}
		continueToken = page.Continue
	}
}

// listPage returns the page at continueToken or, if that has expired and has no replacement, the first page.
func (r *rewriter) listPage(
	ctx context.Context, continueToken string,
) (page *metav1.PartialObjectMetadataList, isFirstPage bool, err error) {
	err = retryTransient(ctx, maxListAttempts, func() (err error) {
		page, err = listServedVersion(ctx, r.objects.List, metav1.ListOptions{Limit: r.pageSize, Continue: continueToken})
		replacement, isExpired := findReplacementToken(err)
		if !isExpired {
			return addRBACHint(err, r.rbacRule)
		}
		continueToken = replacement
		return errListExpired
	})
	return page, continueToken == "", err
}

func (r *rewriter) rewritePage(ctx context.Context, objects []metav1.PartialObjectMetadata, outcome *rewriteOutcome) (forbiddenCount int) {
	errs, _ := parallel.MapWithLimit(r.concurrency, objects, func(object metav1.PartialObjectMetadata) (error, error) {
		return r.rewriteObject(ctx, &object), nil
	})
	for i, err := range errs {
		name := types.NamespacedName{Namespace: objects[i].Namespace, Name: objects[i].Name}
		switch {
		case err == nil:
			outcome.succeededCount++
		case !isObjectDeleted(err, name.Name):
			outcome.failures = append(outcome.failures, Failure{NamespacedName: name, Err: addRBACHint(err, r.rbacRule)})
		}
		if apierrors.IsForbidden(err) {
			forbiddenCount++
		}
	}
	return forbiddenCount
}

func (r *rewriter) rewriteObject(ctx context.Context, listed *metav1.PartialObjectMetadata) error {
	objects := r.objects.Namespace(listed.Namespace)
	object := listed
	return retryTransient(ctx, maxObjectAttempts, func() error {
		if object == nil {
			current, err := objects.Get(ctx, listed.Name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			object = current
		}
		patch, err := r.buildPatch(object)
		if err != nil || patch == nil {
			return err
		}
		startTime := time.Now()
		patched, err := objects.Patch(ctx, listed.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: defaultFieldManager})
		if apierrors.IsConflict(err) {
			object = nil
		}
		if err == nil && r.migrated != nil {
			r.migrated.addRevision(patched, startTime)
		}
		return err
	})
}

// buildPatch returns nil if object needs no patch.
func (r *rewriter) buildPatch(object *metav1.PartialObjectMetadata) ([]byte, error) {
	switch {
	case r.migrated == nil:
		return r.fieldMover.buildPatch(object)
	case r.migrated.hasRevision(object):
		return nil, nil
	}
	if count := conversion.CountDroppedValues(object); count > 0 {
		return nil, fmt.Errorf("%w, so rewriting the object would lose %d of them; shorten them in the version that has their fields, "+
			"or accept the loss by removing the annotation %s", conversion.ErrAnnotationTooLarge, count, conversion.Annotation)
	}
	patch, err := r.fieldMover.buildPatch(object)
	if patch == nil && err == nil {
		return []byte("{}"), nil
	}
	return patch, err
}

// isObjectDeleted distinguishes a deleted object from another 404, such as a proxy's or that of
// a missing namespace, after which the object is still there.
func isObjectDeleted(err error, name string) bool {
	statusErr, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) {
		return false
	}
	details := statusErr.Status().Details
	return details != nil && details.Name == name && details.Kind != "namespaces"
}

func joinFailures(failures []Failure) error {
	var errs []error
	for _, failure := range failures[:min(len(failures), maxNamedFailures)] {
		errs = append(errs, fmt.Errorf("%s: %w", path.Join(failure.Namespace, failure.Name), failure.Err))
	}
	return errors.Join(errs...)
}

// revisionSet has the revisions of objects that are known to be stored in the storage version,
// as 64-bit hashes. It is safe for concurrent use.
type revisionSet struct {
	// trustStart is the time before which a patch may have reached an API server that had the old storage version.
	trustStart time.Time
	seed       maphash.Seed
	mutex      sync.Mutex
	hashes     map[uint64]struct{}
}

func newRevisionSet(trustStart time.Time) *revisionSet {
	return &revisionSet{trustStart: trustStart, seed: maphash.MakeSeed(), hashes: map[uint64]struct{}{}}
}

func (s *revisionSet) hashRevision(object *metav1.PartialObjectMetadata) uint64 {
	return maphash.String(s.seed, string(object.UID)+"/"+object.ResourceVersion)
}

// addRevision records the result of a patch that was sent at patchTime.
func (s *revisionSet) addRevision(object *metav1.PartialObjectMetadata, patchTime time.Time) {
	if patchTime.Before(s.trustStart) {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.hashes[s.hashRevision(object)] = struct{}{}
}

func (s *revisionSet) hasRevision(object *metav1.PartialObjectMetadata) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, exists := s.hashes[s.hashRevision(object)]
	return exists
}
