package roundtrip

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdreflect/crdreflect/internal/jsonvalue"
	"github.com/crdreflect/crdreflect/internal/schemapath"
)

const finalizer = "example.com/round-trip"

// findRejectedUpdate finds the smallest set of Go's changes that the server rejects.
func (w *writeBack) findRejectedUpdate() *failure {
	allErrors := w.validateUpdates(w.differences)
	if len(allErrors) == 0 {
		return nil
	}
	// A rule such as self > oldSelf rejects an update even if Go changes nothing.
	unchangedErrors := w.validateUpdates(nil)
	for _, err := range unchangedErrors {
		if path := convertErrorPath(err); containsError(allErrors, err) && w.isRelevant(path) {
			return &failure{updateRejected, []string{path}, fmt.Sprintf("the server rejects an update that only adds a finalizer: %v", err)}
		}
	}
	// A subset of the changes can be rejected for a reason that all of them together are not.
	listErrors := func(differences []jsonvalue.Difference) field.ErrorList {
		return slices.DeleteFunc(w.validateUpdates(differences), func(err *field.Error) bool {
			return !containsError(allErrors, err) || containsError(unchangedErrors, err)
		})
	}
	causes := findCauses(w.filterRelevant(w.differences), func(subset []jsonvalue.Difference) bool { return len(listErrors(subset)) > 0 })
	if len(causes) == 0 {
		return nil
	}
	return w.newFailure(updateRejected, causes, "Go %s, and the server rejects the update: %v", listErrors(causes)[0])
}

// convertErrorPath returns the schema path of the error of a CEL rule, in which an index or a map key is in brackets.
func convertErrorPath(err *field.Error) string {
	if err.Field == (*field.Path)(nil).String() {
		return ""
	}
	return subscriptPattern.ReplaceAllString(err.Field, schemapath.ElementStep)
}

var subscriptPattern = regexp.MustCompile(`\[[^]]*\]`)

// validateUpdates applies differences to the original object, adds a finalizer, and sends
// that as an update and, if there is a status, as a status update.
func (w *writeBack) validateUpdates(differences []jsonvalue.Difference) field.ErrorList {
	content := jsonvalue.ApplyDifferences(w.original, differences)
	content = jsonvalue.Location{{Key: "metadata"}, {Key: "finalizers"}}.Replace(content, []any{finalizer})
	old, updated := &unstructured.Unstructured{Object: w.original}, &unstructured.Unstructured{Object: content.(map[string]any)}
	errs := w.validator.ValidateUpdate(context.Background(), old, updated).Errors
	if w.updatesStatus() {
		errs = append(errs, w.validator.ValidateStatusUpdate(context.Background(), old, updated).Errors...)
	}
	return errs
}

func containsError(errs field.ErrorList, expected *field.Error) bool {
	return slices.ContainsFunc(errs, func(err *field.Error) bool { return err.Field == expected.Field && err.Type == expected.Type })
}
