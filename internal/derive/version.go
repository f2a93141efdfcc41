package derive

import (
	"fmt"
	"path"
	"regexp"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
)

var versionPattern = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)

// inferUnambiguousVersion returns packageName if that is a Kubernetes version and the directory
// is not another one. The directory alone proves nothing: it may be the major version of a module.
func inferUnambiguousVersion(importPath, packageName string) (string, *diagnostic.Error) {
	const fix = "set gvk.Version, or add +versionName to the package comment"
	directory := path.Base(importPath)
	switch {
	case !versionPattern.MatchString(packageName):
		return "", diagnostic.New(fmt.Sprintf("the name %s of package %s is not an API version", packageName, importPath), fix)
	case directory != packageName && versionPattern.MatchString(directory):
		return "", diagnostic.New(fmt.Sprintf("the API version of package %s may be %s or %s", importPath, packageName, directory), fix)
	}
	return packageName, nil
}
