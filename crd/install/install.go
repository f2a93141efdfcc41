// Package install puts CRDs on a cluster and moves their objects between storage versions. It
// writes no change that may lose data unless that is declared, in whichever order the replicas of
// any releases start, and beside Helm, Argo CD and Flux. docs/installing.md in the repository has the limits.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

const (
	// ReleaseAnnotation holds the release that installed a CRD.
	ReleaseAnnotation = "crdreflect.io/release"
	// RecordAnnotation holds, as JSON, a digest of the spec that the release installed, and the losses that it declared.
	RecordAnnotation = "crdreflect.io/install-record"
)

const (
	defaultFieldManager = upgrade.DefaultFieldManager
	defaultTimeout      = 2 * time.Minute
)

// Options adjust [Apply] and [PlanUpgrade].
type Options struct {
	// Release is the semantic version of the program, such as 1.4.0 or v1.4.0, or the output of
	// git describe. It is recorded on each CRD, and no lower release then changes that CRD.
	Release string
	// AllowLoss declares the Destructive changes that are intended. It needs a
	// Release, or else an old replica would restore what was removed.
	AllowLoss []Loss
	// Converters translate the managedFields that still name a version when Apply removes it, as
	// MigrateOptions.Converter does. Without one, those managers stop owning renamed fields.
	Converters []*conversion.Converter
	// Scheme, if it has the kind, decides exactly whether Go can still decode a stored
	// object. Otherwise that is inferred from the schema, and a number that may overflow the
	// Go type counts as undecodable.
	Scheme *runtime.Scheme
	// FieldManager names the writer in server-side apply. It is crdreflect unless set.
	FieldManager string
	// DryRun runs every check, including the server's, and changes and awaits nothing.
	DryRun bool
	// Timeout bounds the whole call. It is two minutes unless set.
	Timeout time.Duration
}

// Loss declares an intended Destructive change, until a release that declares it has written the CRD:
//
//	{Path: "spec.zone"}               that field and all inside it; Version and CRD restrict the entry
//	{Version: "v1alpha1"}             removing that version, toggling its status subresource, or moving storage from it
//	{Webhook: true}                   removing the conversion webhook
//	{UnknownFields: true}             turning off spec.preserveUnknownFields
//	{Path: "spec.zone", Revision: 1}  a second loss at the same location
type Loss = crd.Loss

// Action says what [Apply] did with a CRD.
type Action string

// The actions.
const (
	Created    Action = "created"
	Configured Action = "configured"
	// Unchanged means that the cluster had the same CRD. Its annotations may have been updated.
	Unchanged Action = "unchanged"
	// Kept means that the cluster has a newer CRD, which stays.
	Kept Action = "kept"
)

// Result is the outcome for one CRD.
type Result struct {
	Name string
	// Action is empty if Apply failed before it wrote or accepted the CRD.
	Action Action
	// Changes lead from the live CRD to the desired one. They were applied if
	// Action is Configured, and were not if it is Kept or empty.
	Changes []crd.Change
	// Live is the CRD as the cluster last showed it, or nil.
	Live *apiextensionsv1.CustomResourceDefinition
	// Warnings has the API server's warnings, and each check or optional write that was skipped.
	Warnings []string
	// InvalidObjects has stored objects that the desired schema rejects: the first 100 that
	// Go can decode, and the first 100 that it cannot.
	InvalidObjects []InvalidObject
	// InvalidObjectCount counts all of them, an object once for each version in which it is invalid.
	InvalidObjectCount int
}

// InvalidObject is a stored object that the desired schema rejects.
type InvalidObject struct {
	types.NamespacedName
	// Version is the API version in which the object was checked.
	Version string
	// Errors are the validation errors.
	Errors field.ErrorList
	// DecodeErr is set if Go could not decode the object, which stops the install.
	DecodeErr error
}

// Apply makes the cluster serve the CRDs. For each, the first matching row decides:
//
//	the live CRD                                                  action
//	does not exist                                                Created
//	equals the desired one                                        Unchanged, which needs only read access
//	has a higher release, or has one while Release is empty       Kept, if it serves the desired versions
//	loses data, and AllowLoss declares all of it                  Configured
//	has no release, lacks nothing, and stores or accepts more     Kept, if it serves the desired versions
//	loses no data                                                 Configured
//	anything else                                                 an error
//
// A release annotation counts only while the CRD has the spec that it was written with. A Loss does
// not remove what another writer may have added below its path: such a CRD is Kept.
//
// Before it writes any CRD, Apply plans all of them, dry-runs each new spec on the server, and
// validates the stored objects against a narrower schema. Each write has a precondition, and is
// planned again on a conflict. Other writers' labels, annotations and caBundle are preserved, and
// so is a conversion webhook if the desired CRD sets no conversion. A CRD that Helm, Argo CD or
// Flux manages gets that tool's do-not-delete annotation.
//
// Apply returns once the server has accepted the names and publishes the live schema, because
// an earlier write may be pruned by the old one. It retries transient errors until Options.Timeout, and
// logs through the context's logr logger. It returns one result for each of defs, in
// that order, also with an error.
func Apply(ctx context.Context, cfg *rest.Config, opts Options, defs ...*apiextensionsv1.CustomResourceDefinition) ([]Result, error) {
	planner, err := opts.newPlanner()
	if err := errors.Join(err, upgrade.CheckDesiredCRDs(defs)); err != nil {
		return newEmptyResults(defs), err
	}
	timeout := cmp.Or(opts.Timeout, defaultTimeout)
	client, err := newClientWithTimeout(cfg, timeout)
	if err != nil {
		return newEmptyResults(defs), err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	installer := &installer{
		client:       client,
		planner:      planner,
		release:      opts.Release,
		converters:   opts.Converters,
		scheme:       opts.Scheme,
		fieldManager: cmp.Or(opts.FieldManager, defaultFieldManager),
		dryRun:       opts.DryRun,
	}
	return installer.installCRDs(ctx, defs)
}

// newPlanner validates the options.
func (o *Options) newPlanner() (*upgrade.Planner, error) {
	if o.Timeout < 0 {
		return nil, fmt.Errorf("install.Options.Timeout must not be negative, got %v", o.Timeout)
	}
	planner, err := upgrade.NewPlanner(upgrade.Options{Release: o.Release, AllowLoss: o.AllowLoss, FieldManager: o.FieldManager})
	if err != nil {
		return nil, fmt.Errorf("install.Options: %w", err)
	}
	return planner, nil
}

// newEmptyResults returns the results of a call that fails before it plans.
func newEmptyResults(defs []*apiextensionsv1.CustomResourceDefinition) []Result {
	results := make([]Result, len(defs))
	for i, def := range defs {
		if def != nil {
			results[i].Name = def.Name
		}
	}
	return results
}
