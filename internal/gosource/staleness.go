package gosource

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/packages"

	"github.com/crdreflect/crdreflect/internal/marker"
)

// listTimeout keeps a go command that waits for a lock from blocking the start of the program.
const listTimeout = time.Minute

// checkStaleness returns an error if stored, which is from a snapshot, differs from the package
// in the program. A released version identifies the source. Without one, as in a module that is
// replaced by a directory, it compares stored with the source, if the go command finds that.
func checkStaleness(stored *Package) error {
	linkedVersion := getLinkedVersion(stored.Path)
	if linkedVersion != "" && stored.Version != "" {
		if linkedVersion != stored.Version {
			return fmt.Errorf("the snapshot has module version %s, but the program links %s", stored.Version, linkedVersion)
		}
		return nil
	}
	if !stored.HasComments() {
		return nil
	}
	current := readLinkedSource(stored.Path, linkedVersion)
	if current == nil {
		return nil
	}
	if subject := findDifference(stored, current); subject != "" {
		return fmt.Errorf("the snapshot is stale: the source has changed in %s", subject)
	}
	return nil
}

// readLinkedSource returns nil if the source of that version is not available, as in production.
func readLinkedSource(importPath, linkedVersion string) *Package {
	config := newListConfig(packages.NeedName | packages.NeedFiles | packages.NeedModule)
	// A snapshot exists so that the program needs no source, so never download any.
	// A driver, such as Bazel's, may run a build.
	config.Env = append(os.Environ(), "GOPROXY=off", "GONOPROXY=none", "GOPACKAGESDRIVER=off")
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	config.Context = ctx
	listed, err := packages.Load(config, "pattern="+importPath)
	if err != nil || len(listed) != 1 || listed[0].Dir == "" || getListedVersion(listed[0]) != linkedVersion {
		return nil
	}
	pkg, _ := ReadDirectory(listed[0].Dir, importPath, listed[0].Name) // Unreadable source is unavailable source.
	return pkg
}

// findDifference names a declaration whose effect on a schema differs, or returns "". It skips
// the declarations that only one side has, which build constraints may explain.
func findDifference(stored, current *Package) string {
	if !haveEqualMarkers(&stored.Comments, &current.Comments) {
		return "the markers of the package"
	}
	for _, name := range slices.Sorted(maps.Keys(stored.Types)) {
		storedType, currentType := stored.findGlobalType(name), current.findGlobalType(name)
		if storedType == nil || currentType == nil {
			continue
		}
		if !storedType.HasEqualComments(currentType) {
			return "type " + name
		}
		isEnum := currentType.ParseMarkers(marker.Type).Enum != nil
		if isEnum && !slices.Equal(stored.listConstantValues(name), current.listConstantValues(name)) {
			return "the constants of type " + name
		}
	}
	storedValues := map[string]string{}
	for _, constant := range stored.listConstants() {
		storedValues[constant.Name] = constant.JSON
	}
	for _, constant := range current.listConstants() {
		if value, isStored := storedValues[constant.Name]; isStored && value != constant.JSON {
			return "constant " + constant.Name
		}
	}
	return ""
}

// findGlobalType returns the package-level declaration of name, or nil.
func (p *Package) findGlobalType(name string) *Type {
	for _, declaration := range p.Types[name] {
		if !declaration.Local {
			return declaration
		}
	}
	return nil
}

func (p *Package) listConstantValues(typeName string) []string {
	var values []string
	for _, constant := range p.listConstants() {
		if constant.Type == typeName && !constant.IsExcluded {
			values = append(values, constant.JSON)
		}
	}
	return values
}

// HasEqualComments compares the doc comments and markers of two types and of their fields.
func (t *Type) HasEqualComments(other *Type) bool {
	return t.Doc == other.Doc && haveEqualMarkers(&t.Comments, &other.Comments) && areExprsEqual(t.Expr, other.Expr)
}

// areExprsEqual also compares type names, since an alias may bring other markers.
func areExprsEqual(left, right *Expr) bool {
	if left == nil || right == nil {
		return left == right
	}
	return left.Package == right.Package && left.Name == right.Name && areExprsEqual(left.Elem, right.Elem) &&
		slices.EqualFunc(left.Args, right.Args, areExprsEqual) && slices.EqualFunc(left.Fields, right.Fields, areFieldsEqual)
}

func areFieldsEqual(left, right *Field) bool {
	return left.Doc == right.Doc && haveEqualMarkers(&left.Comments, &right.Comments) && areExprsEqual(left.Type, right.Type)
}

func haveEqualMarkers(left, right *Comments) bool {
	return joinMarkers(left.Markers) == joinMarkers(right.Markers)
}

// joinMarkers omits positions, so that moving a declaration does not make a snapshot stale.
func joinMarkers(markers []marker.Comment) string {
	var texts []string
	for _, comment := range markers {
		if !comment.LacksPlus {
			texts = append(texts, comment.Text)
		}
	}
	return strings.Join(texts, "\n")
}
