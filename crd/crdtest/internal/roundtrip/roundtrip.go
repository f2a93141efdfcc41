// Package roundtrip checks that a CRD and a Go type agree in both directions. It implements
// crdtest.RoundTrip for a type that is given as a value.
package roundtrip

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/objectgen"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

const (
	defaultSampleCount = 100
	// maxValueLength and maxObjectLength limit the JSON in a message.
	maxValueLength  = 100
	maxObjectLength = 1000
)

// Options has the fields of crdtest.RoundTripOptions.
type Options struct {
	Seed    uint64
	Samples int
	Ignore  []string
}

// Report is the result of Check.
type Report struct {
	// Findings has the first disagreement at each path, sorted by path.
	Findings []Finding
	// UncoveredPaths are the optional fields that no generated object had.
	UncoveredPaths []string
}

// Finding is one disagreement between the schema and the Go type.
type Finding struct {
	// Path is a schema path, such as spec.ports[*].name.
	Path    string
	Message string
	// Object is a small accepted object that shows the disagreement. It is nil for a generated Go value.
	Object *unstructured.Unstructured
}

// String omits the apiVersion, kind and metadata of the object.
func (f Finding) String() string {
	text := cmp.Or(f.Path, "the root") + ": " + f.Message
	if f.Object == nil {
		return text
	}
	return text + "\n\tobject: " + jsonvalue.Format(omitIdentity(f.Object.Object), maxObjectLength)
}

// pathFilter reports whether a disagreement at a schema path is of interest.
type pathFilter func(path string) bool

type checker struct {
	codec
	schema               *apiextensionsv1.JSONSchemaProps
	hasStatusSubresource bool
	validator            *crd.Validator
	generator            *objectgen.Generator
	opts                 Options
	findings             map[string]Finding
}

// Check compares the storage version of def with objectType. If there is an error, the
// report has the findings so far.
func Check(def *apiextensionsv1.CustomResourceDefinition, objectType reflect.Type, opts Options) (Report, error) {
	c, err := newChecker(def, objectType, opts)
	if err != nil {
		return Report{}, err
	}
	err = c.checkAcceptedObjects()
	if err == nil {
		err = c.checkGoValues()
	}
	report := Report{UncoveredPaths: slices.DeleteFunc(c.generator.ListUncoveredPaths(), c.isIgnored)}
	for _, path := range slices.Sorted(maps.Keys(c.findings)) {
		report.Findings = append(report.Findings, c.findings[path])
	}
	return report, err
}

func newChecker(def *apiextensionsv1.CustomResourceDefinition, objectType reflect.Type, opts Options) (*checker, error) {
	version, err := manifest.FindVersion(def, "")
	if err != nil {
		return nil, err
	}
	if opts.Samples <= 0 {
		opts.Samples = defaultSampleCount
	}
	for objectType.Kind() == reflect.Pointer {
		objectType = objectType.Elem()
	}
	c := &checker{
		objectType:           objectType,
		schema:               manifest.GetSchema(version),
		hasStatusSubresource: version.Subresources != nil && version.Subresources.Status != nil,
		opts:                 opts,
		findings:             map[string]Finding{},
	}
	if _, err := c.convertThroughGo(map[string]any{}); err != nil {
		return nil, fmt.Errorf("%s cannot decode and encode an empty object: %w", objectType, err)
	}
	c.validator, err = crd.NewValidator(def, "")
	if err != nil {
		return nil, err
	}
	c.generator, err = objectgen.New(def, "", opts.Seed)
	return c, err
}

func (c *checker) checkAcceptedObjects() error {
	for range c.opts.Samples {
		stored, err := c.generator.GenerateObject()
		if err != nil {
			return err
		}
		// One object can show several disagreements.
		for {
			found := c.findFailure(stored, c.isReportable)
			if found == nil {
				break
			}
			c.findings[found.paths[0]] = c.shrinkFailure(stored, found)
		}
	}
	return nil
}

func (c *checker) shrinkFailure(stored *unstructured.Unstructured, original *failure) Finding {
	isOriginalPath := func(path string) bool { return slices.Contains(original.paths, path) }
	message := original.message
	created, _ := c.generator.Shrink(stored, func(candidate *unstructured.Unstructured) bool {
		found := c.findFailure(candidate, isOriginalPath)
		if found == nil || found.kind != original.kind {
			return false
		}
		message = found.message
		return true
	})
	return Finding{Path: original.paths[0], Message: message, Object: created}
}

// isReportable reports whether path is not ignored and has no finding yet.
func (c *checker) isReportable(path string) bool {
	_, isReported := c.findings[path]
	return !isReported && !c.isIgnored(path)
}

func (c *checker) isIgnored(path string) bool {
	return slices.ContainsFunc(c.opts.Ignore, func(prefix string) bool {
		return path == prefix || strings.HasPrefix(path, prefix+".") || strings.HasPrefix(path, prefix+"[")
	})
}

// resolveLocation returns the schema path of location, and its schema, which is nil for an undeclared field.
func (c *checker) resolveLocation(location jsonvalue.Location) (path string, schema *apiextensionsv1.JSONSchemaProps) {
	schema = c.schema
	for _, step := range location {
		var name string
		name, schema = findChildSchema(schema, step)
		path = schemapath.Join(path, name)
	}
	return path, schema
}

func (c *checker) getPath(location jsonvalue.Location) string {
	path, _ := c.resolveLocation(location)
	return path
}

func (c *checker) isMapEntry(location jsonvalue.Location) bool {
	return strings.HasSuffix(c.getPath(location), schemapath.ElementStep) && !location[len(location)-1].IsIndex
}

// findChildSchema accepts and may return a nil schema.
func findChildSchema(
	parent *apiextensionsv1.JSONSchemaProps, step jsonvalue.Step,
) (pathStep string, child *apiextensionsv1.JSONSchemaProps) {
	if parent != nil {
		if property, isDeclared := parent.Properties[step.Key]; isDeclared {
			return step.Key, &property
		}
		child = schemapath.GetElement(parent)
	}
	if child != nil || step.IsIndex {
		return schemapath.ElementStep, child
	}
	return step.Key, nil
}

var identityKeys = []string{"apiVersion", "kind", "metadata"}

func omitIdentity(object map[string]any) map[string]any {
	content := maps.Clone(object)
	for _, key := range identityKeys {
		delete(content, key)
	}
	return content
}
