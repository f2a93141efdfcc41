package kubeversion_test

import (
	"testing"

	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestGetCELEnvironment_HasFunctionFromItsRelease(t *testing.T) {
	for expression, firstRelease := range map[string]kubeversion.Version{
		"isIP('')":                    31,
		"format.uuid()":               32,
		"[1].all(index, value, true)": 33,
		"[[1]].all(list, {1: [list.last()]} != {})": 33,
		"[1].first()":                          33,
		"optional.unwrap([optional.of(true)])": 33,
		"isSemver('')":                         34,
		"[1].sort()":                           35,
	} {
		for version := kubeversion.Oldest; version <= kubeversion.GetLinked(); version++ {
			_, issues := version.GetCELEnvironment().NewExpressionsEnv().Compile(expression)
			isAvailable := issues.Err() == nil && version.FindMissingFunction(expression) == ""
			if isAvailable != (version >= firstRelease) {
				t.Errorf("%s in %s: expected it from %s, got %v", expression, version, firstRelease, issues.Err())
			}
			_, issues = version.GetCELEnvironment().StoredExpressionsEnv().Compile(expression)
			assert.NoError(t, issues.Err())
		}
	}
}
