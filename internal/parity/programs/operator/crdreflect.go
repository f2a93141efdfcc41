package main

import (
	"context"
	"flag"

	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd/dump"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/parity/programs/operator/crds"
)

var crdCount = flag.Int("crds", 1, "the `number` of CRDs to install")

func init() {
	runSubcommand = func() {
		dump.RunSubcommand("crds", func(set *dump.Set) { set.AddAll(crds.BuildCRDs(1)) })
	}
	installCRDs = func(restConfig *rest.Config) error {
		defs, err := crds.BuildCRDs(*crdCount)
		if err != nil {
			return err
		}
		_, err = install.Apply(context.Background(), restConfig, install.Options{Release: "1.0.0"}, defs...)
		return err
	}
}
