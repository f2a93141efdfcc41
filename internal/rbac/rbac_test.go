package rbac

import (
	"errors"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdreflect/crdreflect/internal/testing/assert"
)

func newForbiddenError(reason string) error {
	return apierrors.NewForbidden(schema.GroupResource{Resource: "secrets"}, "keys", errors.New(reason))
}

func TestAddHint_AppendsRuleAsYAML(t *testing.T) {
	cause := newForbiddenError(`User "operator" cannot get resource "secrets" in API group ""`)
	for _, rule := range []rbacv1.PolicyRule{NewSecretRule("keys"), NewSecretCreationRule(), NewCRDRule("widgets.example.com", "get")} {
		err := AddHint(cause, "system", rule)
		assert.Equal(t, errors.Is(err, cause), true)
		_, hint, _ := strings.Cut(err.Error(), "Role in namespace system: ")
		assert.Equal(t, assert.ParseYAML[rbacv1.PolicyRule](t, hint), rule)
	}
}

func TestAddHint_LeavesAdmissionErrorUnchanged(t *testing.T) {
	cause := newForbiddenError("admission webhook denied the request")
	assert.Equal(t, AddHint(cause, "", NewSecretCreationRule()).Error(), cause.Error())
}
