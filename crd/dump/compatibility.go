package dump

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// maxListedDocumentationChanges is the most that -compat lists for one CRD. A reworded pod
// template has hundreds, which would hide the other changes.
const maxListedDocumentationChanges = 10

// checkCompatibility implements -compat. It prints the changes since the baseline, and returns
// an error unless each is Safe, a declared loss, or Breaking under -allow-breaking.
func (c *command) checkCompatibility() error {
	inputs, err := readCRDs(c.baselinePath, c.stderr)
	if err != nil {
		return err
	}
	baselineDefs := listCRDs(inputs)
	baseline := indexByName(baselineDefs)
	current := indexByName(c.defs)

	var errs []error
	var missingLosses []crd.Loss
	undeclaredCounts := map[crd.Severity]int{}
	for _, name := range slices.Sorted(maps.Keys(indexByName(slices.Concat(baselineDefs, c.defs)))) {
		result, err := compareCRDs(baseline[name], current[name], c.losses)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", name, err))
		}
		for _, change := range c.printChanges(name, result) {
			undeclaredCounts[change.Severity]++
		}
		for _, loss := range result.MissingLosses {
			loss.CRD = name // Without it, the entry would cover the same path in every CRD.
			missingLosses = append(missingLosses, loss)
		}
	}
	if count := undeclaredCounts[crd.Breaking]; count > 0 && !c.allowBreaking {
		errs = append(errs, fmt.Errorf("changes since %s that are Breaking: %d; if they are intended, pass -allow-breaking",
			c.baselinePath, count))
	}
	if count := undeclaredCounts[crd.Destructive]; count > 0 {
		errs = append(errs, fmt.Errorf("changes since %s that are Destructive: %d", c.baselinePath, count))
	}
	if len(missingLosses) > 0 {
		errs = append(errs, fmt.Errorf("if the Destructive changes are intended, add these entries to the losses that you pass to "+
			"Set.AllowLoss and install.Options.AllowLoss:\n\t%s", upgrade.FormatLosses(missingLosses)))
	}
	return errors.Join(errs...)
}

// compareCRDs takes nil for a CRD that was added or removed.
func compareCRDs(baseline, current *apiextensionsv1.CustomResourceDefinition, losses []crd.Loss) (upgrade.Compatibility, error) {
	if current == nil {
		// install.Apply never deletes a CRD, so no Loss declares that.
		return upgrade.Compatibility{Changes: crd.Compare(baseline, nil)}, nil
	}
	return upgrade.CheckCompatibility(baseline, current, losses)
}

// printChanges returns the listed changes that are not a declared loss.
func (c *command) printChanges(crdName string, result upgrade.Compatibility) (undeclared []crd.Change) {
	isDeclared := map[crd.Change]bool{}
	for _, change := range result.Declared {
		isDeclared[change] = true
	}
	changes := slices.DeleteFunc(slices.Clone(result.Changes), func(change crd.Change) bool {
		return change.Kind == crd.DocumentationChanged
	})
	if count := len(result.Changes) - len(changes); count > maxListedDocumentationChanges {
		fmt.Fprintf(c.stdout, "%s: %s: %d changes to descriptions and other documentation\n", crdName, crd.Safe, count)
	} else {
		changes = result.Changes
	}
	for _, change := range changes {
		if isDeclared[change] {
			fmt.Fprintf(c.stdout, "%s: %s (declared loss)\n", crdName, change)
			continue
		}
		fmt.Fprintf(c.stdout, "%s: %s\n", crdName, change)
		undeclared = append(undeclared, change)
	}
	return undeclared
}

func indexByName(defs []*apiextensionsv1.CustomResourceDefinition) map[string]*apiextensionsv1.CustomResourceDefinition {
	defsByName := make(map[string]*apiextensionsv1.CustomResourceDefinition, len(defs))
	for _, def := range defs {
		defsByName[def.Name] = def
	}
	return defsByName
}
