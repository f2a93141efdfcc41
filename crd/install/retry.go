package install

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	unlimitedAttempts = 0
	// propagationDelay is the time that Kubernetes itself allows for all API servers to see a changed CRD.
	propagationDelay = 5 * time.Second
)

// pendingError names a condition that is not true yet, and completes "waiting for". It is transient.
type pendingError string

func (e pendingError) Error() string { return string(e) }

// timeoutError reports that the context ended during a retry loop.
type timeoutError struct {
	contextErr error
	lastErr    error
}

func (e *timeoutError) Error() string {
	if _, isPending := errors.AsType[pendingError](e.lastErr); isPending {
		return fmt.Sprintf("%v while waiting for %v", e.contextErr, e.lastErr)
	}
	return fmt.Sprintf("%v while waiting for the API server to respond; the last error was: %v", e.contextErr, e.lastErr)
}

func (e *timeoutError) Unwrap() []error { return []error{e.contextErr, e.lastErr} }

// retryTransient calls attempt until it succeeds, returns a permanent error, or has run maxAttempts times.
func retryTransient(ctx context.Context, maxAttempts int, attempt func() error) error {
	return retryAfterError(ctx, pendingError("the API server to respond"), maxAttempts, attempt)
}

// retryAfterError is retryTransient for an operation that has already failed with lastErr.
func retryAfterError(ctx context.Context, lastErr error, maxAttempts int, attempt func() error) error {
	getDelay := wait.Backoff{Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 0.3, Cap: time.Second, Steps: 100}.DelayFunc()
	for attemptCount := 1; ; attemptCount++ {
		err := attempt()
		_, isNestedTimeout := errors.AsType[*timeoutError](err)
		switch {
		case err == nil || isNestedTimeout:
			return err
		case ctx.Err() != nil:
			return &timeoutError{contextErr: ctx.Err(), lastErr: lastErr}
		case !isTransient(err) || attemptCount == maxAttempts:
			return err
		}
		lastErr = err
		logr.FromContextOrDiscard(ctx).V(1).Info("Retrying", "reason", err.Error())
		select {
		case <-time.After(getDelay()):
		case <-ctx.Done():
			return &timeoutError{contextErr: ctx.Err(), lastErr: lastErr}
		}
	}
}

// listServedVersion calls list again after a 404, for up to propagationDelay. The API server's handler
// of objects can lag behind its discovery documents, and then does not know a new version yet.
func listServedVersion[List any](
	ctx context.Context, list func(context.Context, metav1.ListOptions) (List, error), options metav1.ListOptions,
) (List, error) {
	deadline := time.Now().Add(propagationDelay)
	for {
		page, err := list(ctx, options)
		if !apierrors.IsNotFound(err) || time.Now().After(deadline) {
			return page, err
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return page, err
		}
	}
}
