package dump_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/dump"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestRun_PrintsAllErrorsAndWritesNothing(t *testing.T) {
	type invalidSpec struct {
		Size int `json:"size" jsonschema:"minimun=1"`
	}
	directory := t.TempDir()
	set := newSet(buildCRD[baseSpec]("Knob"))
	set.Add(crd.For[invalidSpec, crd.None](newGVK("Widget"), crd.Options{}))
	_, stderr := runCommand(t, set, exitFailure, "-out", directory, "-from", "missing.yaml")
	assert.Contains(t, stderr, `"minimun"`, "missing.yaml")
	assert.Equal(t, listFiles(t, directory), nil)
}

func TestRun_RejectsEmptySet(t *testing.T) {
	_, stderr := runCommand(t, newSet(), exitFailure)
	assert.Contains(t, stderr, "there is no CRD")
}

func TestRunSubcommand_RunsOnlyForItsName(t *testing.T) {
	const argsVariable = "DUMP_TEST_ARGS"
	if args, isChild := os.LookupEnv(argsVariable); isChild {
		os.Args = strings.Fields(args)
		dump.RunSubcommand("crds", func(set *dump.Set) {
			fmt.Println("derived")
			set.AddAll([]*apiextensionsv1.CustomResourceDefinition{buildCRD[baseSpec]("Widget")}, nil)
		})
		fmt.Println("operator started")
		os.Exit(3)
	}
	for args, expected := range map[string]struct {
		outputPrefix string
		exitCode     int
	}{
		"operator":                 {"operator started\n", 3},
		"operator -name crds":      {"operator started\n", 3},
		"operator crds":            {"derived\n---\napiVersion: ", exitSuccess},
		"bin/operator crds -h":     {"derived\nUsage: operator crds [flags]", exitSuccess},
		"operator crds -from none": {"derived\n", exitFailure},
	} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), argsVariable+"="+args)
		output, err := child.Output()
		if child.ProcessState.ExitCode() != expected.exitCode || !strings.HasPrefix(string(output), expected.outputPrefix) {
			t.Errorf("%s: expected %+v, got error %v and output %q", args, expected, err, output)
		}
	}
}
