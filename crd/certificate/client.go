package certificate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/internal/rbac"
)

const fieldManager = "crdreflect-certificate"

// injectionAnnotations make cert-manager write the caBundle of a CRD.
var injectionAnnotations = []string{
	"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca",
}

// client reads and writes the Secret and the caBundles.
type client struct {
	secretName types.NamespacedName
	secrets    coreclient.SecretInterface
	crds       crdclient.CustomResourceDefinitionInterface
}

// webhook is the conversion webhook of a live CRD.
type webhook struct {
	crdName         string
	resourceVersion string
	caBundle        []byte
}

func newClient(restConfig *rest.Config, secretName types.NamespacedName) (*client, error) {
	if restConfig == nil {
		return nil, errors.New("certificate.New: restConfig is nil")
	}
	core, err := coreclient.NewForConfig(restConfig)
	if err != nil {
		return nil, err
	}
	extensions, err := crdclient.NewForConfig(restConfig)
	if err != nil {
		return nil, err
	}
	return &client{secretName: secretName, secrets: core.Secrets(secretName.Namespace), crds: extensions.CustomResourceDefinitions()}, nil
}

// readWebhooks returns the webhooks that are served at one of hosts. It skips a CRD that
// is absent, or whose webhook another release has removed or moved.
func (c *client) readWebhooks(ctx context.Context, crdNames, hosts []string) ([]webhook, error) {
	var webhooks []webhook
	for _, name := range crdNames {
		live, err := c.crds.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read CRD %s: %w", name, addCRDHint(err, name))
		}
		clientConfig := getClientConfig(live)
		if clientConfig == nil || !slices.Contains(hosts, getHost(clientConfig)) {
			continue
		}
		for _, annotation := range injectionAnnotations {
			if metav1.HasAnnotation(live.ObjectMeta, annotation) {
				return nil, fmt.Errorf("CRD %s has the annotation %s, so cert-manager also writes its caBundle; remove the annotation",
					name, annotation)
			}
		}
		webhooks = append(webhooks, webhook{crdName: name, resourceVersion: live.ResourceVersion, caBundle: clientConfig.CABundle})
	}
	return webhooks, nil
}

func (c *client) writeCABundles(ctx context.Context, webhooks []webhook, caBundle []byte) error {
	encodedBundle, err := json.Marshal(caBundle)
	if err != nil {
		return err
	}
	const patchFormat = `{"metadata":{"resourceVersion":%q},"spec":{"conversion":{"webhook":{"clientConfig":{"caBundle":%s}}}}}`
	for _, w := range webhooks {
		if bytes.Equal(w.caBundle, caBundle) {
			continue
		}
		patch := fmt.Appendf(nil, patchFormat, w.resourceVersion, encodedBundle)
		if _, err := c.crds.Patch(ctx, w.crdName, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager}); err != nil {
			return fmt.Errorf("cannot set the caBundle of CRD %s: %w", w.crdName, addCRDHint(err, w.crdName))
		}
	}
	return nil
}

func addCRDHint(err error, name string) error {
	return rbac.AddHint(err, "", rbac.NewCRDRule(name, "get", "patch"))
}

// readSecret returns a new Secret, with no resourceVersion, if there is none.
func (c *client) readSecret(ctx context.Context) (*corev1.Secret, error) {
	secret, err := c.secrets.Get(discardLogs(ctx), c.secretName.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return &corev1.Secret{Namespace: c.secretName.Namespace, Name: c.secretName.Name, Type: corev1.SecretTypeTLS}, nil
	}
	if err != nil {
		err = rbac.AddHint(err, c.secretName.Namespace, rbac.NewSecretRule(c.secretName.Name))
		return nil, fmt.Errorf("cannot read Secret %s: %w", c.secretName, err)
	}
	return secret, nil
}

// writeSecret fails with AlreadyExists or Conflict if another replica wrote first.
func (c *client) writeSecret(ctx context.Context, secret *corev1.Secret) error {
	var err error
	if secret.ResourceVersion == "" {
		_, err = c.secrets.Create(discardLogs(ctx), secret, metav1.CreateOptions{FieldManager: fieldManager})
		err = rbac.AddHint(err, c.secretName.Namespace, rbac.NewSecretCreationRule())
	} else {
		_, err = c.secrets.Update(discardLogs(ctx), secret, metav1.UpdateOptions{FieldManager: fieldManager})
		err = rbac.AddHint(err, c.secretName.Namespace, rbac.NewSecretRule(c.secretName.Name))
	}
	if err != nil {
		return fmt.Errorf("cannot write Secret %s: %w", c.secretName, err)
	}
	return nil
}

// discardLogs keeps the private keys out of the log: from verbosity 8, client-go logs
// request and response bodies through the context's logger.
func discardLogs(ctx context.Context) context.Context { return logr.NewContext(ctx, logr.Discard()) }
