package roundtrip

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/typegen"
)

var (
	typeCount    = flag.Uint64("types", 100, "number of generated types in TestGeneratedTypes_SurviveWriteBack")
	firstSeed    = flag.Uint64("first-seed", 0, "seed of the first generated type")
	featureNames = flag.String("features", "all", `comma-separated features of the generated types, or "all"`)
)

func selectFeatures() []typegen.Feature {
	if *featureNames == "all" {
		return typegen.AllFeatures
	}
	var features []typegen.Feature
	for name := range strings.SplitSeq(*featureNames, ",") {
		features = append(features, typegen.Feature(name))
	}
	return features
}

// oracleFailure is a generated type that breaks write-back, or whose derivation error has no working fix.
type oracleFailure struct {
	// category stays the same while a type is shrunk.
	category string
	message  string
}

// checkGeneratedKind returns nil if kind, with the fixes that its derivation asks for, survives write-back.
func checkGeneratedKind(kind *typegen.Kind, seed uint64) *oracleFailure {
	def, fixed, fixErr := kind.DeriveWithFixes(widgetGVK)
	if fixErr != nil {
		// Removing a field can make a kind invalid from the start, which is another failure.
		category := fmt.Sprint(fixErr.Reason, fixErr.Cause.Fix, fixErr.Kind.String() == kind.String())
		return &oracleFailure{category: category, message: fmt.Sprintf("%v\ngenerated as %s", fixErr, kind)}
	}
	report, err := Check(def, fixed.BuildType(), Options{Seed: seed, Samples: 50})
	switch {
	case len(report.Findings) > 0:
		return &oracleFailure{category: "finding", message: fmt.Sprintf("%v\nin %s", report.Findings[0], fixed)}
	case err != nil:
		return &oracleFailure{category: "error", message: fmt.Sprintf("%v\nin %s", err, fixed)}
	case len(report.UncoveredPaths) > 0:
		return &oracleFailure{category: "uncovered", message: fmt.Sprintf("no accepted object has %v\nin %s", report.UncoveredPaths, fixed)}
	}
	return nil
}

func TestGeneratedTypes_SurviveWriteBack(t *testing.T) {
	const maxFailures = 8
	failureCount := 0
	for seed := *firstSeed; seed < *firstSeed+*typeCount && failureCount < maxFailures; seed++ {
		kind := typegen.GenerateKind(seed, selectFeatures())
		smallest := checkGeneratedKind(kind, seed)
		if smallest == nil {
			continue
		}
		kind.Shrink(func(candidate *typegen.Kind) bool {
			found := checkGeneratedKind(candidate, seed)
			if found == nil || found.category != smallest.category {
				return false
			}
			smallest = found
			return true
		})
		t.Errorf("seed %d: %s", seed, smallest.message)
		failureCount++
	}
}
