package testserver

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	"k8s.io/klog/v2"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const subprocessVariable = "TESTSERVER_SUBPROCESS"

// runInSubprocess calls body in a new process, since klog's settings are global, and
// returns the output of that process. In that process it ends the test after body.
func runInSubprocess(t *testing.T, body func()) string {
	t.Helper()
	if os.Getenv(subprocessVariable) != "" {
		body()
		t.SkipNow()
	}
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), subprocessVariable+"=1")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	beforeResult, _, _ := strings.Cut(string(output), "PASS\n")
	return beforeResult
}

func TestStop_RestoresKlogAfterLastServer(t *testing.T) {
	output := runInSubprocess(t, func() {
		first, second := New(t), New(t)
		klog.Error("two servers are running")
		assert.NoError(t, first.Stop())
		klog.Error("one server is running")
		assert.NoError(t, second.Stop())
		klog.Info("no server is running")
	})
	if strings.Count(output, "\n") != 1 || !strings.HasSuffix(output, "no server is running\n") {
		t.Errorf("expected only the line that is logged after Stop, got:\n%s", output)
	}
}

func TestStart_KeepsKlogLogger(t *testing.T) {
	output := runInSubprocess(t, func() {
		klog.SetLogger(funcr.New(func(_, line string) { _, _ = os.Stdout.WriteString(line + "\n") }, funcr.Options{}))
		server := New(t)
		klog.Info("before Stop")
		assert.NoError(t, server.Stop())
		klog.Info("after Stop")
	})
	assert.Contains(t, output, `"msg"="before Stop"`, `"msg"="after Stop"`)
}

func TestSilenceKlog_KeepsRedirectedOutput(t *testing.T) {
	output := runInSubprocess(t, func() {
		var buffer bytes.Buffer
		klog.LogToStderr(false)
		klog.SetOutput(&buffer)
		release := assert.Must(silenceKlog())(t)
		assert.NoError(t, release())
		klog.Info("after release")
		assert.Contains(t, buffer.String(), "after release")
	})
	assert.Equal(t, output, "")
}
