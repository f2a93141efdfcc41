package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/crdreflect/crdreflect/internal/keyword"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestWriteTable_MatchesCommittedTable(t *testing.T) {
	outputPath := filepath.Join(t.TempDir(), "table.go")
	assert.NoError(t, writeTable(outputPath))
	actual := assert.Must(os.ReadFile(outputPath))(t)
	expected := assert.Must(os.ReadFile("../table.go"))(t)
	if !bytes.Equal(actual, expected) {
		t.Error("table.go is stale; run go generate ./internal/k8smarkers")
	}
}

func TestFormatTable_RejectsCELRules(t *testing.T) {
	rule := keyword.Use{Name: keyword.Rule, Rule: &node.Rule{}, Position: "types.go:7"}
	_, err := formatTable([]row{{controllerGenUses: []keyword.Use{rule}}})
	assert.ErrorContains(t, err, "types.go:7: the table does not support the keyword cel")
}
