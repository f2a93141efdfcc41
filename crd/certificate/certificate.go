// Package certificate provides the serving certificate of a conversion webhook.
//
// A [Rotator] keeps a CA and a serving certificate in a Secret that all replicas share,
// writes the CA into the caBundle of the CRDs, and replaces both before they expire.
// The old and the new CA overlap in the caBundle, so no conversion fails meanwhile.
package certificate

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/klog/v2"
)

// syncTimeout bounds one pass over the Secret and the CRDs.
const syncTimeout = time.Minute

// conflictBackoff spaces out the attempts of replicas that write at the same time.
var conflictBackoff = wait.Backoff{Steps: 10, Duration: 10 * time.Millisecond, Factor: 2, Jitter: 1}

var errUninitialized = errors.New("certificate.Rotator has no certificate; create it with certificate.New")

// Rotator serves and rotates the certificate. Every replica runs one.
type Rotator struct {
	config      *config
	client      *client
	certificate atomic.Pointer[tls.Certificate]
}

// New loads the certificate from the Secret, creating it if necessary, and sets the
// caBundle of those defs that have a conversion webhook. The certificate is valid for
// the host name of each webhook's Service or URL.
//
// Call New after install.Apply and before starting any informer, because listing the
// objects may need the webhook. Then run [Rotator.Start].
func New(ctx context.Context, restConfig *rest.Config, opts Options, defs ...*apiextensionsv1.CustomResourceDefinition) (*Rotator, error) {
	config, err := newConfig(opts, defs)
	if err != nil {
		return nil, err
	}
	client, err := newClient(restConfig, config.secret)
	if err != nil {
		return nil, err
	}
	rotator := &Rotator{config: config, client: client}
	if err := rotator.syncWithRetry(ctx); err != nil {
		return nil, err
	}
	return rotator, nil
}

// GetCertificate returns the current certificate. It fits tls.Config.GetCertificate.
func (r *Rotator) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	certificate := r.certificate.Load()
	if certificate == nil {
		return nil, errUninitialized
	}
	return certificate, nil
}

// Start polls the Secret and the CRDs, rotates the certificate when it is due, and
// restores a caBundle that was erased. It logs errors through the context's logr
// logger, or else klog, and keeps running. It returns nil when ctx ends.
func (r *Rotator) Start(ctx context.Context) error {
	if r.config == nil {
		return errUninitialized
	}
	const jitterFactor = 0.2
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		if err := r.syncWithRetry(ctx); err != nil && ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Cannot sync the conversion webhook's certificate")
		}
	}, r.config.schedule.pollInterval, jitterFactor, true)
	return nil
}

// NeedLeaderElection returns false, so that a controller-runtime manager runs
// [Rotator.Start] in every replica: each serves the webhook.
func (r *Rotator) NeedLeaderElection() bool { return false }

func (r *Rotator) syncWithRetry(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	isConflict := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(conflictBackoff, isConflict, func() error { return r.syncOnce(ctx) })
}

// syncOnce reads the CRDs before the Secret, and each write has the resourceVersion of
// its read. A replica with a stale Secret therefore cannot put an old caBundle back.
func (r *Rotator) syncOnce(ctx context.Context) error {
	webhooks, err := r.client.readWebhooks(ctx, r.config.crdNames, r.config.hosts)
	if err != nil {
		return err
	}
	current, err := r.syncSecret(ctx, webhooks)
	if err != nil {
		return err
	}
	if err := r.client.writeCABundles(ctx, webhooks, current.encodeCABundle()); err != nil {
		return err
	}
	r.certificate.Store(current.serving)
	return nil
}

// syncSecret returns the state in the Secret, after storing the step that is due.
func (r *Rotator) syncSecret(ctx context.Context, webhooks []webhook) (state, error) {
	secret, err := r.client.readSecret(ctx)
	if err != nil {
		return state{}, err
	}
	stored, err := decodeSecret(secret)
	if err != nil {
		return state{}, fmt.Errorf("cannot use Secret %s: %w", r.config.secret, err)
	}
	now := time.Now()
	step := r.config.planStep(stored, webhooks, now)
	if step == stepNone {
		return stored, nil
	}
	next, err := r.config.applyStep(step, stored, webhooks, now)
	if err != nil {
		return state{}, err
	}
	if err := encodeSecret(next, secret); err != nil {
		return state{}, err
	}
	if err := r.client.writeSecret(ctx, secret); err != nil {
		return state{}, err
	}
	klog.FromContext(ctx).Info("Updated the conversion webhook's certificate",
		"secret", r.config.secret.String(), "step", string(step), "notAfter", next.serving.Leaf.NotAfter)
	return next, nil
}
