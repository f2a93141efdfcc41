package crd_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/internal/testing/testcluster"
)

// These tests compare validation for a Kubernetes version with the running server of that
// version: the linked one in process, or with -tags cluster the one in KUBEBUILDER_ASSETS.

var dryRunAll = []string{metav1.DryRunAll}

func getServerOptions(t *testing.T, cluster *testcluster.Cluster) crd.ValidationOptions {
	info := assert.Must(discovery.NewDiscoveryClientForConfigOrDie(cluster.Config).ServerVersion())(t)
	t.Logf("the server is Kubernetes %s.%s", info.Major, info.Minor)
	return crd.ValidationOptions{KubernetesVersion: info.Major + "." + info.Minor}
}

// isAccepted returns false for a validation error, and ends the test on any other error.
func isAccepted(t *testing.T, err error) bool {
	t.Helper()
	if !apierrors.IsInvalid(err) {
		assert.NoError(t, err)
	}
	return err == nil
}

// listFunctionCalls returns a rule for each CEL function of the linked libraries and each of its
// argument counts. The arguments are dyn, so the rule compiles wherever the function exists.
// It iterates over no items, so that its cost is zero by the estimate of every version.
func listFunctionCalls() []string {
	rules := sets.New[string]()
	for name, function := range kubeversion.GetLinked().GetCELEnvironment().StoredExpressionsEnv().Functions() {
		if !unicode.IsLetter(rune(name[0])) || strings.Contains(name, "@") {
			continue // An operator, or the expansion of a macro.
		}
		for _, overload := range function.OverloadDecls() {
			arguments := slices.Repeat([]string{"dyn(self.text)"}, len(overload.ArgTypes()))
			if name == "format" {
				arguments = []string{"'%s'", "['a']"} // The server of 1.31 panics on dyn here.
			}
			callee := name
			if overload.IsMemberFunction() {
				callee = arguments[0] + "." + name
				arguments = arguments[1:]
			}
			rules.Insert(fmt.Sprintf("[].all(item, [%s(%s)].size() > 0)", callee, strings.Join(arguments, ", ")))
		}
	}
	return sets.List(rules)
}

func TestKubernetesVersion_AgreesWithServerOnRules(t *testing.T) {
	cluster := testcluster.GetShared(t)
	opts := getServerOptions(t, cluster)
	var rules []jsonObject
	for _, rule := range append(listFunctionCalls(),
		"self == oldSelf",
		"self.?text.orValue('') == '' && 1 < 2.0",
		"self.?text.optMap(text, 1).hasValue()",
		"self.list.all(index, value, index < value)",
		"self.list.transformList(index, value, value).size() > 0",
		"self.list.sortBy(value, -value) == self.list",
		"math.greatest(1, 2) > 0",
		"self.`max-age` > 0",
		"self.max__dash__age > 0",
		"self.__namespace__ != '' && self.__if__ != ''",
		"self.namespace != ''",
		"has(self.namespace)",
		"self.if != ''",
		"self.missing == 1",
	) {
		rules = append(rules, jsonObject{"rule": rule})
	}
	rules = append(rules,
		jsonObject{"rule": "true", "messageExpression": "isSemver(self.text) ? 'a' : 'b'"},
		jsonObject{"rule": "true", "messageExpression": "self.namespace"},
		jsonObject{"rule": "true", "reason": "FieldValueForbidden", "fieldPath": ".text"},
		jsonObject{"rule": "!oldSelf.hasValue()", "optionalOldSelf": true},
	)
	acceptedCount := 0
	for _, rule := range rules {
		text, integer := jsonObject{"type": "string", "maxLength": 20}, jsonObject{"type": "integer"}
		def := newCRDWithSpec(t, jsonObject{"type": "object", "x-kubernetes-validations": []any{rule}, "properties": jsonObject{
			"text": text, "namespace": text, "if": text, "max-age": integer, "list": jsonObject{"type": "array", "maxItems": 5, "items": integer},
		}})
		setGroup(def, "dryrun.example.com")
		_, serverErr := cluster.NewCRDClient().Create(t.Context(), def, metav1.CreateOptions{DryRun: dryRunAll})
		err := crd.ValidateWithOptions(def, opts)
		if err == nil {
			acceptedCount++
		}
		isAgreed := (err == nil && serverErr == nil) || (err != nil && apierrors.IsInvalid(serverErr))
		if !isAgreed {
			t.Errorf("%v: the server returns %v, ValidateWithOptions returns %v", rule, serverErr, err)
		}
	}
	t.Logf("%d of %d rules are accepted", acceptedCount, len(rules))
	if acceptedCount < len(rules)/2 || acceptedCount == len(rules) {
		t.Error("the rules do not cover both acceptance and rejection")
	}
}

