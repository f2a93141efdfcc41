package object

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/crd/internal/topology"
	"github.com/crdreflect/crdreflect/crd/object/internal/selection"
)

// NewApplyConfiguration returns the body of a server-side apply that has the identity of
// obj (apiVersion, kind, name and namespace) and the selected fields only:
//
//	configuration, err := object.NewApplyConfiguration(scheme, widget, &widget.Spec.Replicas, &widget.Labels)
//	...
//	err = c.Apply(ctx, configuration, client.FieldOwner("autoscaler"))
//
// Each of fields is a pointer into obj, which may have any Go struct type that scheme
// knows. The values are copied before the function returns.
//
// A selected field is sent even if it is zero under omitempty or omitzero: a nil slice
// as [], a nil map as {} and a nil pointer as null. What is inside it is sent as
// encoding/json writes it.
//
// A pointer into an item of a list sends that item with the list's map keys. They are
// known for Kubernetes' own types, for []metav1.Condition in an [Of], and from the struct tag
// jsonschema:"listType=map,listMapKey=…"; for any other list it is an error. So is a pointer
// into an atomic struct or map, such as a label selector, which the server replaces as a whole.
// What only a comment marker or an override makes atomic is known if crd.For has derived the
// kind in this process, and is otherwise inferred from the managedFields of obj, if it has any.
//
// A client stores the server's response in the configuration, as in a generated one. Read
// it with [DecodeApplyResponse], and build a new configuration for each apply.
func NewApplyConfiguration(scheme *runtime.Scheme, obj runtime.Object, fields ...any) (runtime.ApplyConfiguration, error) {
	configuration, err := buildApplyConfiguration(scheme, obj, fields)
	if err != nil {
		return nil, fmt.Errorf("object.NewApplyConfiguration: %w", err)
	}
	return configuration, nil
}

func buildApplyConfiguration(scheme *runtime.Scheme, obj runtime.Object, fields []any) (*applyConfiguration, error) {
	if scheme == nil {
		return nil, errors.New("scheme is nil")
	}
	root := reflect.ValueOf(obj)
	if root.Kind() != reflect.Pointer || root.Elem().Kind() != reflect.Struct {
		return nil, fmt.Errorf("obj must be a non-nil pointer to a struct, got %T", obj)
	}
	objectIdentity, err := getIdentity(scheme, obj)
	if err != nil {
		return nil, err
	}
	isWholeMetadata := func(field any) bool {
		metadata, isMetadata := field.(*metav1.ObjectMeta)
		accessor, hasAccessor := obj.(metav1.ObjectMetaAccessor)
		return isMetadata && hasAccessor && accessor.GetObjectMeta() == metav1.Object(metadata)
	}
	if slices.ContainsFunc(fields, isWholeMetadata) {
		return nil, errors.New("the whole metadata is selected, which has the server's own fields; select its fields, such as &obj.Labels")
	}
	body, err := selection.Extract(root.Elem(), fields, newSelectionOptions(obj, objectIdentity))
	if err != nil {
		return nil, err
	}
	configuration := &applyConfiguration{identity: objectIdentity}
	configuration.content, err = objectIdentity.marshalWithBody(body)
	return configuration, err
}

func newSelectionOptions(obj runtime.Object, objectIdentity identity) selection.Options {
	kind := topology.Kind{
		RootType: reflect.TypeOf(obj).Elem(),
		GVK:      schema.FromAPIVersionAndKind(objectIdentity.APIVersion, objectIdentity.Kind),
	}
	// The CRD of any other root may follow controller-gen, whose lists are atomic unless a marker says otherwise.
	opts := selection.Options{InfersConditionKeys: kind.RootType.PkgPath() == reflect.TypeFor[identity]().PkgPath()}
	opts.DerivedRoot, opts.IsDerived = topology.LoadRoot(kind)
	if accessor, err := meta.Accessor(obj); err == nil {
		opts.ManagedFields = listFieldSets(accessor.GetManagedFields(), objectIdentity.APIVersion)
	}
	return opts
}

func listFieldSets(entries []metav1.ManagedFieldsEntry, apiVersion string) []jsontext.Value {
	var fieldSets []jsontext.Value
	for _, entry := range entries {
		if entry.APIVersion == apiVersion && entry.FieldsV1 != nil {
			fieldSets = append(fieldSets, entry.FieldsV1.GetRawBytes())
		}
	}
	return fieldSets
}

