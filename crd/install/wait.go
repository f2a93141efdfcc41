package install

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/discovery"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// errConcurrentChange makes the installer plan again.
const errConcurrentChange = pendingError("other writers to stop changing the CRD")

// How long an unreadable /openapi is retried. After that, the server is assumed to use the live schema.
const (
	openAPIGraceAfterWrite = 10 * time.Second
	// Another replica may have written the CRD a moment ago.
	openAPIGraceAfterRead = 2 * time.Second
)

// waitUntilServed polls until the API server handles objects by the spec of live, and returns the
// CRD as last read. It returns errConcurrentChange if that spec is replaced or the CRD is deleted.
func (c *client) waitUntilServed(
	ctx context.Context, live *apiextensionsv1.CustomResourceDefinition, openAPIGrace time.Duration,
) (*apiextensionsv1.CustomResourceDefinition, error) {
	checkServed := c.newServedCheck(openAPIGrace)
	err := checkServed(ctx, live)
	if err == nil || !isTransient(err) {
		return live, err
	}
	select {
	case c.pollers <- struct{}{}:
		defer func() { <-c.pollers }()
	case <-ctx.Done():
	}
	isReplaced := false
	err = retryAfterError(ctx, err, unlimitedAttempts, func() error {
		current, err := c.readLiveCRD(ctx, live.Name)
		if err != nil {
			return err
		}
		isReplaced = !hasSameGeneration(current, live) || current.DeletionTimestamp != nil
		if isReplaced {
			return nil
		}
		live = current
		return checkServed(ctx, live)
	})
	if isReplaced {
		return live, errConcurrentChange
	}
	return live, err
}

// objectHandlerDelay is the time allowed for the API server's handler of objects to switch to a schema
// that is already published. On a busy server it lags, and no request shows when it has switched.
const objectHandlerDelay = 250 * time.Millisecond

func waitForObjectHandler(ctx context.Context) {
	select {
	case <-time.After(objectHandlerDelay):
	case <-ctx.Done():
	}
}

// hasSameGeneration reports whether left and right are the same object with the same spec.
func hasSameGeneration(left, right *apiextensionsv1.CustomResourceDefinition) bool {
	return left != nil && right != nil && left.UID == right.UID && left.Generation == right.Generation
}

// newServedCheck returns a function for one polling loop. It returns nil once the API server handles
// objects by the spec of live, or once /openapi has been unreadable for openAPIGrace.
func (c *client) newServedCheck(openAPIGrace time.Duration) func(context.Context, *apiextensionsv1.CustomResourceDefinition) error {
	var unreadableSince time.Time
	return func(ctx context.Context, live *apiextensionsv1.CustomResourceDefinition) error {
		if err := c.checkServed(ctx, live); err != nil {
			return err
		}
		err := c.checkPublished(ctx, live)
		unreadable, isUnreadable := errors.AsType[*unreadableOpenAPIError](err)
		if !isUnreadable {
			unreadableSince = time.Time{}
			return err
		}
		if unreadableSince.IsZero() {
			unreadableSince = time.Now()
		}
		if ctx.Err() != nil || time.Since(unreadableSince) < min(openAPIGrace, c.stepTimeout) {
			return pendingError(unreadable.path + " to be readable")
		}
		addWarning(ctx, "cannot confirm that the API server uses the live schema: %v", unreadable)
		return nil
	}
}

// checkServed returns nil once the CRD is established, and discovery shows the versions,
// subresources and storage version of live. Established alone stays true through an update.
func (c *client) checkServed(ctx context.Context, live *apiextensionsv1.CustomResourceDefinition) error {
	if err := checkNamesAccepted(live); err != nil {
		return err
	}
	if !apihelpers.IsCRDConditionTrue(live, apiextensionsv1.Established) {
		// The condition's reason may describe the caBundle that the last write replaced.
		return cmp.Or(checkCABundle(live), error(pendingError("the CRD to be established")))
	}
	for i := range live.Spec.Versions {
		if version := &live.Spec.Versions[i]; version.Served {
			if err := c.checkDiscovery(ctx, live, version); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkNamesAccepted(live *apiextensionsv1.CustomResourceDefinition) error {
	if equality.Semantic.DeepEqual(live.Spec.Names, live.Status.AcceptedNames) {
		return nil
	}
	condition := apihelpers.FindCRDCondition(live, apiextensionsv1.NamesAccepted)
	if condition != nil && condition.Status == apiextensionsv1.ConditionFalse && mentionsName(condition.Message, live.Spec.Names) {
		return fmt.Errorf("a name conflicts with another CRD of the group (%s): %s; change it, or delete the other CRD",
			condition.Reason, condition.Message)
	}
	return pendingError("the names to be accepted")
}

// mentionsName distinguishes a current conflict from one over a name that the last write removed.
// Only the API server's message has the name.
func mentionsName(message string, names apiextensionsv1.CustomResourceDefinitionNames) bool {
	return slices.ContainsFunc(upgrade.ListNames(names), func(name string) bool {
		return strings.Contains(message, strconv.Quote(name))
	})
}

func (c *client) checkDiscovery(
	ctx context.Context, live *apiextensionsv1.CustomResourceDefinition, version *apiextensionsv1.CustomResourceDefinitionVersion,
) error {
	path := "/apis/" + live.Spec.Group + "/" + version.Name
	list, err := fetchDocument[metav1.APIResourceList](ctx, c, path)
	if err != nil {
		return err
	}
	findResource := func(suffix string) *metav1.APIResource {
		for i := range list.APIResources {
			if list.APIResources[i].Name == live.Spec.Names.Plural+suffix {
				return &list.APIResources[i]
			}
		}
		return nil
	}
	resource := findResource("")
	hasStatus := version.Subresources != nil && version.Subresources.Status != nil
	hasScale := version.Subresources != nil && version.Subresources.Scale != nil
	if resource == nil || !slices.Equal(resource.ShortNames, live.Spec.Names.ShortNames) ||
		(findResource("/status") != nil) != hasStatus || (findResource("/scale") != nil) != hasScale {
		return pendingError(path + " to list the resource and its subresources")
	}
	storage, err := manifest.FindVersion(live, "")
	if err != nil {
		return err
	}
	// Discovery has no hash for a storage version that is not served.
	expectedHash := discovery.StorageVersionHash(live.Spec.Group, storage.Name, live.Spec.Names.Kind)
	if storage.Served && resource.StorageVersionHash != expectedHash {
		return pendingError(path + " to show the storage version " + storage.Name)
	}
	return nil
}

// fetchDocument gets the JSON document at path. Concurrent callers share one request and its result.
func fetchDocument[T any](ctx context.Context, c *client, path string) (*T, error) {
	document, err, _ := c.documentRequests.Do(path, func() (any, error) {
		result := c.restClient.Get().AbsPath(path).SetHeader("Accept", runtime.ContentTypeJSON).Do(ctx)
		data, err := result.Raw()
		// For a version that it has not published yet, the OpenAPI handler responds 200 with no body.
		if apierrors.IsNotFound(err) || err == nil && len(data) == 0 {
			return nil, pendingError(path + " to appear")
		}
		if err != nil {
			return nil, addRBACHint(result.Error(), newDiscoveryRule())
		}
		decoded := new(T)
		if err := json.Unmarshal(data, decoded); err != nil {
			return nil, fmt.Errorf("decoding %s: %w", path, err)
		}
		return decoded, nil
	})
	if err != nil {
		return nil, err
	}
	return document.(*T), nil
}
