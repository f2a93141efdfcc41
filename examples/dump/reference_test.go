package main

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/dump"
)

func TestReferencePage_IsUpToDate(t *testing.T) {
	var set dump.Set
	set.Add(crd.For[WidgetSpec, WidgetStatus](widgetKind, widgetOptions))
	if set.Run([]string{"-format", "markdown", "-out", "reference", "-check"}, t.Output(), t.Output()) != 0 {
		t.Error("run: go run ./examples/dump -format markdown -out examples/dump/reference")
	}
}
