package reference

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/crd/crdtest"
	"github.com/crdreflect/crdreflect/internal/testing/assert"
	"github.com/crdreflect/crdreflect/schema"
)

type (
	databaseSpec struct {
		Name     string              `json:"name" jsonschema:"maxLength=63,pattern=^[a-z]+$,immutable"`
		Size     resource.Quantity   `json:"size"`
		Storage  storage             `json:"storage"`
		Class    *string             `json:"class,omitempty" jsonschema:"enum=fast;1,immutable"`
		Replicas *int32              `json:"replicas,omitempty" jsonschema:"minimum=0,default=1"`
		Ratio    *float64            `json:"ratio,omitempty" jsonschema:"exclusiveMinimum=0,exclusiveMaximum=1.5"`
		Interval *metav1.Duration    `json:"interval,omitempty"`
		Started  *metav1.Time        `json:"started,omitempty"`
		Target   *intstr.IntOrString `json:"target,omitempty"`
		Key      []byte              `json:"key,omitempty"`
		Network  *netip.Prefix       `json:"network,omitempty"`
		Zone     string              `json:"zone,omitempty" description:"Deprecated: use zones."`
		Zones    []string            `json:"zones,omitempty" jsonschema:"uniqueItems,maxItems=3,items.minLength=1"`
		Ports    []port              `json:"ports,omitempty" jsonschema:"listType=map,listMapKey=number"`
		Backups  map[string][]port   `json:"backups,omitempty"`
		Extra    map[string]any      `json:"extra,omitempty"`
	}
	storage struct {
		Rules struct{} `json:"-" jsonschema:"exactlyOneOf=claim;path"`

		Claim *string `json:"claim,omitempty"`
		Path  *string `json:"path,omitempty"`
	}
	port struct {
		Number uint16 `json:"number" jsonschema:"example=5432" cel:"self != 22"`
	}
)

func TestRender_DescribesFieldsInWords(t *testing.T) {
	markdown := renderSpec[databaseSpec](t, crd.Options{})
	rows := listRows(t, markdown)
	for field, expected := range map[string]string{
		"name required":   "string: • Immutable\n• Matches ^[a-z]+$\n• At most 63 characters",
		"size required":   "quantity: ",
		"class":           "string: • Immutable once set\n• One of fast, \"1\"",
		"replicas":        "integer: • Default: 1\n• At least 0",
		"ratio":           "number: • More than 0\n• Less than 1.5",
		"interval":        "duration: • Rule: must be a duration such as 90s or 1h30m, in the units h, m, s, ms, us or ns",
		"started":         "timestamp: ",
		"target":          "integer or string: ",
		"key":             "base64 string: ",
		"network":         "CIDR: ",
		"zone":            "string: Deprecated\nDeprecated: use zones.",
		"zones":           "list of string: • At most 3 items\n• Items are unique\n• Each item: Not empty",
		"ports":           "list of object: • Items are unique by number",
		"backups":         "map of list of object: ",
		"extra":           "any object: ",
		"number required": "integer: • Example: 5432\n• From 0 to 65535\n• Rule: self != 22",
	} {
		assert.Equal(t, rows[field], expected)
	}
	assert.Contains(t, getText(parseMarkdown(t, markdown)), "exactly one of the fields in [claim path] must be set")
}

func TestRender_ShowsDeclaredConstraintsInsteadOfTheirEncoding(t *testing.T) {
	type spec struct {
		Switch   *string     `json:"switch,omitempty" jsonschema:"enum=off;010;a: b;auto"`
		Half     *float64    `json:"half,omitempty" jsonschema:"minimum=0.5,maximum=10,multipleOf=2.5"`
		Negative *float64    `json:"negative,omitempty" jsonschema:"maximum=-0.5"`
		Positive *float32    `json:"positive,omitempty" jsonschema:"exclusiveMinimum=0"`
		Address  *netip.Addr `json:"address,omitempty" jsonschema:"immutable"`
	}
	rows := listRows(t, renderSpec[spec](t, crd.Options{}))
	for field, expected := range map[string]string{
		"switch":   `string: • One of "off", "010", "a: b", auto`,
		"half":     "number: • From 0.5 to 10\n• A multiple of 2.5",
		"negative": "number: • At most -0.5",
		"positive": "number: • More than 0",
		"address":  "IP address: • Immutable once set\n• At most 128 characters",
	} {
		assert.Equal(t, rows[field], expected)
	}
}

