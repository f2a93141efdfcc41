// Command hack is the operator's dump script as a program of its own.
package main

import (
	"github.com/crdreflect/crdreflect/crd/dump"
	"github.com/crdreflect/crdreflect/internal/parity/programs/operator/crds"
)

func main() {
	var set dump.Set
	set.AddAll(crds.BuildCRDs(1))
	set.Main()
}
