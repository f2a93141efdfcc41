package install

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/guard"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

// objectChecker checks objects against one version of the desired CRD.
type objectChecker struct {
	gvk schema.GroupVersionKind
	// liveSchema is that of the version in which the objects are read.
	liveSchema    *apiextensionsv1.JSONSchemaProps
	desiredSchema *apiextensionsv1.JSONSchemaProps
	validator     *crd.Validator
	// scheme may be nil.
	scheme *runtime.Scheme
}

func (c *objectChecker) checkObject(ctx context.Context, object *unstructured.Unstructured) InvalidObject {
	// This is the conversion with the strategy None, if the object was listed in another version.
	object.SetGroupVersionKind(c.gvk)
	outcome := InvalidObject{
		Namespace: object.GetNamespace(),
		Name:      object.GetName(),
		Version:   c.gvk.Version,
		Errors:    c.validator.ValidateStored(ctx, object).Errors,
	}
	switch {
	case c.scheme != nil && c.scheme.Recognizes(c.gvk):
		outcome.DecodeErr = c.decodeObject(object)
	case len(outcome.Errors) > 0:
		outcome.DecodeErr = checkDecodable(c.liveSchema, c.desiredSchema, object.Object, nil)
	}
	return outcome
}

func (c *objectChecker) decodeObject(object *unstructured.Unstructured) error {
	if pruned := c.validator.PruneAndDefault(object).Object; pruned != nil {
		object = pruned
	}
	data, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	typed, err := c.scheme.New(c.gvk)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(data, typed)
}

// checkDecodable returns the first value in value that the Go type of desired cannot decode, or may not.
// Either schema may be nil.
func checkDecodable(live, desired *apiextensionsv1.JSONSchemaProps, value any, fieldPath *field.Path) error {
	if desired == nil {
		return nil
	}
	if err := guard.CheckDecodable(desired, value); err != nil {
		return fmt.Errorf("%s: %w", fieldPath, err)
	}
	// Where the range is unchanged, so is presumably the Go type, which has been decoding the value.
	if err := guard.CheckHiddenLimits(desired, value); err != nil && !hasSameRange(live, desired) {
		return fmt.Errorf("%s: %w; if it is not, set install.Options.Scheme for an exact check", fieldPath, err)
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if err := checkDecodable(findElementSchema(live), findElementSchema(desired), item, fieldPath.Index(i)); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			err := checkDecodable(findMemberSchema(live, name), findMemberSchema(desired, name), value[name], fieldPath.Child(name))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func hasSameRange(live, desired *apiextensionsv1.JSONSchemaProps) bool {
	return live != nil && live.Type == desired.Type && live.Format == desired.Format &&
		ptr.Equal(live.Minimum, desired.Minimum) && ptr.Equal(live.Maximum, desired.Maximum)
}

func findElementSchema(parent *apiextensionsv1.JSONSchemaProps) *apiextensionsv1.JSONSchemaProps {
	if parent == nil {
		return nil
	}
	return schemapath.GetElement(parent)
}

func findMemberSchema(parent *apiextensionsv1.JSONSchemaProps, name string) *apiextensionsv1.JSONSchemaProps {
	if parent == nil {
		return nil
	}
	if property, isDeclared := parent.Properties[name]; isDeclared {
		return &property
	}
	return schemapath.GetElement(parent)
}
