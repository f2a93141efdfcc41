package parity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	"sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/install"
	"github.com/crdreflect/crdreflect/crd/testserver"
	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/schemapath"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

// The gateway API's group asks for this annotation, which its own generator adds.
var approvalAnnotation = map[string]string{"api-approved.kubernetes.io": "unapproved, for a test"}

func (a api) deriveCRDs(t testing.TB, opts schema.Options) (defs []*apiextensionsv1.CustomResourceDefinition, warnings []string) {
	t.Helper()
	opts.Sources = []schema.Source{goPackages}
	opts.Warn = func(err error) { warnings = append(warnings, err.Error()) }
	for _, kind := range a.kinds {
		def, err := kind(crd.GVK{}, crd.Options{Schema: opts, Annotations: approvalAnnotation})
		if err != nil {
			t.Error(err)
			continue
		}
		defs = append(defs, def)
	}
	return defs, warnings
}

func TestLikeControllerGen_MatchesControllerGen(t *testing.T) {
	for _, a := range apis {
		t.Run(a.name, func(t *testing.T) {
			embedded, options := strings.HasPrefix(a.name, "cert-manager"), ""
			if embedded {
				options = ",generateEmbeddedObjectMeta=true"
			}
			expected := runControllerGen(t, a.pkg, options)
			actual, warnings := a.deriveCRDs(t, schema.Options{LikeControllerGen: true, EmbeddedObjectMeta: embedded})
			t.Log(strings.Join(warnings, "\n"))
			for _, def := range actual {
				if expected[def.Name] == nil {
					t.Errorf("controller-gen has no %s", def.Name)
					continue
				}
				compareDefinitions(t, expected[def.Name], def)
				delete(expected, def.Name)
			}
			if len(expected) > 0 {
				t.Errorf("not derived: %v", slices.Collect(maps.Keys(expected)))
			}
		})
	}
}

func compareDefinitions(t *testing.T, expected, actual *apiextensionsv1.CustomResourceDefinition) {
	t.Helper()
	compareNodes(t, actual.Name+" ", expected.Spec.Versions[0].Schema.OpenAPIV3Schema, actual.Spec.Versions[0].Schema.OpenAPIV3Schema)
	copyWithoutSchema := func(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
		def = def.DeepCopy()
		def.Spec.Versions[0].Schema, def.Status = nil, apiextensionsv1.CustomResourceDefinitionStatus{}
		delete(def.Annotations, "controller-gen.kubebuilder.io/version")
		maps.Copy(def.Annotations, approvalAnnotation)
		return def
	}
	if diff := gocmp.Diff(copyWithoutSchema(expected), copyWithoutSchema(actual)); diff != "" {
		t.Errorf("%s (-controller-gen +crdreflect):\n%s", actual.Name, diff)
	}
}

func compareNodes(t *testing.T, path string, expected, actual *apiextensionsv1.JSONSchemaProps) {
	t.Helper()
	a, b := flattenAllOf(t, *expected), flattenAllOf(t, *actual)
	if a.Description != b.Description && !isUpstreamDescription(t, a.Description) {
		t.Errorf("%s: controller-gen has the description %q, and crdreflect has %q", path, a.Description, b.Description)
	}
	if diff := gocmp.Diff(getKeywords(t, a), getKeywords(t, b)); diff != "" {
		t.Errorf("%s (-controller-gen +crdreflect):\n%s", path, diff)
		return
	}
	for name, child := range a.Properties {
		compareNodes(t, schemapath.Join(path, name), &child, new(b.Properties[name]))
	}
	if element := schemapath.GetElement(&a); element != nil {
		compareNodes(t, path+schemapath.ElementStep, element, schemapath.GetElement(&b))
	}
}

func isUpstreamDescription(t *testing.T, description string) bool {
	t.Helper()
	lines, err := readUpstreamCommentLines()
	if err != nil {
		t.Fatal(err)
	}
	first, _, _ := strings.Cut(description, "\n")
	return first != "" && lines[strings.TrimSpace(first)]
}

