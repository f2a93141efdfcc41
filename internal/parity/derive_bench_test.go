//go:build linux

package parity

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	acmev1 "github.com/cert-manager/cert-manager/pkg/apis/acme/v1"
	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	certmanagermeta "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	"github.com/invopop/jsonschema"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clustererrors "sigs.k8s.io/cluster-api/api/deprecated/errors" //nolint:staticcheck // The kinds reach it.
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/parity/specs"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

func buildProgram(b *testing.B, pkg string) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "program")
	runCommand(b, "go", "build", "-ldflags=-s -w", "-o", program, pkg)
	return program
}

func findMedian(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func BenchmarkSchemaBesideInvopop(b *testing.B) {
	firstCall := buildProgram(b, "./programs/firstcall")
	for _, spec := range []struct {
		name string
		reflect.Type
	}{{"small", reflect.TypeFor[specs.Small]()}, {"pod", reflect.TypeFor[specs.WithPod]()}} {
		b.Run(spec.name, func(b *testing.B) {
			finished := assert.Must(schema.ForType(spec.Type, schema.Options{}))(b)
			costs := measureInTurns(b,
				func() { _, _ = schema.ForType(spec.Type, schema.Options{}) },
				func() { (&jsonschema.Reflector{DoNotReference: true}).ReflectFromType(spec.Type) },
				func() { finished.DeepCopy() })
			reportComparison(b, costs[0].nanoseconds, costs[1].nanoseconds)
			b.ReportMetric(costs[2].nanoseconds, "copy-ns/op")
		})
		b.Run(spec.name+"-first-call", func(b *testing.B) {
			times := map[string][]float64{}
			for b.Loop() {
				for _, tool := range []string{"crdreflect", "invopop"} {
					times[tool] = append(
						times[tool],
						assert.Must(strconv.ParseFloat(string(runCommand(b, firstCall, tool, spec.name)), 64))(b),
					)
				}
			}
			reportComparison(b, findMedian(times["crdreflect"]), findMedian(times["invopop"]))
		})
	}
}

func findModuleDirectory(b *testing.B, module string) string {
	b.Helper()
	return strings.TrimSpace(string(runCommand(b, "go", "list", "-m", "-f", "{{.Dir}}", module)))
}

// process is a program that writes CRDs into the directory that ends its last argument.
type process struct {
	args       []string
	times, mib []float64
}

func (p *process) runCommand(b *testing.B, expectedFileCount int) {
	b.Helper()
	dir, peak := b.TempDir(), filepath.Join(b.TempDir(), "peak")
	// A child of this process would inherit its peak memory.
	command := exec.CommandContext(b.Context(), "/usr/bin/time", append([]string{"-f", "%M", "-o", peak}, p.args...)...)
	command.Args[len(command.Args)-1] += dir
	start := time.Now()
	if out, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%s", p.args, err, out)
	}
	p.times = append(p.times, float64(time.Since(start)))
	p.mib = append(p.mib, assert.Must(strconv.ParseFloat(strings.TrimSpace(string(assert.Must(os.ReadFile(peak))(b))), 64))(b)/1024)
	assert.Equal(b, len(assert.Must(os.ReadDir(dir))(b)), expectedFileCount)
}

func newControllerGenProcess(b *testing.B, a api) *process {
	b.Helper()
	return &process{args: []string{findControllerGen(b), "crd:allowDangerousTypes=true", "paths=" + a.pkg, "output:dir="}}
}

func BenchmarkDumpBesideControllerGen(b *testing.B) {
	b.Setenv("GATEWAY_SOURCE", findModuleDirectory(b, "sigs.k8s.io/gateway-api"))
	for _, operation := range []struct {
		api
		program, module string
	}{
		{apis[0], "./programs/monitoring", strings.TrimSuffix(monitoring, "/")},
		{apis[3], "./programs/certmanager", "github.com/cert-manager/cert-manager"},
	} {
		b.Run(operation.name, func(b *testing.B) {
			b.Setenv("SOURCE", findModuleDirectory(b, operation.module))
			library, peer := &process{
				args: []string{buildProgram(b, operation.program), "-out="},
			}, newControllerGenProcess(
				b,
				operation.api,
			)
			newControllerGenProcess(b, operation.api).runCommand(b, len(operation.kinds))
			for b.Loop() {
				library.runCommand(b, len(operation.kinds))
				peer.runCommand(b, len(operation.kinds))
			}
			reportComparison(b, findMedian(library.times), findMedian(peer.times))
			b.ReportMetric(findMedian(library.mib), "MiB")
			b.ReportMetric(findMedian(peer.mib), "peer-MiB")
		})
	}
}

// Each CRD gets new sources, so it pays for parsing alone, which controller-gen
// shares among the CRDs of a package.
func BenchmarkOneCRDBesideControllerGen(b *testing.B) {
	directories := map[string]string{}
	for line := range strings.Lines(string(runCommand(b, "go", "list", "-test", "-deps", "-f", "{{.ImportPath}} {{.Dir}}", "."))) {
		pkg, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		directories[pkg] = dir
	}
	for _, a := range []api{apis[0], apis[3], apis[5], apis[7]} {
		b.Run(a.name, func(b *testing.B) {
			peer := newControllerGenProcess(b, a)
			var times []float64
			for b.Loop() {
				start := time.Now()
				for _, kind := range a.kinds {
					assert.Must(kind(crd.GVK{}, crd.Options{
						Annotations: approvalAnnotation,
						Schema:      schema.Options{Sources: newEmbeddedSources(directories), Warn: func(error) {}},
					}))(b)
				}
				times = append(times, float64(time.Since(start)))
				peer.runCommand(b, len(a.kinds))
			}
			reportComparison(b, findMedian(times)/float64(len(a.kinds)), findMedian(peer.times)/float64(len(a.kinds)))
		})
	}
}

func BenchmarkBinarySize(b *testing.B) {
	for _, pkg := range []string{"./programs/firstcall", "../../examples/dump", "../../examples/operator"} {
		b.Run(filepath.Base(pkg), func(b *testing.B) {
			var size int64
			for b.Loop() {
				size = assert.Must(os.Stat(buildProgram(b, pkg)))(b).Size()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(size)/1e6, "MB")
		})
	}
}

func newEmbeddedSources(directories map[string]string) []schema.Source {
	return []schema.Source{
		newEmbeddedSource[monitoringv1.Probe](
			directories,
		),
		newEmbeddedSource[certmanagerv1.Issuer](directories),
		newEmbeddedSource[acmev1.Order](directories),
		newEmbeddedSource[certmanagermeta.ConditionStatus](directories),
		newEmbeddedSource[gatewayv1.Gateway](
			directories,
		),
		newEmbeddedSource[clusterv1.Cluster](directories),
		newEmbeddedSource[clustererrors.ClusterStatusError](directories),
	}
}

func newEmbeddedSource[T any](directories map[string]string) schema.Source {
	return schema.Embedded[T](os.DirFS(directories[reflect.TypeFor[T]().PkgPath()]))
}
