package install

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/crdreflect/crdreflect/internal/rbac"
)

// RuleOptions select what [BuildPolicyRules] permits in addition to [Apply].
type RuleOptions struct {
	// Migrate permits [Migrate], and an Apply that removes a version.
	Migrate bool
	// CertificateSecret names the Secret of package certificate. Its rules belong in a Role of
	// the Secret's namespace, so request them in a separate call with no CRDs.
	CertificateSecret string
}

var (
	// A server-side apply that creates a CRD needs both create and patch.
	applyVerbs   = []string{"get", "create", "patch"}
	migrateVerbs = []string{"get", "list", "patch"}
)

// BuildPolicyRules returns the least RBAC rules that [Apply] needs for defs, and that the features in
// opts need. The rules for defs belong in a ClusterRole, and include what package certificate does to
// a CRD. A nil CRD is skipped.
func BuildPolicyRules(opts RuleOptions, defs ...*apiextensionsv1.CustomResourceDefinition) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, def := range defs {
		if def == nil {
			continue
		}
		rules = mergeRule(rules, rbac.NewCRDRule(def.Name, applyVerbs...))
		if opts.Migrate {
			rules = mergeRule(rules, newCRDStatusRule(def.Name))
			rules = mergeRule(rules, newObjectRule(def, migrateVerbs...))
		} else {
			rules = mergeRule(rules, newObjectRule(def, "list"))
		}
	}
	if opts.CertificateSecret != "" {
		rules = append(rules, rbac.NewSecretRule(opts.CertificateSecret), rbac.NewSecretCreationRule())
	}
	return rules
}

// mergeRule adds the one resource name of rule, or else its one resource, to a rule that is otherwise the same.
func mergeRule(rules []rbacv1.PolicyRule, rule rbacv1.PolicyRule) []rbacv1.PolicyRule {
	for i := range rules {
		other := &rules[i]
		switch {
		case other.APIGroups[0] != rule.APIGroups[0] || !slices.Equal(other.Verbs, rule.Verbs):
		case rule.ResourceNames == nil && other.ResourceNames == nil:
			other.Resources = sets.List(sets.New(other.Resources...).Insert(rule.Resources...))
			return rules
		case other.Resources[0] == rule.Resources[0]:
			other.ResourceNames = sets.List(sets.New(other.ResourceNames...).Insert(rule.ResourceNames...))
			return rules
		}
	}
	return append(rules, rule)
}

func newCRDStatusRule(name string) rbacv1.PolicyRule {
	rule := rbac.NewCRDRule(name, "patch")
	rule.Resources[0] += "/status"
	return rule
}

func newObjectRule(def *apiextensionsv1.CustomResourceDefinition, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{def.Spec.Group}, Resources: []string{def.Spec.Names.Plural}, Verbs: slices.Clone(verbs)}
}

// newDiscoveryRule is only for hints: by default, a cluster grants it to every authenticated user.
func newDiscoveryRule() rbacv1.PolicyRule {
	return rbacv1.PolicyRule{NonResourceURLs: []string{"/apis/*", "/openapi/*"}, Verbs: []string{"get"}}
}

// addRBACHint adds the ClusterRole rule that a request needs to an authorization error.
func addRBACHint(err error, rule rbacv1.PolicyRule) error { return rbac.AddHint(err, "", rule) }
