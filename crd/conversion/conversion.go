// Package conversion converts custom resources between the versions of a CRD, and serves the
// conversion webhook.
//
// One version is the hub and the others are spokes. Fields with the same path and type are
// converted automatically, and a [Rule] states each difference. Values that the target version
// cannot hold are kept in [Annotation] and restored on the way back.
package conversion

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	kjson "sigs.k8s.io/json"

	"github.com/crdreflect/crdreflect/crd"
)

// Spoke is a version other than the hub.
type Spoke struct {
	// Definition is a CRD with exactly this version.
	Definition *apiextensionsv1.CustomResourceDefinition
	// Rules state how the version differs from the hub. Their order does not matter.
	Rules []Rule
}

// Converter converts the objects of one kind. It is safe for concurrent use.
type Converter struct {
	group, kind string
	// versions has the hub's name first, and definitions is in the same order.
	versions    []string
	definitions []*apiextensionsv1.CustomResourceDefinition
	// quotedAPIVersions has the JSON value of apiVersion for each version.
	quotedAPIVersions map[string][]byte
	// plans is indexed by spoke version.
	plans map[string]*plan
	// objectShape covers every version, so that an object is parsed before its version is known.
	objectShape, reviewShape *shape
}

// New compiles the schemas and rules. Each CRD must have exactly one version.
//
// The error lists every spoke field with no counterpart, type mismatch, required hub field with
// no value, and rule that matches nothing, each with its fix.
func New(hub *apiextensionsv1.CustomResourceDefinition, spokes ...Spoke) (*Converter, error) {
	c := &Converter{plans: map[string]*plan{}, quotedAPIVersions: map[string][]byte{}, objectShape: &shape{}}
	if err := c.addDefinition(hub); err != nil {
		return nil, fmt.Errorf("conversion.New: hub: %w", err)
	}
	c.objectShape.addProperty("metadata").addProperty("annotations")
	var errs []error
	for i, spoke := range spokes {
		if err := c.addDefinition(spoke.Definition); err != nil {
			errs = append(errs, fmt.Errorf("conversion.New: spokes[%d].Definition: %w", i, err))
			continue
		}
		version := &c.definitions[len(c.definitions)-1].Spec.Versions[0]
		compiled, compileErrs := compilePlan(version, &c.definitions[0].Spec.Versions[0], spoke.Rules)
		if len(compileErrs) > 0 {
			errs = append(errs, compileErrs...)
			continue
		}
		c.plans[version.Name] = compiled
		c.objectShape.addField(compiled.spoke)
		c.objectShape.addField(compiled.hub)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	c.reviewShape = &shape{}
	c.reviewShape.addProperty("request").addProperty("objects").element = c.objectShape
	return c, nil
}

func (c *Converter) addDefinition(def *apiextensionsv1.CustomResourceDefinition) error {
	if def == nil {
		return errors.New("the CRD is nil")
	}
	if len(def.Spec.Versions) != 1 {
		return fmt.Errorf("%s has %d versions, expected 1; pass the CRDs before crd.Merge", def.Name, len(def.Spec.Versions))
	}
	if err := crd.Validate(def); err != nil {
		return err
	}
	version := def.Spec.Versions[0].Name
	switch {
	case len(c.versions) == 0:
		c.group = def.Spec.Group
		c.kind = def.Spec.Names.Kind
	case def.Spec.Group != c.group || def.Spec.Names.Kind != c.kind:
		return fmt.Errorf("it defines %s.%s, but the hub defines %s.%s", def.Spec.Names.Kind, def.Spec.Group, c.kind, c.group)
	case slices.Contains(c.versions, version):
		return fmt.Errorf("version %s is given twice", version)
	}
	c.versions = append(c.versions, version)
	c.quotedAPIVersions[version] = appendQuoted(nil, c.group+"/"+version)
	c.definitions = append(c.definitions, def.DeepCopy())
	return nil
}

// ListDefinitions returns copies of the CRDs that were passed to [New], the hub first.
// [crd.Merge] joins them into the CRD to install.
func (c *Converter) ListDefinitions() []*apiextensionsv1.CustomResourceDefinition {
	copies := make([]*apiextensionsv1.CustomResourceDefinition, len(c.definitions))
	for i, def := range c.definitions {
		copies[i] = def.DeepCopy()
	}
	return copies
}

// ConvertObject returns a copy of obj in version, which is a name such as "v1" or an apiVersion.
// obj may be partial. The result is the webhook's, except for two problems that the webhook only
// logs: ConvertObject returns [ErrAnnotationTooLarge], and an error if a [ConvertField] function panics.
func (c *Converter) ConvertObject(obj *unstructured.Unstructured, version string) (*unstructured.Unstructured, error) {
	if obj == nil {
		return nil, errors.New("conversion.ConvertObject: obj is nil")
	}
	target, err := c.resolveVersion(version)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(obj.Object)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", klog.KObj(obj), err)
	}
	source, err := parseJSON(text, c.objectShape, &arena{})
	if err != nil {
		return nil, fmt.Errorf("parsing %s: %w", klog.KObj(obj), err)
	}
	converted, warnings, err := c.convertValue(source, target, fromStorage)
	if err != nil {
		return nil, fmt.Errorf("converting %s: %w", klog.KObj(obj), err)
	}
	if err := cmp.Or(findWarning(warnings, ErrAnnotationTooLarge), findWarning(warnings, errPanic)); err != nil {
		return nil, fmt.Errorf("converting %s to %s: %w", klog.KObj(obj), target, err)
	}
	logWarnings(klog.Background(), source, warnings)
	result := &unstructured.Unstructured{}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(converted.getText(), &result.Object); err != nil {
		return nil, fmt.Errorf("decoding %s in %s: %w", klog.KObj(obj), target, err)
	}
	return result, nil
}

// resolveVersion returns the name of a known version, given that name or its apiVersion.
func (c *Converter) resolveVersion(version string) (string, error) {
	name := version
	if group, suffix, hasGroup := strings.Cut(version, "/"); hasGroup && group == c.group {
		name = suffix
	}
	index := slices.Index(c.versions, name)
	if index < 0 {
		return "", fmt.Errorf("version %q is not one of the converter's versions of %s.%s: %s",
			version, c.kind, c.group, strings.Join(c.versions, ", "))
	}
	return c.versions[index], nil
}

// findField returns the field at path in version, or nil. For the hub it is the field in the first spoke's plan.
func (c *Converter) findField(version, path string) *field {
	if version == c.versions[0] {
		return c.plans[c.versions[1]].hubFields[path]
	}
	if compiled := c.plans[version]; compiled != nil {
		return compiled.spokeFields[path]
	}
	return nil
}

// GetCRDName returns the name of the CRD whose objects c converts, such as widgets.example.com.
func (c *Converter) GetCRDName() string {
	return c.definitions[0].Name
}

// HasVersion reports whether c converts version, which is a name such as "v1" or an apiVersion.
func (c *Converter) HasVersion(version string) bool {
	_, err := c.resolveVersion(version)
	return err == nil
}
