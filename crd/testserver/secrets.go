package testserver

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/client-go/kubernetes/scheme"
)

// maxSecretRequestSize is the API server's limit on a request body.
const maxSecretRequestSize = 3 << 20

var secretsResource = corev1.Resource("secrets")

// secretStore has in memory as much of the Secret API as crd/certificate needs.
type secretStore struct {
	mutex    sync.Mutex
	secrets  map[types.NamespacedName]*corev1.Secret
	revision int
}

// addSecretRoutes returns a handler that serves Secrets, and passes other requests to next.
func addSecretRoutes(next http.Handler) http.Handler {
	store := &secretStore{secrets: map[types.NamespacedName]*corev1.Secret{}}
	const collection = "/api/v1/namespaces/{namespace}/secrets"
	mux := http.NewServeMux()
	mux.Handle("POST "+collection, store.newHandler(http.StatusCreated, store.createSecret))
	mux.Handle("GET "+collection+"/{name}", store.newHandler(http.StatusOK, store.getSecret))
	mux.Handle("PUT "+collection+"/{name}", store.newHandler(http.StatusOK, store.updateSecret))
	mux.Handle("DELETE "+collection+"/{name}", store.newHandler(http.StatusOK, store.deleteSecret))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" {
			next.ServeHTTP(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// secretOperation gets the name in the URL and the request body. Stored Secrets are never modified.
type secretOperation func(name types.NamespacedName, body []byte) (*corev1.Secret, error)

func (s *secretStore) newHandler(successCode int, operation secretOperation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxSecretRequestSize))
		var secret *corev1.Secret
		if err == nil {
			s.mutex.Lock()
			secret, err = operation(types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}, body)
			s.mutex.Unlock()
		}
		if err != nil {
			status := responsewriters.ErrorToAPIStatus(err)
			responsewriters.WriteRawJSON(int(status.Code), status, w)
			return
		}
		responsewriters.WriteRawJSON(successCode, secret, w)
	}
}

func (s *secretStore) getSecret(name types.NamespacedName, _ []byte) (*corev1.Secret, error) {
	if s.secrets[name] == nil {
		return nil, apierrors.NewNotFound(secretsResource, name.Name)
	}
	return s.secrets[name], nil
}

func (s *secretStore) deleteSecret(name types.NamespacedName, _ []byte) (*corev1.Secret, error) {
	secret, err := s.getSecret(name, nil)
	delete(s.secrets, name)
	return secret, err
}

func (s *secretStore) createSecret(name types.NamespacedName, body []byte) (*corev1.Secret, error) {
	secret, err := decodeSecret(body)
	if err != nil {
		return nil, err
	}
	name.Name = secret.Name
	if s.secrets[name] != nil {
		return nil, apierrors.NewAlreadyExists(secretsResource, name.Name)
	}
	return s.storeSecret(name, secret), nil
}

func (s *secretStore) updateSecret(name types.NamespacedName, body []byte) (*corev1.Secret, error) {
	stored, err := s.getSecret(name, nil)
	if err != nil {
		return nil, err
	}
	secret, err := decodeSecret(body)
	if err != nil {
		return nil, err
	}
	if secret.ResourceVersion != "" && secret.ResourceVersion != stored.ResourceVersion {
		return nil, apierrors.NewConflict(secretsResource, name.Name, errors.New("the object has been modified"))
	}
	return s.storeSecret(name, secret), nil
}

func (s *secretStore) storeSecret(name types.NamespacedName, secret *corev1.Secret) *corev1.Secret {
	s.revision++
	secret.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}
	secret.Namespace = name.Namespace
	secret.Name = name.Name
	secret.ResourceVersion = strconv.Itoa(s.revision)
	s.secrets[name] = secret
	return secret
}

// decodeSecret accepts JSON and protobuf.
func decodeSecret(body []byte) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	if _, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, secret); err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the body is not a Secret: %v", err))
	}
	if secret.Name == "" {
		return nil, apierrors.NewBadRequest("the Secret has no metadata.name")
	}
	return secret, nil
}
