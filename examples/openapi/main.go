// Command openapi converts CRD files to one OpenAPI document, without a cluster:
//
//	go run ./examples/openapi -from crds.yaml
//
// It prints OpenAPI v3. For v2, add -format openapi-v2.
package main

import (
	"io"
	"os"

	"github.com/crdreflect/crdreflect/crd/dump"
)

func main() {
	os.Exit(runCommand(os.Args[1:], os.Stdout, os.Stderr))
}

// runCommand runs a dump of an empty set, so that all CRDs come from -from. A -format
// in args overrides the default, because the last occurrence of a flag wins.
func runCommand(args []string, stdout, stderr io.Writer) int {
	var set dump.Set
	return set.Run(append([]string{"-format", "openapi-v3"}, args...), stdout, stderr)
}
