// Command monitoring is a dump script for prometheus-operator. SOURCE names the directory
// of its API module.
package main

import (
	"os"

	v1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/dump"
	"github.com/crdreflect/crdreflect/schema"
)

func main() {
	opts := crd.Options{Schema: schema.Options{Sources: []schema.Source{schema.Embedded[v1.Prometheus](os.DirFS(os.Getenv("SOURCE")))}}}
	var set dump.Set
	set.Add(crd.ForObject[v1.Alertmanager](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.PodMonitor](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.Probe](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.Prometheus](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.PrometheusRule](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.ServiceMonitor](crd.GVK{}, opts))
	set.Add(crd.ForObject[v1.ThanosRuler](crd.GVK{}, opts))
	set.Main()
}
