//go:build cluster

package install_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/certificate"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

// newUserConfig returns the config of a user who may do nothing yet.
func (env *testEnv) newUserConfig() *rest.Config {
	config := rest.CopyConfig(env.Config)
	config.Impersonate.UserName = env.group
	return config
}

// grantHintedRule gives the user the rule that a Forbidden error asks for.
func (env *testEnv) grantHintedRule(forbidden error) {
	env.Helper()
	assert.ErrorContains(env, forbidden, "add this rule to the program's ClusterRole: ")
	_, text, _ := strings.Cut(forbidden.Error(), "ClusterRole: ")
	text, _, _ = strings.Cut(text, "\n")
	env.grantRules(assert.ParseYAML[rbacv1.PolicyRule](env, text))
}

// grantRules binds the user to a ClusterRole, and waits until the authorizer has seen it.
func (env *testEnv) grantRules(rules ...rbacv1.PolicyRule) {
	env.Helper()
	client := kubernetes.NewForConfigOrDie(env.Config)
	metadata := metav1.ObjectMeta{Name: fmt.Sprint("role-", nameCounter.Add(1))}
	probePath := "/" + metadata.Name
	role := &rbacv1.ClusterRole{
		ObjectMeta: metadata,
		Rules:      append(rules, rbacv1.PolicyRule{NonResourceURLs: []string{probePath}, Verbs: []string{"get"}}),
	}
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: metadata,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: env.group}},
	}
	assert.Must(client.RbacV1().ClusterRoles().Create(env.Context(), role, metav1.CreateOptions{}))(env)
	assert.Must(client.RbacV1().ClusterRoleBindings().Create(env.Context(), binding, metav1.CreateOptions{}))(env)

	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:                  env.group,
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Path: probePath, Verb: "get"},
	}}
	env.waitUntil(func(ctx context.Context) (bool, error) {
		response, err := client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		return err == nil && response.Status.Allowed, err
	})
}

func (env *testEnv) waitUntil(condition wait.ConditionWithContextFunc) {
	env.Helper()
	assert.NoError(env, wait.PollUntilContextTimeout(env.Context(), 20*time.Millisecond, time.Minute, true, condition))
}

func (env *testEnv) applyAsUser(release string, def *apiextensionsv1.CustomResourceDefinition) error {
	_, err := install.Apply(env.Context(), env.newUserConfig(), install.Options{Release: release}, def)
	return err
}

func TestApply_HintedRulesAreSufficient(t *testing.T) {
	env := newTestEnv(t)
	env.grantHintedRule(env.applyAsUser("1.0.0", buildCRD[release1](env)))
	env.grantHintedRule(env.applyAsUser("1.0.0", buildCRD[release1](env)))
	assert.NoError(t, env.applyAsUser("1.0.0", buildCRD[release1](env)))
	assert.NoError(t, env.applyAsUser("2.0.0", buildCRD[release2](env)))
}

func TestApply_NeedsOnlyReadAccessForSameOrNewerCRD(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRD[release1](env), install.Created)
	env.mustApply("2.0.0", buildCRD[release2](env), install.Configured)
	env.grantHintedRule(env.applyAsUser("3.0.0", buildCRD[release2](env)))
	assert.NoError(t, env.applyAsUser("3.0.0", buildCRD[release2](env)))
	assert.NoError(t, env.applyAsUser("1.0.0", buildCRD[release1](env)))
	assert.Equal(t, env.getLiveCRD().Annotations[install.ReleaseAnnotation], "2.0.0")
	assert.ErrorContains(t, env.applyAsUser("3.0.0", buildCRD[release3](env)), "verbs: [get, create, patch]")
}

func TestMigrate_HintedRulesAreSufficient(t *testing.T) {
	env := newEnvWithOldObjects(t, 3)
	migrate := func() error {
		_, err := install.Migrate(t.Context(), env.newUserConfig(), env.getCRDName(), install.MigrateOptions{RequestTimeout: noWait})
		return err
	}
	for range 3 {
		env.grantHintedRule(migrate())
	}
	assert.NoError(t, migrate())
}

