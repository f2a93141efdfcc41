package layout

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const module = "github.com/crdreflect/crdreflect/"

// A public package may reach only those after it.
var public = []string{
	"crd/dump", "crd/crdtest", "crd/testserver", "crd/certificate", "crd/install", "crd/conversion",
	"openapi", "crd", "crd/object", "schema",
}

func TestPublicPackages_HaveNoForbiddenImports(t *testing.T) {
	for i, name := range public {
		forbidden := []string{"sigs.k8s.io/controller-runtime"}
		switch name {
		case "schema":
			forbidden = append(forbidden, "k8s.io/apiserver", "k8s.io/client-go", "k8s.io/api")
		case "crd/object":
			forbidden = append(forbidden, "k8s.io/apiserver", "k8s.io/client-go", "k8s.io/api", "k8s.io/apiextensions-apiserver")
		case "crd/testserver":
		default:
			forbidden = append(forbidden, "go.etcd.io/etcd/server")
		}
		config := &packages.Config{Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps}
		roots := assert.Must(packages.Load(config, module+name))(t)
		if len(roots) != 1 || len(roots[0].Imports) == 0 {
			t.Fatalf("%s does not load: %v", name, roots)
		}
		for pkg := range packages.Postorder(roots) {
			if slices.Contains(public[:i], strings.TrimPrefix(pkg.PkgPath, module)) ||
				slices.ContainsFunc(forbidden, func(prefix string) bool { return strings.HasPrefix(pkg.PkgPath+"/", prefix+"/") }) {
				t.Errorf("%s reaches %s", name, pkg.PkgPath)
			}
		}
	}
}
