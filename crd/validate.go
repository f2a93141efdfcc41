package crd

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/kubeversion"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/schemapath"
	"github.com/crdreflect/crdreflect/schema"
)

// ValidationOptions select the API server whose validation is reproduced.
type ValidationOptions struct {
	// KubernetesVersion is as in [Options].
	KubernetesVersion string
}

func (o ValidationOptions) parseKubernetesVersion() (kubeversion.Version, error) {
	return kubeversion.Parse("ValidationOptions.KubernetesVersion", o.KubernetesVersion)
}

// Validate returns the errors with which an API server of the linked version would
// reject the creation of def: in its names, structure and defaults, and in the
// compilation and cost of its CEL rules. It also rejects a CRD that is too large for etcd.
func Validate(def *apiextensionsv1.CustomResourceDefinition) error {
	return ValidateWithOptions(def, ValidationOptions{})
}

// ValidateWithOptions is [Validate] for the Kubernetes version in opts. It also rejects a
// feature that this version would silently drop from def.
func ValidateWithOptions(def *apiextensionsv1.CustomResourceDefinition, opts ValidationOptions) error {
	if def == nil {
		return errors.New("crd.Validate: def is nil")
	}
	target, err := opts.parseKubernetesVersion()
	if err != nil {
		return err
	}
	if err := manifest.CheckNesting(def); err != nil {
		return err
	}
	errs := validateDefinition(def, nil, target)
	for _, err := range errs {
		err.Position = def.Name
	}
	return diagnostic.JoinAs[schema.Error](errs)
}

// validateForTargetVersion validates the CRD that b has built for Options.KubernetesVersion.
func (b *builder) validateForTargetVersion(def *apiextensionsv1.CustomResourceDefinition) []*diagnostic.Error {
	linked := kubeversion.GetLinked()
	target, err := kubeversion.Parse("Options.KubernetesVersion", b.opts.KubernetesVersion)
	if err != nil {
		return append(validateDefinition(def, b.root, linked), &diagnostic.Error{Cause: err})
	}
	if target < linked {
		walkSchemas(def, func(path string, visited *apiextensionsv1.JSONSchemaProps) {
			if linked.EnforcesStringFormat(visited.Format) && !target.EnforcesStringFormat(visited.Format) {
				warning := diagnostic.New(
					fmt.Sprintf("Kubernetes %s does not enforce the format %s", target, visited.Format),
					"use a pattern instead, or raise Options.KubernetesVersion")
				warning.Type = b.root.GoType
				warning.Path = path
				b.policy.Report(nil, diagnostic.SeverityWarning, warning)
			}
		})
	}
	return validateDefinition(def, b.root, target)
}

// validateDefinition implements Validate. If def was derived, root is the graph of its
// only version, and the errors name Go fields. Otherwise root is nil.
func validateDefinition(def *apiextensionsv1.CustomResourceDefinition, root *node.Node, target kubeversion.Version) []*diagnostic.Error {
	// The size is checked first, because the server's validation of a huge schema is slow.
	// That also finds values that JSON cannot encode, which only a CRD that was not derived can have.
	if root == nil || mayExceedStoredSize(def) {
		if err := checkStoredSize(def); err != nil {
			return []*diagnostic.Error{err}
		}
	}
	serverErrors, err := runServerValidation(def, target)
	if err != nil {
		return []*diagnostic.Error{{Cause: err}}
	}
	if hasServerError(serverErrors, invalidDefault) {
		// The server compiles no CEL rule while a default is invalid.
		withoutDefaults := transformSchemas(def, func(schema *apiextensionsv1.JSONSchemaProps) { schema.Default = nil })
		remainingErrors, err := runServerValidation(withoutDefaults, target)
		if err != nil {
			return []*diagnostic.Error{{Cause: err}}
		}
		for _, remaining := range remainingErrors {
			// The key of a map list may need the default that was removed.
			if remaining.kind != invalidDefault {
				serverErrors = append(serverErrors, remaining)
			}
		}
	}
	return append(explainServerErrors(serverErrors, def, root), listDroppedFeatures(def, target)...)
}

// listDroppedFeatures returns an error for each part of def that target accepts but does not store.
func listDroppedFeatures(def *apiextensionsv1.CustomResourceDefinition, target kubeversion.Version) []*diagnostic.Error {
	var errs []*diagnostic.Error
	for _, version := range def.Spec.Versions {
		if len(version.SelectableFields) > 0 && target < kubeversion.SelectableFields {
			errs = append(errs, diagnostic.New(
				fmt.Sprintf("Kubernetes %s drops the selectable fields of version %s", target, version.Name),
				fmt.Sprintf("remove them, or raise KubernetesVersion to %s", kubeversion.SelectableFields)))
		}
	}
	return errs
}

// runServerValidation validates def as the server of the target version does on creation.
func runServerValidation(def *apiextensionsv1.CustomResourceDefinition, target kubeversion.Version) (errs []serverError, err error) {
	defer func() {
		// A server responds to such a CRD with status 500.
		if panicValue := recover(); panicValue != nil {
			err = fmt.Errorf("the API server's validation of the CRD panics (%v); "+
				"one cause is a rule under items or additionalProperties in a schema of a scalar type", panicValue)
		}
	}()
	if !target.IsProcessDefault() {
		// This compiles every rule three times, so it is not used for the default.
		return validateForOtherVersion(def, target)
	}
	internal, err := convertToInternal(def)
	if err != nil {
		return nil, err
	}
	return classifyServerErrors(validation.ValidateCustomResourceDefinition(context.Background(), internal)), nil
}

// convertToInternal defaults and converts def as the server does when it decodes a request.
func convertToInternal(def *apiextensionsv1.CustomResourceDefinition) (*apiextensions.CustomResourceDefinition, error) {
	var internal apiextensions.CustomResourceDefinition
	defaulted := manifest.CopyWithDefaults(def)
	err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(defaulted, &internal, nil)
	if err != nil {
		return nil, fmt.Errorf("the API server cannot decode the CRD: %w", err)
	}
	return &internal, nil
}

// walkSchemas calls visit for each node of the schema of each version of def.
func walkSchemas(def *apiextensionsv1.CustomResourceDefinition, visit func(path string, schema *apiextensionsv1.JSONSchemaProps)) {
	for i := range def.Spec.Versions {
		schemapath.Walk(manifest.GetSchema(&def.Spec.Versions[i]), "", func(path string, visited *apiextensionsv1.JSONSchemaProps) bool {
			visit(path, visited)
			return true
		})
	}
}

// transformSchemas returns a copy of def in which modify has been applied to each schema node.
func transformSchemas(
	def *apiextensionsv1.CustomResourceDefinition, modify func(*apiextensionsv1.JSONSchemaProps),
) *apiextensionsv1.CustomResourceDefinition {
	copied := def.DeepCopy()
	for i := range copied.Spec.Versions {
		schemapath.Transform(manifest.GetSchema(&copied.Spec.Versions[i]), "", func(_ string, visited *apiextensionsv1.JSONSchemaProps) bool {
			modify(visited)
			return true
		})
	}
	return copied
}
