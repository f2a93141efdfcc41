package parallel

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func TestMap_KeepsOrderAndEveryError(t *testing.T) {
	results, err := Map([]int{1, 2, 3, 4}, func(item int) (int, error) {
		if item%2 == 0 {
			return -item, fmt.Errorf("%d is even", item)
		}
		return item * 10, nil
	})
	assert.Equal(t, results, []int{10, -2, 30, -4})
	assert.Equal(t, err.Error(), "2 is even\n4 is even")
}

func TestMapWithLimit_BoundsConcurrency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now() // The clock of synctest is simulated.
		startTimes, err := MapWithLimit(2, make([]int, 5), func(int) (int, error) {
			defer time.Sleep(time.Second)
			return int(time.Since(start) / time.Second), nil
		})
		assert.NoError(t, err)
		assert.Equal(t, startTimes, []int{0, 0, 1, 1, 2})
	})
}
