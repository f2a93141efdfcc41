package dump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/crd"
	"github.com/crdreflect/crdreflect/internal/diagnostic"
	"github.com/crdreflect/crdreflect/internal/parallel"
)

// validateObjects implements -validate. It prints a line for each error in the objects of the
// set's API groups, and returns an error if there is one.
func (c *command) validateObjects() error {
	validator := newSetValidator(c.defs)
	groups := slices.Sorted(maps.Keys(validator.kindsByGroup))
	var errs []error
	objectCount, invalidCount, skippedCount := 0, 0, 0
	for _, path := range c.objectPaths {
		objects, readErr := readObjects(path, groups)
		reports, err := parallel.Map(objects, validator.validateObject)
		errs = append(errs, readErr, err)
		previousCount := objectCount
		for _, report := range reports {
			fmt.Fprint(c.stderr, report.warning)
			fmt.Fprint(c.stdout, strings.Join(report.errorLines, ""))
			if report.isSkipped {
				skippedCount++
				continue
			}
			objectCount++
			if len(report.errorLines) > 0 {
				invalidCount++
			}
		}
		if objectCount == previousCount && readErr == nil {
			errs = append(errs, fmt.Errorf("%s contains no object of the API groups %s", path, strings.Join(groups, ", ")))
		}
	}
	if invalidCount > 0 {
		errs = append(errs, fmt.Errorf("invalid objects: %d of %d", invalidCount, objectCount))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	fmt.Fprintf(c.stdout, "valid objects: %d; other documents skipped: %d\n", objectCount, skippedCount)
	return nil
}

// setValidator validates the objects of several CRDs.
type setValidator struct {
	kindsByGroup map[string]map[string]servedKind
}

// servedKind has the served versions of a CRD, by name.
type servedKind map[string]servedVersion

type servedVersion struct {
	isDeprecated bool
	// getValidator compiles the schema on first use.
	getValidator func() (*crd.Validator, error)
}

// objectReport is the outcome for one object. Its strings end with a newline.
type objectReport struct {
	isSkipped  bool
	warning    string
	errorLines []string
}

// objectError is an error at a field path of an object. The root has an empty path.
type objectError struct {
	path, message string
}

func newSetValidator(defs []*apiextensionsv1.CustomResourceDefinition) *setValidator {
	validator := &setValidator{kindsByGroup: map[string]map[string]servedKind{}}
	for _, def := range defs {
		kind := servedKind{}
		for _, version := range def.Spec.Versions {
			if version.Served {
				getValidator := sync.OnceValues(func() (*crd.Validator, error) { return crd.NewValidator(def, version.Name) })
				kind[version.Name] = servedVersion{isDeprecated: version.Deprecated, getValidator: getValidator}
			}
		}
		if validator.kindsByGroup[def.Spec.Group] == nil {
			validator.kindsByGroup[def.Spec.Group] = map[string]servedKind{}
		}
		validator.kindsByGroup[def.Spec.Group][def.Spec.Names.Kind] = kind
	}
	return validator
}

// validateObject returns an error only if it cannot check object.
func (v *setValidator) validateObject(object inputObject) (objectReport, error) {
	group, versionName, _ := strings.Cut(object.APIVersion, "/")
	kinds, isInSet := v.kindsByGroup[group]
	if err := object.CheckKind(); err != nil && (isInSet || !object.isFromDirectory) {
		return objectReport{}, fmt.Errorf("%s: %w", object.path, err)
	}
	if !isInSet {
		return v.reportOtherGroup(object), nil
	}
	kind, isKnown := kinds[object.Kind]
	if !isKnown {
		kindNames := slices.Sorted(maps.Keys(kinds))
		fix := diagnostic.SuggestName(object.Kind, kindNames, "its kinds are "+strings.Join(kindNames, ", "))
		return reportErrors(object, "", objectError{"kind", fmt.Sprintf("%s has no kind %q; %s", group, object.Kind, fix)}), nil
	}
	version, isServed := kind[versionName]
	if !isServed {
		served := strings.Join(slices.Sorted(maps.Keys(kind)), ", ")
		message := fmt.Sprintf("version %q is not served; the served versions are %s", versionName, served)
		return reportErrors(object, "", objectError{"apiVersion", message}), nil
	}
	return version.validateObject(object)
}

// reportOtherGroup skips object, unless it has a kind of the set and no apiVersion. Another
// group may have a kind of the same name, so a misspelled group gets only a warning.
func (v *setValidator) reportOtherGroup(object inputObject) objectReport {
	for _, group := range slices.Sorted(maps.Keys(v.kindsByGroup)) {
		if _, hasKind := v.kindsByGroup[group][object.Kind]; !hasKind {
			continue
		}
		if object.APIVersion == "" {
			return reportErrors(object, "", objectError{"apiVersion", "Required value"})
		}
		return objectReport{isSkipped: true, warning: fmt.Sprintf("warning: %s: skipped a %s whose apiVersion %q is not in the group %s\n",
			object.formatPosition(), object.Kind, object.APIVersion, group)}
	}
	return objectReport{isSkipped: true}
}

// validateObject checks object as the API server checks a create request from kubectl, which
// asks it to reject unknown fields.
func (v servedVersion) validateObject(object inputObject) (objectReport, error) {
	validator, err := v.getValidator()
	if err != nil {
		return objectReport{}, fmt.Errorf("%s: %w", object.formatPosition(), err)
	}
	content, err := object.DecodeUnstructured()
	if err != nil {
		return objectReport{}, fmt.Errorf("%s: %w", object.path, err)
	}
	// kubectl clears it on create, so an object that was exported from a cluster is valid.
	content.SetResourceVersion("")
	result := validator.ValidateCreate(context.Background(), content)
	var errs []objectError
	for _, path := range result.Pruned {
		errs = append(errs, objectError{path, "unknown field"})
	}
	var rootPath *field.Path
	for _, fieldErr := range result.Errors {
		path := strings.TrimPrefix(fieldErr.Field, rootPath.String())
		errs = append(errs, objectError{path, fieldErr.ErrorBody()})
	}
	report := reportErrors(object, cmp.Or(content.GetName(), content.GetGenerateName()), errs...)
	if v.isDeprecated {
		report.warning = fmt.Sprintf("warning: %s: %s %s is deprecated\n", object.formatPosition(), object.APIVersion, object.Kind)
	}
	return report, nil
}

// reportErrors formats errs as "FILE:LINE: KIND NAME: FIELD: MESSAGE", in the order of their lines.
func reportErrors(object inputObject, objectName string, errs ...objectError) objectReport {
	var report objectReport
	if len(errs) == 0 {
		return report
	}
	lines := object.IndexLines()
	getSortKey := func(err objectError) int {
		if err.path == "" {
			return math.MaxInt // Such an error may say only that others kept the CEL rules from running.
		}
		return lines.FindLine(err.path)
	}
	slices.SortFunc(errs, func(left, right objectError) int {
		return cmp.Or(
			cmp.Compare(getSortKey(left), getSortKey(right)),
			cmp.Compare(left.path, right.path),
			cmp.Compare(left.message, right.message),
		)
	})
	subject := strings.TrimSpace(object.Kind + " " + objectName)
	for _, err := range errs {
		text := strings.TrimPrefix(err.path+": "+err.message, ": ")
		report.errorLines = append(report.errorLines, fmt.Sprintf("%s:%d: %s: %s\n", object.path, lines.FindLine(err.path), subject, text))
	}
	return report
}
