package derive

import (
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/gosource"
)

// Options has the fields of schema.Options, which documents them.
type Options struct {
	Sources                      []gosource.Source
	LikeControllerGen            bool
	Warn                         func(error)
	Overrides                    []Override
	MaxDepth                     int
	MaxDescriptionLength         int
	MaxImportedDescriptionLength int
	EmbeddedObjectMeta           bool
}

// NewPolicy returns the policy that makes each diagnostic an error or a warning.
func (o Options) NewPolicy() diagnostic.Policy {
	return diagnostic.Policy{ControllerGenCompat: o.LikeControllerGen, Warn: o.Warn}
}
