//go:build cluster

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

const sharedMeterName = "shared"

// applyLock keeps the other writers from starving an apply on a slow machine. The API server starts
// an apply over, with its dozen webhook calls, whenever the object changes.
var applyLock sync.RWMutex

// writer keeps changing one field that no other writer touches, and checks before each write that its last value is still there.
type writer struct {
	version string
	// path is a field of spec or status. The status is written through its subresource.
	path    string
	isApply bool

	resource dynamic.ResourceInterface
	// possibleValues has the last acknowledged value, and those of later writes with an unknown outcome.
	possibleValues []any
	attemptCount   int
	writeCount     atomic.Int32
}

func (w *writer) getManager() string {
	return w.version + "-" + w.path
}

func (w *writer) generateValue() any {
	w.attemptCount++
	if w.path == "status.cores" {
		return float64(w.attemptCount) + 0.12345 // Millicores cannot hold this.
	}
	return fmt.Sprint(w.path, "-", w.attemptCount)
}

// readObject fails the test if the writer's field has lost its value.
func (w *writer) readObject(ctx context.Context, t *testing.T) (*unstructured.Unstructured, error) {
	t.Helper()
	object, err := w.resource.Get(ctx, sharedMeterName, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	actual, _, err := unstructured.NestedFieldNoCopy(object.Object, strings.Split(w.path, ".")...)
	if !slices.Contains(w.possibleValues, actual) {
		t.Errorf("%s in %s is %v, expected one of %v; the object is %v", w.path, w.version, actual, w.possibleValues, object)
		w.possibleValues = []any{actual}
	}
	return object, err
}

func (w *writer) writeValue(ctx context.Context, t *testing.T) error {
	t.Helper()
	lock := applyLock.RLocker()
	if w.isApply {
		lock = &applyLock
	}
	lock.Lock()
	defer lock.Unlock()
	for {
		// A conflict of an apply is about ownership, and no other writer has this field.
		if err := w.attemptWrite(ctx, t); w.isApply || !apierrors.IsConflict(err) {
			return err
		}
	}
}

func (w *writer) attemptWrite(ctx context.Context, t *testing.T) error {
	t.Helper()
	object, err := w.readObject(ctx, t)
	if err != nil {
		return err
	}
	if w.isApply {
		object = newMeterStub(w.version)
	}
	value := w.generateValue()
	if err := unstructured.SetNestedField(object.Object, value, strings.Split(w.path, ".")...); err != nil {
		return err
	}
	var subresources []string
	if strings.HasPrefix(w.path, "status.") {
		subresources = []string{"status"}
	}
	if w.isApply {
		_, err = w.resource.Apply(ctx, sharedMeterName, object, metav1.ApplyOptions{FieldManager: w.getManager()}, subresources...)
	} else {
		_, err = w.resource.Update(ctx, object, metav1.UpdateOptions{FieldManager: w.getManager()}, subresources...)
	}
	switch {
	case err == nil:
		w.possibleValues = []any{value}
		w.writeCount.Add(1)
	case !apierrors.IsConflict(err):
		w.possibleValues = append(w.possibleValues, value)
	}
	return err
}

func newMeterStub(version string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{}}
	object.SetGroupVersionKind(newGVK(version))
	object.SetName(sharedMeterName)
	return object
}

// writerGroup is the clients of one version.
type writerGroup struct {
	writers []*writer
	// stop returns when no write is in flight. It may be called more than once.
	stop func()
}

// startWriters reports a failed request unless isOutageExpected was set when it began or ended.
func startWriters(t *testing.T, isOutageExpected *atomic.Bool, writers ...*writer) *writerGroup {
	t.Helper()
	var running sync.WaitGroup
	stopped := make(chan struct{})
	for _, w := range writers {
		w.resource = testcluster.GetShared(t).NewObjectClient(buildV1CRD(), w.version)
		w.possibleValues = []any{nil}
		running.Go(func() {
			wait.JitterUntil(func() {
				mayFail := isOutageExpected.Load()
				err := w.writeValue(context.Background(), t)
				switch {
				case err == nil:
				case mayFail || isOutageExpected.Load():
					t.Logf("during the expected outage, writing %s in %s: %v", w.path, w.version, err)
				default:
					t.Errorf("writing %s in %s: %v", w.path, w.version, err)
				}
			}, 100*time.Millisecond, 3, true, stopped)
		})
	}
	group := &writerGroup{writers: writers, stop: sync.OnceFunc(func() {
		close(stopped)
		running.Wait()
	})}
	t.Cleanup(group.stop)
	return group
}

// waitForWrites returns once each writer has had three more writes acknowledged.
func (g *writerGroup) waitForWrites(t *testing.T) {
	t.Helper()
	for _, w := range g.writers {
		expected := w.writeCount.Load() + 3
		waitUntil(t, "writes of "+w.getManager(), func() bool { return w.writeCount.Load() >= expected })
	}
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 3*time.Minute, true, func(context.Context) (bool, error) {
		return condition() || t.Failed(), nil
	})
	if err != nil || t.Failed() {
		t.Fatalf("waiting for %s: %v", description, err)
	}
}
