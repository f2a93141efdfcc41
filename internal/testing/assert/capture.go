package assert

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// CaptureFailures calls check with a testing.TB that records failures instead of
// failing t, and returns their messages.
func CaptureFailures(t testing.TB, check func(testing.TB)) string {
	recorder := &failureRecorder{TB: t}
	// Fatal ends the goroutine that calls it.
	var group sync.WaitGroup
	group.Go(func() { check(recorder) })
	group.Wait()
	return recorder.messages.String()
}

type failureRecorder struct {
	testing.TB
	messages strings.Builder
}

func (r *failureRecorder) Error(args ...any) { fmt.Fprintln(&r.messages, args...) }

func (r *failureRecorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func (r *failureRecorder) Fatalf(format string, args ...any) { r.Fatal(fmt.Sprintf(format, args...)) }

func (r *failureRecorder) Fatal(args ...any) {
	r.Error(args...)
	runtime.Goexit()
}
