//go:build cluster

package install_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"

	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// registerAdmissionWebhook accepts each create of a widget once onCreate has returned. It serves on loopback.
func (env *testEnv) registerAdmissionWebhook(onCreate func(name string)) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			env.Error(err)
			return
		}
		onCreate(review.Request.Name)
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		rw.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(rw).Encode(review)
	}))
	env.Cleanup(server.Close)
	configuration := assert.ParseYAML[admissionregistrationv1.ValidatingWebhookConfiguration](env, `
webhooks:
- {name: delay.example.com, sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 30,
   rules: [{operations: [CREATE], apiGroups: [`+env.group+`], apiVersions: ["*"], resources: [widgets]}]}`)
	configuration.Name = env.group
	configuration.Webhooks[0].ClientConfig = admissionregistrationv1.WebhookClientConfig{
		URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
	}
	client := kubernetes.NewForConfigOrDie(env.Config).AdmissionregistrationV1().ValidatingWebhookConfigurations()
	assert.Must(client.Create(env.Context(), &configuration, metav1.CreateOptions{}))(env)
}

func TestMigrate_RewritesCreateThatWasInFlight(t *testing.T) {
	env := newTestEnv(t)
	live := env.mustApply("1.0.0", buildCRDVersion[release2](env, "v1alpha1"), install.Created).Live
	objects := env.NewObjectClient(live, "v1alpha1")
	received := make(chan string, 100)
	released, release := context.WithCancel(t.Context())
	env.registerAdmissionWebhook(func(name string) {
		received <- name
		if name == "held" {
			<-released.Done()
		}
	})
	isWebhookCalled := func(ctx context.Context) (bool, error) {
		_, err := objects.Create(ctx, env.newObject("v1alpha1", "probe", ""), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return len(received) > 0, err
	}
	assert.NoError(t, wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, isWebhookCalled))
	assert.Equal(t, <-received, "probe")

	created := make(chan error, 1)
	go func() {
		_, err := objects.Create(t.Context(), env.newObject("v1alpha1", "held", "zone: z"), metav1.CreateOptions{})
		created <- err
	}()
	assert.Equal(t, <-received, "held")
	env.mustApply("2.0.0", env.buildTwoVersionCRD(nil), install.Configured)

	finishCreate := sync.OnceFunc(func() {
		release()
		assert.NoError(t, <-created)
		assert.Equal(t, env.countStoredVersions(), map[string]int{"v1alpha1": 1})
	})
	// The create finishes during the wait: after the first pass, which lists no object, and before the second.
	progressCount := 0
	result := env.mustMigrate(install.MigrateOptions{RequestTimeout: 3 * time.Second, Progress: func(progress install.MigrateResult) {
		progressCount++
		if progressCount == 2 || progress.RemainingWait == 0 {
			finishCreate()
		}
	}})
	assert.Equal(t, result.Migrated, 1)
	assert.Equal(t, env.countStoredVersions(), map[string]int{"v1": 1})
}
