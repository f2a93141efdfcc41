package diagnostic

import (
	"errors"
	"log"
)

// Origin is the syntax in which a keyword was declared.
type Origin uint8

// The origins, from the lowest precedence to the highest.
const (
	// FromUpstream is the built-in table of the markers of Kubernetes' own types.
	FromUpstream Origin = iota
	FromMarker
	FromTag
	// FromMethod is a schema method of a type, such as JSONSchema or Enum.
	FromMethod
	// FromOption is an option or an override that the caller passed.
	FromOption
)

// Severity says how a diagnostic is reported.
type Severity uint8

// The severities.
const (
	SeverityIgnore Severity = iota
	SeverityWarning
	SeverityError
)

// Policy decides whether a diagnostic is an error or a warning. It is an error
// where the user can fix it.
type Policy struct {
	// ControllerGenCompat makes invalid markers and tags warnings, because controller-gen accepts them.
	ControllerGenCompat bool
	// Warn receives the warnings. If it is nil, they go to package log.
	Warn func(error)
}

// GetSeverity returns the severity of a diagnostic about a keyword of the given
// origin, declared in a first-party or a third-party package.
func (p Policy) GetSeverity(origin Origin, isFirstParty bool) Severity {
	switch {
	case origin == FromUpstream:
		return SeverityIgnore
	case origin == FromMethod, origin == FromOption:
		return SeverityError
	case !isFirstParty, p.ControllerGenCompat:
		return SeverityWarning
	}
	return SeverityError
}

// warningCause is the cause of a diagnostic from NewWarning.
type warningCause string

func (c warningCause) Error() string { return string(c) }

// NewWarning returns a diagnostic that [Policy.Report] never reports as an error. It is for
// valid input that has less effect than its author may expect.
func NewWarning(cause, fix string) *Error {
	return &Error{Cause: warningCause(cause), Fix: fix}
}

// Report appends err to errs if severity is SeverityError, and passes it to Warn if
// severity is SeverityWarning or err is from [NewWarning]. It returns errs.
func (p Policy) Report(errs []*Error, severity Severity, err *Error) []*Error {
	_, isWarning := errors.AsType[warningCause](err.Cause)
	switch {
	case severity == SeverityError && !isWarning:
		return append(errs, err)
	case severity == SeverityIgnore:
	case p.Warn != nil:
		p.Warn(err)
	default:
		log.Printf("crdreflect: warning: %v", err)
	}
	return errs
}
