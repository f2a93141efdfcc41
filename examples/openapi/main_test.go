package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testkind"
)

func TestRunCommand_ConvertsCRDFile(t *testing.T) {
	var crdYAML strings.Builder
	assert.NoError(t, crd.Write(&crdYAML, testkind.NewGadgetCRD("v1")))
	path := filepath.Join(t.TempDir(), "crds.yaml")
	assert.NoError(t, os.WriteFile(path, []byte(crdYAML.String()), 0o600))

	for expectedVersion, args := range map[string][]string{
		`"openapi": "3.0.0"`: {"-from", path},
		`"swagger": "2.0"`:   {"-from", path, "-format", "openapi-v2"},
	} {
		var stdout strings.Builder
		assert.Equal(t, runCommand(args, &stdout, t.Output()), 0)
		assert.Equal(t, json.Valid([]byte(stdout.String())), true)
		assert.Contains(t, stdout.String(), expectedVersion, `"com.example.v1.GadgetSpec"`)
	}
}

func TestRunCommand_RequiresInput(t *testing.T) {
	var stderr strings.Builder
	assert.Equal(t, runCommand(nil, t.Output(), &stderr), 1)
	assert.Contains(t, stderr.String(), "-from")
}
