package upgrade

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

// This file plans from manifests, in place of a cluster.

// AnnotateCRD returns a shallow copy of def with exactly the annotations that install.Apply
// writes for opts, on a fresh install and on an upgrade alike.
func AnnotateCRD(def *apiextensionsv1.CustomResourceDefinition, opts Options) (*apiextensionsv1.CustomResourceDefinition, error) {
	planner, err := NewPlanner(opts)
	if err != nil {
		return nil, err
	}
	if err := manifest.CheckNesting(def); err != nil {
		return nil, err
	}
	plan, err := planner.PlanCRD(nil, def)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", def.Name, err)
	}
	return plan.BuildApplyConfiguration(planner.fieldManager), nil
}

// SimulateInstall returns baseline as a cluster would have it after an earlier release of the
// program installed it. It returns a CRD that was read from a cluster as it is.
func (p *Planner) SimulateInstall(baseline *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	if baseline == nil || baseline.UID != "" {
		return baseline
	}
	installed := new(*baseline)
	installed.Status.StoredVersions = listStoredVersions(baseline)
	if _, hasRelease := baseline.Annotations[ReleaseAnnotation]; !hasRelease && p.release != nil {
		const lowestRelease = "0.0.0-0"
		installed.Annotations = copyWithAnnotations(baseline, map[string]string{ReleaseAnnotation: lowestRelease}).Annotations
	}
	return installed
}

// listStoredVersions assumes, for a manifest, that every object has been migrated to the storage version.
func listStoredVersions(baseline *apiextensionsv1.CustomResourceDefinition) []string {
	if len(baseline.Status.StoredVersions) > 0 {
		return baseline.Status.StoredVersions
	}
	return manifest.CopyWithDefaults(baseline).Status.StoredVersions
}

// Compatibility is the comparison of a CRD with the manifest of an earlier release.
type Compatibility struct {
	// Changes has every change, apart from those to InstallAnnotations.
	Changes []crd.Change
	// Declared and Undeclared have the Destructive changes, by whether an unspent loss covers them.
	Declared, Undeclared []crd.Change
	// MissingLosses would cover Undeclared, apart from changes to immutable fields such as the scope.
	MissingLosses []crd.Loss
}

// CheckCompatibility compares desired with baseline, which is nil for a new CRD. A loss is spent if
// AnnotateCRD recorded it in baseline; with no record, it covers only its exact path. If the storage
// version of baseline is removed, which no loss allows, it returns the comparison and an error.
func CheckCompatibility(baseline, desired *apiextensionsv1.CustomResourceDefinition, losses []crd.Loss) (Compatibility, error) {
	if err := validateLosses(losses); err != nil {
		return Compatibility{}, err
	}
	if baseline == nil {
		return Compatibility{Changes: crd.Compare(nil, desired)}, nil
	}
	recorded, err := readRecord(baseline)
	if err != nil {
		return Compatibility{}, err
	}
	// A baseline is an earlier release, even if it has no release annotation.
	recorded.isMissing = recorded.Format == 0
	installed, target := replaceInstallAnnotations(baseline, nil), replaceInstallAnnotations(desired, nil)
	installed.Status.StoredVersions = listStoredVersions(baseline)
	result := Compatibility{Changes: crd.Compare(installed, target)}
	result.Declared, result.Undeclared = recorded.partitionLosses(result.Changes, listLossesForCRD(losses, desired.Name))
	result.MissingLosses = recorded.listMissingLosses(result.Undeclared)
	return result, checkStoredVersions(installed, target)
}
