package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

// MigrateOptions adjust [Migrate].
type MigrateOptions struct {
	// Converter translates the paths in managedFields, so that managers keep owning renamed
	// and moved fields. Without it the paths stay as they are.
	Converter *conversion.Converter
	// RequestTimeout is the API server's --request-timeout, 60 seconds unless set. A write that began
	// before the storage version changed can store the old version for that long.
	RequestTimeout time.Duration
	// PageSize is how many objects are listed at a time. It is 500 unless set.
	PageSize int64
	// Concurrency is how many are rewritten at a time. It is 8 unless set.
	Concurrency int
	// Progress, if set, is called with the result so far after each page, and every second of the wait.
	Progress func(MigrateResult)
}

// MigrateResult is the progress or the outcome of a migration.
type MigrateResult struct {
	StorageVersion string
	// Migrated counts the objects that are now stored in StorageVersion.
	Migrated int
	// Failed has the objects that could not be rewritten.
	Failed []Failure
	// RemainingWait is the part of MigrateOptions.RequestTimeout that has not elapsed yet.
	RemainingWait time.Duration
	// StoredVersions is the CRD's status.storedVersions. After a migration that
	// succeeded it has StorageVersion alone.
	StoredVersions []string
}

// Failure is an object that could not be rewritten.
type Failure struct {
	types.NamespacedName
	Err error
}

const (
	defaultServerRequestTimeout = time.Minute
	// maxMigrationAttempts limits how often a migration starts over because of errCRDChanged.
	maxMigrationAttempts = 3
)

// errCRDChanged means that the storage version may have been changed, and changed back, between two reads.
var errCRDChanged = errors.New("the CRD kept changing, so storedVersions is not trimmed; run Migrate again")

// Migrate rewrites every object of the named CRD in its storage version, and moves their
// managedFields to that version. When MigrateOptions.RequestTimeout has elapsed since its
// start, it rewrites the objects that were written meanwhile. If all succeeded, it trims
// status.storedVersions, so that the old versions can be removed. A conversion webhook must be serving.
//
// If storedVersions has only the storage version, Migrate does not wait, and writes only the objects
// whose managedFields name an old version. It is safe to interrupt, to run again, and to run
// beside other writers.
func Migrate(ctx context.Context, cfg *rest.Config, name string, opts MigrateOptions) (MigrateResult, error) {
	if err := opts.checkFields(name); err != nil {
		return MigrateResult{}, err
	}
	client, err := newClient(cfg)
	if err != nil {
		return MigrateResult{}, err
	}
	for attemptCount := 1; ; attemptCount++ {
		m := migration{client: client, opts: opts}
		err := m.migrateCRD(ctx, name)
		switch {
		case err == nil:
			logr.FromContextOrDiscard(ctx).Info("CRD migrated", "crd", name, "storageVersion", m.result.StorageVersion, "objects", m.result.Migrated)
			return m.result, nil
		case !errors.Is(err, errCRDChanged) || attemptCount == maxMigrationAttempts:
			return m.result, fmt.Errorf("migrating %s: %w", name, err)
		}
	}
}

func (o *MigrateOptions) checkFields(crdName string) error {
	switch {
	case o.PageSize < 0:
		return fmt.Errorf("install.MigrateOptions.PageSize must not be negative, got %d", o.PageSize)
	case o.Concurrency < 0:
		return fmt.Errorf("install.MigrateOptions.Concurrency must not be negative, got %d", o.Concurrency)
	case o.RequestTimeout < 0:
		return fmt.Errorf("install.MigrateOptions.RequestTimeout must not be negative, got %v", o.RequestTimeout)
	case o.Converter != nil && o.Converter.GetCRDName() != crdName:
		return fmt.Errorf("install.MigrateOptions.Converter converts %s, not %s", o.Converter.GetCRDName(), crdName)
	}
	return nil
}

// migration is one attempt of Migrate.
type migration struct {
	client *client
	opts   MigrateOptions
	result MigrateResult
	// live is the CRD at its last read. Its storage version has not changed since the start.
	live *apiextensionsv1.CustomResourceDefinition
	// waitEnd is the time after which no write can store an old version.
	waitEnd time.Time
}

func (m *migration) migrateCRD(ctx context.Context, name string) error {
	if err := m.waitUntilStorageVersionIsUsed(ctx, name); err != nil {
		return err
	}
	mover := newMigrationFieldMover(m.live, m.result.StorageVersion, m.opts.Converter)
	rewriter, err := m.client.newRewriter(m.live, m.result.StorageVersion, mover)
	if err != nil {
		return err
	}
	rewriter.pageSize = cmp.Or(m.opts.PageSize, rewriter.pageSize)
	rewriter.concurrency = cmp.Or(m.opts.Concurrency, rewriter.concurrency)
	if m.isTrimmed() {
		return m.rewriteObjects(ctx, rewriter)
	}
	requestTimeout := cmp.Or(m.opts.RequestTimeout, defaultServerRequestTimeout)
	m.waitEnd = time.Now().Add(requestTimeout)
	rewriter.migrated = newRevisionSet(time.Now().Add(min(propagationDelay, requestTimeout)))
	if err := m.rewriteObjects(ctx, rewriter); err != nil {
		return err
	}
	if err := m.waitForEarlierWrites(ctx); err != nil {
		return err
	}
	if err := m.rewriteObjects(ctx, rewriter); err != nil {
		return err
	}
	return retryTransient(ctx, maxListAttempts, func() error { return m.trimStoredVersions(ctx) })
}

