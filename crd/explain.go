package crd

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/manifest"
	"github.com/crdreflect/crdreflect/internal/node"
)

// schemaFieldPrefix matches the start of a field.Error's Field that lies in a schema,
// and captures the version index. A schema that all versions share is spec.validation.
var schemaFieldPrefix = regexp.MustCompile(`^spec\.(?:validation|versions\[(\d+)\]\.schema)\.openAPIV3Schema`)

// parametersByFieldPrefix maps fields of a derived CRD to the parameters that set them.
var parametersByFieldPrefix = map[string]string{
	"spec.group":            "gvk.Group",
	"spec.versions[0].name": "gvk.Version",
	"spec.names.kind":       "gvk.Kind",
	"spec.names.plural":     "Options.Plural",
	"spec.names.singular":   "Options.Singular",
	"spec.names.shortNames": "Options.ShortNames",
	"spec.names.categories": "Options.Categories",
	"spec.scope":            "Options.Scope",
	"metadata.labels":       "Options.Labels",
	"metadata.annotations":  "Options.Annotations",
}

// explainServerErrors converts the server's errors about def to diagnostics that have a
// JSON path, a fix and, if root is not nil, a Go field. It sorts serverErrors.
func explainServerErrors(serverErrors []serverError, def *apiextensionsv1.CustomResourceDefinition, root *node.Node) []*diagnostic.Error {
	// The server reports errors in map iteration order.
	slices.SortStableFunc(serverErrors, func(left, right serverError) int {
		return strings.Compare(left.fieldError.Field, right.fieldError.Field)
	})
	var errs []*diagnostic.Error
	seenMessages := map[string]bool{}
	for _, serverErr := range removeSecondaryErrors(serverErrors) {
		err := explainServerError(serverErr, def, root)
		err.Fix = cmp.Or(serverErr.fix, err.Fix)
		if message := err.Error(); !seenMessages[message] {
			seenMessages[message] = true
			errs = append(errs, err)
		}
	}
	return errs
}

// removeSecondaryErrors returns the errors that are not consequences of other errors. If
// that leaves none, it returns all, so that an invalid CRD is never reported as valid.
func removeSecondaryErrors(errs []serverError) []serverError {
	isSecondary := map[serverErrorKind]bool{
		invalidComputedField: true,
		invalidMetadataName:  hasServerError(errs, invalidGroupOrPlural),
		schemaCostExceeded:   hasServerError(errs, ruleCostExceeded),
	}
	primary := slices.DeleteFunc(slices.Clone(errs), func(err serverError) bool { return isSecondary[err.kind] })
	if len(primary) == 0 {
		return errs
	}
	return primary
}

func explainServerError(serverErr serverError, def *apiextensionsv1.CustomResourceDefinition, root *node.Node) *diagnostic.Error {
	fieldError := serverErr.fieldError
	match := schemaFieldPrefix.FindStringSubmatch(fieldError.Field)
	if match == nil || len(def.Spec.Versions) == 0 {
		return explainNonSchemaError(fieldError, root != nil)
	}
	prefix, versionIndexText := match[0], match[1]
	versionIndex, _ := strconv.Atoi(cmp.Or(versionIndexText, "0"))
	version := &def.Spec.Versions[versionIndex]
	location := locateInSchema(manifest.GetSchema(version), root, strings.TrimPrefix(fieldError.Field, prefix))

	subject := location.describeKeyword()
	if versionIndexText != "" && root == nil {
		subject += " in version " + version.Name
	}
	err := location.fieldPath.Annotate(&diagnostic.Error{
		Cause:    &rejectionError{subject: subject, fieldError: fieldError},
		Position: location.getRulePosition(),
		Fix:      suggestSchemaFix(serverErr.kind, location),
	})
	err.Path = location.path
	if err.Type == nil && root != nil {
		err.Type = root.GoType
	}
	return err
}

func explainNonSchemaError(fieldError *field.Error, isDerived bool) *diagnostic.Error {
	err := &diagnostic.Error{Cause: &rejectionError{subject: fieldError.Field, fieldError: fieldError}}
	for prefix, parameter := range parametersByFieldPrefix {
		if isDerived && strings.HasPrefix(fieldError.Field, prefix) {
			err.Fix = "see " + parameter
		}
	}
	return err
}

func suggestSchemaFix(kind serverErrorKind, location *schemaLocation) string {
	switch {
	case (kind == ruleCostExceeded || kind == schemaCostExceeded) && location.ruleIndex >= 0:
		return suggestCostFix(location)
	case kind == invalidDefault && location.isInDefault():
		return "make the default satisfy the field's own constraints"
	case kind == uncorrelatableRule:
		return "give each enclosing list listType=map and a listMapKey, or put the rule on the list"
	}
	return ""
}

// suggestCostFix names the size limits that would lower the estimated cost of a rule.
func suggestCostFix(location *schemaLocation) string {
	if location.isKeyGuard() {
		missingLimits := appendMissingLimit(location.missingAncestorLimits, location.path, location.schema)
		return fmt.Sprintf(`that rule rejects the keys that Go cannot decode: add %s, or opt out with jsonschema:"uncheckedKeys"`,
			cmp.Or(strings.Join(missingLimits, ", "), "a lower maxProperties"))
	}
	missingLimits := location.listMissingRuleLimits()
	if len(missingLimits) == 0 {
		if location.getGeneratedRule() != nil {
			return "lower the limits of the lists and maps in and around the field"
		}
		return "lower the limits of the lists, maps and strings that the rule reads, or simplify it"
	}
	return "add " + node.JoinLimits(missingLimits)
}
