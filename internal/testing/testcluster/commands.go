//go:build cluster

package testcluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func getBinaryPath(name string) string { return filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), name) }

// Kubectl runs kubectl against the cluster, and returns its combined output.
func (c *Cluster) Kubectl(t testing.TB, stdin string, args ...string) (string, error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), getBinaryPath("kubectl"), "--kubeconfig", c.Kubeconfig, "--cache-dir", t.TempDir())
	command.Args = append(command.Args, args...)
	// Without the dashes, kubectl parses YAML that starts with a brace as JSON.
	command.Stdin = strings.NewReader("---\n" + stdin)
	return runCommand(command)
}

// Helm runs helm against the cluster, and returns its combined output.
func (c *Cluster) Helm(t testing.TB, args ...string) (string, error) {
	t.Helper()
	command := exec.CommandContext(t.Context(), getBinaryPath("helm"), args...)
	command.Env = []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + t.TempDir()}
	return runCommand(command)
}

func runCommand(command *exec.Cmd) (string, error) {
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%v: %w: %s", command, err, output)
	}
	return string(output), nil
}
