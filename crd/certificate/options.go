package certificate

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

const (
	defaultValidity = 365 * 24 * time.Hour
	// minValidity allows for the resolution of X.509 times, which is one second.
	minValidity = 10 * time.Second
)

// Options adjust [New].
type Options struct {
	// Secret names the Secret that holds the keys. By default it is
	// SERVICE-conversion-certificate in the namespace of the webhook's Service. It must
	// be set if the webhook has a URL.
	Secret types.NamespacedName
	// Validity is the lifetime of each CA and its serving certificate, one year by
	// default. Rotation begins when a third of it remains.
	Validity time.Duration
}

// config is Options with its defaults, and what the CRDs say of their webhooks.
type config struct {
	secret   types.NamespacedName
	crdNames []string
	// hosts are the sorted DNS names and IP addresses of the webhooks.
	hosts    []string
	schedule schedule
}

// schedule has the durations of a rotation.
type schedule struct {
	validity time.Duration
	// renewBefore is the remaining lifetime of a CA at which its successor is created.
	renewBefore time.Duration
	// overlap is the time that API servers get to load a caBundle, and replicas a certificate.
	overlap      time.Duration
	pollInterval time.Duration
}

func newSchedule(validity time.Duration) schedule {
	overlap := min(time.Hour, validity/10)
	return schedule{validity: validity, renewBefore: validity / 3, overlap: overlap, pollInterval: min(30*time.Second, overlap/10)}
}

func newConfig(opts Options, defs []*apiextensionsv1.CustomResourceDefinition) (*config, error) {
	validity := cmp.Or(opts.Validity, defaultValidity)
	if validity < minValidity {
		return nil, fmt.Errorf("certificate.Options.Validity must be at least %v, got %v", minValidity, validity)
	}
	if err := manifest.CheckCRDs(defs); err != nil {
		return nil, fmt.Errorf("certificate.New: %w", err)
	}
	c := &config{secret: opts.Secret, schedule: newSchedule(validity)}
	for _, def := range defs {
		if err := c.addCRD(def); err != nil {
			return nil, fmt.Errorf("certificate.New: %s: %w", def.Name, err)
		}
	}
	if len(c.crdNames) == 0 {
		return nil, errors.New("certificate.New: none of defs has a conversion webhook; set crd.MergeOptions.Webhook")
	}
	if c.secret.Namespace == "" || c.secret.Name == "" {
		return nil, fmt.Errorf("certificate.Options.Secret needs a namespace and a name when the webhook has no Service, got %q", c.secret)
	}
	return c, nil
}

func (c *config) addCRD(def *apiextensionsv1.CustomResourceDefinition) error {
	clientConfig := getClientConfig(def)
	if clientConfig == nil {
		return nil
	}
	if len(clientConfig.CABundle) > 0 {
		return errors.New("the webhook has a fixed caBundle, which install.Apply would write over the rotated one; leave CABundle empty")
	}
	host := getHost(clientConfig)
	if host == "" {
		return errors.New("the webhook's clientConfig has neither a Service nor a URL with a host")
	}
	c.crdNames = append(c.crdNames, def.Name)
	c.hosts = mergeHosts(c.hosts, []string{host})
	if service := clientConfig.Service; service != nil {
		c.secret.Namespace = cmp.Or(c.secret.Namespace, service.Namespace)
		c.secret.Name = cmp.Or(c.secret.Name, service.Name+"-conversion-certificate")
	}
	return nil
}

// getClientConfig returns nil if def has no conversion webhook.
func getClientConfig(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.WebhookClientConfig {
	if !manifest.HasWebhook(def) || def.Spec.Conversion.Webhook == nil {
		return nil
	}
	return def.Spec.Conversion.Webhook.ClientConfig
}

// getHost returns the name for which the API server verifies the certificate, or "".
func getHost(clientConfig *apiextensionsv1.WebhookClientConfig) string {
	if service := clientConfig.Service; service != nil {
		return service.Name + "." + service.Namespace + ".svc"
	}
	if clientConfig.URL == nil {
		return ""
	}
	parsed, err := url.Parse(*clientConfig.URL)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

func mergeHosts(left, right []string) []string {
	merged := slices.Concat(left, right)
	slices.Sort(merged)
	return slices.Compact(merged)
}
