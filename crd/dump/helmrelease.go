package dump

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/crdreflect/crdreflect/internal/upgrade"
)

// A template with a release renders the live spec instead of its own if the live CRD has a higher release.
// Leaving the CRD out would not do: client-side Helm does not update a resource that returns to a chart.

// releasePreamble sets $isLiveNewer and $annotations. Without a cluster, lookup returns an empty map.
const releasePreamble = `{{- /* A live CRD of a higher release keeps its spec, because an older schema would delete the newer fields. */}}
{{- $annotations := dict %[1]s }}
{{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" %[2]q }}
{{- $liveRelease := dig "metadata" "annotations" %[3]q "0.0.0-0" $live }}
{{- $tagOrder := (regexReplaceAll %#[4]q $liveRelease "" | semver).Compare (semver %[5]q) }}
{{- $commitsSinceTag := regexFind %#[6]q $liveRelease | regexFind "[0-9]+" | atoi }}
{{- $isLiveNewer := or (gt $tagOrder 0) (and (eq $tagOrder 0) (gt $commitsSinceTag %[7]d)) }}
{{- if $isLiveNewer }}
{{- $annotations = pick $live.metadata.annotations %[3]q %[8]q }}
{{- end }}
`

const releaseAnnotationBlock = `
    {{- range $key, $value := $annotations }}
    {{ $key }}: {{ toJson $value }}
    {{- end }}`

// removeCABundleAction leaves the caBundle to the manager that rotates it.
const removeCABundleAction = `{{- $_ := unset (dig "conversion" "webhook" "clientConfig" dict $live.spec) "caBundle" }}
`

// releaseCheck has the parts of a template that compare releases. It is zero for a CRD with no release.
type releaseCheck struct {
	preamble, annotationBlock, liveSpecBlock string
}

// extractReleaseCheck moves the release and its record from annotations into the check for the CRD in content.
func extractReleaseCheck(content map[string]any, annotations map[string]string) (releaseCheck, error) {
	release, hasRelease := annotations[upgrade.ReleaseAnnotation]
	if !hasRelease {
		return releaseCheck{}, nil
	}
	name, _, _ := unstructured.NestedString(content, "metadata", "name")
	tag, commitsSinceTag, err := upgrade.SplitRelease(release)
	if err != nil {
		return releaseCheck{}, fmt.Errorf("%s: the annotation %s: %w", name, upgrade.ReleaseAnnotation, err)
	}
	var dictArguments []string
	for _, key := range upgrade.InstallAnnotations {
		if value, found := annotations[key]; found {
			dictArguments = append(dictArguments, strconv.Quote(key), fmt.Sprintf("%#q", value))
			delete(annotations, key)
		}
	}
	check := releaseCheck{
		preamble: fmt.Sprintf(releasePreamble, strings.Join(dictArguments, " "), name, upgrade.ReleaseAnnotation,
			upgrade.TagSuffixPattern, tag, upgrade.CommitSuffixPattern, commitsSinceTag, upgrade.RecordAnnotation),
		annotationBlock: releaseAnnotationBlock,
		liveSpecBlock:   "spec: {{ toJson $live.spec }}\n",
	}
	if _, hasCABundle, _ := unstructured.NestedString(content, "spec", "conversion", "webhook", "clientConfig", "caBundle"); !hasCABundle {
		check.liveSpecBlock = removeCABundleAction + check.liveSpecBlock
	}
	return check, nil
}

// wrapTemplate adds the check to the template of a CRD, whose last top-level key is spec.
func (c releaseCheck) wrapTemplate(template string) string {
	if c.preamble == "" {
		return template
	}
	head, spec, _ := strings.Cut(template, "\nspec:\n")
	return c.preamble + head + "\n{{- if $isLiveNewer }}\n" + c.liveSpecBlock + "{{- else }}\nspec:\n" + spec + "{{- end }}\n"
}
