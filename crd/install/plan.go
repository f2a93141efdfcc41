package install

import (
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/webhook"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/parallel"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// PlanUpgrade returns the results and the error that [Apply] would return for desired on a cluster
// that has the CRDs in live. It needs no cluster, so a unit test can show that a release installs
// over an earlier one. It cannot run the server's dry run, or check stored objects.
//
// A CRD in live may come from a cluster or from a manifest. A manifest, which has no UID, stands
// for a cluster on which an earlier release installed it, and migrated every object to its storage
// version. Write it with the dump flag -release, so that it records the losses that are spent.
func PlanUpgrade(
	opts Options, live []*apiextensionsv1.CustomResourceDefinition, desired ...*apiextensionsv1.CustomResourceDefinition,
) ([]Result, error) {
	planner, err := opts.newPlanner()
	if liveErr := manifest.CheckCRDs(live); liveErr != nil {
		err = errors.Join(err, fmt.Errorf("install.PlanUpgrade: live: %w", liveErr))
	}
	if err := errors.Join(err, upgrade.CheckDesiredCRDs(desired)); err != nil {
		return newEmptyResults(desired), err
	}
	liveByName := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, def := range live {
		liveByName[def.Name] = def
	}
	return parallel.Map(desired, func(def *apiextensionsv1.CustomResourceDefinition) (Result, error) {
		result := Result{Name: def.Name, Live: liveByName[def.Name]}
		plan, err := planner.PlanCRD(planner.SimulateInstall(result.Live), def)
		result.Changes = plan.Changes
		if err == nil {
			err = validatePlan(&plan)
		}
		if err != nil {
			return result, prefixError(def.Name, err)
		}
		result.Action = Action(plan.Action)
		if plan.IsKeptByComparison {
			result.Warnings = []string{describeKeptByComparison(opts.Release)}
		}
		return result, nil
	})
}

func describeKeptByComparison(release string) string {
	fix := "set install.Options.Release"
	if release != "" {
		fix = fmt.Sprintf("set its annotation %s to a release below %s", ReleaseAnnotation, release)
	}
	return "the live CRD is kept, because it has no trusted release, and it stores or accepts more than the desired one; " +
		"if it is the older one, " + fix
}

// validatePlan finds, with no request, what the server would reject, or would accept and never serve.
func validatePlan(plan *upgrade.Plan) error {
	if !plan.WritesSpec() {
		return nil
	}
	if err := errors.Join(checkCABundle(plan.Desired), crd.Validate(plan.Desired)); err != nil {
		return err
	}
	tree, err := manifest.NewTree(plan.Desired)
	if err != nil {
		return err
	}
	if err := checkRequestSize(tree.MeasureJSONSize()); err != nil {
		return err
	}
	return checkSizeWithLiveAnnotations(plan)
}

// checkSizeWithLiveAnnotations finds a CRD that only the annotations of other managers make too
// large for etcd, which a dry run does not involve.
func checkSizeWithLiveAnnotations(plan *upgrade.Plan) error {
	if plan.Target == nil {
		return nil
	}
	totalSize, largestKey := 0, ""
	for key, value := range plan.Target.Annotations {
		totalSize += len(key) + len(value)
		if len(value) >= len(plan.Target.Annotations[largestKey]) {
			largestKey = key
		}
	}
	// crd.Validate leaves a larger margin for metadata, and validating twice is slow.
	const negligibleSize = 4 << 10
	if totalSize < negligibleSize {
		return nil
	}
	annotated := manifest.CopyWithoutServerFields(plan.Desired)
	annotated.Annotations = plan.Target.Annotations
	if err := crd.Validate(annotated); err != nil {
		return fmt.Errorf("the CRD is too large with the %d KiB of annotations on the live one; remove its annotation %s: %w",
			totalSize>>10, largestKey, err)
	}
	return nil
}

// checkCABundle finds a caBundle with which the API server stores a CRD, and never establishes it.
func checkCABundle(def *apiextensionsv1.CustomResourceDefinition) error {
	config := upgrade.GetWebhookClientConfig(def)
	if config == nil || len(config.CABundle) == 0 {
		return nil
	}
	path := field.NewPath("spec", "conversion", "webhook", "clientConfig", "caBundle")
	if errs := webhook.ValidateCABundle(path, config.CABundle); len(errs) > 0 {
		return fmt.Errorf("InvalidCABundle: %s: %s; set it to PEM certificates, or remove it", path, errs[0].Detail)
	}
	return nil
}
