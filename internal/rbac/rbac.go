// Package rbac has the RBAC rules that this library's requests need. install.BuildPolicyRules
// and the hints in Forbidden errors both come from it.
package rbac

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// NewCRDRule permits verbs on one CRD.
func NewCRDRule(name string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups:     []string{apiextensionsv1.GroupName},
		Resources:     []string{"customresourcedefinitions"},
		ResourceNames: []string{name},
		Verbs:         slices.Clone(verbs),
	}
}

// NewSecretRule permits package certificate to read and update its Secret.
func NewSecretRule(name string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups:     []string{""},
		Resources:     []string{"secrets"},
		ResourceNames: []string{name},
		Verbs:         []string{"get", "update"},
	}
}

// NewSecretCreationRule has no resource name, since RBAC cannot restrict a plain create by name.
func NewSecretCreationRule() rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"create"}}
}

// Admission control responds 403 as the authorizer does, and only the text differs. Tests pin the pattern.
var authorizationErrorPattern = regexp.MustCompile(`User ".*" cannot \S+ (resource|path) "`)

// isAuthorizationError reports whether err is a Forbidden error that an RBAC rule can fix.
func isAuthorizationError(err error) bool {
	return apierrors.IsForbidden(err) && authorizationErrorPattern.MatchString(err.Error())
}

// AddHint adds the rule that a request needs to an authorization error, and returns any other
// error as it is. namespace is empty for a rule that belongs in a ClusterRole.
func AddHint(err error, namespace string, rule rbacv1.PolicyRule) error {
	if !isAuthorizationError(err) {
		return err
	}
	role := "ClusterRole"
	if namespace != "" {
		role = "Role in namespace " + namespace
	}
	return fmt.Errorf("%w; add this rule to the program's %s: %s", err, role, formatRule(rule))
}

// formatRule returns rule as one line of YAML. Of the values that it is given, only the core group needs quotes.
func formatRule(rule rbacv1.PolicyRule) string {
	var members []string
	addMember := func(key string, values []string) {
		if len(values) > 0 {
			members = append(members, key+": ["+cmp.Or(strings.Join(values, ", "), `""`)+"]")
		}
	}
	addMember("apiGroups", rule.APIGroups)
	addMember("resources", rule.Resources)
	addMember("resourceNames", rule.ResourceNames)
	addMember("nonResourceURLs", rule.NonResourceURLs)
	addMember("verbs", rule.Verbs)
	return "{" + strings.Join(members, ", ") + "}"
}
