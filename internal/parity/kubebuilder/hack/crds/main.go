// Command crds is the dump script that docs/migrating.md shows.
package main

import (
	"errors"
	"log"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/dump"
	v2 "github.com/crdreflect/crdreflect/internal/parity/kubebuilder/api/types"
	v1 "github.com/crdreflect/crdreflect/internal/parity/kubebuilder/api/v1"
	"github.com/crdreflect/crdreflect/schema"
)

func main() {
	opts := crd.Options{Schema: schema.Options{
		Sources:           []schema.Source{schema.GoPackages()},
		LikeControllerGen: true,
	}}
	v1CRD, v1Err := crd.ForObject[v1.CronJob](crd.GVK{}, opts)
	v2CRD, v2Err := crd.ForObject[v2.CronJob](crd.GVK{}, opts)
	if err := errors.Join(v1Err, v2Err); err != nil {
		log.Fatal(err)
	}
	var set dump.Set
	set.Add(crd.Merge(crd.MergeOptions{LikeControllerGen: true}, v1CRD, v2CRD))
	set.Main()
}
