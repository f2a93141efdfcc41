package main

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/crdreflect/crdreflect/crd/object"
	"github.com/crdreflect/crdreflect/examples/operator/api"
)

const (
	readyCondition = "Ready"
	fleetLabel     = "example.com/fleet-uid"
)

// reconciler gives each Fleet its Workers.
type reconciler struct{ client.Client }

func (r reconciler) Reconcile(ctx context.Context, fleet *api.Fleet) (reconcile.Result, error) {
	if !fleet.DeletionTimestamp.IsZero() {
		return reconcile.Result{}, nil
	}
	if err := r.scaleWorkers(ctx, fleet); err != nil {
		return reconcile.Result{}, err
	}
	fleet.Status.Replicas = *fleet.Spec.Replicas
	meta.SetStatusCondition(&fleet.Status.Conditions, metav1.Condition{
		Type: readyCondition, Status: metav1.ConditionTrue, Reason: "Scaled", ObservedGeneration: fleet.Generation,
	})
	return reconcile.Result{}, r.applyStatus(ctx, fleet)
}

// applyStatus writes the fields that this controller owns. Conditions of other types may have other owners.
func (r reconciler) applyStatus(ctx context.Context, fleet *api.Fleet) error {
	ready := meta.FindStatusCondition(fleet.Status.Conditions, readyCondition)
	status, err := object.NewApplyConfiguration(r.Scheme(), fleet, &fleet.Status.Replicas, ready)
	if err != nil {
		return err
	}
	return r.Status().Apply(ctx, status, client.FieldOwner("fleet-controller"), client.ForceOwnership)
}

func (r reconciler) scaleWorkers(ctx context.Context, fleet *api.Fleet) error {
	labels := map[string]string{fleetLabel: string(fleet.UID)}
	desiredNames := map[string]bool{}
	for i := range *fleet.Spec.Replicas {
		worker := &api.Worker{Namespace: fleet.Namespace, Name: fmt.Sprintf("%s-%d", fleet.Name, i)}
		desiredNames[worker.Name] = true
		_, err := controllerutil.CreateOrPatch(ctx, r, worker, func() error {
			worker.Labels = labels
			worker.Spec = api.WorkerSpec{Image: fleet.Spec.Image, Storage: fleet.Spec.Storage, HealthCheck: fleet.Spec.HealthCheck}
			return controllerutil.SetControllerReference(fleet, worker, r.Scheme())
		})
		// The cache may lag behind a create. Its event brings the fleet back here.
		if client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	var workers api.WorkerList
	if err := r.List(ctx, &workers, client.InNamespace(fleet.Namespace), client.MatchingLabels(labels)); err != nil {
		return err
	}
	for _, worker := range workers.Items {
		if desiredNames[worker.Name] {
			continue
		}
		if err := r.Delete(ctx, &worker); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