func TestRender_LinksEachTableOnce(t *testing.T) {
	document := parseMarkdown(t, renderSpec[databaseSpec](t, crd.Options{}))
	var headings, anchors, targets []string
	for _, heading := range findElements(document, "h3") {
		headings = append(headings, getText(heading))
	}
	assert.Equal(t, headings, []string{"Top-level fields", "spec", "spec.storage", "spec.backups[*][*]"})
	for _, link := range findElements(document, "a") {
		if target, isLocal := strings.CutPrefix(link.Attr[0].Val, "#"); isLocal {
			targets = append(targets, target)
		} else if link.Attr[0].Key == "id" {
			anchors = append(anchors, link.Attr[0].Val)
		}
	}
	slices.Sort(anchors)
	slices.Sort(targets)
	assert.Equal(t, slices.Compact(targets), anchors)
}

func TestRender_ShowsMinimalValidExample(t *testing.T) {
	def := assert.Must(crd.For[databaseSpec, crd.None](widgetGVK, crd.Options{}))(t)
	example := getText(findElements(parseMarkdown(t, string(assert.Must(Render(def))(t))), "pre")[0])
	crdtest.New(t, def).Accepts(t, example)
	assert.Contains(t, example, "metadata:\n  name: example\nspec:\n  name: example\n  size: 1Gi\n  storage:\n")
	assert.Equal(t, strings.Count(example, "\n"), 9)
}

func TestRender_ReportsMissingExample(t *testing.T) {
	markdown := renderSpec[port](t, crd.Options{XValidations: []apiextensionsv1.ValidationRule{{Rule: "self.spec.number < 0"}}})
	assert.Contains(t, markdown, "No example is shown", "self.spec.number < 0")
}

func TestRender_LinksKubernetesTypes(t *testing.T) {
	type sidecar struct {
		corev1.Container
		Priority int32 `json:"priority,omitempty"`
	}
	type reference struct {
		Name string `json:"name" description:"Name of the backup."`
	}
	type spec struct {
		Template *corev1.PodTemplateSpec      `json:"template,omitempty"`
		Secret   *corev1.SecretKeySelector    `json:"secret,omitempty"`
		Local    *corev1.LocalObjectReference `json:"local,omitempty"`
		Checks   []metav1.Condition           `json:"checks,omitempty"`
		Backup   *reference                   `json:"backup,omitempty"`
		Sidecar  *sidecar                     `json:"sidecar,omitempty"`
	}
	markdown := renderSpec[spec](t, crd.Options{})
	rows := listRows(t, markdown)
	for field, expectedType := range map[string]string{
		"template": "PodTemplateSpec", "secret": "SecretKeySelector", "local": "LocalObjectReference", "checks": "list of Condition",
		"backup": "object", "sidecar": "object", "env": "list of EnvVar",
	} {
		actualType, _, _ := strings.Cut(rows[field], ":")
		assert.Equal(t, actualType, expectedType)
	}
	assert.Contains(t, markdown, "#podtemplatespec-v1-core)", "#condition-v1-meta)")

	undescribed := renderSpec[spec](t, crd.Options{Schema: schema.Options{MaxDescriptionLength: schema.NoDescriptions}})
	assert.Contains(t, undescribed, "[PodSpec](")
}

func TestRender_ListsVersionsNewestFirst(t *testing.T) {
	buildVersion := func(name string, opts crd.Options) *apiextensionsv1.CustomResourceDefinition {
		return assert.Must(crd.For[port, crd.None](widgetGVK.GroupKind().WithVersion(name), opts))(t)
	}
	def := assert.Must(crd.Merge(crd.MergeOptions{StorageVersion: "v1"},
		buildVersion("v1alpha1", crd.Options{Unserved: true}),
		buildVersion("v1beta1", crd.Options{DeprecationWarning: "use <v1>"}),
		buildVersion("v1", crd.Options{})))(t)
	document := parseMarkdown(t, string(assert.Must(Render(def))(t)))
	assert.Contains(t, getText(document), "v1 (storage), v1beta1 (deprecated), v1alpha1 (not served)", "Deprecated: use <v1>")
	assert.Equal(t, len(findElements(document, "h2")), 2)
}