// waitUntilStorageVersionIsUsed reads the CRD. Until the API server uses its storage version, a rewrite
// succeeds and changes nothing.
func (m *migration) waitUntilStorageVersionIsUsed(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	checkServed := m.client.newServedCheck(openAPIGraceAfterRead)
	err := retryTransient(ctx, unlimitedAttempts, func() error {
		live, err := m.client.readLiveCRD(ctx, name)
		if err != nil {
			return err
		}
		if live == nil || live.DeletionTimestamp != nil {
			return errors.New("the cluster has no such CRD, or is deleting it")
		}
		m.live = live
		return checkServed(ctx, live)
	})
	if err != nil {
		return err
	}
	storage, err := manifest.FindVersion(m.live, "")
	if err != nil {
		return err
	}
	m.result.StorageVersion = storage.Name
	m.result.StoredVersions = m.live.Status.StoredVersions
	if !storage.Served {
		return fmt.Errorf("the storage version %s is not served, so nothing shows whether the server uses it yet; serve it", storage.Name)
	}
	return nil
}

func (m *migration) isTrimmed() bool {
	return slices.Equal(m.live.Status.StoredVersions, []string{m.result.StorageVersion})
}

func (m *migration) rewriteObjects(ctx context.Context, rewriter *rewriter) error {
	outcome, err := rewriter.rewriteAll(ctx, func(progress rewriteOutcome) error {
		m.result.Migrated = max(m.result.Migrated, progress.succeededCount) // The second pass counts from zero.
		m.result.Failed = progress.failures
		return m.reportProgress(ctx)
	})
	if err != nil {
		return err
	}
	m.result.Migrated = outcome.succeededCount
	if len(outcome.failures) > 0 {
		return fmt.Errorf("%d objects are not migrated, so storedVersions stays %v; fix them and run Migrate again\n%w",
			len(outcome.failures), m.result.StoredVersions, joinFailures(outcome.failures))
	}
	return nil
}

// reportProgress also checks the CRD, often enough to see each of its generations.
func (m *migration) reportProgress(ctx context.Context) error {
	m.result.RemainingWait = max(time.Until(m.waitEnd), 0)
	if m.opts.Progress != nil {
		m.opts.Progress(m.result)
	}
	if m.waitEnd.IsZero() {
		return nil
	}
	return retryTransient(ctx, maxListAttempts, func() error { return m.refreshCRD(ctx) })
}

func (m *migration) waitForEarlierWrites(ctx context.Context) error {
	if m.result.RemainingWait > 0 {
		logr.FromContextOrDiscard(ctx).Info("Waiting for writes that began before the storage version changed",
			"crd", m.live.Name, "duration", m.result.RemainingWait.Round(time.Second))
	}
	for m.result.RemainingWait > 0 {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w while waiting out MigrateOptions.RequestTimeout", ctx.Err())
		case <-time.After(min(time.Until(m.waitEnd), time.Second)):
		}
		if err := m.reportProgress(ctx); err != nil {
			return err
		}
	}
	return nil
}

// refreshCRD reads the CRD again. One change that keeps the storage version, such as a new caBundle, is harmless.
func (m *migration) refreshCRD(ctx context.Context) error {
	live, err := m.client.readLiveCRD(ctx, m.live.Name)
	if err != nil {
		return err
	}
	if live == nil || live.UID != m.live.UID {
		return errors.New("the CRD was deleted meanwhile")
	}
	storage, err := manifest.FindVersion(live, "")
	switch {
	case err != nil:
		return err
	case storage.Name != m.result.StorageVersion:
		return fmt.Errorf("the storage version changed from %s to %s, so storedVersions is not trimmed; run Migrate again",
			m.result.StorageVersion, storage.Name)
	case live.Generation > m.live.Generation+1:
		return errCRDChanged
	}
	m.live = live
	return nil
}

func (m *migration) trimStoredVersions(ctx context.Context) error {
	if err := m.refreshCRD(ctx); err != nil {
		return err
	}
	trimmed := []string{m.result.StorageVersion}
	if !m.isTrimmed() {
		patch, err := json.Marshal(map[string]any{
			"metadata": map[string]string{"resourceVersion": m.live.ResourceVersion},
			"status":   map[string][]string{"storedVersions": trimmed},
		})
		if err != nil {
			return err
		}
		options := metav1.PatchOptions{FieldManager: defaultFieldManager}
		if _, err := m.client.crds.Patch(ctx, m.live.Name, types.MergePatchType, patch, options, "status"); err != nil {
			return addRBACHint(err, newCRDStatusRule(m.live.Name))
		}
	}
	m.result.StoredVersions = trimmed
	return nil
}
