package parity

import (
	"fmt"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/internal/parity/specs"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func newSmallCRDs(count int) (defs []*apiextensionsv1.CustomResourceDefinition) {
	for i := range count {
		defs = append(
			defs,
			crd.Must(
				crd.For[specs.Small, crd.None](crd.GVK{Group: "example.com", Version: "v1", Kind: fmt.Sprint("Kind", i)}, crd.Options{}),
			),
		)
	}
	return defs
}

// timeOnNewServer returns the nanoseconds that an operation takes on an empty server.
func timeOnNewServer(b *testing.B, qps float32, operation func(*rest.Config)) float64 {
	b.Helper()
	server := assert.Must(testserver.Start())(b)
	server.Config.QPS = qps
	start := time.Now()
	operation(server.Config)
	elapsed := time.Since(start)
	assert.NoError(b, server.Stop())
	return float64(elapsed)
}

func BenchmarkInstall50BesideEnvtest(b *testing.B) {
	log.SetLogger(logr.Discard())
	for name, qps := range map[string]float32{"no-rate-limit": -1, "default-rate-limit": 0} {
		b.Run(name, func(b *testing.B) {
			var library, peer float64
			for b.Loop() {
				a, z := newSmallCRDs(50), newSmallCRDs(50)
				library += timeOnNewServer(b, qps, func(config *rest.Config) {
					assert.Must(install.Apply(b.Context(), config, install.Options{}, a...))(b)
				})
				peer += timeOnNewServer(b, qps, func(config *rest.Config) {
					assert.Must(envtest.InstallCRDs(config, envtest.CRDInstallOptions{CRDs: z}))(b)
				})
			}
			reportComparison(b, library/float64(b.N), peer/float64(b.N))
		})
	}
}
