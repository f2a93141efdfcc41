package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"
)

// HasCRDGroup reports whether the apiVersion of o is in the API group of CRDs.
func (o Object) HasCRDGroup() bool {
	return strings.HasPrefix(o.APIVersion, apiextensionsv1.GroupName+"/")
}

// IsCRDPatch reports whether o is a fragment of a CRD, such as a Kustomize patch: it has
// the kind of a CRD, but neither spec.group nor spec.names.
func (o Object) IsCRDPatch() bool {
	if o.Kind != NewTypeMeta().Kind {
		return false
	}
	spec, hasSpec := o.indexMembers()["spec"]
	if !hasSpec || spec.JSON[0] != '{' {
		return true
	}
	members := spec.indexMembers()
	return members["group"].JSON == nil && members["names"].JSON == nil
}

// DecodeCRD returns the CRD in o, or nil if o is of another kind. It reports every unknown
// field and every value of the wrong type, with its line.
func (o Object) DecodeCRD() (*apiextensionsv1.CustomResourceDefinition, error) {
	if err := o.CheckKind(); err != nil {
		return nil, err
	}
	crdType := NewTypeMeta()
	switch {
	case o.Kind != crdType.Kind && o.HasCRDGroup():
		return nil, fmt.Errorf("line %d: kind %q does not exist in %s; expected %s", o.Line, o.Kind, o.APIVersion, crdType.Kind)
	case o.Kind != crdType.Kind:
		return nil, nil
	case o.APIVersion == apiextensionsv1.GroupName+"/v1beta1":
		return nil, fmt.Errorf("line %d: Kubernetes 1.22 removed v1beta1 CRDs; convert this one to %s", o.Line, crdType.APIVersion)
	case o.APIVersion != crdType.APIVersion:
		return nil, fmt.Errorf("line %d: the apiVersion of a CRD must be %s, got %q", o.Line, crdType.APIVersion, o.APIVersion)
	}
	content, err := o.DecodeUnstructured()
	if err != nil {
		return nil, err
	}
	if fieldErrs := checkCRDFields(content); len(fieldErrs) > 0 {
		return nil, o.locateFieldErrors(cmp.Or(content.GetName(), "unnamed CRD"), fieldErrs)
	}
	def, err := convertToCRD(content)
	if err != nil {
		return nil, fmt.Errorf("line %d: %s: %w", o.Line, cmp.Or(content.GetName(), "unnamed CRD"), err)
	}
	if err := CheckNesting(def); err != nil {
		return nil, fmt.Errorf("line %d: %w", o.Line, err)
	}
	return def, nil
}

// convertToCRD encodes content again, as kubectl does. That turns 5.0 into an integer, and
// gives defaults and enum values the same bytes however the file formats them.
func convertToCRD(content *unstructured.Unstructured) (*apiextensionsv1.CustomResourceDefinition, error) {
	data, err := json.Marshal(content.Object)
	if err != nil {
		return nil, err
	}
	def := &apiextensionsv1.CustomResourceDefinition{}
	return def, kjson.UnmarshalCaseSensitivePreserveInts(data, def)
}

// DecodeUnstructured decodes o, which must have a kind.
func (o Object) DecodeUnstructured() (*unstructured.Unstructured, error) {
	content := &unstructured.Unstructured{}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(o.JSON, &content.Object); err != nil {
		return nil, fmt.Errorf("line %d: %w", o.Line, err)
	}
	content.SetAPIVersion(o.APIVersion)
	content.SetKind(o.Kind)
	return content, nil
}

// locateFieldErrors joins fieldErrs in the order of their lines.
func (o Object) locateFieldErrors(name string, fieldErrs []fieldError) error {
	lines := o.IndexLines()
	slices.SortFunc(fieldErrs, func(left, right fieldError) int {
		return cmp.Or(cmp.Compare(lines.FindLine(left.path), lines.FindLine(right.path)), cmp.Compare(left.path, right.path))
	})
	errs := make([]error, len(fieldErrs))
	for i, fieldErr := range fieldErrs {
		errs[i] = fmt.Errorf("line %d: %s: %s: %s", lines.FindLine(fieldErr.path), name, fieldErr.path, fieldErr.message)
	}
	return errors.Join(errs...)
}
