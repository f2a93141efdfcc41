package memo

import (
	"sync"
	"testing"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestMemoize_ComputesEachKeyOnce(t *testing.T) {
	var computedKeys []string
	getLength := Memoize(func(key string) int {
		computedKeys = append(computedKeys, key)
		return len(key)
	})
	for _, key := range []string{"", "ab", "", "ab"} {
		assert.Equal(t, getLength(key), len(key))
	}
	assert.Equal(t, computedKeys, []string{"", "ab"})
}

func TestMemoize_ReturnsNilInterface(t *testing.T) {
	assert.NoError(t, Memoize(func(int) error { return nil })(0))
}

func TestMemoize_ConcurrentFirstCallsShareOneResult(t *testing.T) {
	const callerCount = 4
	var computing, callers sync.WaitGroup
	computing.Add(callerCount)
	getPointer := Memoize(func(key int) *int {
		computing.Done()
		computing.Wait()
		return &key
	})
	var results [callerCount]*int
	for i := range results {
		callers.Go(func() { results[i] = getPointer(1) })
	}
	callers.Wait()
	for _, actual := range results {
		assert.Equal(t, actual == results[0], true)
	}
}
