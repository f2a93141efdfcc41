package crd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// serverErrorKind classifies an error from the API server's validation of a CRD.
type serverErrorKind uint8

const (
	otherServerError serverErrorKind = iota
	// invalidDefault is a default that its own schema rejects.
	invalidDefault
	// ruleCostExceeded is a CEL rule or message expression whose estimated cost is too high.
	ruleCostExceeded
	// schemaCostExceeded is too high a total cost of all rules. The server reports it for
	// the root, and for the rules that contribute the most.
	schemaCostExceeded
	// uncorrelatableRule uses oldSelf inside a list whose items have no keys.
	uncorrelatableRule
	// invalidGroupOrPlural is an error in one of the two parts of metadata.name.
	invalidGroupOrPlural
	invalidMetadataName
	// invalidComputedField is an error in a field that the server computes from
	// spec.versions, so it repeats an error there.
	invalidComputedField
	// misplacedSelectableFields is the error that alignSelectableFields prevents.
	misplacedSelectableFields
)

// serverError is a classified error from the API server's validation of a CRD.
type serverError struct {
	kind       serverErrorKind
	fieldError *field.Error
	// fix, if not empty, takes precedence over the fix that follows from kind.
	fix string
}

func classifyServerErrors(fieldErrors field.ErrorList) []serverError {
	var errs []serverError
	for _, fieldError := range fieldErrors {
		err := serverError{kind: classifyServerError(fieldError), fieldError: fieldError}
		if err.kind == misplacedSelectableFields {
			err.fix = "the server needs the schemas and the selectable fields either both to be the same in all versions, " +
				"or both to differ; combine the versions with crd.Merge, or change the selectable fields of one"
		}
		errs = append(errs, err)
	}
	return errs
}

// classifyServerError is the only function that branches on the server's message text,
// which alone tells some kinds apart. A test pins it to the linked version.
func classifyServerError(err *field.Error) serverErrorKind {
	isForbidden := err.Type == field.ErrorTypeForbidden
	switch {
	case strings.HasPrefix(err.Field, "status."), err.Field == "spec.version":
		return invalidComputedField
	case err.Field == "spec.group", err.Field == "spec.names.plural":
		return invalidGroupOrPlural
	case err.Field == "metadata.name":
		return invalidMetadataName
	case strings.HasSuffix(err.Field, ".selectableFields") && strings.HasPrefix(err.Detail, "may only be set when"):
		return misplacedSelectableFields
	case isForbidden && strings.Contains(err.Detail, "for entire OpenAPIv3 schema"):
		return schemaCostExceeded
	case isForbidden && strings.HasPrefix(err.Detail, "estimated "):
		return ruleCostExceeded
	case strings.HasPrefix(err.Detail, "oldSelf cannot be used on the uncorrelatable portion"):
		return uncorrelatableRule
	case strings.Contains(err.Field, ".default"):
		return invalidDefault
	}
	return otherServerError
}

func hasServerError(errs []serverError, kind serverErrorKind) bool {
	return slices.ContainsFunc(errs, func(err serverError) bool { return err.kind == kind })
}

// maxPrintedValueLength is the length from which a rejected string is left out of a message.
const maxPrintedValueLength = 200

// rejectionError words a field.Error for the user, and keeps it reachable by errors.As.
type rejectionError struct {
	// subject names what the server rejected.
	subject    string
	fieldError *field.Error
}

func (e *rejectionError) Error() string {
	// The server's generic advice on cost is replaced by a fix that names the fields.
	detail, _, _ := strings.Cut(e.fieldError.Detail, " (try simplifying the rule")
	detail = strings.TrimPrefix(strings.TrimSpace(detail), "in body ")
	return fmt.Sprintf("the API server rejects %s%s: %s", e.subject, e.formatValue(), cmp.Or(detail, e.fieldError.Type.String()))
}

func (e *rejectionError) Unwrap() error { return e.fieldError }

// formatValue returns a space and the rejected value if that is a short scalar, and ""
// otherwise, since the value may be a whole schema.
func (e *rejectionError) formatValue() string {
	switch value := e.fieldError.BadValue.(type) {
	case string:
		if value != "" && len(value) < maxPrintedValueLength {
			return " " + strconv.Quote(value)
		}
	case int64, float64, bool:
		return fmt.Sprint(" ", value)
	}
	return ""
}
