package install

import (
	"context"
	"encoding/json"
	"fmt"
	"unicode"
	"unicode/utf8"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/rbac"
)

// maxRequestSize is the API server's limit. Past it, the server may close the connection without a response.
const maxRequestSize = 3 << 20

// crdPatch is one write of a CRD.
type crdPatch struct {
	name         string
	patchType    types.PatchType
	fieldManager string
	// body has a metadata member.
	body map[string]any
}

// patchCRD sends patch on the precondition that the CRD is still live, which is nil for an absent
// one. It returns the patched CRD, or live after an error or a dry run.
func (in *installer) patchCRD(
	ctx context.Context, live *apiextensionsv1.CustomResourceDefinition, patch crdPatch,
) (*apiextensionsv1.CustomResourceDefinition, error) {
	metadata := patch.body["metadata"].(map[string]any)
	if live == nil {
		// No CRD has the resourceVersion 1, so this creates an absent CRD and conflicts with an existing one.
		metadata["resourceVersion"] = "1"
	} else {
		metadata["resourceVersion"] = live.ResourceVersion
		metadata["uid"] = live.UID // Without it, an apply recreates a deleted CRD.
	}
	data, err := json.Marshal(patch.body)
	if err != nil {
		return live, err
	}
	options := metav1.PatchOptions{FieldManager: patch.fieldManager}
	if patch.patchType == types.ApplyPatchType {
		options.Force = new(true)
		data = escapeForYAML(data)
	}
	if in.dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	if err := checkRequestSize(len(data)); err != nil {
		return live, err
	}
	patched, err := in.crds.Patch(ctx, patch.name, patch.patchType, data, options)
	switch {
	case apierrors.IsNotFound(err) && live != nil:
		return live, errConcurrentChange
	case err != nil:
		return live, addRBACHint(err, rbac.NewCRDRule(patch.name, applyVerbs...))
	case in.dryRun:
		return live, nil
	}
	patched.TypeMeta = manifest.NewTypeMeta()
	return patched, nil
}

func checkRequestSize(size int) error {
	if size <= maxRequestSize {
		return nil
	}
	return fmt.Errorf("the CRD's size of %d KiB exceeds the %d KiB that the API server accepts in a request, which repeats the schema "+
		"for each version; shorten descriptions with MaxDescriptionLength, or remove a version", size>>10, maxRequestSize>>10)
}

// createSpecMergePatch returns the JSON merge patch from the spec of from to that of to, or nil if they are equal.
func createSpecMergePatch(from, to *apiextensionsv1.CustomResourceDefinition) (json.RawMessage, error) {
	fromJSON, err := manifest.MarshalJSON(&apiextensionsv1.CustomResourceDefinition{Spec: from.Spec})
	if err != nil {
		return nil, err
	}
	toJSON, err := manifest.MarshalJSON(&apiextensionsv1.CustomResourceDefinition{Spec: to.Spec})
	if err != nil {
		return nil, err
	}
	patchJSON, err := jsonpatch.CreateMergePatch(fromJSON, toJSON)
	if err != nil {
		return nil, err
	}
	var patch struct {
		Spec json.RawMessage `json:"spec"`
	}
	err = json.Unmarshal(patchJSON, &patch)
	return patch.Spec, err
}

// escapeForYAML escapes the characters that JSON allows and that YAML rejects or reads as a
// line break, because the API server parses the body of an apply as YAML.
func escapeForYAML(data []byte) []byte {
	escaped := make([]byte, 0, len(data))
	for _, r := range string(data) {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}
