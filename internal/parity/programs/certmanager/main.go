// Command certmanager is a dump script for cert-manager. SOURCE names the directory of its
// module, and GATEWAY_SOURCE that of the Gateway API's.
package main

import (
	"os"

	acme "github.com/cert-manager/cert-manager/pkg/apis/acme/v1"
	v1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	meta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	gateway "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/dump"
	"github.com/crdreflect/crdreflect/schema"
)

func main() {
	source := os.DirFS(os.Getenv("SOURCE"))
	opts := crd.Options{Schema: schema.Options{Sources: []schema.Source{
		schema.Embedded[v1.Issuer](source), schema.Embedded[acme.Order](source), schema.Embedded[meta.ConditionStatus](source),
		schema.Embedded[gateway.Gateway](os.DirFS(os.Getenv("GATEWAY_SOURCE"))),
	}}}
	var set dump.Set
	set.Add(crd.ForObject[v1.Certificate](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.CertificateRequest](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.ClusterIssuer](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.Issuer](crd.GVK{}, opts))
	set.Main()
}
