package gosource

import "github.com/crdreflect/crdreflect/internal/marker"

// ParseMarkersLikeControllerGen is [Comments.ParseMarkers] for the markers that controller-gen applies.
func (c *Comments) ParseMarkersLikeControllerGen(target marker.Target) *marker.Set {
	return c.parseAndCache(target, marker.ParseLikeControllerGen, &c.controllerGenMarkers)
}
