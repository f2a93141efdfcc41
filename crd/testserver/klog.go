package testserver

import (
	"flag"
	"io"
	"sync"

	"k8s.io/klog/v2"
)

// The API server logs through klog's global state. klog.SetLogger and klog.State.Restore
// would race with every goroutine that logs, so this file changes only the settings that
// klog synchronizes.

// klogSilencer counts the running servers, which share klog's settings.
var klogSilencer struct {
	mutex       sync.Mutex
	serverCount int
	restore     func() error
}

// silenceKlog stops klog's default output to stderr until every caller has called release.
func silenceKlog() (release func() error, err error) {
	klogSilencer.mutex.Lock()
	defer klogSilencer.mutex.Unlock()
	if klogSilencer.serverCount == 0 {
		klogSilencer.restore, err = discardKlogStderr()
		if err != nil {
			return nil, err
		}
	}
	klogSilencer.serverCount++
	return releaseKlog, nil
}

func releaseKlog() error {
	klogSilencer.mutex.Lock()
	defer klogSilencer.mutex.Unlock()
	klogSilencer.serverCount--
	if klogSilencer.serverCount > 0 {
		return nil
	}
	return klogSilencer.restore()
}

// discardKlogStderr changes nothing if the program has redirected klog to a file or a writer.
func discardKlogStderr() (restore func() error, err error) {
	var flags flag.FlagSet
	klog.InitFlags(&flags)
	if flags.Lookup("logtostderr").Value.String() != "true" {
		return func() error { return nil }, nil
	}
	threshold := flags.Lookup("stderrthreshold").Value
	previousThreshold := threshold.String()
	if err := threshold.Set("FATAL"); err != nil {
		return nil, err
	}
	klog.SetOutput(io.Discard)
	klog.LogToStderr(false)
	return func() error {
		klog.LogToStderr(true)
		return threshold.Set(previousThreshold)
	}, nil
}
