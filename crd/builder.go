package crd

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdreflect/crdreflect/internal/derive"
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/marker"
	"github.com/crdreflect/crdreflect/internal/node"
	"github.com/crdreflect/crdreflect/internal/writeback"
)

// placeholderVersion lets the remaining checks run after an error in the version.
const placeholderVersion = "v1"

// builder combines a derived schema, the root markers and the options into a CRD with
// one version. It records an error and continues, so that one call reports them all.
type builder struct {
	opts        Options
	markers     *marker.Kind
	conventions conventions
	policy      diagnostic.Policy
	// isFirstParty is set if the user can edit the root markers.
	isFirstParty bool
	// generatorPosition is the file:line of a root struct that was written for controller-gen.
	generatorPosition string

	// root is the builder's own clone. Its descendants are shared.
	root *node.Node
	errs []*diagnostic.Error
}

// buildDefinition derives and validates a CRD. The CRD is usable only if there are no errors.
func buildDefinition(rootType reflect.Type, gvk GVK, opts Options) (*apiextensionsv1.CustomResourceDefinition, []*diagnostic.Error) {
	if rootType == nil {
		return nil, []*diagnostic.Error{diagnostic.New("crd.ForType: rootType is nil", "")}
	}
	deriveOptions := derive.Options(opts.Schema)
	derived := derive.BuildKindSchema(rootType, gvk.Kind, deriveOptions, writeback.KindOptions{
		EvaluateRules:       evaluateRules,
		RootRules:           opts.XValidations,
		NoStatusSubresource: opts.NoStatusSubresource,
	})
	b := builder{
		opts:         opts,
		markers:      derived.Markers,
		conventions:  selectConventions(opts.Schema, derived.IsGeneric),
		policy:       deriveOptions.NewPolicy(),
		isFirstParty: derived.IsFirstParty,
		errs:         derived.Errors,
	}
	if !derived.IsGeneric {
		b.generatorPosition = derived.GeneratorPosition
	}
	if gvk.Version == "" && derived.VersionError != nil {
		b.reportError(derived.VersionError)
		gvk.Version = placeholderVersion
	}
	gvk = b.resolveGVK(gvk, GVK{Group: derived.Group, Version: derived.Version, Kind: derived.Name})
	if derived.Root == nil {
		return nil, b.errs
	}
	b.root = derived.Root.Clone()

	def := &apiextensionsv1.CustomResourceDefinition{TypeMeta: manifest.NewTypeMeta()}
	b.setNames(def, gvk)
	def.Labels = mergeMaps(b.markers.Labels, opts.Labels)
	def.Annotations = mergeMaps(b.markers.Annotations, opts.Annotations)
	def.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{b.buildVersion(gvk.Version, derived.EmitOptions)}
	if b.markers.Storage {
		// Merge reads the storage marker from here. The server and Write drop the status.
		def.Status.StoredVersions = []string{gvk.Version}
	}
	return def, append(b.errs, b.validateForTargetVersion(def)...)
}

// resolveGVK fills the empty fields of gvk from defaults. If one is still empty, it
// reports an error and uses a placeholder, so that the remaining checks can run.
func (b *builder) resolveGVK(gvk, defaults GVK) GVK {
	var emptyFields []string
	resolveField := func(fieldName, value, placeholder string) string {
		if value != "" {
			return value
		}
		emptyFields = append(emptyFields, "gvk."+fieldName)
		return placeholder
	}
	gvk.Group = resolveField("Group", cmp.Or(gvk.Group, defaults.Group), "example.com")
	gvk.Version = resolveField("Version", cmp.Or(gvk.Version, defaults.Version), placeholderVersion)
	gvk.Kind = resolveField("Kind", cmp.Or(gvk.Kind, defaults.Kind), "Widget")
	if len(emptyFields) > 0 {
		b.reportError(diagnostic.New(
			strings.Join(emptyFields, " and ")+" must not be empty",
			`pass crd.GVK{Group: "example.com", Version: "v1", Kind: "Widget"}`))
	}
	return gvk
}

func (b *builder) buildVersion(name string, emitOptions node.EmitOptions) apiextensionsv1.CustomResourceDefinitionVersion {
	b.checkSkipMarker()
	b.setRootKeywords()
	tagged := b.collectTagBindings()
	version := apiextensionsv1.CustomResourceDefinitionVersion{
		Name:                     name,
		Storage:                  true,
		Served:                   !b.opts.Unserved && !b.markers.Unserved,
		Deprecated:               b.opts.Deprecated || b.opts.DeprecationWarning != "" || b.markers.Deprecated,
		DeprecationWarning:       b.getDeprecationWarning(),
		AdditionalPrinterColumns: b.buildColumns(tagged.columns),
		SelectableFields:         b.buildSelectableFields(tagged.selectablePaths),
		Subresources:             b.buildSubresources(tagged.scaleFields),
	}
	// The schema is emitted last, because the steps above modify the graph.
	version.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: node.Emit(b.root, emitOptions)}
	return version
}

func (b *builder) checkSkipMarker() {
	skip := b.markers.Skip
	if skip == nil {
		return
	}
	err := diagnostic.New(
		fmt.Sprintf("the marker %s excludes this version from the CRD", skip.Text),
		"remove the marker, or do not derive this version")
	err.Position = skip.Position
	b.reportError(err)
}

func (b *builder) getDeprecationWarning() *string {
	switch {
	case b.opts.DeprecationWarning != "":
		return new(b.opts.DeprecationWarning)
	case b.markers.DeprecationWarning != nil:
		return new(*b.markers.DeprecationWarning)
	}
	return nil
}

func (b *builder) buildSubresources(scaleFields map[string]node.FieldPath) *apiextensionsv1.CustomResourceSubresources {
	subresources := &apiextensionsv1.CustomResourceSubresources{Scale: b.buildScale(scaleFields)}
	if b.resolveStatusSubresource() {
		subresources.Status = &apiextensionsv1.CustomResourceSubresourceStatus{}
	}
	isEmpty := subresources.Scale == nil && subresources.Status == nil
	keepsEmpty := b.conventions.columnMarkersAddSubresources && len(b.markers.Columns) > 0
	if isEmpty && !keepsEmpty {
		return nil
	}
	return subresources
}

// resolveStatusSubresource reports whether the status subresource is enabled. It reports an error
// if a kubebuilder root has a status and no marker, since controller-gen would not enable it.
func (b *builder) resolveStatusSubresource() bool {
	switch {
	case b.opts.NoStatusSubresource:
		return false
	case b.markers.Status:
		return true
	case b.root.FindProperty("status") == nil, !b.conventions.infersStatusSubresource:
		return false
	case b.generatorPosition != "":
		err := diagnostic.New("the root type has a status field and markers for controller-gen, but no status subresource marker",
			"add +kubebuilder:subresource:status to enable the subresource, or set crd.Options.NoStatusSubresource")
		err.Type, err.Position = b.root.GoType, b.generatorPosition
		b.reportError(err)
	}
	return true
}

func (b *builder) reportError(err *diagnostic.Error) {
	b.errs = append(b.errs, err)
}

// reportMarkerError reports err at the root marker that declared jsonPath, as an error
// or as a warning according to the policy.
func (b *builder) reportMarkerError(err *diagnostic.Error, jsonPath string) {
	err.Position = b.markers.Positions[jsonPath]
	severity := b.policy.GetSeverity(diagnostic.FromMarker, b.isFirstParty)
	b.errs = b.policy.Report(b.errs, severity, err)
}
