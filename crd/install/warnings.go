package install

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/go-logr/logr"
)

// warningList collects the distinct warnings for one CRD. It travels in the context, which is all
// that client-go passes to a warning handler.
type warningList struct {
	mutex    sync.Mutex
	messages []string
}

type warningListKey struct{}

func withWarningList(ctx context.Context, list *warningList) context.Context {
	return context.WithValue(ctx, warningListKey{}, list)
}

// addMessage reports whether message is new.
func (l *warningList) addMessage(message string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if slices.Contains(l.messages, message) {
		return false
	}
	l.messages = append(l.messages, message)
	return true
}

func (l *warningList) listMessages() []string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.messages)
}

// addWarning logs a warning. If ctx has a warningList, it adds the warning there, and logs it only once.
func addWarning(ctx context.Context, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if list, hasList := ctx.Value(warningListKey{}).(*warningList); !hasList || list.addMessage(message) {
		logr.FromContextOrDiscard(ctx).Info("Warning", "message", message)
	}
}

// serverWarningHandler receives the Warning headers of responses.
type serverWarningHandler struct{}

func (serverWarningHandler) HandleWarningHeaderWithContext(ctx context.Context, code int, _, message string) {
	const persistentWarningCode = 299 // The only one that Kubernetes sends.
	if code == persistentWarningCode && message != "" {
		addWarning(ctx, "%s", message)
	}
}