func TestBuildPolicyRules_AreSufficientForCRDLifecycle(t *testing.T) {
	env := newTestEnv(t)
	applyAsUser := func(opts install.Options, def *apiextensionsv1.CustomResourceDefinition) install.Result {
		t.Helper()
		result := env.applyThrough(env.newUserConfig(), opts, def)
		assert.Equal(t, result.Warnings, nil)
		return result
	}
	alpha := buildCRDVersion[valueSpec[int64]](env, "v1alpha1")
	env.grantRules(install.BuildPolicyRules(install.RuleOptions{}, alpha)...)
	applyAsUser(install.Options{Release: "1.0.0"}, alpha)
	applyObject := func(version, name, spec string) {
		t.Helper()
		options := metav1.ApplyOptions{FieldManager: "user"}
		assert.Must(env.NewObjectClient(alpha, version).Apply(t.Context(), name, env.newObject(version, name, spec), options))(t)
	}
	applyObject("v1alpha1", "a", "value: 11")
	alpha = buildCRDVersion[atMostTen](env, "v1alpha1")
	assert.Equal(t, applyAsUser(install.Options{Release: "1.1.0"}, alpha).InvalidObjectCount, 1)
	both := assert.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1"}, alpha, buildCRD[atMostTen](env)))(t)
	applyAsUser(install.Options{Release: "2.0.0"}, both)

	env.grantRules(install.BuildPolicyRules(install.RuleOptions{Migrate: true}, both)...)
	assert.Must(install.Migrate(t.Context(), env.newUserConfig(), both.Name, install.MigrateOptions{RequestTimeout: noWait}))(t)
	applyObject("v1alpha1", "b", "value: 1")
	applyAsUser(install.Options{Release: "3.0.0", AllowLoss: []install.Loss{{Version: "v1alpha1"}}}, buildCRD[atMostTen](env))
	applyObject("v1", "b", "value: 2")
}

func TestApply_NarrowsWithAccessOnlyToCRD(t *testing.T) {
	env := newTestEnv(t)
	env.mustApply("1.0.0", buildCRD[valueSpec[int64]](env), install.Created)
	env.grantRules(install.BuildPolicyRules(install.RuleOptions{}, buildCRD[atMostTen](env))[0])
	result := env.applyThrough(env.newUserConfig(), install.Options{Release: "2.0.0"}, buildCRD[atMostTen](env))
	assert.Equal(t, result.Action, install.Configured)
	assert.Contains(t, fmt.Sprint(result.Warnings), "cannot check the stored objects", "resources: [widgets], verbs: [list]")
}

func TestApply_AddsNoRBACHintToAdmissionError(t *testing.T) {
	env := newTestEnv(t)
	assert.Must(env.Kubectl(t, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apiextensions.k8s.io], apiVersions: [v1], operations: ["*"], resources: ["*"], resourceNames: [gadgets.%[1]s]}
  validations: [{expression: "false", message: no gadgets, reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}
`, env.group), "create", "--filename=-"))(t)
	denied := env.buildGadgetCRD()
	env.waitUntil(func(ctx context.Context) (bool, error) {
		_, err := install.Apply(ctx, env.Config, install.Options{DryRun: true}, denied)
		return err != nil, nil
	})

	results, err := install.Apply(t.Context(), env.Config, install.Options{}, buildCRD[release1](env), denied)
	assert.ErrorContains(t, err, "no gadgets")
	assert.Equal(t, apierrors.IsForbidden(err), true)
	assert.Equal(t, strings.Contains(err.Error(), "ClusterRole"), false)
	assert.Equal(t, results[0], install.Result{Name: env.getCRDName()})
}

func TestBuildPolicyRules_AreSufficientForCertificate(t *testing.T) {
	env := newTestEnv(t)
	def := env.buildTwoVersionCRD(newUnreachableWebhook(nil))
	opts := certificate.Options{Secret: types.NamespacedName{Namespace: metav1.NamespaceDefault, Name: env.group}}
	env.grantRules(install.BuildPolicyRules(install.RuleOptions{CertificateSecret: opts.Secret.Name}, def)...)
	assert.NoError(t, env.applyAsUser("1.0.0", def))
	assert.Must(certificate.New(t.Context(), env.newUserConfig(), opts, def))(t)
	firstBundle := env.getLiveCRD().Spec.Conversion.Webhook.ClientConfig.CABundle

	// A damaged Secret is updated.
	secrets := kubernetes.NewForConfigOrDie(env.Config).CoreV1().Secrets(opts.Secret.Namespace)
	patch := []byte(`{"data": {"tls.key": ""}}`)
	assert.Must(secrets.Patch(t.Context(), opts.Secret.Name, types.MergePatchType, patch, metav1.PatchOptions{}))(t)
	assert.Must(certificate.New(t.Context(), env.newUserConfig(), opts, def))(t)
	assert.Equal(t, len(env.getLiveCRD().Spec.Conversion.Webhook.ClientConfig.CABundle) > len(firstBundle), true)

	// Neither bundle invalidates the release annotation.
	assert.Equal(t, env.mustApply("0.9.0", buildCRD[release3](env), install.Kept).Warnings, nil)
}
