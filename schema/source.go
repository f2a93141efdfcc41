package schema

import (
	"io"
	"io/fs"
	"reflect"

	"github.com/crdreflect/crdreflect/internal/derive"
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
)

// Source provides the doc comments and markers of some packages. It parses each
// package once, on first use, so share one Source between calls.
type Source = gosource.Source

// Embedded covers the package that declares T with its files in fsys:
//
//	//go:embed *.go
//	var source embed.FS
//
// It needs neither the source tree nor a Go toolchain at run time, and cannot become
// stale. The files may also be in a directory of fsys that is a suffix of the import path.
func Embedded[T any](fsys fs.FS) Source {
	return gosource.Embedded(derive.GetDeclaredType(reflect.TypeFor[T]()), fsys)
}

// GoPackages covers every package that the go command finds from the working
// directory, for tests and dump scripts. Other sources take precedence.
func GoPackages() Source { return gosource.GoPackages() }

// TagsOnly declares that the package of T needs no source, since its tags declare everything.
func TagsOnly[T any]() Source { return gosource.TagsOnly(derive.GetDeclaredType(reflect.TypeFor[T]())) }

// Snapshot covers the packages in data, which [WriteSnapshot] wrote. It is for
// third-party types at run time. A snapshot that no longer matches the types,
// or the version of their module, is an error. If that module has no version, as when
// go.mod replaces it, the snapshot is compared with its source wherever the go command finds that.
func Snapshot(data []byte) Source { return gosource.Snapshot(data) }

// WriteSnapshot writes the comments of every package that types depend on. The
// output is deterministic. Pass the options that the schema will be derived with; if
// they have no sources, it uses [GoPackages].
func WriteSnapshot(w io.Writer, opts Options, types ...reflect.Type) error {
	if len(opts.Sources) == 0 {
		opts.Sources = []Source{GoPackages()}
	}
	packages, errs := derive.CollectPackages(types, opts.toInternal())
	if len(errs) > 0 {
		return diagnostic.JoinAs[Error](errs)
	}
	return gosource.WriteSnapshot(w, packages)
}