func TestKubernetesVersion_AgreesWithServerOnSelectableFields(t *testing.T) {
	cluster := testcluster.GetShared(t)
	def := buildSelectableVersion(t, "dryrun.example.com", "v1", "", []string{".spec.name"})
	created := assert.Must(cluster.NewCRDClient().Create(t.Context(), def, metav1.CreateOptions{DryRun: dryRunAll}))(t)
	isKept := len(created.Spec.Versions[0].SelectableFields) > 0
	assert.Equal(t, crd.ValidateWithOptions(def, getServerOptions(t, cluster)) == nil, isKept)
	assert.ErrorContains(t, crd.ValidateWithOptions(def, crd.ValidationOptions{KubernetesVersion: "1.30"}), "1.30 drops the selectable fields")
}

func setGroup(def *apiextensionsv1.CustomResourceDefinition, group string) {
	def.Spec.Group = group
	def.Name = def.Spec.Names.Plural + "." + group
}

func newWidget(def *apiextensionsv1.CustomResourceDefinition, spec jsonObject) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: jsonObject{
		"apiVersion": def.Spec.Group + "/v1", "kind": "Widget", "metadata": jsonObject{"name": "a"}, "spec": spec,
	}}
}

func TestKubernetesVersion_AgreesWithServerOnFormats(t *testing.T) {
	t.Parallel()
	cluster := testcluster.GetShared(t)
	properties := jsonObject{}
	var specs []jsonObject
	addFormats := func(schemaType string, values []any, formats ...string) {
		for _, format := range formats {
			name := fmt.Sprint(schemaType, "-", format)
			properties[name] = jsonObject{"type": schemaType, "format": format}
			for _, value := range values {
				specs = append(specs, jsonObject{name: value})
			}
		}
	}
	addFormats("string", []any{"a", "A_ b"}, "k8s-short-name", "k8s-long-name", "hostname", "uuid", "duration", "ulid", "int32")
	addFormats("integer", []any{1, 3_000_000_000}, "int32", "int64", "date")
	addFormats("number", []any{1.5, 1e39}, "float", "double")
	def := newCRDWithSpec(t, jsonObject{"type": "object", "properties": properties})
	setGroup(def, "formats.example.com")
	createAndWait(t, cluster, def)

	validator := assert.Must(crd.NewValidatorWithOptions(def, "", getServerOptions(t, cluster)))(t)
	for _, spec := range specs {
		_, serverErr := cluster.NewObjectClient(def, "v1").Create(t.Context(), newWidget(def, spec), metav1.CreateOptions{DryRun: dryRunAll})
		errs := validator.ValidateCreate(t.Context(), newWidget(def, spec)).Errors
		if isAccepted(t, serverErr) != (len(errs) == 0) {
			t.Errorf("%v: the server returns %v, the Validator returns %v", spec, serverErr, errs)
		}
	}
}

func TestKubernetesVersion_AgreesWithServerOnRatcheting(t *testing.T) {
	t.Parallel()
	cluster := testcluster.GetShared(t)
	opts := getServerOptions(t, cluster)
	for name, constraint := range map[string]string{"keyword": "maximum: 1", "rule": "x-kubernetes-validations: [{rule: self <= 1}]"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			def := newCRDWithSpec(t, jsonObject{"type": "object"})
			setGroup(def, name+".ratcheting.example.com")
			setSchemas := func(def *apiextensionsv1.CustomResourceDefinition, constraint string) {
				for _, property := range []string{"spec", "status"} {
					def.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties[property] = assert.ParseYAML[apiextensionsv1.JSONSchemaProps](t,
						"{type: object, properties: {other: {type: integer}, count: {type: integer, "+constraint+"}}}")
				}
			}
			setSchemas(def, "")
			createAndWait(t, cluster, def)
			client := cluster.NewObjectClient(def, "v1")
			stored := newWidget(def, jsonObject{"count": int64(2)})
			stored.Object["status"] = jsonObject{"count": int64(2)}
			stored = assert.Must(client.Create(t.Context(), stored, metav1.CreateOptions{}))(t)

			setSchemas(def, constraint)
			def.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{
				Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
			}
			patch := formatJSON(t, jsonObject{"spec": def.Spec})
			assert.Must(cluster.NewCRDClient().Patch(t.Context(), def.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}))(t)
			waitUntilSucceeds(t, func(ctx context.Context) error {
				_, err := client.Get(ctx, stored.GetName(), metav1.GetOptions{}, "status")
				return err
			})

			updated := stored.DeepCopy()
			updated.Object["spec"] = jsonObject{"count": int64(2), "other": int64(1)}
			updated.Object["status"] = jsonObject{"count": int64(2), "other": int64(1)}
			validator := assert.Must(crd.NewValidatorWithOptions(def, "", opts))(t)
			_, serverErr := client.Update(t.Context(), updated, metav1.UpdateOptions{DryRun: dryRunAll})
			assert.Equal(t, len(validator.ValidateUpdate(t.Context(), stored, updated).Errors) == 0, isAccepted(t, serverErr))
			_, serverErr = client.UpdateStatus(t.Context(), updated, metav1.UpdateOptions{DryRun: dryRunAll})
			t.Logf("status update: %v", serverErr)
			assert.Equal(t, len(validator.ValidateStatusUpdate(t.Context(), stored, updated).Errors) == 0, isAccepted(t, serverErr))
		})
	}
}
