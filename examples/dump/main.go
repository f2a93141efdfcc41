// Command dump prints the CRD of a Widget. Run it with -h for other formats, for
// writing files, and for the checks that suit CI.
package main

import (
	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/dump"
)

func main() {
	var set dump.Set
	set.Add(crd.For[WidgetSpec, WidgetStatus](widgetKind, widgetOptions))
	set.Main()
}