// flattenAllOf merges allOf into the node, all but the patterns.
func flattenAllOf(t *testing.T, s apiextensionsv1.JSONSchemaProps) apiextensionsv1.JSONSchemaProps {
	t.Helper()
	parts := s.AllOf
	s.AllOf = nil
	for _, part := range parts {
		part = flattenAllOf(t, part)
		s.AllOf = append(s.AllOf, part.AllOf...)
		if part.Pattern != "" {
			s.AllOf = append(s.AllOf, apiextensionsv1.JSONSchemaProps{Pattern: part.Pattern})
		}
		s.Minimum = selectTighterBound(s.Minimum, part.Minimum, 1)
		s.Maximum = selectTighterBound(s.Maximum, part.Maximum, -1)
		s.MinLength = selectTighterBound(s.MinLength, part.MinLength, 1)
		s.MaxLength = selectTighterBound(s.MaxLength, part.MaxLength, -1)
		s.MinItems = selectTighterBound(s.MinItems, part.MinItems, 1)
		s.MaxItems = selectTighterBound(s.MaxItems, part.MaxItems, -1)
		s.MinProperties = selectTighterBound(s.MinProperties, part.MinProperties, 1)
		s.MaxProperties = selectTighterBound(s.MaxProperties, part.MaxProperties, -1)
		s.Format = cmp.Or(s.Format, part.Format)
		if s.Enum == nil {
			s.Enum = part.Enum
		} else if part.Enum != nil {
			s.Enum = slices.DeleteFunc(slices.Clone(s.Enum), func(v apiextensionsv1.JSON) bool {
				return !slices.ContainsFunc(part.Enum, func(w apiextensionsv1.JSON) bool { return reflect.DeepEqual(v, w) })
			})
		}
		part.AllOf, part.Pattern, part.Format, part.Enum, part.Minimum, part.Maximum = nil, "", "", nil, nil, nil
		part.MinLength, part.MaxLength, part.MinItems, part.MaxItems, part.MinProperties, part.MaxProperties = nil, nil, nil, nil, nil, nil
		if !reflect.DeepEqual(part, apiextensionsv1.JSONSchemaProps{}) {
			s.AllOf = append(s.AllOf, part)
		}
	}
	if s.Pattern != "" {
		s.AllOf, s.Pattern = append(s.AllOf, apiextensionsv1.JSONSchemaProps{Pattern: s.Pattern}), ""
	}
	return s
}

func selectTighterBound[T int64 | float64](a, b *T, sign int) *T {
	if a == nil || b != nil && cmp.Compare(*b, *a) == sign {
		return b
	}
	return a
}

// getKeywords returns the node's own keywords, with its sets sorted.
func getKeywords(t *testing.T, s apiextensionsv1.JSONSchemaProps) map[string]any {
	t.Helper()
	names, hasElement := schemapath.ListPropertyNames(&s), schemapath.GetElement(&s) != nil
	s.Description, s.Properties, s.Items, s.AdditionalProperties = "", nil, nil, nil
	var all map[string]any
	encoded, err := json.Marshal(s)
	if err == nil {
		err = json.Unmarshal(encoded, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"enum", "required", "allOf", "x-kubernetes-validations"} {
		members, _ := all[key].([]any)
		var set []string
		for _, member := range members {
			encoded, _ := json.Marshal(member)
			set = append(set, string(encoded))
		}
		slices.Sort(set)
		all[key] = slices.Compact(set)
	}
	all["properties"], all["element"] = names, hasElement
	return all
}

func TestForObject_ServerAcceptsRealAPIs(t *testing.T) {
	for _, a := range apis {
		t.Run(a.name, func(t *testing.T) {
			defs, _ := a.deriveCRDs(t, schema.Options{})
			if _, err := install.Apply(t.Context(), testserver.New(t).Config, install.Options{}, defs...); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestForObject_WarnsOfUnknownMarkersInPrometheusOperator(t *testing.T) {
	locations := map[string]bool{}
	for _, a := range apis[:3] {
		_, warnings := a.deriveCRDs(t, schema.Options{})
		for _, warning := range warnings {
			if !strings.Contains(warning, "unknown marker +kubebuilder:validation:OneOf") {
				t.Error(warning)
			}
			location, _, _ := strings.Cut(warning, " (")
			locations[location] = true
		}
	}
	if len(locations) != 2 {
		t.Errorf("warnings at %v, expected two", locations)
	}
}

func TestMarkerTable_CoversControllerTools(t *testing.T) {
	known := marker.ListTargets()
	targets := map[markers.TargetType]marker.Target{
		markers.DescribesField:   marker.Field,
		markers.DescribesType:    marker.Type,
		markers.DescribesPackage: marker.Package,
	}
	if len(crdmarkers.AllDefinitions) < 100 {
		t.Fatalf("controller-tools registers only %d markers", len(crdmarkers.AllDefinitions))
	}
	for _, def := range crdmarkers.AllDefinitions {
		// controller-gen registers this one only to reject it.
		isRejected := def.Name == "k8s:enum" && def.Target == markers.DescribesField
		if known[def.Name]&targets[def.Target] == 0 && !isRejected {
			t.Errorf("+%s on %s is unknown", def.Name, targets[def.Target])
		}
	}
}

func TestWrite_MatchesControllerGenLayout(t *testing.T) {
	for _, a := range []api{apis[0], apis[7]} {
		expected := runCommand(t, findControllerGen(t), "crd:allowDangerousTypes=true", "paths="+a.pkg, "output:stdout")
		actual := marshalYAML(t, assert.Must(crd.Read(bytes.NewReader(expected)))(t))
		assert.Equal(t, strings.Split(string(actual), "\n"), strings.Split(string(expected), "\n"))
	}
}
