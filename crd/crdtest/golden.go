package crdtest

import (
	"bytes"
	"flag"
	"os"
	"strconv"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/manifest"
)

const updateEnvironmentVariable = "CRDTEST_UPDATE"

// Golden fails the test, with a diff, unless the YAML file holds the CRDs. Comments,
// line endings and formatting are ignored.
//
// With CRDTEST_UPDATE=1 in the environment it writes the file instead. It also does
// so if the test binary defines a flag -update and that flag is set. Writing keeps
// the comments at the top of the file, follows a symbolic link, and fails on a read-only file.
func Golden(t testing.TB, file string, defs ...*apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	if len(defs) == 0 {
		t.Fatal("crdtest.Golden: defs is empty")
	}
	var actual bytes.Buffer
	if err := crd.Write(&actual, defs...); err != nil {
		t.Fatal(err)
	}
	if isUpdateRequested() {
		write, err := manifest.PrepareFileWrite(file, actual.Bytes(), true)
		if err == nil {
			err = write.Commit()
		}
		if err != nil {
			t.Fatal(err)
		}
		return
	}
	const fix = "to write it, run the test with " + updateEnvironmentVariable + "=1"
	expected, err := os.ReadFile(file)
	if err != nil {
		t.Fatalf("%v; %s", err, fix)
	}
	if diff, err := manifest.DiffFiles(file, expected, actual.Bytes()); err != nil {
		t.Errorf("%v; %s", err, fix)
	} else if diff != "" {
		t.Errorf("%s is stale; %s\n%s", file, fix, diff)
	}
}

func isUpdateRequested() bool {
	if f := flag.Lookup("update"); f != nil && f.Value.String() == "true" {
		return true
	}
	enabled, _ := strconv.ParseBool(os.Getenv(updateEnvironmentVariable)) // An invalid value is false.
	return enabled
}
