package gosource

import (
	"bytes"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/crdreflect/crdreflect/internal/marker"
)

// snapshotFormat must increase when an older release would misread a new snapshot.
// Every earlier format must stay readable. Format 2 is format 1 with four more optional
// keys: lacksPlus and precedesCommentedCode on a marker, excluded on a constant, and key on a map.
const snapshotFormat = 2

const snapshotFix = "write the snapshot again with go generate"

type snapshotFile struct {
	Format   int               `json:"crdreflectSnapshot"`
	Packages []snapshotPackage `json:"packages"`
}

type snapshotPackage struct {
	*Package
	Constants []Constant `json:"constants,omitempty"`
}

// WriteSnapshot writes packages as the deterministic JSON that [Snapshot] reads.
func WriteSnapshot(w io.Writer, packages []*Package) error {
	file := snapshotFile{Format: snapshotFormat, Packages: []snapshotPackage{}}
	for _, pkg := range packages {
		file.Packages = append(file.Packages, snapshotPackage{Package: pkg, Constants: pkg.listConstants()})
	}
	slices.SortFunc(file.Packages, func(left, right snapshotPackage) int { return strings.Compare(left.Path, right.Path) })
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	return encoder.Encode(file)
}

type snapshotSource struct {
	// getLoaders decodes the snapshot, and returns a loader for each import path.
	getLoaders func() (map[string]packageLoader, error)
}

// Snapshot covers the packages in data, which [WriteSnapshot] wrote.
func Snapshot(data []byte) Source {
	getLoaders := sync.OnceValues(func() (map[string]packageLoader, error) {
		packagesByPath, err := decodeSnapshot(data)
		loaders := map[string]packageLoader{}
		for importPath, pkg := range packagesByPath {
			loaders[importPath] = sync.OnceValues(func() (*Package, error) {
				if err := checkStaleness(pkg); err != nil {
					return nil, fmt.Errorf("%w; %s", err, snapshotFix)
				}
				return pkg, nil
			})
		}
		return loaders, err
	})
	return &snapshotSource{getLoaders: getLoaders}
}

func (s *snapshotSource) findPackage(importPath, _ string) (*Package, error) {
	loaders, err := s.getLoaders()
	loadPackage := loaders[importPath]
	if loadPackage == nil {
		return nil, err
	}
	return loadPackage()
}

func decodeSnapshot(data []byte) (map[string]*Package, error) {
	var file snapshotFile
	// An unknown or duplicate key may be a damaged "markers", so the decoder is strict.
	err := jsonv2.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &file, jsonv2.RejectUnknownMembers(true))
	switch {
	case file.Format > snapshotFormat:
		// A newer format may also fail to decode, so this case comes first. Its number is the first key.
		return nil, fmt.Errorf("the snapshot has format %d, but this version of crdreflect reads up to format %d",
			file.Format, snapshotFormat)
	case err != nil:
		return nil, fmt.Errorf("cannot decode the snapshot: %w; %s", err, snapshotFix)
	case file.Format < 1:
		return nil, fmt.Errorf("the data is not a snapshot: it has no crdreflectSnapshot format number; %s", snapshotFix)
	}
	packagesByPath := map[string]*Package{}
	for i, stored := range file.Packages {
		if !stored.isValid() || packagesByPath[stored.Path] != nil {
			return nil, fmt.Errorf("packages[%d] of the snapshot is malformed or repeated; %s", i, snapshotFix)
		}
		packagesByPath[stored.Path] = stored.restorePackage()
	}
	return packagesByPath, nil
}

// restorePackage sets the fields that the JSON omits.
func (s snapshotPackage) restorePackage() *Package {
	s.MismatchFix = snapshotFix
	s.listConstants = func() []Constant { return s.Constants }
	for name, declarations := range s.Types {
		for _, declaration := range declarations {
			declaration.Name = name
		}
	}
	return s.Package
}

// isValid checks the invariants that parsed source has and decoded JSON may lack: every
// name has a declaration, every expression is complete, and every marker starts with "+".
func (s snapshotPackage) isValid() bool {
	if s.Package == nil || s.Path == "" || !s.hasValidMarkers() {
		return false
	}
	for _, declarations := range s.Types {
		if len(declarations) == 0 || slices.ContainsFunc(declarations, isInvalidType) {
			return false
		}
	}
	return !slices.ContainsFunc(s.Constants, func(constant Constant) bool {
		return constant.JSON != "" && !json.Valid([]byte(constant.JSON))
	})
}

func isInvalidType(declaration *Type) bool {
	return declaration == nil || !declaration.hasValidMarkers() || isInvalidExpr(declaration.Expr)
}

func isInvalidField(field *Field) bool {
	return field == nil || !field.hasValidMarkers() || isInvalidExpr(field.Type)
}

func isInvalidExpr(expr *Expr) bool {
	if expr == nil || slices.ContainsFunc(expr.Args, isInvalidExpr) || slices.ContainsFunc(expr.Fields, isInvalidField) {
		return true
	}
	switch expr.Kind {
	case "ptr", "slice", "array", "map":
		return len(expr.Fields) > 0 || isInvalidExpr(expr.Elem)
	case "struct":
		return expr.Elem != nil
	case "":
		return expr.Elem != nil || len(expr.Fields) > 0
	}
	return true
}

func (c *Comments) hasValidMarkers() bool {
	lacksPrefix := func(comment marker.Comment) bool { return !strings.HasPrefix(comment.Text, "+") }
	return !slices.ContainsFunc(c.Markers, lacksPrefix) && !slices.ContainsFunc(c.DetachedMarkers, lacksPrefix)
}
