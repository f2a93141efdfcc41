// Command probe prints the process-wide state that importing packages has changed. The test
// adds a file with the imports.
package main

import (
	"flag"
	"fmt"

	"github.com/spf13/pflag"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

// panickingProvider panics when a queue uses it, because its embedded interface is nil.
type panickingProvider struct{ workqueue.MetricsProvider }

func canSetWorkqueueProvider() (isSet bool) {
	defer func() { isSet = recover() != nil }()
	workqueue.SetProvider(panickingProvider{})
	workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[string]{Name: "probe"})
	return false
}

func main() {
	if !canSetWorkqueueProvider() {
		fmt.Println("workqueue.SetProvider has been called")
	}
	flag.VisitAll(func(f *flag.Flag) { fmt.Println("flag is registered:", f.Name) })
	pflag.VisitAll(func(f *pflag.Flag) { fmt.Println("pflag is registered:", f.Name) })

	// With its defaults, klog writes this to standard error, which the test captures too.
	klog.Info("klog has its defaults")
	klog.V(1).Info("klog is verbose")
}
