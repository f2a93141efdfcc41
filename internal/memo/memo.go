// Package memo caches the results of pure functions for the life of the process.
package memo

import "sync"

// Memoize returns a function that caches the results of compute and is safe for concurrent
// use. Callers share each result, so they must not modify it.
//
// Nothing is evicted, so keys must come from a bounded set, such as the types of the
// program and their struct tags. Concurrent first calls may each run compute.
func Memoize[K comparable, V any](compute func(K) V) func(K) V {
	var results sync.Map
	return func(key K) V {
		result, isCached := results.Load(key)
		if !isCached {
			result, _ = results.LoadOrStore(key, compute(key))
		}
		value, _ := result.(V) // The assertion fails only for a nil interface.
		return value
	}
}
