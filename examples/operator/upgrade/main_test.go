package main

import (
	"testing"

	"github.com/crdreflect/crdreflect/crd/crdtest"
)

func TestConverter_IsLossless(t *testing.T) {
	converter, err := newConverter()
	if err != nil {
		t.Fatal(err)
	}
	crdtest.CheckConversion(t, converter)
}

func Example() {
	main()
	// Output:
	// release 1: meter-0 uses 0.25 cores on node-1
	// release 1: meter-1 uses 1.23456 cores on node-1
	// release 3, too early: meters.example.com: objects may still be stored as v1alpha1, so that version cannot be removed yet; to migrate them, install a release that has both versions and stores the new one, and run install.Migrate
	// release 2: 2 objects migrated, stored versions [v1]
	// release 2: an old client reads 1.23456 cores and {"format":1,"values":[{"version":"v1","path":"spec.owner","unpaired":true,"value":"team-a"}]}
	// release 3: meter-0 uses 250 millicores on node-1, owner ""
	// release 3: meter-1 uses 1235 millicores on node-2, owner "team-a"
}
