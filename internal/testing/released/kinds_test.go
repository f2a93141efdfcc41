package released

import (
	"os"
	"testing"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestDeriveCRDs_UpgradeFromFirstReleaseIsNotDestructive(t *testing.T) {
	file := assert.Must(os.Open("testdata/first-release.yaml"))(t)
	defer file.Close()
	released := assert.Must(crd.Read(file))(t)
	current := DeriveCRDs()
	assert.Equal(t, len(released), len(current))
	for i := range released {
		changes := crd.Compare(released[i], current[i])
		if len(changes) == 0 {
			t.Errorf("%s: expected changes, since the fixture predates the current guards", released[i].Name)
		}
		for _, change := range changes {
			t.Log(change)
			if change.Severity == crd.Destructive {
				t.Errorf("%s would need AllowLoss: %v", released[i].Name, change)
			}
		}
	}
}
