package certificate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

const serviceClientConfig = `{service: {namespace: system, name: webhook}}`

// startForbiddingServer serves a CRD and no Secret, and forbids one method on one resource.
func startForbiddingServer(t *testing.T, method, resource string) *rest.Config {
	t.Helper()
	def := parseCRDs(t, serviceClientConfig)[1]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.Method == method && strings.Contains(r.URL.Path, resource):
			cause := fmt.Errorf(`User "operator" cannot %s resource %q`, method, resource)
			status := apierrors.NewForbidden(schema.GroupResource{Resource: resource}, "", cause).Status()
			status.APIVersion, status.Kind = "v1", "Status"
			w.WriteHeader(http.StatusForbidden)
			assert.NoError(t, json.NewEncoder(w).Encode(status))
		case !strings.Contains(r.URL.Path, "secrets"):
			assert.NoError(t, json.NewEncoder(w).Encode(def))
		case r.Method == http.MethodGet:
			w.WriteHeader(http.StatusNotFound)
		default:
			assert.Must(io.WriteString(w, "{}"))(t)
		}
	}))
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

func TestNew_NamesMissingRBACRule(t *testing.T) {
	def := parseCRDs(t, serviceClientConfig)[1]
	grantedRules := install.BuildPolicyRules(install.RuleOptions{CertificateSecret: "webhook-conversion-certificate"}, def)
	for _, testCase := range []struct{ method, verb, resource, expectedRole string }{
		{http.MethodGet, "get", "customresourcedefinitions", "ClusterRole: "},
		{http.MethodPatch, "patch", "customresourcedefinitions", "ClusterRole: "},
		{http.MethodGet, "get", "secrets", "Role in namespace system: "},
		{http.MethodPost, "create", "secrets", "Role in namespace system: "},
	} {
		_, err := New(t.Context(), startForbiddingServer(t, testCase.method, testCase.resource), Options{}, def)
		assert.ErrorContains(t, err, testCase.expectedRole)
		assert.Equal(t, apierrors.IsForbidden(err), true)

		_, ruleYAML, _ := strings.Cut(err.Error(), testCase.expectedRole)
		actual := assert.ParseYAML[rbacv1.PolicyRule](t, ruleYAML)
		index := slices.IndexFunc(grantedRules, func(rule rbacv1.PolicyRule) bool {
			return rule.Resources[0] == testCase.resource && slices.Contains(rule.Verbs, testCase.verb)
		})
		assert.Contains(t, strings.Join(actual.Verbs, " "), testCase.verb)
		actual.Verbs = grantedRules[index].Verbs
		assert.Equal(t, actual, grantedRules[index])
	}
}

func TestStart_LogsErrorsIfContextHasNoLogger(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	t.Cleanup(klog.CaptureState().Restore)
	klog.SetLogger(funcr.New(func(_, line string) { cancel(errors.New(line)) }, funcr.Options{}))

	config := assert.Must(newConfig(Options{}, parseCRDs(t, serviceClientConfig)))(t)
	client := assert.Must(newClient(startForbiddingServer(t, http.MethodGet, "secrets"), config.secret))(t)
	assert.NoError(t, (&Rotator{config: config, client: client}).Start(ctx))
	assert.ErrorContains(t, context.Cause(ctx), "cannot read Secret")

	assert.ErrorContains(t, new(Rotator).Start(t.Context()), "create it with certificate.New")
}
