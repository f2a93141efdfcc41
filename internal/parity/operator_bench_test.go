//go:build linux

package parity

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const operatorPackage = "programs/operator"

// project is a copy of programs/operator in a module of its own.
type project struct {
	directory string
	// originalTypes is api/types.go before any edit.
	originalTypes string
}

// newProject returns the project with crdreflect, or else the same one with generated code.
func newProject(b *testing.B, usesCrdreflect, usesAuthorization bool) *project {
	b.Helper()
	module := b.TempDir()
	p := &project{directory: filepath.Join(module, operatorPackage)}
	assert.NoError(b, os.CopyFS(p.directory, os.DirFS(operatorPackage)))
	for _, name := range []string{"go.mod", "go.sum"} {
		assert.NoError(b, os.WriteFile(filepath.Join(module, name), assert.Must(os.ReadFile(name))(b), 0o600))
	}
	p.runCommand(b, "go", "mod", "edit", "-replace", "github.com/crdreflect/crdreflect="+assert.Must(filepath.Abs("../.."))(b))
	p.originalTypes = string(assert.Must(os.ReadFile(filepath.Join(p.directory, "api/types.go")))(b))
	if !usesAuthorization {
		assert.NoError(b, os.Remove(filepath.Join(p.directory, "authorization.go")))
	}
	if !usesCrdreflect {
		assert.NoError(b, os.Remove(filepath.Join(p.directory, "crdreflect.go")))
		assert.NoError(b, os.Remove(filepath.Join(p.directory, "api/crdreflect.go")))
		p.runCommand(b, findControllerGen(b), "object", "paths=./api")
	}
	p.buildOperator(b)
	return p
}

// runCommand returns the nanoseconds that a command takes in the project's directory.
func (p *project) runCommand(b *testing.B, name string, args ...string) float64 {
	b.Helper()
	command := exec.CommandContext(b.Context(), name, args...)
	command.Dir = p.directory
	command.Env = append(os.Environ(), "GOWORK=off")
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%s", command, err, output)
	}
	return float64(time.Since(start))
}

func (p *project) buildOperator(b *testing.B) float64 {
	b.Helper()
	return p.runCommand(b, "go", "build", "-o", "bin/operator", ".")
}

// renameField gives one field a name that is in no build cache.
func (p *project) renameField(b *testing.B) {
	b.Helper()
	edited := strings.ReplaceAll(p.originalTypes, `"edited,`, fmt.Sprintf(`"edited%d,`, time.Now().UnixNano()))
	assert.NoError(b, os.WriteFile(filepath.Join(p.directory, "api/types.go"), []byte(edited), 0o600))
}

func runForEachScaffold(b *testing.B, benchmark func(b *testing.B, reflective, generated *project)) {
	b.Helper()
	b.Run("kubebuilder", func(b *testing.B) { benchmark(b, newProject(b, true, true), newProject(b, false, true)) })
	b.Run("open-metrics", func(b *testing.B) { benchmark(b, newProject(b, true, false), newProject(b, false, false)) })
}

// BenchmarkEditLoop measures the way from one changed field to a built operator and fresh CRD files.
func BenchmarkEditLoop(b *testing.B) {
	controllerGen := findControllerGen(b)
	runForEachScaffold(b, func(b *testing.B, reflective, generated *project) {
		times := map[string][]float64{}
		recordTime := func(name string, nanoseconds float64) { times[name] = append(times[name], nanoseconds/1e6) }
		for b.Loop() {
			generated.renameField(b)
			recordTime("controller-gen-ms", generated.runCommand(b, controllerGen, "crd", "object", "paths=./api", "output:crd:dir=config"))
			recordTime("bare-build-ms", generated.buildOperator(b))

			reflective.renameField(b)
			recordTime("crdreflect-build-ms", reflective.buildOperator(b))
			recordTime("subcommand-ms", reflective.runCommand(b, "bin/operator", "crds", "-out", "config"))
			recordTime("go-run-script-ms", reflective.runCommand(b, "go", "run", "./hack", "-out", "config"))
		}
		b.ReportMetric(0, "ns/op")
		for name, values := range times {
			b.ReportMetric(findMedian(values), name)
		}
	})
}

// measureStartUp returns the milliseconds and the peak resident MiB of one start.
func (p *project) measureStartUp(b *testing.B, args ...string) (milliseconds, mebibytes float64) {
	b.Helper()
	peakPath := filepath.Join(p.directory, "peak")
	// A child of this process would inherit its peak memory.
	nanoseconds := p.runCommand(b, "/usr/bin/time", append([]string{"-f", "%M", "-o", peakPath, "bin/operator"}, args...)...)
	peak := strings.TrimSpace(string(assert.Must(os.ReadFile(peakPath))(b)))
	return nanoseconds / 1e6, assert.Must(strconv.ParseFloat(peak, 64))(b) / 1024
}

func (p *project) measureStrippedMB(b *testing.B) float64 {
	b.Helper()
	p.runCommand(b, "go", "build", "-ldflags=-s -w", "-o", "bin/stripped", ".")
	return float64(assert.Must(os.Stat(filepath.Join(p.directory, "bin/stripped")))(b).Size()) / 1e6
}

// BenchmarkStartUp measures what deriving and an unchanged Apply add to an operator.
func BenchmarkStartUp(b *testing.B) {
	kubeconfig := "-kubeconfig=" + testserver.New(b).Kubeconfig
	runForEachScaffold(b, func(b *testing.B, reflective, generated *project) {
		reflective.measureStartUp(b, kubeconfig, "-crds=50")
		samples := map[string][]float64{}
		recordStartUp := func(name string, p *project, args ...string) {
			milliseconds, mebibytes := p.measureStartUp(b, append(args, kubeconfig)...)
			samples[name+"-ms"] = append(samples[name+"-ms"], milliseconds)
			samples[name+"-MiB"] = append(samples[name+"-MiB"], mebibytes)
		}
		for b.Loop() {
			recordStartUp("bare", generated)
			recordStartUp("1-CRD", reflective, "-crds=1")
			recordStartUp("50-CRDs", reflective, "-crds=50")
		}
		b.ReportMetric(0, "ns/op")
		for name, values := range samples {
			b.ReportMetric(findMedian(values), name)
		}
		b.ReportMetric(generated.measureStrippedMB(b), "bare-MB")
		b.ReportMetric(reflective.measureStrippedMB(b), "crdreflect-MB")
	})
}
