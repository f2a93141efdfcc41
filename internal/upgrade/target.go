package upgrade

import (
	"encoding/json"
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/crdreflect/crdreflect/internal/manifest"
)

// fieldSet is a decoded FieldsV1: a tree of owned fields, with keys such as f:spec.
type fieldSet map[string]fieldSet

func getRawFields(entry metav1.ManagedFieldsEntry) []byte {
	if entry.FieldsV1 == nil {
		return []byte("{}")
	}
	return entry.FieldsV1.GetRawBytes()
}

func decodeFields(entry metav1.ManagedFieldsEntry) fieldSet {
	var fields fieldSet
	// Fields that do not decode count as another manager's, and are preserved.
	_ = json.Unmarshal(getRawFields(entry), &fields)
	return fields
}

func isApplyOf(entry metav1.ManagedFieldsEntry, fieldManager string) bool {
	return entry.Manager == fieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

// getAppliedFields returns the fields of live that the last server-side apply of fieldManager set.
func getAppliedFields(live *apiextensionsv1.CustomResourceDefinition, fieldManager string) fieldSet {
	for _, entry := range live.ManagedFields {
		if isApplyOf(entry, fieldManager) {
			return decodeFields(entry)
		}
	}
	return nil
}

// buildTarget returns what live becomes when desired is applied, but with the InstallAnnotations of live.
func buildTarget(live, desired *apiextensionsv1.CustomResourceDefinition, fieldManager string) *apiextensionsv1.CustomResourceDefinition {
	target := manifest.CopyWithoutServerFields(desired)
	applied := getAppliedFields(live, fieldManager)["f:metadata"]
	target.Labels = mergeWithOtherManagers(desired.Labels, live.Labels, applied["f:labels"])
	target.Annotations = mergeWithOtherManagers(desired.Annotations, live.Annotations, applied["f:annotations"])
	for _, key := range InstallAnnotations {
		delete(target.Annotations, key)
		if value, found := live.Annotations[key]; found {
			target.Annotations[key] = value
		}
	}

	target.Spec.Conversion = desired.Spec.Conversion.DeepCopy()
	if target.Spec.Conversion == nil {
		target.Spec.Conversion = live.Spec.Conversion.DeepCopy()
	}
	targetClient, liveClient := GetWebhookClientConfig(target), GetWebhookClientConfig(live)
	if targetClient != nil && liveClient != nil && len(targetClient.CABundle) == 0 {
		targetClient.CABundle = liveClient.CABundle
	}
	return target
}

// mergeWithOtherManagers returns the desired labels or annotations, and the live ones that are not in applied.
func mergeWithOtherManagers(desired, live map[string]string, applied fieldSet) map[string]string {
	merged := map[string]string{}
	for key, value := range live {
		if applied["f:"+key] == nil {
			merged[key] = value
		}
	}
	maps.Copy(merged, desired)
	return merged
}

// GetWebhookClientConfig returns nil if def has no conversion webhook.
func GetWebhookClientConfig(def *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.WebhookClientConfig {
	if conversion := def.Spec.Conversion; conversion != nil && conversion.Webhook != nil {
		return conversion.Webhook.ClientConfig
	}
	return nil
}

// copyWithAnnotations returns a shallow copy of def without server fields, and with annotations added.
func copyWithAnnotations(
	def *apiextensionsv1.CustomResourceDefinition, annotations map[string]string,
) *apiextensionsv1.CustomResourceDefinition {
	annotated := manifest.CopyWithoutServerFields(def)
	annotated.Annotations = map[string]string{}
	maps.Copy(annotated.Annotations, def.Annotations)
	maps.Copy(annotated.Annotations, annotations)
	return annotated
}

// replaceInstallAnnotations is copyWithAnnotations that first removes the InstallAnnotations of def.
func replaceInstallAnnotations(
	def *apiextensionsv1.CustomResourceDefinition, annotations map[string]string,
) *apiextensionsv1.CustomResourceDefinition {
	annotated := copyWithAnnotations(def, nil)
	for _, key := range InstallAnnotations {
		delete(annotated.Annotations, key)
	}
	maps.Copy(annotated.Annotations, annotations)
	return annotated
}

// subtractAnnotations returns the entries of annotations that existing lacks or has with another value.
func subtractAnnotations(annotations, existing map[string]string) map[string]string {
	missing := maps.Clone(annotations)
	maps.DeleteFunc(missing, func(key, value string) bool { return existing[key] == value })
	return missing
}

// BuildApplyConfiguration returns the body of the server-side apply. Of the live fields that are
// preserved, it repeats only those that fieldManager owns, which the apply would otherwise remove.
func (p *Plan) BuildApplyConfiguration(fieldManager string) *apiextensionsv1.CustomResourceDefinition {
	body := replaceInstallAnnotations(p.Desired, p.Annotations)
	maps.Copy(body.Annotations, p.DeletionGuards)
	if p.Live == nil {
		return body
	}

	applied := getAppliedFields(p.Live, fieldManager)["f:spec"]["f:conversion"]
	ownsWebhook := applied != nil && manifest.HasWebhook(p.Live)
	if p.Desired.Spec.Conversion == nil && !ownsWebhook {
		return body
	}
	body.Spec.Conversion = p.Target.Spec.Conversion.DeepCopy()
	desiredClient := GetWebhookClientConfig(p.Desired)
	setsCABundle := desiredClient != nil && len(desiredClient.CABundle) > 0
	ownsCABundle := applied["f:webhook"]["f:clientConfig"]["f:caBundle"] != nil
	if client := GetWebhookClientConfig(body); client != nil && !setsCABundle && !ownsCABundle {
		client.CABundle = nil
	}
	return body
}

// RemovesFields reports whether the write of the spec removes a field of the live CRD. A server-side
// apply does that only if no other manager owns the field.
func (p *Plan) RemovesFields() bool { return !p.listRemovedFields().Empty() }

// listRemovedFields returns the fields that the write of the spec removes, or returns to their defaults.
func (p *Plan) listRemovedFields() *fieldpath.Set {
	removed := fieldpath.NewSet()
	if p.Action != Configured {
		return removed
	}
	addField := func(isRemoved bool, path ...any) {
		if isRemoved {
			removed.Insert(fieldpath.MakePathOrDie(path...))
		}
	}
	for _, key := range InstallAnnotations {
		addField(p.Live.Annotations[key] != "" && p.Annotations[key] == "", "metadata", "annotations", key)
	}
	live, target := p.Live, manifest.CopyWithDefaults(p.Target)
	liveNames, targetNames := live.Spec.Names, target.Spec.Names
	addField(len(liveNames.ShortNames) > 0 && len(targetNames.ShortNames) == 0, "spec", "names", "shortNames")
	addField(len(liveNames.Categories) > 0 && len(targetNames.Categories) == 0, "spec", "names", "categories")
	addField(liveNames.Singular != targetNames.Singular, "spec", "names", "singular")
	addField(liveNames.ListKind != targetNames.ListKind, "spec", "names", "listKind")
	addField(live.Spec.PreserveUnknownFields && !target.Spec.PreserveUnknownFields, "spec", "preserveUnknownFields")

	liveClient, targetClient := GetWebhookClientConfig(live), GetWebhookClientConfig(target)
	addClientField := func(isRemoved bool, path ...any) {
		addField(isRemoved, append([]any{"spec", "conversion", "webhook", "clientConfig"}, path...)...)
	}
	switch {
	case liveClient == nil:
	case targetClient == nil:
		addField(true, "spec", "conversion", "webhook")
	case liveClient.Service == nil || targetClient.Service == nil:
		addClientField(liveClient.URL != nil && targetClient.URL == nil, "url")
		addClientField(liveClient.Service != nil, "service")
	default:
		addClientField(liveClient.Service.Path != nil && targetClient.Service.Path == nil, "service", "path")
		addClientField(!ptr.Equal(liveClient.Service.Port, targetClient.Service.Port), "service", "port")
	}
	return removed
}
