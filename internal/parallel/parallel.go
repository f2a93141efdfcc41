// Package parallel calls a function concurrently for each item of a slice.
package parallel

import (
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Map calls transform for every item, on all cores. An error does not stop the other
// calls. The results and the joined errors keep the order of items.
func Map[T, R any](items []T, transform func(T) (R, error)) ([]R, error) {
	return MapWithLimit(runtime.GOMAXPROCS(0), items, transform)
}

// MapWithLimit is Map with at most limit concurrent calls.
func MapWithLimit[T, R any](limit int, items []T, transform func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() error {
			results[i], errs[i] = transform(item)
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	return results, errors.Join(errs...)
}
