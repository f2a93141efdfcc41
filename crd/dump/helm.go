package dump

import (
	"crypto/rand"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

const (
	resourcePolicyAnnotation = "helm.sh/resource-policy"

	// The parentheses allow a chart to have no crds value, and toString makes unset mean true.
	enabledCondition = `ne (toString (.Values.crds).enabled) "false"`
	keepCondition    = `ne (toString (.Values.crds).keep) "false"`

	keepBlock = "{{- if " + keepCondition + " }}\n    " + resourcePolicyAnnotation + ": keep\n    {{- end }}"

	// missingValueText is deleted by Helm wherever it occurs in a rendered template.
	missingValueText = "<no value>"
)

// caInjectionAnnotations tell cert-manager where to find the webhook's CA, as NAMESPACE/NAME.
var caInjectionAnnotations = []string{"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret"}

func renderHelm(request renderRequest) ([]outputFile, error) {
	// Helm keeps no last-applied annotation, so the size limit of kubectl does not apply.
	templates, err := renderManifests(request.defs, ".yaml", marshalHelmTemplate, nil)
	if err != nil {
		return nil, err
	}
	return templates, warnAboutReleaseSize(request.warnings, templates)
}

// marshalHelmTemplate returns a chart template that renders to tree.
//
// It puts placeholders in the tree, and replaces them in the YAML text. Each begins with NUL,
// which makes the YAML library use double quotes and write `\0`, and has a random token.
func marshalHelmTemplate(tree manifest.Tree) ([]byte, error) {
	token := rand.Text()
	newPlaceholder := func(name string) string { return "\x00" + token + name }

	content := replaceInStrings(map[string]any(tree), missingValueText, newPlaceholder("Less")+missingValueText[1:]).(map[string]any)
	annotations, _, _ := unstructured.NestedStringMap(content, "metadata", "annotations")
	if annotations == nil {
		annotations = map[string]string{}
	}
	delete(annotations, resourcePolicyAnnotation)
	// The key sorts first. After another annotation, "{{-" could trim the end of its value.
	annotations[newPlaceholder("Keep")] = "keep"
	check, err := extractReleaseCheck(content, annotations)
	if err != nil {
		return nil, err
	}
	if err := useReleaseNamespace(content, annotations, newPlaceholder("Namespace")); err != nil {
		return nil, err
	}
	if err := unstructured.SetNestedStringMap(content, annotations, "metadata", "annotations"); err != nil {
		return nil, err
	}

	document, err := manifest.Tree(content).MarshalYAMLDocument()
	if err != nil {
		return nil, err
	}
	template := strings.NewReplacer(
		"{{", `{{ "{{" }}`,
		`\0`+token+"Less", `\x3C`,
		`\0`+token+"Namespace", "{{ .Release.Namespace }}",
		`"\0`+token+`Keep": keep`, keepBlock+check.annotationBlock,
	).Replace(string(document))
	return fmt.Appendf(nil, "{{- if %s }}\n%s{{- end }}\n", enabledCondition, check.wrapTemplate(template)), nil
}

// useReleaseNamespace replaces the namespace of the conversion webhook's Service in content,
// and the same namespace in the annotations that name its certificate.
func useReleaseNamespace(content map[string]any, annotations map[string]string, placeholder string) error {
	path := []string{"spec", "conversion", "webhook", "clientConfig", "service", "namespace"}
	namespace, hasService, err := unstructured.NestedString(content, path...)
	if !hasService {
		return err
	}
	for _, key := range caInjectionAnnotations {
		if name, isInNamespace := strings.CutPrefix(annotations[key], namespace+"/"); isInNamespace {
			annotations[key] = placeholder + "/" + name
		}
	}
	return unstructured.SetNestedField(content, placeholder, path...)
}

// replaceInStrings returns a copy of a JSON value, with old replaced in every string and key.
func replaceInStrings(value any, old, replacement string) any {
	switch value := value.(type) {
	case string:
		return strings.ReplaceAll(value, old, replacement)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = replaceInStrings(item, old, replacement)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			members[strings.ReplaceAll(key, old, replacement)] = replaceInStrings(member, old, replacement)
		}
		return members
	default:
		return value
	}
}