// identity names the object of an apply.
type identity struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
}

func getIdentity(scheme *runtime.Scheme, obj runtime.Object) (identity, error) {
	gvk, err := findGVK(scheme, obj)
	if err != nil {
		return identity{}, err
	}
	accessor, err := meta.Accessor(obj)
	if err != nil {
		return identity{}, fmt.Errorf("obj of type %T: %w", obj, err)
	}
	if accessor.GetName() == "" {
		return identity{}, fmt.Errorf("the %s has no metadata.name, which server-side apply requires", gvk.Kind)
	}
	result := identity{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}
	result.Metadata.Name = accessor.GetName()
	result.Metadata.Namespace = accessor.GetNamespace()
	return result, nil
}

func findGVK(scheme *runtime.Scheme, obj runtime.Object) (schema.GroupVersionKind, error) {
	candidates, _, err := scheme.ObjectKinds(obj)
	if err != nil {
		return schema.GroupVersionKind{}, err
	}
	for _, gvk := range candidates {
		if len(candidates) == 1 || gvk == obj.GetObjectKind().GroupVersionKind() {
			return gvk, nil
		}
	}
	return schema.GroupVersionKind{}, fmt.Errorf("scheme has %T as each of %q; set the apiVersion and kind of obj", obj, candidates)
}

// marshalWithBody adds the identity to body, and encodes it.
func (i identity) marshalWithBody(body selection.Object) ([]byte, error) {
	metadata, _ := body["metadata"].(selection.Object)
	if metadata == nil {
		metadata = selection.Object{}
	}
	metadata["name"] = i.Metadata.Name
	if i.Metadata.Namespace != "" {
		metadata["namespace"] = i.Metadata.Namespace
	}
	body["apiVersion"] = i.APIVersion
	body["kind"] = i.Kind
	body["metadata"] = metadata
	// encoding/json has a faster path for a map in an interface.
	return json.Marshal(new(any(body)))
}

// DecodeApplyResponse replaces into by the object that the server returned for an apply
// of configuration, which must come from [NewApplyConfiguration].
func DecodeApplyResponse(configuration runtime.ApplyConfiguration, into runtime.Object) error {
	applied, isKnown := configuration.(*applyConfiguration)
	if !isKnown || applied == nil {
		return fmt.Errorf("object.DecodeApplyResponse: configuration must come from NewApplyConfiguration, got %T", configuration)
	}
	if !applied.hasResponse {
		return errors.New("object.DecodeApplyResponse: configuration has no response; call it after a successful apply")
	}
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("object.DecodeApplyResponse: into must be a non-nil pointer, got %T", into)
	}
	target.Elem().SetZero()
	return kjson.UnmarshalCaseSensitivePreserveInts(applied.content, into)
}

// applyConfiguration has the methods that controller-runtime's clients look for in a
// generated apply configuration. As with those, a client decodes the response into it.
type applyConfiguration struct {
	identity identity
	// content is the JSON of the request, and later that of the response.
	content     []byte
	hasResponse bool
}

func (c *applyConfiguration) IsApplyConfiguration() {}

func (c *applyConfiguration) GetAPIVersion() *string { return new(c.identity.APIVersion) }

func (c *applyConfiguration) GetKind() *string { return new(c.identity.Kind) }

func (c *applyConfiguration) GetName() *string { return new(c.identity.Metadata.Name) }

func (c *applyConfiguration) GetNamespace() *string { return new(c.identity.Metadata.Namespace) }

// WithNamespace is called by a namespaced client. The server takes the namespace from
// the request's path if the content has none.
func (c *applyConfiguration) WithNamespace(namespace string) *applyConfiguration {
	c.identity.Metadata.Namespace = namespace
	return c
}

func (c *applyConfiguration) MarshalJSON() ([]byte, error) { return bytes.Clone(c.content), nil }

func (c *applyConfiguration) UnmarshalJSON(data []byte) error {
	c.content = bytes.Clone(data)
	c.hasResponse = true
	return json.Unmarshal(data, &c.identity)
}
