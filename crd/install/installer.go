package install

import (
	"context"
	"fmt"
	"path"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/conversion"
	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// maxConcurrentCRDs bounds the CRDs in progress, most of which only wait.
const maxConcurrentCRDs = 64

// installer runs the steps of one call of Apply: plan and check, write, and wait. It is immutable.
type installer struct {
	*client
	planner      *upgrade.Planner
	release      string
	converters   []*conversion.Converter
	scheme       *runtime.Scheme
	fieldManager string
	dryRun       bool
}

// checkedPlan is a plan with the outcome of its checks.
type checkedPlan struct {
	upgrade.Plan
	objects objectReport
	// isChecked means that every check passed.
	isChecked bool
}

func (p *checkedPlan) newResult() Result {
	return Result{
		Name:               p.Desired.Name,
		Changes:            p.Changes,
		Live:               p.Live,
		InvalidObjects:     p.objects.objects,
		InvalidObjectCount: p.objects.decodableCount + p.objects.undecodableCount,
	}
}

func (in *installer) installCRDs(ctx context.Context, defs []*apiextensionsv1.CustomResourceDefinition) ([]Result, error) {
	plans := make([]checkedPlan, len(defs))
	warnings := make([]warningList, len(defs))
	indexes := make([]int, len(defs))
	for i, def := range defs {
		plans[i].Desired, indexes[i] = def, i
	}
	runForEachCRD := func(step func(ctx context.Context, index int) (Result, error)) ([]Result, error) {
		return parallel.MapWithLimit(maxConcurrentCRDs, indexes, func(i int) (Result, error) {
			logger := logr.FromContextOrDiscard(ctx).WithValues("crd", defs[i].Name)
			result, err := step(withWarningList(logr.NewContext(ctx, logger), &warnings[i]), i)
			result.Warnings = warnings[i].listMessages()
			return result, prefixError(defs[i].Name, err)
		})
	}

	results, err := runForEachCRD(func(ctx context.Context, i int) (Result, error) {
		err := retryTransient(ctx, unlimitedAttempts, func() (err error) {
			plans[i], err = in.planAndCheckCRD(ctx, plans[i])
			return err
		})
		return plans[i].newResult(), err
	})
	if err != nil {
		return results, err
	}
	return runForEachCRD(func(ctx context.Context, i int) (Result, error) {
		result, err := in.executePlan(ctx, plans[i])
		if err == nil {
			in.logResult(ctx, &result)
		}
		return result, err
	})
}

// planAndCheckCRD reads the live CRD, plans, and runs every check that precedes a write. It writes
// nothing. If the spec is that which previous was checked against, the checks are not repeated.
func (in *installer) planAndCheckCRD(ctx context.Context, previous checkedPlan) (checkedPlan, error) {
	live, err := in.readLiveCRD(ctx, previous.Desired.Name)
	if err != nil {
		return previous, err
	}
	var next checkedPlan
	next.Plan, err = in.planner.PlanCRD(live, previous.Desired)
	if err != nil {
		return next, err
	}
	if previous.isChecked && previous.Action == next.Action && hasSameGeneration(previous.Live, live) {
		next.objects, next.isChecked = previous.objects, true
		return next, nil
	}
	if err := validatePlan(&next.Plan); err != nil {
		return next, err
	}
	// The other writes are optional, so a dry run of them could not change the outcome.
	if next.WritesSpec() || in.dryRun {
		dryRunInstaller := *in
		dryRunInstaller.dryRun = true
		if _, _, err := dryRunInstaller.writeCRD(ctx, &next.Plan); err != nil {
			return next, err
		}
	}
	next.objects, err = in.checkStoredObjects(ctx, &next.Plan)
	next.isChecked = err == nil
	return next, err
}

// executePlan writes and waits. After a transient error or a concurrent change, it plans again.
func (in *installer) executePlan(ctx context.Context, plan checkedPlan) (Result, error) {
	result := plan.newResult()
	if in.dryRun {
		result.Action = Action(plan.Action)
		in.warnIfKeptByComparison(ctx, &plan.Plan)
		return result, nil
	}
	// A write whose response is lost makes the next plan Unchanged, so the result comes from
	// sentPlan: the last plan that changed the spec, or may have.
	var sentPlan *checkedPlan
	var sentState writeState
	isPlanStale := false

	err := retryTransient(ctx, unlimitedAttempts, func() (err error) {
		if isPlanStale {
			plan, err = in.planAndCheckCRD(ctx, plan)
			if err != nil {
				result = plan.newResult()
				return err
			}
		}
		isPlanStale = true

		live, state, err := in.writeCRD(ctx, &plan.Plan)
		if state != specNotWritten && sentState != specPartlyWritten {
			sentPlan, sentState = new(plan), state
		}
		if err != nil {
			return err
		}
		reportedPlan, openAPIGrace := &plan, openAPIGraceAfterRead
		if sentPlan != nil && plan.Action != upgrade.Kept {
			reportedPlan, openAPIGrace = sentPlan, openAPIGraceAfterWrite
		}
		result = reportedPlan.newResult()
		result.Action = Action(reportedPlan.Action)
		result.Live, err = in.waitUntilServed(ctx, live, openAPIGrace)
		return err
	})
	if err == nil && result.Action == Configured {
		waitForObjectHandler(ctx)
	}
	in.warnIfKeptByComparison(ctx, &plan.Plan)
	return result, err
}

func (in *installer) warnIfKeptByComparison(ctx context.Context, plan *upgrade.Plan) {
	if plan.IsKeptByComparison {
		addWarning(ctx, "%s", describeKeptByComparison(in.release))
	}
}

func (in *installer) logResult(ctx context.Context, result *Result) {
	logger := logr.FromContextOrDiscard(ctx)
	logger.Info("CRD "+string(result.Action), "dryRun", in.dryRun)
	for _, change := range result.Changes {
		switch {
		case result.Action == Kept:
			logger.Info("Change not applied, since the cluster's CRD is newer", "change", change.String())
		case change.Severity != crd.Safe:
			logger.Info("Change applied", "change", change.String())
		}
	}
	for _, object := range result.InvalidObjects[:min(len(result.InvalidObjects), maxObjectsInMessage)] {
		logger.Info("Stored object violates the desired schema", "object", path.Join(object.Namespace, object.Name),
			"version", object.Version, "errors", object.Errors.ToAggregate().Error(), "invalidObjectCount", result.InvalidObjectCount)
	}
}

func prefixError(crdName string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", crdName, err)
}
